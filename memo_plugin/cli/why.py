"""Show why a line or a commit is there: the session that wrote it, and the reason given."""

import os
import re
from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls, hit_text, note_text, parsing
from memo_plugin.cli.shared.terminal import line, paint
from memo_plugin.model import Json


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "what", type=parsing.text, metavar="PATH:LINE|COMMIT", help="such as cart.py:12, or HEAD~2"
    )


def run(args: Namespace) -> int:
    # Compilers and editors add a column.
    place = re.fullmatch(r"(.+?)(?::|#L)(\d+)(?::\d+)?:?", args.what)
    if place:
        path = os.path.abspath(place[1]) if os.path.exists(place[1]) else place[1]
        arguments: Json = {"path": path, "line": int(place[2])}
    elif os.path.isfile(args.what):
        args.misuse(f"{args.what} is a file. Name a line of it, as in {args.what}:12")
    else:
        arguments = {"commit": args.what}
    return calls.show(args, calls.call(args, "memo_impact", arguments), view)


def view(reply: Json) -> None:
    blocks = ["\n".join(rows) for origin in reply["origins"] for rows in hit_text.origin(origin)]
    blocks += [note_text.whole(note) for note in reply["notes"]]
    print("\n\n".join(blocks))
    for hedge in reply["origins"][0].get("hedges", ()):
        print(paint(line(f"{hedge}."), "warning"))
