"""Keep a project's sessions and notes after its folder has moved."""

import os
from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls, parsing
from memo_plugin.cli.shared.terminal import line
from memo_plugin.projects import relinks
from memo_plugin.text.plural import count


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("old", type=parsing.path, metavar="OLD", help="where the project was")
    parser.add_argument("new", type=parsing.path, metavar="NEW", help="where it is now")


def run(args: Namespace) -> int:
    old, new = os.path.abspath(args.old), os.path.abspath(args.new)
    with calls.opened(args, catch_up=True) as context:
        moved = relinks.relink(context.note_writer, old, new)
    size = f"{count(moved.sessions, 'session')} and {count(moved.notes, 'note')}"
    if moved.documents:
        size = f"{count(moved.documents, 'document')}, {size}"
    return calls.show(args, moved, lambda _: print(f"Moved {size} to {line(new)}."))
