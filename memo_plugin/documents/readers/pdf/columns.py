"""Puts columns of prose in reading order, where the file draws them line by line across the page.

A table is drawn so too, and must stay in rows. Only sentences that run on tell the two apart.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memo_plugin.documents.readers.pdf.layer import Box, Layer

#: In heights of a line: the least width of a column, and the greatest step to its next line.
_NARROWEST, _STEP = 8, 3
_SENTENCE_SIGN = re.compile(r"[.,;!?](?:\s|$)|[。，、]")


class _Piece(NamedTuple):
    """Runs that follow each other closely on one line."""

    first: int
    end: int
    box: Box


def reading_order(layer: Layer) -> list[slice]:
    """The stretches of the page's characters, in order. Empty if nothing has to move."""
    order, done, rows = [], 0, _rows(layer.runs)
    # On a page that is mostly narrow columns, PDFium may end a line within a row.
    if layer.text.count("\n") >= len(rows):
        for at in (layer.start(one.first) for row in rows for one in row[1:]):
            if layer.signs[at - 2 : at] == ["\r", "\n"]:
                layer.unbreak(at - 2, at, " ")
    for columns in _blocks(rows):
        if not all(map(_is_filled, columns)):
            continue
        borders = sorted({run for column in columns for one in column for run in one[:2]})
        start = {run: layer.start(run) for run in borders}
        lines = [[slice(start[one.first], start[one.end]) for one in column] for column in columns]
        if all(_runs_on(["".join(layer.signs[one]).strip() for one in each]) for each in lines):
            order += [slice(done, start[borders[0]]), *(one for each in lines for one in each)]
            done = start[borders[-1]]
    return [*order, slice(done, None)] if order else []


def _rows(runs: list[Box]) -> list[list[_Piece]]:

    rows: list[list[_Piece]] = []
    if not runs:
        return rows
    row: list[_Piece] = []
    first, (left, top, right, bottom) = 0, runs[0]
    for run, (x0, y1, x1, y0) in enumerate(runs[1:], 1):
        height = max(top - bottom, y1 - y0)
        is_level = y0 < top + 1 and y1 > bottom - 1 and x0 > right - height
        if is_level and x0 - right < 1.1 * height:
            top, right, bottom = max(top, y1), max(right, x1), min(bottom, y0)
            continue
        row.append(_Piece(first, run, Box(left, top, right, bottom)))
        if not is_level:
            rows.append(row)
            row = []
        first, left, top, right, bottom = run, x0, y1, x1, y0
    return [*rows, [*row, _Piece(first, len(runs), Box(left, top, right, bottom))]]


def _blocks(rows: list[list[_Piece]]) -> Iterator[list[list[_Piece]]]:
    """Each stretch of rows that share their gaps, as its columns."""
    columns: list[list[_Piece]] = []
    spans: list[tuple[float, float]] = []
    for row in rows:
        if columns and (places := _places(row, columns, spans)):
            for at, piece in zip(places, row, strict=True):
                columns[at].append(piece)
                spans[at] = min(spans[at][0], piece.box.left), max(spans[at][1], piece.box.right)
            continue
        if columns:
            yield columns
        columns = [[piece] for piece in row] if len(row) > 1 else []
        spans = [(column[0].box.left, column[0].box.right) for column in columns]
    if columns:
        yield columns


def _places(
    row: list[_Piece], columns: list[list[_Piece]], spans: list[tuple[float, float]]
) -> list[int]:
    """The column of each piece, if each goes on with just one."""
    places = []
    for _, _, box in row:
        met = [
            at for at, (left, right) in enumerate(spans) if box.left < right and left < box.right
        ]
        if len(met) != 1:
            return []
        above = columns[met[0]][-1].box
        if not -1 < above.bottom - box.bottom < (_STEP + (len(row) > 1)) * above.height:
            return []
        places += met
    return places


def _is_filled(column: list[_Piece]) -> bool:
    """Whether most lines are about as long as a line of the column can be."""
    widths = [one.box.right - one.box.left for one in column]
    widest = max(widths)
    return (
        len(column) > 1
        and widest > _NARROWEST * column[0].box.height
        and sum(width > 0.7 * widest for width in widths[:-1]) > (len(widths) - 1) / 2
    )


def _runs_on(lines: list[str]) -> bool:
    """Whether it has sentences, and most of its lines end within one."""
    open_ends = sum(
        not line.endswith((".", "!", "?", "。")) and following[:1].isalpha()
        for line, following in pairwise(lines)
    )
    capitals = sum(line[:1].isupper() for line in lines)
    return (
        any(map(_SENTENCE_SIGN.search, lines))
        and open_ends >= len(lines) / 2
        and capitals < len(lines) * 0.8
    )
