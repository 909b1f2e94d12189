"""Hide a note, session or document from every search, bring it back, or erase it for good."""

import os
import shlex
from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls, erasures, parsing
from memo_plugin.cli.shared.terminal import line
from memo_plugin.privacy import hiding
from memo_plugin.privacy.erasure import select_excluded, select_one, select_project


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "id",
        nargs="?",
        type=parsing.text,
        metavar="ID",
        help="a note's, session's or document's id",
    )
    add("--undo", action="store_true", help="bring back what was hidden")
    add("--erase", action="store_true", help="remove it for good, after asking")
    add(
        "--project",
        nargs="?",
        const=".",
        metavar="DIR",
        help="with --erase: all of a project (default: this one)",
    )
    add(
        "--excluded", action="store_true", help="with --erase: what is stored from excluded folders"
    )


def run(args: Namespace) -> int:
    _check(args)
    if args.excluded:
        return erasures.carry_out(args, select_excluded)
    if args.project:
        folder = os.path.abspath(parsing.path(args.project))
        return erasures.carry_out(args, lambda context: select_project(context, folder))
    if args.erase:
        return erasures.carry_out(args, lambda context: select_one(context, args.id))
    with calls.opened(args, catch_up=not args.undo) as context:
        if args.undo:
            hiding.restore(context, args.id)
            outcome = f"{args.id} is no longer hidden."
        else:
            hiding.hide(context, hiding.identify(context, args.id), args.id, "all")
            outcome = f"Hid {args.id}. To bring it back: memo forget --undo {shlex.quote(args.id)}"
    return calls.show(args, {"ok": True}, lambda _: print(line(outcome)))


def _check(args: Namespace) -> None:
    if args.undo and args.erase:
        args.misuse("give either --undo or --erase")
    if args.project == "":  # an unset shell variable must not choose a project
        args.misuse("--project was given an empty DIR")
    if args.project and not args.erase:
        args.misuse("--project needs --erase. To hide a project, set excluded_projects")
    if args.excluded and not args.erase:
        args.misuse("--excluded needs --erase")
    if sum(map(bool, (args.id, args.project, args.excluded))) != 1:
        args.misuse("give either an ID, --erase --project [DIR] or --erase --excluded")
