"""Keep a project's sessions and notes after its folder has moved."""

import os
from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls, parsing
from memo_plugin.cli.shared.terminal import line
from memo_plugin.text.plural import count
from memo_plugin.upkeep import relinks


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("old", type=parsing.path, metavar="OLD", help="where the project was")
    parser.add_argument("new", type=parsing.path, metavar="NEW", help="where it is now")


def run(args: Namespace) -> int:
    old, new = os.path.abspath(args.old), os.path.abspath(args.new)
    with calls.opened(args, catch_up=True) as context:
        reply = relinks.relink(context, old, new)
    size = f"{count(reply['sessions'], 'session')} and {count(reply['notes'], 'note')}"
    if "documents" in reply:
        size = f"{count(reply['documents'], 'document')}, {size}"
    return calls.show(args, reply, lambda _: print(f"Moved {size} to {line(new)}."))
