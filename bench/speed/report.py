"""The measures of speed as Markdown, and Memo's against its targets."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

Json = dict[str, Any]

#: The least that a peer's search may take, as a multiple of Memo's.
_LEAST = {("fts5", "pooled"): 6, ("fts5", "million"): 20, ("tantivy", "million"): 0.5}
#: Merging adds a logarithm, so "linear" needs some slack.
_LINEAR = 1.25
_COLUMNS = {
    "Search p50, ms": ("search", "p50_ms"),
    "Search p95, ms": ("search", "p95_ms"),
    "Hits a search": ("search", "mean_hits"),
    "Import, s": ("import", "seconds"),
    "Import, µs a message": ("import", "us_per_message"),
    "Turn and search, ms": ("turn", "p50_ms"),
    "Disk, MB": ("import", "disk_mb"),
    "Peak importing, MB": ("import", "peak_mb"),
    "Peak serving, MB": ("search", "peak_mb"),
}


class Row(NamedTuple):
    measure: str
    value: float | None
    least: float | None = None
    most: float | None = None

    @property
    def holds(self) -> bool | None:
        if self.value is None or (self.least is None and self.most is None):
            return None
        return self.value >= self.least if self.most is None else self.value <= self.most


def rows(sizes: dict[str, Json]) -> list[Row]:
    """Memo's ratios, as far as the systems that they need were run."""
    ran = {name: size for name, size in sizes.items() if "memo" in size["systems"]}
    found = [
        row._replace(measure=f"{row.measure} ({name})")
        for name, size in ran.items()
        for row in _at_size(name, size)
    ]
    if len(ran) > 1:
        small, *_, large = sorted(ran, key=lambda name: ran[name]["messages"])
        before, after = (ran[name]["systems"]["memo"] for name in (small, large))
        for label, phase, key, most in (
            ("Import time a message", "import", "us_per_message", _LINEAR),
            ("Adding a turn, then searching", "turn", "p50_ms", 2),
        ):
            growth = after[phase][key] / before[phase][key]
            found.append(Row(f"{label}, {large} over {small}", growth, most=most))
    return [row for row in found if row.value is not None]


def _at_size(name: str, size: Json) -> Iterator[Row]:
    peers = dict(size["systems"])
    memo = peers.pop("memo")
    for peer, theirs in peers.items():
        for rank in ("p50", "p95"):
            least = _LEAST.get((peer, name))
            faster = theirs["search"][f"{rank}_ms"] / memo["search"][f"{rank}_ms"]
            yield Row(f"Search {rank}, {peer} over Memo", faster, least=least)
    if "fts5" in peers:
        slower = memo["import"]["seconds"] / peers["fts5"]["import"]["seconds"]
        yield Row("Import time, Memo over fts5", slower, most=3)
    yield Row("Home over raw text", memo["import"]["disk_mb"] / size["text_mb"], most=0.9)
    # A turn may set off a merge, so it has the limit of merging.
    for doing, phase, most in (
        ("importing", "import", 400),
        ("adding turns", "turn", 400),
        ("serving", "search", 300),
    ):
        yield Row(f"Peak MB {doing}", memo[phase]["peak_mb"], most=most)
    start = memo["start"]["search_ms"] / memo["start"]["numpy_ms"]
    yield Row("`memo search` over `import numpy`", start, most=2.5)


def line(label: str, measures: Json) -> str:
    shown = (f"{key} {_number(value)}" for key, value in measures.items() if key != "each_ms")
    return f"- {label}: {', '.join(shown)}"


def markdown(results: Json) -> str:
    blocks = []
    for name, size in results["sizes"].items():
        blocks += [
            f"## {name}: {size['messages']:,} messages, {size['text_mb']:,.0f} MB of text",
            f"Every system was asked the same {results['questions']} questions, once each.",
            _table(["System", *_COLUMNS], (_cells(*each) for each in size["systems"].items())),
        ]
    if targets := rows(results["sizes"]):
        head = ["Measure", "Value", "Target", "Holds"]
        blocks += ["## Targets", _table(head, map(_verdict, targets))]
    return "\n\n".join(blocks)


def _cells(system: str, phases: Json) -> list[str]:
    return [system, *(_number(phases.get(phase, {}).get(key)) for phase, key in _COLUMNS.values())]


def _verdict(row: Row) -> list[str]:
    if row.holds is None:
        return [row.measure, _number(row.value), "", ""]
    target = f"at least {row.least}" if row.most is None else f"at most {row.most}"
    return [row.measure, _number(row.value), target, "yes" if row.holds else "**no**"]


def _number(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:,.0f}" if value >= 100 else f"{value:.2f}"


def _table(head: list[str], body: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
