"""Finds the text that a page raises, lowers or strikes out."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from memo_plugin.documents.readers.notation import LOWERED, RAISED, STRUCK, closing, grouped, marked
from memo_plugin.documents.readers.pdf.layer import Box, Layer

_LONGEST_SCRIPT = 40
#: A page with more thin lines is a drawing.
_MOST_LINES = 300


def mark_scripts(layer: Layer, lines: Sequence[Box]) -> None:
    done = 0
    for run, (before, after) in enumerate(pairwise(layer.runs), 1):
        height = before.top - before.bottom
        is_next = -height / 2 < after.left - before.right < height * 0.7
        if is_next and _looks_shifted(before, after) and (start := layer.start(run)) >= done:
            done = _mark_scripts_at(layer, start, lines)


def _looks_shifted(before: Box, after: Box) -> bool:
    """Boxes fit the ink, so a comma passes too. The baselines decide."""
    height = before.height
    if after.bottom > before.bottom + height / 4:
        return True
    is_word = before.right - before.left > 1.2 * height
    is_lower = after.bottom < before.bottom - 0.5
    return after.top < before.top - height / 6 and (is_word or is_lower)


def _mark_scripts_at(layer: Layer, start: int, lines: Sequence[Box]) -> int:
    """One script, or two above each other, which a bar makes a fraction. Returns their end."""
    signs, base = layer.signs, start - 1
    while base > 0 and not signs[base].strip():
        base -= 1
    if base < 0 or (line := layer.origin(base)[1]) == layer.origin(start)[1]:
        return start
    if not (size := layer.font_size(base)):
        return start
    if not (first := _script(layer, start, line, size)):
        return start
    scripts = [first]
    second = _script(layer, _following(layer, first.last), line, size)
    if second and second.mark != first.mark:
        scripts.append(second)
    last, following = scripts[-1].last, _following(layer, scripts[-1].last)
    is_fraction = len(scripts) == 2 and _has_bar(layer, first, scripts[1], lines)
    # PDFium may take each change of height for a line's end.
    layer.unbreak(base + 1, start, "")
    layer.unbreak(first.last + 1, scripts[-1].start, "")
    if following < layer.size and abs(layer.origin(following)[1] - line) < size / 2:
        gap = layer.box(following).left - layer.box(last).right
        layer.unbreak(last + 1, following, "" if gap < size / 5 else " ")
    if is_fraction:
        above, below = (grouped("".join(signs[one.start : one.last + 1])) for one in scripts)
        signs[start : last + 1] = [f"({above}/{below})", *[""] * (last - start)]
    else:
        for script in scripts:
            signs[script.start] = script.mark + signs[script.start]
            signs[script.last] += closing(script.mark)
    # What follows is back on the line, and is no script of the script.
    return following + 1


class _Script(NamedTuple):
    start: int
    last: int
    mark: str


def _script(layer: Layer, start: int, line: float, size: float) -> _Script | None:
    """The script that begins here, if any, beside text of this baseline and size."""
    if start >= layer.size:
        return None
    left, level = layer.origin(start)
    if not 0.08 < abs(shift := (level - line) / size) < 0.7:
        return None
    if (own := layer.font_size(start) / size) > 1.05 or (own > 0.9 and abs(shift) < 0.25):
        return None
    last = start
    while (at := _following(layer, last)) < layer.size:
        x, y = layer.origin(at)
        if abs(y - level) > size / 20 or not left <= x < left + 1.5 * size:
            break
        if at - start > _LONGEST_SCRIPT:
            return None
        last, left = at, x
    return _Script(start, last, RAISED if shift > 0 else LOWERED)


def _following(layer: Layer, at: int) -> int:
    return next((one for one in range(at + 1, layer.size) if layer.signs[one].strip()), layer.size)


def _has_bar(layer: Layer, above: _Script, below: _Script, lines: Sequence[Box]) -> bool:
    upper, lower = layer.box(above.start), layer.box(below.start)
    return any(
        lower.top < (one.top + one.bottom) / 2 < upper.bottom
        and one.left - 1 < min(upper.left, lower.left) < one.right
        for one in lines[:_MOST_LINES]
    )


def mark_struck(layer: Layer, lines: Sequence[Box]) -> None:
    """A line strikes text out if it runs through the middle, and reaches no further."""
    struck: set[int] = set()
    for line in lines if len(lines) <= _MOST_LINES else ():
        y = (line.top + line.bottom) / 2
        crossed = [
            (run, box)
            for run, box in enumerate(layer.runs)
            if box.bottom < y < box.top and box.left < line.right and line.left < box.right
        ]
        if not crossed:
            continue
        lefts, tops, rights, bottoms = zip(*(box for _, box in crossed), strict=True)
        height = max(tops) - min(bottoms)
        overhang = max(min(lefts) - line.left, line.right - max(rights))
        if overhang > height or not 0.3 < (y - min(bottoms)) / height < 0.8:
            continue
        for at in range(layer.start(crossed[0][0]), layer.start(crossed[-1][0] + 1)):
            box = layer.box(at)
            if line.left < (box.left + box.right) / 2 < line.right and abs(box.bottom - y) < height:
                struck.add(at)
    for at in struck:
        if layer.signs[at] not in "\r\n":
            layer.signs[at] = marked(layer.signs[at], STRUCK)
