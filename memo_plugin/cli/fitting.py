"""Fits a search's hits to the screen: the best in full, and a line for each of the rest."""

from bisect import bisect
from collections.abc import Sequence

from memo_plugin.cli import pager, terminal
from memo_plugin.cli.rendering import Entry, Summary
from memo_plugin.cli.terminal import clip, column, highlight, line, paint, width
from memo_plugin.text.matches import highlights

_NAME_COLUMNS, _TITLE_COLUMNS = 24, 48
#: In a narrower window a line has no date, and in a much narrower one no text.
_DATED_COLUMNS, _TEXT_COLUMNS = 100, 20


def fitted(entries: Sequence[Entry], query: str, rows: int) -> tuple[list[str], int]:
    """The rows to print, and how many passages they leave out. The first hit is always in full."""
    lines = one_line_each([entry.summary for entry in entries], query)

    def drawn(passages: list[int]) -> list[str]:
        full = [entry.rows(count) for entry, count in zip(entries, passages, strict=False)]
        blocks = filter(None, [*full, lines[len(passages) :]])
        return [row for block in blocks for row in ("", *block)][1:]

    # A hit's second passage is about as likely to answer as the next hit's first.
    offers = [(at, count) for at, one in enumerate(entries) for count in range(1, _depth(one) + 1)]
    shown = [1]
    for at, count in sorted(offers, key=lambda offer: (sum(offer), offer[0]))[1:]:
        follows = at == len(shown) if count == 1 else shown[at : at + 1] == [count - 1]
        trial = [*shown[:at], count, *shown[at + 1 :]]
        if follows and pager.height("\n".join(drawn(trial))) <= rows:
            shown = trial
    return drawn(shown), sum(map(_depth, entries)) - sum(shown)


def _depth(entry: Entry) -> int:
    return max(1, len(entry.passages))


def one_line_each(summaries: Sequence[Summary], query: str) -> list[str]:
    """In columns. A name is never cut, since it is there to be copied."""
    columns = terminal.size().columns
    names = [width(line(one.name)) for one in summaries]
    name_room = max((size for size in names if size <= _NAME_COLUMNS), default=0)
    is_dated = columns >= _DATED_COLUMNS or not query
    lines = []
    for one, size in zip(summaries, names, strict=True):
        head = paint(line(one.name), "name") + " " * (name_room - size) + "  "
        head += f"{paint(f'{one.date:<10}', 'dim')}  " * (is_dated and size <= _NAME_COLUMNS)
        doubt = " " + paint(f"({one.doubt})", "warning") if one.doubt else ""
        room, text = columns - width(head), line(one.text)
        title_room = min(_TITLE_COLUMNS, room * 2 // 5)
        is_title = text.startswith(line(one.title).rstrip("…"))  # as a first prompt often is
        if query and text and not is_title and room - title_room >= _TEXT_COLUMNS:
            head += column(line(one.title), title_room) + "  "
            text = highlight(around_match(text, query, room - title_room - width(doubt) - 2), query)
        else:
            text = highlight(text, query) if is_title and text else line(one.title)
        lines.append(head + clip(text, columns - width(head + doubt)) + doubt)
    return lines


def around_match(text: str, query: str, chars: int) -> str:
    spans = highlights(text, query)
    ends = [end for _, end in spans]
    # The stretch that holds the most matches.
    start, _ = max(
        spans,
        key=lambda span: bisect(ends, span[0] + chars) - bisect(ends, span[0]),
        default=(0, 0),
    )
    start = text.rfind(" ", 0, max(0, min(start - chars // 5, len(text) - chars))) + 1
    return "…" * bool(start) + text[start : start + chars + 1]
