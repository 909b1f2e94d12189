"""Sends what does not fit the screen through the person's pager."""

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from memo_plugin.cli import terminal


class _Screen(io.StringIO):
    """Collects what is printed, coloured and wrapped as for the terminal."""

    def isatty(self) -> bool:
        return True


@contextmanager
def paged() -> Iterator[None]:
    """For output that asks no question."""
    if not terminal.is_interactive():
        yield
        return
    with redirect_stdout(_Screen()) as screen:
        yield
    text = screen.getvalue()
    if height(text) < terminal.size().lines or not page(text):
        sys.stdout.write(text)


def height(text: str) -> int:
    """The rows that a text takes, once the terminal has broken its long lines."""
    columns = terminal.size().columns
    return sum(max(1, -(-terminal.width(row) // columns)) for row in text.splitlines())


def page(text: str, *, row: int = 0, stay: bool = False) -> bool:
    """``False`` if there is no pager. With ``stay``, ``less`` waits even if the text is short."""
    import shutil
    import signal
    import subprocess

    command = os.environ.get("MEMO_PAGER", os.environ.get("PAGER", "less"))
    program = next(iter(command.split()), "")
    if not shutil.which(os.path.expanduser(program.strip("'\""))):
        return False
    # R passes the colours on. Without it, a person's own LESS would show them as codes.
    options = [os.environ.get("LESS", "" if stay else "-FX"), "-R", *["-+F", f"+{row + 1}g"] * stay]
    env = os.environ | {"LESS": " ".join(options).strip()}
    sys.stdout.flush()
    # Ctrl-C is the pager's. A handler, unlike SIG_IGN, is not handed down to it.
    before = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        subprocess.run(command, shell=True, input=text.encode(errors="replace"), env=env)
    finally:
        signal.signal(signal.SIGINT, before)
    return True
