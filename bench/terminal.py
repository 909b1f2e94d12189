"""A program in a real pseudo-terminal, and the screen that a person would see."""

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import pexpect
import pyte

ENTER, TAB, ESCAPE, UP, DOWN, PAGE_DOWN = "\r", "\t", "\x1b", "\x1b[A", "\x1b[B", "\x1b[6~"
_FRAME_SECONDS = 1.0


class _Screen(pyte.Screen):
    """Passes over the private sequences that it does not know, as a real terminal does."""

    def select_graphic_rendition(self, *attrs: int, private: bool = False) -> None:
        if not private:
            super().select_graphic_rendition(*attrs)

    def report_device_status(self, mode: int = 0, private: bool = False) -> None:
        if not private:
            super().report_device_status(mode)


class Terminal:
    def __init__(
        self,
        words: Sequence[str],
        env: Mapping[str, str],
        cwd: Path | None = None,
        size: tuple[int, int] = (80, 24),
    ) -> None:
        self.screen, self.raw = _Screen(*size), b""
        self._stream = pyte.ByteStream(self.screen)
        env = {**env, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES")}
        self.child = pexpect.spawn(words[0], [*words[1:]], env=env, cwd=cwd, dimensions=size[::-1])
        self.child.delaybeforesend = None
        self.screen.write_process_input = self.type  # its answers to the program's questions

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *_: object) -> None:
        self.child.close(force=True)

    @property
    def rows(self) -> list[str]:
        return [row.rstrip() for row in self.screen.display]

    @property
    def text(self) -> str:
        return "\n".join(self.rows)

    def type(self, keys: str) -> "Terminal":
        self.child.send(keys)
        return self

    def paste(self, text: str) -> "Terminal":
        return self.type(f"\x1b[200~{text}\x1b[201~")

    def resize(self, columns: int, rows: int) -> None:
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def wait(self, wanted: str | Callable[[], object], seconds: float = 90) -> "Terminal":
        """Until the screen has a text, or a condition holds."""
        holds = wanted if callable(wanted) else lambda: wanted in self.text
        deadline = time.monotonic() + seconds
        while not holds():
            if not self._read() or time.monotonic() > deadline:
                raise TimeoutError(f"{wanted!r} never came. The screen:\n{self.text}")
        # A program hides the cursor while it draws, and a frame may arrive in pieces.
        deadline = time.monotonic() + _FRAME_SECONDS
        while self.screen.cursor.hidden and time.monotonic() < deadline and self._read():
            pass
        return self

    def end(self, seconds: float = 90) -> int:
        """Until the program ends. Gives its exit status."""
        deadline = time.monotonic() + seconds
        while self._read():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The program did not end. The screen:\n{self.text}")
        self.child.close()
        return self.child.exitstatus

    def _read(self) -> bool:
        try:
            with suppress(pexpect.TIMEOUT):
                data = self.child.read_nonblocking(65536, timeout=0.05)
                self.raw += data
                self._stream.feed(data)
        except pexpect.EOF:
            return False
        return True
