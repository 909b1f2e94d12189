"""One set's outcomes as a JSON summary, and that summary as Markdown."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from bench.recall.metrics import Outcome, scores
from bench.recall.systems import Outcomes

Json = dict[str, Any]

_RANKING = ("hit@1", "hit@5", "hit@10", "all@5", "MRR")
_REPLY = {
    "evidence": "Evidence turn in the reply",
    "strong_own": "`strong`, own haystack",
    "strong_other": "`strong`, another's haystack",
}


def summarize(outcomes: Outcomes, parts: dict[str, str]) -> Json:
    """Each system's scores. ``parts`` gives the part of each history that has one."""
    systems = {name: _system(answers, parts) for name, answers in outcomes.items()}
    # "fts5 (sessions)" and "fts5 (messages)" compete for one row.
    rivals: dict[str, list[str]] = {}
    for name in systems:
        rivals.setdefault(name.partition(" (")[0], []).append(name)
    best = {
        system: max(names, key=lambda name: _merit(systems[name]["parts"]["all"]))
        for system, names in rivals.items()
    }
    return {"reported": best, "systems": systems}


def _merit(scored: Json) -> tuple[float, float]:
    return scored["hit@1"]["value"], scored["MRR"]["value"]


def _system(outcomes: list[Outcome], parts: dict[str, str]) -> Json:
    by_part, by_type = {"all": outcomes}, {}
    for outcome in outcomes:
        by_type.setdefault(outcome.question.type, []).append(outcome)
        if outcome.history in parts:
            by_part.setdefault(parts[outcome.history], []).append(outcome)
    return {
        "parts": scored_groups(by_part.items()),
        "types": scored_groups(sorted(by_type.items())),
    }


def scored_groups(groups: Iterable[tuple[str, list[Outcome]]]) -> Json:
    return {
        group: {name: asdict(estimate) for name, estimate in scores(outcomes).items()}
        for group, outcomes in groups
    }


def misses(outcomes: list[Outcome]) -> list[Json]:
    """The questions whose first hit is wrong."""
    return [
        {
            "history": outcome.history,
            "type": outcome.question.type,
            "question": outcome.question.text,
            "rank": outcome.rank,
            "gold": sorted(outcome.question.gold),
            "found": outcome.found,
        }
        for outcome in outcomes
        if outcome.rank != 1
    ]


def markdown(name: str, summary: Json) -> str:
    return "\n\n".join(_blocks(name, summary)) + "\n"


def _blocks(name: str, summary: Json) -> Iterator[str]:
    systems = {label: summary["systems"][label] for label in summary["reported"].values()}
    lead, first = next(iter(systems.items()))
    yield f"## {name} ({summary['file']})"
    for part, scored in first["parts"].items():
        rows = {label: system["parts"][part] for label, system in systems.items()}
        yield f"{part.capitalize()}: {scored['hit@1']['n']:,} questions. Percent (95% interval)."
        yield _scores("System", rows, {key: key for key in _RANKING})
        if replies := {label: row for label, row in rows.items() if row.keys() & _REPLY}:
            yield _scores("System", replies, _REPLY)
    yield f"By question type, for {lead}:"
    types = {f"{kind} ({row['hit@1']['n']})": row for kind, row in first["types"].items()}
    yield _scores("Type", types, {key: key for key in _RANKING} | {"evidence": "Evidence turn"})
    if len(systems) > 1:
        yield "hit@1 by question type:"
        yield table(["System", *first["types"]], map(_first_hits, systems, systems.values()))
    if "misses" in summary:
        yield f"Misses at rank 1, for {lead}:"
        yield table(["History", "Type", "Rank", "Question"], map(miss_row, summary["misses"]))


def _first_hits(label: str, system: Json) -> list[str]:
    return [label, *(f"{100 * row['hit@1']['value']:.1f}" for row in system["types"].values())]


def miss_row(miss: Json) -> list[str]:
    question = " ".join(miss["question"].split()).replace("|", r"\|")
    return [miss["history"], miss["type"], str(miss["rank"] or "none"), question]


def _scores(corner: str, rows: dict[str, Json], titles: dict[str, str]) -> str:
    keys = [key for key in titles if any(key in row for row in rows.values())]
    cells = ([label, *(_cell(row.get(key)) for key in keys)] for label, row in rows.items())
    return table([corner, *map(titles.get, keys)], cells)


def _cell(estimate: Json | None) -> str:
    if estimate is None:
        return ""
    value, low, high = (100 * estimate[key] for key in ("value", "low", "high"))
    return f"{value:.1f} ({low:.1f}–{high:.1f})"


def table(head: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))
