"""Ask Memo and grep who uses each symbol, and score their answers line by line."""

import random
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bench.impact.oracles import Oracle, Place, short_name
from memo_plugin import Memo, MemoError

Json = dict[str, Any]
Use = tuple[str, Place]

#: Per package. jedi is too slow to judge every caller, or every line that grep finds.
SYMBOLS = 150
GREP_LINES = 300


@dataclass(frozen=True)
class Answer:
    callers: set[Place]
    possible: set[Place] = field(default_factory=set)
    refused: bool = False
    #: Why each place in ``possible`` is there.
    reasons: dict[Place, str] = field(default_factory=dict)
    implementations: set[Place] = field(default_factory=set)


def sample(items: Iterable[Any], size: int) -> list[Any]:
    ordered = sorted(items)
    return sorted(random.Random(0).sample(ordered, min(size, len(ordered))))


def impact(memo: Memo, root: Path, symbol: str, offset: int = 0) -> Json:
    path, _, qualified = symbol.partition("::")
    arguments = {"symbol": qualified, "path": path, "limit": 200, "offset": offset}
    while "indexing" in (reply := memo.call("memo_impact", arguments, cwd=root)):
        pass
    return reply


def ask_memo(memo: Memo, root: Path, symbol: str) -> Answer:
    try:
        first = impact(memo, root, symbol)
    except MemoError:
        # A symbol that Memo does not know has all its uses missed.
        return Answer(set(), refused=True)
    callers, possible, implementations = (
        _whole(memo, root, symbol, first, key) for key in ("callers", "possible", "implementations")
    )
    return Answer(
        set(callers), set(possible), reasons=possible, implementations=set(implementations)
    )


def _whole(memo: Memo, root: Path, symbol: str, first: Json, key: str) -> dict[Place, str]:
    """One list of the reply, page by page, with each place's reason."""
    places: list[Json] = list(first.get(key, ()))
    while len(places) < first["counts"].get(key, 0):
        if not (page := impact(memo, root, symbol, len(places))[key]):
            break
        places += page
    return {(place["path"], place["line"]): place.get("reason", "") for place in places}


def git_grep(root: Path, symbol: str) -> bytes:
    command = ["git", "grep", "-wnIzF", "-e", short_name(symbol)]
    return subprocess.run(command, cwd=root, stdout=subprocess.PIPE, check=False).stdout


def ask_grep(root: Path, symbol: str) -> Answer:
    rows = (row.split(b"\0") for row in git_grep(root, symbol).split(b"\n") if row)
    return Answer({(row[0].decode(), int(row[1])) for row in rows})


def _uses(oracle: Oracle, symbols: Iterable[str]) -> list[Use]:
    return [(symbol, place) for symbol in symbols for place in sorted(oracle.uses[symbol])]


def _claims(answers: dict[str, Answer]) -> list[Use]:
    return sorted((symbol, place) for symbol in answers for place in answers[symbol].callers)


def score(oracle: Oracle, answers: dict[str, Answer], judged: int | None = None) -> Json:
    """Each measure as ``[part, whole]``. At most ``judged`` callers are put to the oracle."""
    uses, claims = _uses(oracle, answers), _claims(answers)
    resolved = sum(place in answers[symbol].callers for symbol, place in uses)
    found = sum(place in answers[s].callers or place in answers[s].possible for s, place in uses)
    verdicts = {use: oracle.judge(*use) for use in sample(claims, judged or len(claims))}
    agreed = sum(verdict == "agrees" for verdict in verdicts.values())
    scores = {
        "found": [found, len(uses)],
        "resolved": [resolved, len(uses)],
        "agreed": [agreed, len(verdicts)],
        "agreed_of_answered": [agreed, sum(each != "silent" for each in verdicts.values())],
    }
    if oracle.traced:
        confirmed = sum(v == "agrees" or p in oracle.uses[s] for (s, p), v in verdicts.items())
        scores["confirmed"] = [confirmed, len(verdicts)]
    return scores


def score_judge(oracle: Oracle, symbols: Iterable[str]) -> Json:
    """How many of the traced calls the judge itself resolves."""
    verdicts = [oracle.judge(*use) for use in _uses(oracle, symbols)]
    return {"resolved": [verdicts.count("agrees"), len(verdicts)]}


def disputes(oracle: Oracle, answers: dict[str, Answer]) -> Iterator[tuple[str, str, Place]]:
    """The callers that the judge does not confirm."""
    for symbol, place in _claims(answers):
        if (verdict := oracle.judge(symbol, place)) != "agrees":
            kind = "disputed" if verdict == "differs" else "unanswered"
            traced = oracle.traced and place in oracle.uses[symbol]
            yield f"{kind}, but traced" if traced else kind, symbol, place
