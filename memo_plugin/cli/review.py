"""``memo review``, which is answered by keys."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from memo_plugin.cli import calls, keys, rendering, terminal
from memo_plugin.cli.calls import WORDING
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.errors import MemoError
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
        print(rendering.whole_note(note | {"stale": False} if item["kind"] == "stale" else note))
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
        key = keys.choose(menu) or "q"
        if key in "sq":
            print()
            return key == "s"
        text = keys.read_line("New note (empty to go back): ") if key == "r" else ""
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
