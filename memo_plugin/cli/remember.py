"""Save a note for this project. Searches find it from then on, in every host."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli import calls, parsing
from memo_plugin.cli.terminal import line, paint
from memo_plugin.model import Json


def declare(parser: ArgumentParser) -> None:
    add, text = parser.add_argument, parsing.text
    add("text", nargs="+", type=text, metavar="TEXT", help="the note, or - for standard input")
    add("--tags", type=text, metavar="A,B", help="tags, separated by commas")


def run(args: Namespace) -> int:
    arguments = {"text": parsing.phrase(args.text), "tags": args.tags}
    return calls.show(args, calls.call(args, "memo_remember", arguments, catch_up=False), _view)


def _view(reply: Json) -> None:
    note = reply["note"]
    outcome = "Already saved as" if reply.get("duplicate") else "Saved as"
    print(f"{outcome} {paint(line(note['id']), 'name')}: {line(note['text'])}")
