"""hit@1 as a grouped bar chart in SVG."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.recall.report import Json

# The background is clear, so every colour is a middle tone that shows on white and on black.
_INK = "#7a828c"
_COLOURS = ("#2f81f7", "#a58bc9", "#d29a4a", "#5fae8b", "#cf7f86")
_STYLE = {
    "svg.fonttype": "none",
    # Without a fixed salt, the same scores would give a different file each time.
    "svg.hashsalt": "memo",
    "font.size": 9,
    "text.color": _INK,
    "axes.edgecolor": _INK,
    "axes.labelcolor": _INK,
    "xtick.color": _INK,
    "ytick.color": _INK,
}


def draw(sets: dict[str, Json], path: Path) -> None:
    """``sets`` holds the summaries of ``report.summarize``."""
    with matplotlib.rc_context(_STYLE):
        figure = Figure(figsize=(8, 3.2), layout="constrained")
        axes = figure.subplots()
        systems = list(next(iter(sets.values()))["reported"])
        width = 0.84 / len(systems)
        for place, system in enumerate(systems):
            offset = (place - (len(systems) - 1) / 2) * width
            hits = [_first_hit(summary, system) for summary in sets.values()]
            _bars(axes, system, hits, offset, width, _COLOURS[place % len(_COLOURS)])
        labels = [f"{name}\n{hit['n']:,} questions" for name, hit in zip(sets, hits, strict=True)]
        axes.set_xticks(range(len(sets)), labels)
        axes.set(ylim=(0, 108), yticks=range(0, 101, 25), ylabel="hit@1 (%), with 95% interval")
        axes.tick_params(length=0)
        axes.spines[["top", "right", "left"]].set_visible(False)
        axes.set_axisbelow(True)
        axes.grid(axis="y", color=_INK, alpha=0.2, linewidth=0.6)
        figure.legend(loc="outside upper center", ncols=min(len(systems), 5), frameon=False)
        figure.savefig(path, format="svg", transparent=True, metadata={"Date": None})


def _first_hit(summary: Json, system: str) -> Json:
    return summary["systems"][summary["reported"][system]]["parts"]["all"]["hit@1"]


def _bars(
    axes: Axes, system: str, hits: list[Json], offset: float, width: float, colour: str
) -> None:
    places = [place + offset for place in range(len(hits))]
    values, lows, highs = ([100 * hit[key] for hit in hits] for key in ("value", "low", "high"))
    axes.bar(places, values, width * 0.9, color=colour, label=system)
    axes.vlines(places, values, highs, color=_INK, linewidth=1.2)
    # Grey would not show inside a bar.
    axes.vlines(places, lows, values, color="black", alpha=0.55, linewidth=1.2)
    for place, value, high in zip(places, values, highs, strict=True):
        axes.text(place, high + 1.5, f"{value:.1f}", ha="center", fontsize=8)
