"""Output that is coloured in a terminal, plain in a pipe, and safe whatever was stored."""

import io
import os
import re
import sys
import threading
import unicodedata
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, TextIO

from memo_plugin.errors import Unavailable
from memo_plugin.text import controls
from memo_plugin.text.patterns import lazy

if TYPE_CHECKING:
    import rich.progress

    from memo_plugin.model import Progress

Style = Literal["bold", "dim", "match", "name", "good", "warning", "error", "chosen"]

# No yellow, which cannot be read on a light background.
_CODES = {
    "bold": "1",
    "dim": "2",
    "match": "1;31",
    "name": "36",
    "good": "32",
    "warning": "35",
    "error": "31",
    "chosen": "7",
}
_PAINT = lazy(r"\x1b\[[0-9;]*m")
#: Longer rows of prose are hard to follow.
MOST_COLUMNS, _FEWEST_COLUMNS = 120, 8


def is_interactive() -> bool:
    """Whether a person sits at a terminal that can be drawn on."""
    is_terminal = bool(sys.stdin and sys.stdin.isatty() and sys.stdout.isatty())
    return is_terminal and os.environ.get("TERM") != "dumb"


def prepare() -> None:
    """Write UTF-8, except to a terminal that has declared another real encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            own = stream.isatty() and stream.encoding.lower() not in ("ascii", "ansi_x3.4-1968")
            stream.reconfigure(encoding=None if own else "utf-8", errors="backslashreplace")


def clean(text: str) -> str:
    """Text that cannot move the cursor or command the terminal."""
    return controls.harmless(_recovered(text))


def line(text: str) -> str:
    """Clean text on one line."""
    return controls.one_line(_recovered(text))


def paint(text: str, style: Style | None, stream: TextIO | None = None) -> str:
    if not (text and style and _coloured(stream or sys.stdout)):
        return text
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m"


def highlight(text: str, query: str, rest: Style | None = None) -> str:
    """Paint what matches the query, in text that is already clean."""
    if not query or not _coloured(sys.stdout):
        return text
    from memo_plugin.text.matches import highlights

    parts, done = [], 0
    for start, end in sorted(highlights(text, query)):
        if end > done:
            start = max(start, done)
            parts += [paint(text[done:start], rest), paint(text[start:end], "match")]
            done = end
    return "".join(parts) + paint(text[done:], rest)


def wrap(text: str, indent: int) -> list[str]:
    """Break a line to the terminal's width. A pipe gets it whole, for grep's sake."""
    if not sys.stdout.isatty():
        return [text]
    return broken(text, min(size().columns, MOST_COLUMNS) - indent)


def size() -> os.terminal_size:
    import shutil

    return shutil.get_terminal_size()


def broken(text: str, room: int) -> list[str]:
    """A line of plain text as rows of at most so many columns."""
    room, rows, used = max(room, _FEWEST_COLUMNS), [""], 0
    text = text.expandtabs(4)
    # Words stay whole if they can, but Chinese and Japanese may break after any character.
    for word in re.findall(r" ?(?:[^ \u2e80-\u9fff]+|.)", text):
        for piece in [word] if width(word) <= room else word:
            if used and used + width(piece) > room:
                rows.append("")
                piece, used = piece.lstrip(), 0
            rows[-1] += piece
            used += width(piece)
    return rows


def clip(text: str, room: int) -> str:
    """At most so many columns of a line, which may be painted."""
    if width(text) <= room:
        return text
    kept, left = "", room - 1
    for piece in re.findall(f"{_PAINT.pattern}|.", text):
        left -= width(piece)
        kept += piece if left >= 0 or _PAINT.match(piece) else ""
    return kept + "…" * (room > 0)


def column(text: str, room: int) -> str:
    """Just so many columns."""
    text = clip(text, room)
    return text + " " * (room - width(text))


def width(text: str) -> int:
    """The columns that a line takes. Its colours take none."""
    text = _PAINT.sub("", text) if "\x1b" in text else text
    return len(text) if text.isascii() else sum(map(_columns, text))


def print_json(reply: object) -> None:
    import json

    print(controls.escaped(_recovered(json.dumps(reply, ensure_ascii=False, indent=2))))


def say(args: Namespace, text: str, end: str = "\n") -> None:
    """Talk to the person, without getting in the way of the JSON."""
    print(text, end=end, file=sys.stderr if args.json else sys.stdout, flush=True)


def agreed(args: Namespace, question: str, otherwise: str) -> bool:
    """Ask, and take anything but yes for no. ``otherwise`` says what follows if nobody is there."""
    interactive = sys.stdin is not None and sys.stdin.isatty()
    say(args, f"{question} [y/N] ", end="" if interactive else "\n")
    try:
        answer = sys.stdin.readline(100) if sys.stdin else ""
    except (OSError, UnicodeError):
        answer = ""
    if not answer and not interactive:
        raise Unavailable(f"There is no terminal to ask in, so {otherwise}.", hint="Pass --yes.")
    return answer.strip().lower() in ("y", "yes")


def warn(warnings: Iterable[str]) -> None:
    for warning in dict.fromkeys(warnings):
        _complain("warning", line(warning))


def error(message: str) -> None:
    _complain("error", message)


def _complain(kind: Literal["warning", "error"], message: str) -> None:
    sys.stdout.flush()  # keeps the order when both streams go to one file
    print(f"memo: {paint(kind, kind, sys.stderr)}: {clean(message)}", file=sys.stderr)


def _coloured(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "0") not in ("", "0"):
        return True
    # The old Windows console prints the codes; Windows Terminal announces itself.
    able = os.name != "nt" or "WT_SESSION" in os.environ or "TERM_PROGRAM" in os.environ
    return able and stream.isatty() and os.environ.get("TERM") != "dumb"


def _recovered(text: str) -> str:
    """In an ASCII locale a path's UTF-8 bytes arrive as surrogates. Put them together again."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text


def _columns(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


#: Importing rich takes longer than most catching up does.
DELAY_SECONDS = 0.3


@contextmanager
def progress_bar(label: str) -> Iterator["Progress | None"]:
    """Yield a callback that draws on standard error, or ``None`` outside a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    display = _Display(label)
    try:
        yield display.update
    finally:
        display.close()


class _Display:
    """Draws from its own thread, so that it also moves during one long step."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._state = (0, 0)
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._draw, daemon=True)

    def update(self, done: int, total: int) -> None:
        self._state = (done, total)
        if self._thread.ident is None:
            self._thread.start()

    def close(self) -> None:
        self._closed.set()
        if self._thread.ident is not None:
            self._thread.join()

    def _draw(self) -> None:
        if self._closed.wait(DELAY_SECONDS):
            return
        with _rich_bar() as progress:
            task = progress.add_task(self._label, total=None)
            while True:
                done, total = self._state
                progress.update(task, completed=done, total=total or None, refresh=True)
                if self._closed.wait(0.1):
                    return


def _rich_bar() -> "rich.progress.Progress":
    from rich import console, progress

    return progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
