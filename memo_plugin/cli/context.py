"""Gather what a task needs: the notes that apply, past sessions, the code and its tests."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls, hit_text, note_text, options, parsing
from memo_plugin.cli.shared.terminal import clean, line, paint
from memo_plugin.model import Json
from memo_plugin.tools.context import Task


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "task",
        nargs="+",
        type=parsing.text,
        metavar="TASK",
        help="in words; - reads standard input",
    )
    options.declare(parser, Task, but=["task"])


def run(args: Namespace) -> int:
    task = parsing.phrase(args.task)
    reply = calls.call(args, "memo_context", options.given(args, Task) | {"task": task})
    return calls.show(args, reply, lambda reply: view(reply, task))


def view(reply: Json, task: str) -> None:
    blocks = [note_text.whole(note) for note in reply["notes"]]
    blocks += ["\n".join(hit_text.session(hit, task)) for hit in reply["sessions"]]
    blocks += [_document(hit, task) for hit in reply["documents"]]
    blocks += [_code(found) for found in reply["code"]]
    if reply["tests"]:
        blocks.append("\n  ".join([paint("Tests", "bold"), *map(_place, reply["tests"])]))
    if not blocks and not reply["omitted"]:
        blocks.append("Nothing bears on this task.")
    ending = f"Size of the change: {reply['size']}."
    if omitted := ", ".join(f"{name} ({count})" for name, count in reply["omitted"].items()):
        ending += f" Left out: {omitted}. Raise --max-chars to see more."
    print("\n\n".join([*blocks, ending]))


def _document(hit: Json, task: str) -> str:
    heading = hit_text.heading(hit["title"], None, hit["documentId"], f"part {hit['part']}")
    return "\n".join([heading, *hit_text.passage("", hit["snippet"], task)])


def _place(found: Json) -> str:
    place = paint(line(f"{found['path']}:{found['line']}"), "name")
    return f"{place}  {paint(line(found['symbol']), 'bold')}".rstrip()


def _code(found: Json) -> str:
    rows = [f"  {row}".rstrip() for row in clean(found["text"]).split("\n")]
    return "\n".join([_place(found), *rows])
