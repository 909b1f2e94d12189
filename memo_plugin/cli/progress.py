"""A progress bar that appears only when there is a wait and someone to see it."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from memo_plugin.model import Progress

if TYPE_CHECKING:
    import rich.progress

#: Importing rich takes longer than most catching up does.
DELAY_SECONDS = 0.3


@contextmanager
def bar(label: str) -> Iterator[Progress | None]:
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
            task = progress.add_task(self._label)
            while True:
                done, total = self._state
                progress.update(task, completed=done, total=total, refresh=True)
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
