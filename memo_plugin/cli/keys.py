"""Questions that a person answers with one key, or a pipe with one line."""

import os
import sys
from collections.abc import Collection, Mapping

from memo_plugin.cli.terminal import paint
from memo_plugin.errors import Invalid


def choose(menu: Mapping[str, str]) -> str | None:
    """One of the menu's keys, or ``None`` at the end of the input."""
    if sys.stdin is not None and sys.stdin.isatty():
        return press(menu, menu)
    print(_prompt(menu))
    # On a pipe, the first word of a label serves as well, where only one label has it.
    words = [label.split()[0].rstrip(",") for label in menu.values()]
    named = {word: key for word, key in zip(words, menu, strict=True) if words.count(word) == 1}
    while row := _line():
        answer = row.strip().lower()
        if answer in menu or answer in named:
            return named.get(answer, answer)
        if answer:
            raise Invalid(
                f"{answer[:40]!r} is no answer here.", hint=f"Give one of {', '.join(menu)}."
            )
    return None


def press(menu: Mapping[str, str], taken: Collection[str]) -> str | None:
    """On a terminal: one of the keys ``taken``, which the menu need not name one by one."""
    key = _press(_prompt(menu), taken)
    print(key or "")
    return key


def _prompt(menu: Mapping[str, str]) -> str:
    return "  ".join(f"[{paint(key, 'bold')}] {label}" for key, label in menu.items()) + " "


def read_line(prompt: str) -> str:
    print(prompt, end="" if sys.stdin.isatty() else "\n", flush=True)
    return _line().strip()


def _line() -> str:
    try:
        return sys.stdin.readline().removeprefix("\ufeff") if sys.stdin else ""
    except UnicodeError:
        raise Invalid(
            "Standard input is not UTF-8.", hint="Convert it, such as with iconv."
        ) from None


if sys.platform == "win32":

    def _press(prompt: str, taken: Collection[str]) -> str | None:
        import msvcrt

        print(prompt, end="", flush=True)
        while (key := msvcrt.getwch().lower()) not in ("\x03", "\x04", "\x1a"):
            if key in ("\0", "\xe0"):
                msvcrt.getwch()  # the second half of an arrow or a function key
            elif key in taken:
                return key
        return None

else:

    def _press(prompt: str, taken: Collection[str]) -> str | None:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        before = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal)  # also drops what was typed before the question was seen
            print(prompt, end="", flush=True)
            # An arrow key or a paste arrives as several bytes at once, and is no answer.
            while (typed := os.read(terminal, 4096)) not in (b"", b"\x04"):
                if (key := typed.decode(errors="replace").lower()) in taken:
                    return key
            return None
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, before)
