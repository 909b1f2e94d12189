"""Replay your judged searches against your history as it was when each was asked."""

import json
from argparse import ArgumentParser, Namespace
from collections import Counter
from dataclasses import asdict, dataclass
from datetime import datetime
from pathlib import Path
from statistics import mean

from memo_plugin import MemoError
from memo_plugin.app import Engine
from memo_plugin.model import Caller, Json
from memo_plugin.search.feedback_log import FeedbackLog, Search


@dataclass
class Replay:
    id: str
    query: str
    #: The right session's place among the first ten, when asked and today.
    then: int | None
    now: int | None
    #: Whether the snippet sufficed. Today it does if it is of the message that was judged useful.
    sufficed_then: bool
    sufficed_now: bool


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--home", type=Path, help="Memo's home (default: your own)")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")


def _place(hits: list[tuple[str, int]], right: str | None) -> int | None:
    return next((place for place, hit in enumerate(hits[:10], 1) if hit[0] == right), None)


def replay(engine: Engine, search: Search) -> Replay:
    asked = datetime.fromtimestamp(search.time / 1000).astimezone()
    caller = Caller(
        cwd=search.project,
        now=asked,
        session=search.session,
        host=search.host,
        author="person",
        tallied=False,
    )
    until = min(search.time, search.arguments.get("until", search.time))
    reply = engine.call(
        "memo_search", search.arguments | {"query": search.query, "until": until}, caller
    )
    hits = [(hit["sessionId"], hit["seq"]) for hit in reply["sessions"]]
    useful = search.verdict == "useful"
    judged = next((hit for hit in search.hits if hit[0] == search.right), None)
    places = _place(search.hits, search.right), _place(hits, search.right)
    return Replay(search.id, search.query, *places, useful, useful and judged in hits)


def _scores(places: list[int | None], sufficed: list[bool]) -> Json:
    return {
        "hit@1": 100 * mean(place == 1 for place in places),
        "MRR": 100 * mean(1 / place if place else 0 for place in places),
        "snippet sufficed": 100 * mean(sufficed),
    }


def measure(engine: Engine) -> Json:
    judged = [search for search in FeedbackLog(engine.home).read() if search.verdict]
    replays = []
    with engine.history.archive.reading() as reader:
        sessions = {one.right: reader.named(one.right) for one in judged if one.right}
    for search in judged:
        if (right := sessions.get(search.right)) and right.visible:
            try:
                replays.append(replay(engine, search))
            except MemoError:  # it named a session that has since been hidden
                continue
    result: Json = {"verdicts": Counter(one.verdict for one in judged), "replayed": len(replays)}
    if replays:
        result["then"] = _scores(
            [one.then for one in replays], [one.sufficed_then for one in replays]
        )
        result["now"] = _scores([one.now for one in replays], [one.sufficed_now for one in replays])
    result["better"] = [asdict(one) for one in replays if (one.now or 11) < (one.then or 11)]
    result["worse"] = [asdict(one) for one in replays if (one.now or 11) > (one.then or 11)]
    return result


def run(args: Namespace) -> int:
    with Engine(args.home) as engine:
        result = measure(engine)
    if args.json:
        args.json.write_text(json.dumps(result, indent=1))
    judged = result["verdicts"].total()
    if not judged:
        print("No search has been judged. Run `memo feedback --on`, and judge some.")
        return 0
    counts = ", ".join(f"{count} {verdict}" for verdict, count in result["verdicts"].items())
    print(
        f"{judged} judged: {counts}. {result['replayed']} name a right session, and are replayed."
    )
    if result["replayed"]:
        print("\n| Percent | When asked | Today |\n| --- | --- | --- |")
        for name, then in result["then"].items():
            print(f"| {name} | {then:.1f} | {result['now'][name]:.1f} |")
    for change in ("better", "worse"):
        print(f"\n{change.title()}: {len(result[change])}")
        for one in result[change]:
            places = " to ".join(str(one[when] or "absent") for when in ("then", "now"))
            print(f"- {one['id']}, {places}: {json.dumps(one['query'][:200], ensure_ascii=False)}")
    return 0
