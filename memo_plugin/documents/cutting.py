"""Cuts a section into parts. One that begins within a table or a code block can be read alone."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.documents import wording
from memo_plugin.store.documents import Part
from memo_plugin.text.patterns import lazy

#: A part is long enough to make sense alone, and several fit in one reply.
PART_CHARS = 1600
#: A longer header would leave its part too little room.
_HEADER_CHARS = 1000
_FENCE_CHARS = 100
#: Where a part may end, the best place first.
_BREAKS = ("\n\n", "\n", ". ", "。", " ")
_FENCE = lazy(r"^([ \t>]*(?:(?:[-*+]|\d+\.) )?)(`{3,}(?=[^`\n]*$)|~{3,})(.*)\n?", re.M)
#: The line below the header of a table in Markdown.
_RULE = lazy(r"^(?=[^|\n]*\|)(?=[^-\n]*-)[ \t>|:-]+\n", re.M)
_TABLE_END = lazy(r"^[^|\n]*$", re.M)
_SEPARATED = (".csv", ".tsv")
_FIELD = lazy(r"[^,;\t|]*[^,;\t|\s][^,;\t|]*")


class _Block(NamedTuple):
    """The rows of a table, or the lines between two fences."""

    start: int
    end: int
    opening: str
    closing: str = ""


def cut(section: Part, path: str | None) -> Iterator[Part]:
    """Parts whose texts add up to the section's exactly."""
    text = section.text
    if len(text) <= PART_CHARS:
        yield section
        return
    blocks = _separated(text) if (path or "").lower().endswith(_SEPARATED) else _blocks(text)

    def around(at: int) -> _Block:
        block = blocks[bisect_right(blocks, at, key=lambda one: one.start) - 1] if blocks else None
        return block if block and block.start <= at < block.end else _Block(at, at, "")

    start = 0
    while start < len(text):
        opening, closing, end = around(start).opening, "", len(text)
        if end - start > (room := PART_CHARS - len(opening)):
            end = _end(text, start, room)
            if around(end).closing:
                end = _end(text, start, room - _FENCE_CHARS - 1)
            if closing := around(end).closing:
                closing = closing if text[end - 1] == "\n" else f"\n{closing}"
        yield Part(text[start:end], section.heading, section.page, start > 0, opening, closing)
        start = end


def _end(text: str, start: int, room: int) -> int:
    for sign in _BREAKS:
        at = start + room
        while (at := text.rfind(sign, start + room // 2, at)) >= 0:
            if not wording.splits_word(text, at):
                return at + len(sign)
    # Rows of Chinese look like one run of words, and are still best cut between them.
    return text.rfind("\n", start + room // 2, start + room) + 1 or start + room


def _blocks(text: str) -> list[_Block]:
    found: list[_Block] = []
    opened, done = None, 0
    for fence in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        if not opened:
            opened = fence
            found += _tables(text, done, fence.start())
        elif fence[2].startswith(opened[2]) and not fence[3].strip():
            found += _code(opened, fence.end(2))
            opened, done = None, fence.end()
    return [*found, *(_code(opened, len(text)) if opened else _tables(text, done, len(text)))]


def _code(fence: re.Match[str], end: int) -> Iterator[_Block]:
    margin = re.sub(r"[^\t>]", " ", fence[1])
    if len(closing := margin + fence[2]) <= _FENCE_CHARS:
        yield _Block(fence.end(), end, f"{closing}{fence[3][:_FENCE_CHARS]}\n", closing)


def _tables(text: str, start: int, end: int) -> Iterator[_Block]:
    while text.find("|", start, end) >= 0 and (rule := _RULE.search(text, start, end)):
        header = text[text.rfind("\n", 0, max(0, rule.start() - 1)) + 1 : rule.start()]
        after = _TABLE_END.search(text, rule.end(), end)
        start = after.start() if after else end
        # Cells are often padded to the width of the longest.
        opening = re.sub(r"(?<=\S) {2,}", " ", header) + re.sub("-{4,}", "---", rule[0])
        if "|" in header and len(opening) <= _HEADER_CHARS:
            yield _Block(rule.end(), start, opening)


def _separated(text: str) -> list[_Block]:
    """A spreadsheet may open with a title, so its header is the first line that is well filled."""
    lines = text[: 10 * _HEADER_CHARS].splitlines(keepends=True)[:20]
    filled = [len(_FIELD.findall(line[:_HEADER_CHARS])) for line in lines]
    at = next((at for at, count in enumerate(filled) if count > max(filled) / 2), 0)
    if len(lines[at]) > _HEADER_CHARS:
        return []
    return [_Block(sum(map(len, lines[: at + 1])), len(text), lines[at])]
