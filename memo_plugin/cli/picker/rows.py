"""The picker's list and preview, as painted rows of a given width."""

import os
import re
from typing import NamedTuple

from memo_plugin.cli import rendering
from memo_plugin.cli.fitting import around_match
from memo_plugin.cli.terminal import broken, clean, clip, column, highlight, line, paint, width
from memo_plugin.model import Json

#: How much of a long message is shown on either side of the passage, and of any other message.
_AROUND_CHARS, _OTHER_CHARS = 2500, 1200
_PROMPT_CHARS = 500
_WHERE_COLUMNS, _TITLE_COLUMNS = 24, 44


class Page(NamedTuple):
    rows: list[str]
    #: The row to show first.
    top: int


def listed(hit: Json, room: int, *, plain: bool) -> str:
    """A hit's row. The chosen one is ``plain``, since it is drawn in reverse."""
    where = os.path.basename(hit.get("project") or "") or hit.get("branch") or hit["host"]
    where = rendering.member(hit) or line(where)
    title = ("↳ " if hit.get("subagent") else "") + line(hit["title"] or "Untitled")
    title += f" (+{hit['folded']})" if "folded" in hit else ""
    date, room = hit["date"], room - len(hit["date"]) - 2
    spare = min(_WHERE_COLUMNS, room - _TITLE_COLUMNS - 2)
    where = column(where, spare) if spare >= _WHERE_COLUMNS // 2 else ""
    title = column(title, room - width(where) - 2 * bool(where))
    parts = (date, title, where) if plain else (paint(date, "dim"), title, paint(where, "dim"))
    return "  ".join(filter(None, parts))


def glimpse(hit: Json, words: str, room: int) -> str:
    text = line(hit["error"]["text"] if "error" in hit else hit["snippet"])
    return highlight(clip(around_match(text, words, room), room), words, "dim")


def heading(hit: Json, landed: Json | None, room: int) -> list[str]:
    """What stays in sight above the conversation: the session, and whether its work holds."""
    names = rendering.member(hit), hit["host"], hit.get("branch"), hit.get("project")
    where = paint(line("  ".join(filter(None, names))), "dim")
    rows = [f"{paint(line(hit['sessionId']), 'name')}  {where}"]
    rows.append(rendering.landed(landed) if landed else "")
    if later := hit.get("reversedBy"):
        rows.append(paint(line(f"This was later reversed: {later}"), "warning"))
    return [clip(row, room) for row in rows]


def conversation(
    hit: Json, messages: list[Json], words: str, room: int, *, whole: bool = False
) -> Page:
    """A bar marks the passages that were found."""
    is_listed = hit["mode"] == "recent"
    found = [] if is_listed else [hit, *hit.get("events", ())]
    rows: list[str] = []
    top, previous = 0, None
    for message in messages:
        seq, text = message["seq"], clean(message["text"]).rstrip()
        spans = [_span(text, one["snippet"]) for one in found if one["seq"] == seq]
        if not whole:
            most = _PROMPT_CHARS if is_listed and previous is None else _OTHER_CHARS
            text, spans = _shortened(text, spans, most)
        if is_listed and not whole and previous is not None and seq > previous + 1:
            rows += [paint("  …", "dim"), ""]
        start, previous = len(rows), seq
        body, first = _marked(text, spans, words, room)
        rows += [clip(f"  {rendering.speaker(message)}", room), *body]
        if seq == hit["seq"]:
            top = start if first < 3 else start + first - 1
            work = {name: hit[name] for name in hit.keys() - {"outcome", "landed", "folded"}}
            rows += [clip(row, room) for row in rendering.work(work, "")]
        rows.append("")
    return Page(rows, 0 if is_listed else top)


def _span(text: str, snippet: str) -> tuple[int, int]:
    """Where a snippet lies in its message. It has lost indentation and rules, so go by words."""
    words = [re.escape(word) for word in re.findall(r"\w+", clean(snippet))]
    first = re.search(r"\W+".join(words[:8]), text) if words else None
    last = first and re.compile(r"\W+".join(words[-8:])).search(text, first.start())
    return (first.start(), (last or first).end()) if first else (0, 0)


def _shortened(
    text: str, spans: list[tuple[int, int]], most: int
) -> tuple[str, list[tuple[int, int]]]:
    start = max(0, spans[0][0] - _AROUND_CHARS) if spans else 0
    end = spans[0][1] + _AROUND_CHARS if spans else most
    cut = "…" * bool(start) + text[start:end] + "…" * (end < len(text))
    shift = start - bool(start)
    return cut, [(first - shift, last - shift) for first, last in spans]


def _marked(
    text: str, spans: list[tuple[int, int]], words: str, room: int
) -> tuple[list[str], int]:
    """A message's rows, and the first of them that the first span reaches."""
    rows, first, at = list[str](), 0, 0
    for paragraph in text.split("\n"):
        end = at + len(paragraph) + 1
        for row in broken(paragraph, room - 2):
            is_found = any(start < at + len(row) and at < stop for start, stop in spans)
            first += bool(spans) and at + len(row) <= spans[0][0]
            rows.append((paint("▌ ", "name") if is_found else "  ") + highlight(row, words))
            at += len(row) + 1
        at = end
    return rows, first
