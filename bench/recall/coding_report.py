"""The coding set's outcomes as a JSON summary, and that summary as Markdown."""

from collections.abc import Iterator

from bench.recall import report
from bench.recall.coding import HALVES, KINDS
from bench.recall.metrics import Outcome
from bench.recall.report import Json
from bench.recall.systems import Outcomes

_CONFIDENCE = {
    "answerable": "`strong`, of answerable",
    "right": "First hit right, of those",
    "absent": "`strong`, of absent",
}
_ANSWERS = {"shown": "Answer in the reply", "leads": "Answer is the first hit"}


def summarize(outcomes: Outcomes, half_of: dict[str, str], sizes: dict[str, int]) -> Json:
    """Scores of the answerable questions, and confidence. ``half_of`` goes by question id."""
    summary = report.summarize({name: answerable(each) for name, each in outcomes.items()}, half_of)
    for name, system in summary["systems"].items():
        parts = {"all": outcomes[name]}
        for half in HALVES:
            parts[half] = [each for each in outcomes[name] if half_of[each.history] == half]
        system["kinds"] = {part: _by_kind(answerable(each)) for part, each in parts.items()}
        if outcomes[name][0].strong is not None:
            system["confidence"] = {part: _confidence(each) for part, each in parts.items()}
        if _labelled(outcomes[name]):
            system["answers"] = {part: _answers(each) for part, each in parts.items()}
    share = {"share": sizes["home"] / sizes["logs"]} if "home" in sizes else {}
    return summary | {"size": sizes | share}


def answerable(outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.question.gold]


def _by_kind(outcomes: list[Outcome]) -> Json:
    kinds: dict[str, list[Outcome]] = {kind: [] for kind in KINDS}
    for outcome in outcomes:
        kinds.setdefault(outcome.question.type, []).append(outcome)
    return report.scored_groups((kind, each) for kind, each in kinds.items() if each)


def _confidence(outcomes: list[Outcome]) -> Json:
    flags = {
        "answerable": [bool(each.strong) for each in answerable(outcomes)],
        "right": [each.rank == 1 for each in answerable(outcomes) if each.strong],
        "absent": [bool(each.strong) for each in outcomes if not each.question.gold],
    }
    return _counted(flags)


def _labelled(outcomes: list[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.answer_shown is not None]


def _answers(outcomes: list[Outcome]) -> Json:
    flags = {
        "shown": [bool(each.answer_shown) for each in _labelled(outcomes)],
        "leads": [bool(each.answer_leads) for each in _labelled(outcomes)],
    }
    return _counted(flags)


def _counted(flags: dict[str, list[bool]]) -> Json:
    return {name: {"count": sum(each), "n": len(each)} for name, each in flags.items()}


def markdown(summary: Json) -> str:
    return "\n\n".join(_blocks(summary)) + "\n"


def _blocks(summary: Json) -> Iterator[str]:
    # Both runs of FTS5 are shown, since which is better depends on the kind.
    systems = summary["systems"]
    lead = next(iter(summary["reported"].values()))
    yield f"## coding ({summary['file']})"
    for part, kinds in systems[lead]["kinds"].items():
        if kinds:
            yield f"{part.capitalize()}: hit@1 / hit@5 / MRR, in percent."
            head = [f"{kind} ({row['hit@1']['n']})" for kind, row in kinds.items()]
            rows = (
                [label, *map(_ranking, system["kinds"][part].values())]
                for label, system in systems.items()
            )
            yield report.table(["System", *head], rows)
    if confidence := _count_rows(systems, "confidence", _CONFIDENCE):
        yield report.table(["System", "Part", *_CONFIDENCE.values()], confidence)
    if answers := _count_rows(systems, "answers", _ANSWERS):
        yield "Of the `why` questions whose gold session states the answer (model-labelled):"
        yield report.table(["System", "Part", *_ANSWERS.values()], answers)
    if "home" in (size := summary["size"]):
        home, logs = size["home"] / 1e6, size["logs"] / 1e6
        yield f"Memo's home is {home:.1f} MB, {size['share']:.1%} of the logs' {logs:.1f} MB."
    if "misses" in summary:
        yield f"Misses at rank 1, for {lead}:"
        yield report.table(["Id", "Kind", "Rank", "Query"], map(report.miss_row, summary["misses"]))


def _count_rows(systems: Json, measure: str, columns: dict[str, str]) -> list[list[str]]:
    return [
        [label, part, *(_count(**counts[name]) for name in columns)]
        for label, system in systems.items()
        for part, counts in system.get(measure, {}).items()
    ]


def _ranking(scores: Json) -> str:
    return " / ".join(f"{100 * scores[name]['value']:.1f}" for name in ("hit@1", "hit@5", "MRR"))


def _count(count: int, n: int) -> str:
    return f"{count} of {n} ({count / n:.1%})" if n else ""
