"""List this project's current notes and the global ones, newest first."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from memo_plugin.cli.shared import calls, note_text, parsing
from memo_plugin.model import Json
from memo_plugin.notes.log import Kind
from memo_plugin.tools.replies import as_json, warn


def declare(parser: ArgumentParser) -> None:
    add, text = parser.add_argument, parsing.text
    add("--kind", choices=get_args(Kind), help="only notes of this kind")
    add("--tags", type=text, metavar="A,B", help="only notes with one of these tags")
    add("--about", type=text, metavar="A,B", help="only notes about one of these")
    add("--replaced", action="store_true", help="also the notes that were replaced or have expired")
    add("--hidden", action="store_true", help="also the notes that were hidden")
    parsing.add_scope(parser)


def run(args: Namespace) -> int:
    filters = {name: vars(args)[name] for name in ("kind", "tags", "about", "replaced", "hidden")}
    with calls.opened(args, catch_up=True) as context:
        listed = context.notes.listed(scope=args.scope or "project", **filters)
        reply: Json = {"notes": as_json(listed)}
        warn(reply, *context.notebook.warnings())

    def view(reply: Json) -> None:
        notes = [note if args.scope == "all" else note | {"project": ""} for note in reply["notes"]]
        print("\n\n".join(map(note_text.whole, notes)) or "No notes.")

    return calls.show(args, reply, view)
