"""``memo review``, which is answered by keys."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from dataclasses import replace

from memo_plugin.cli import calls, rendering, terminal
from memo_plugin.cli.calls import WORDING
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.errors import Invalid, MemoError
from memo_plugin.model import Json
from memo_plugin.notes.review.queue import Queue, Settled, act
from memo_plugin.tools.replies import as_json

_ACTIONS = {"k": "keep", "r": "replace", "f": "forget", "d": "dismiss"}
#: What the keys do, by the kind of item.
_MENUS = {
    "page": {"d": "dismiss"},
    "conflict": {
        "k": "keep both",
        "r": "replace both",
        "1": "forget the first",
        "2": "forget the second",
    },
    "stale": {"k": "keep, tied anew", "r": "replace", "f": "forget", "d": "dismiss"},
    "expired": {"k": "keep, with no expiry", "r": "replace", "f": "forget", "d": "dismiss"},
    "confirm": {"k": "keep as yours", "r": "replace", "f": "forget", "d": "dismiss"},
    "error": {"r": "write a note", "d": "dismiss"},
    "unused": {"k": "keep", "r": "replace", "f": "forget"},
}


def declare_review(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-n", "--limit", type=int, default=20, metavar="N", help="this many items (default: 20)"
    )


def run_review(args: Namespace) -> int:
    """Go through the notes that need a look, and the errors that keep returning."""
    if args.limit < 1:
        args.misuse("--limit must be at least 1")
    with calls.opened(args, catch_up=True) as context:
        waiting = _queue(context).items(args.limit)
        return calls.show(args, waiting, lambda reply: _walk(context, reply))


def _queue(context: Context) -> Queue:
    fresh = _afresh(context)
    return Queue(fresh.notes, fresh.sessions)


def _afresh(context: Context) -> Context:
    """A context keeps its time and the code that it has read, and a person may take long."""
    return replace(context, caller=calls.person())


def _walk(context: Context, reply: Json) -> None:
    for number, listed in enumerate(reply["items"], 1):
        # An earlier answer may have settled this one too.
        queue = _queue(context)
        if found := queue.find(listed["id"]):
            item = as_json(queue.shown(found))
            _show(item, f"{number}/{len(reply['items'])}")
            if not _settle(context, item):
                break
    left = _queue(context).items(0).total if reply["total"] else 0
    print(f"{left:,} left to review." if left else "Nothing to review.")


def _show(item: Json, place: str) -> None:
    print(paint(place, "dim"), paint(item["kind"], "warning"), line(item["reason"]), sep="  ")
    for note in item["notes"]:
        print(rendering.whole_note(note | {"stale": False}))
    if error := item.get("error"):
        print(f"  {paint(line(error['text']), 'bold')}\n  from: {line(error['command'])}")
        fix = error.get("fix", {})
        if done := [*fix.get("files", ()), *fix.get("commands", ())]:
            print(f"  passed after: {line(', '.join(done))[:300]}")
        print(f"  evidence: {line(error['evidence'])}")


def _settle(context: Context, item: Json) -> bool:
    """Ask until the item is dealt with. Returns whether to go on to the next."""
    menu = _MENUS[item["kind"]] | {"s": "skip", "q": "quit"}
    while True:
        key = _choose(menu) or "q"
        if key in "sq":
            print()
            return key == "s"
        text = _read_line("New note (empty to go back): ") if key == "r" else ""
        if key == "r" and not text:
            continue
        chosen = item["notes"][int(key) - 1]["id"] if key.isdigit() else None
        action = _ACTIONS.get(key, "forget")
        try:
            done = act(_afresh(context).note_writer, item["id"], action, text=text, note_id=chosen)
        except MemoError as error:
            if not sys.stdin.isatty():
                raise  # the lines that follow were meant for other items
            terminal.error(error.worded(WORDING))
        else:
            _tell(done)
            return True


def _tell(done: Settled) -> None:
    said = []
    if done.note:
        said.append(f"Saved as {done.note.id}.")
    if hidden := line(done.hidden or ""):
        said.append(f"Hid {hidden}; `memo forget --undo {hidden}` brings it back.")
    print(" ".join(said) or "It will not be asked again.", end="\n\n")
    terminal.warn(as_json(done.warnings, WORDING))


def _choose(menu: Mapping[str, str]) -> str | None:
    """One of the menu's keys, or ``None`` at the end of the input."""
    prompt = "  ".join(f"[{paint(key, 'bold')}] {label}" for key, label in menu.items()) + " "
    if sys.stdin is not None and sys.stdin.isatty():
        key = _press(prompt, menu)
        print(key or "")
        return key
    print(prompt)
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


def _read_line(prompt: str) -> str:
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

    def _press(prompt: str, menu: Mapping[str, str]) -> str | None:
        import msvcrt

        print(prompt, end="", flush=True)
        while (key := msvcrt.getwch().lower()) not in ("\x03", "\x04", "\x1a"):
            if key in ("\0", "\xe0"):
                msvcrt.getwch()  # the second half of an arrow or a function key
            elif key in menu:
                return key
        return None

else:

    def _press(prompt: str, menu: Mapping[str, str]) -> str | None:
        import termios
        import tty

        terminal = sys.stdin.fileno()
        before = termios.tcgetattr(terminal)
        try:
            tty.setcbreak(terminal)  # also drops what was typed before the question was seen
            print(prompt, end="", flush=True)
            # An arrow key or a paste arrives as several bytes at once, and is no answer.
            while (typed := os.read(terminal, 4096)) not in (b"", b"\x04"):
                if (key := typed.decode(errors="replace").lower()) in menu:
                    return key
            return None
        finally:
            termios.tcsetattr(terminal, termios.TCSADRAIN, before)
