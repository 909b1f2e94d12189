"""``python -m bench answers``: how often each system's reply holds the answer."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from statistics import mean

from bench.answers.scoring import (
    FORMS,
    WHOLE_CHARS,
    Asked,
    Outcome,
    of_repository,
    questions,
    written,
)
from bench.peers import Fts5, Tantivy
from bench.recall import coding
from bench.recall.data import Session
from bench.recall.systems import Config, configure, scratch, with_meaning
from memo_plugin import Memo
from memo_plugin.model import MessageKind
from memo_plugin.text import passages, terms

_PEERS = {"fts5": Fts5, "tantivy": Tantivy}
_SYSTEMS = ("memo", *_PEERS)
#: More passages than this never fit a reply.
_DEPTH = 40


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("histories", type=Path, nargs="+", metavar="DIR", help="has answers.jsonl, history.tar.xz")
    add("--systems", nargs="+", choices=(*_SYSTEMS, "df-proxy", "meaning"), default=_SYSTEMS)
    add("--repositories", type=Path, nargs="+", metavar="DIR", help="each history's, to ask from")
    add("--written", action="store_true", help="ask the questions about those, in written.jsonl")
    add("--misses", action="store_true", help="list the first system's misses, with their answers")


def run(args: Namespace) -> None:
    if (args.repositories or args.written) and len(args.repositories or ()) != len(args.histories):
        raise SystemExit("--repositories needs one folder for each history, in the same order.")
    repositories = dict(zip(args.histories, args.repositories or (), strict=False))
    asked = {folder: questions(folder) for folder in args.histories}
    if args.written:
        asked = {folder: of_repository(one.resolve().name) for folder, one in repositories.items()}
    outcomes: dict[str, list[Outcome]] = {name: [] for name in args.systems}
    for folder, own in asked.items():
        for name, found in measure(folder, own, args.systems, repositories.get(folder)).items():
            outcomes[name] += found
    print(table(outcomes))
    for name, every in outcomes.items():
        if changed := [one.current_first for one in every if one.asked.outdated]:
            print(f"\n{name}: the current decision is first for {sum(changed)} of {len(changed)}")
    for one in outcomes[args.systems[0]] if args.misses else ():
        if one.asked.quotes and not one.whole:
            print(f"\n{one.asked.history}: {one.asked.text}\n  lacks: {one.asked.quotes[0]}")


def measure(
    folder: Path, asked: list[Asked], systems: Iterable[str], repository: Path | None = None
) -> dict[str, list[Outcome]]:
    with (
        coding.unpacked(folder) as logs,
        scratch() as place,
        coding.opened(place / "home", logs) as memo,
    ):
        return {name: _outcomes(name, memo, place, asked, repository) for name in systems}


def _outcomes(
    name: str, memo: Memo, place: Path, asked: list[Asked], repository: Path | None
) -> list[Outcome]:
    config: Config = with_meaning() if name == "meaning" else {}
    configure(place / "home", {"ranker": name} if name == "df-proxy" else config)
    memo.sync()
    if name not in _PEERS:
        replies = (
            memo.call("memo_search", {"query": one.text, "scope": "all"}, cwd=repository)
            for one in asked
        )
        return [
            Outcome(one, written(reply), reply["confidence"] == "strong")
            for one, reply in zip(asked, replies, strict=True)
        ]
    cut = list(_passages(memo))
    chinese = any(any(map(terms.is_cjk, one.text)) for one in asked)
    with _PEERS[name](place / name, chinese=chinese) as peer:
        now = datetime.now(UTC)
        peer.build(Session(str(at), now, [("", one["snippet"])]) for at, one in enumerate(cut))
        found = ([cut[int(at)] for at in peer.ranking(one.text, _DEPTH)] for one in asked)
        return [Outcome(one, _filled(hits)) for one, hits in zip(asked, found, strict=True)]


def _passages(memo: Memo) -> Iterator[dict[str, str]]:
    """The peers get Memo's own passages, each text once, and no commands."""
    seen = set()
    with memo._engine.history.archive.reading() as reader:
        ids = {session.number: session.id for session in reader.sessions()}
        for _, session, messages in reader.blocks(0):
            for one in (one for one in messages if one.kind != MessageKind.COMMAND):
                starts = passages.starts(one.text)
                for start, end in zip(starts, [*starts[1:], None], strict=True):
                    if (text := passages.tidied(one.text[start:end])) not in seen:
                        seen.add(text)
                        yield {"sessionId": ids[session], "role": one.kind.role, "snippet": text}


def _filled(hits: list[dict[str, str]]) -> str:
    while len(reply := written(hits)) > WHOLE_CHARS:
        hits = hits[:-1]
    return reply


def _percent(values: Iterable[bool | None]) -> str:
    known = [value for value in values if value is not None]
    return f"{100 * mean(known):.1f}" if known else "-"


def table(outcomes: dict[str, list[Outcome]]) -> str:
    heads = "System|Form|History|Asked|Early|Whole|`strong`|Of those, early|Absent, `strong`|Size"
    rows = [heads.split("|"), ["---"] * 10]
    for name, every in outcomes.items():
        histories = list(dict.fromkeys(one.asked.history for one in every))
        for form in FORMS:
            for history in [*histories, "all"] if histories[1:] else histories:
                own = [one for one in every if one.asked.form == form]
                own = [one for one in own if history in ("all", one.asked.history)]
                rows.append([name, form, history, *_cells(own)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cells(outcomes: list[Outcome]) -> list[str]:
    answerable = [one for one in outcomes if one.asked.quotes]
    return [
        str(len(answerable)),
        _percent(one.early for one in answerable),
        _percent(one.whole for one in answerable),
        _percent(one.strong for one in answerable),
        _percent(one.early for one in answerable if one.strong),
        _percent(one.strong for one in outcomes if not one.asked.quotes),
        f"{mean(len(one.reply) for one in outcomes):,.0f}" if outcomes else "-",
    ]
