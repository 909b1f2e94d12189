"""``memo read``."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from memo_plugin.cli import calls, parsing, rendering, terminal
from memo_plugin.cli.calls import Option
from memo_plugin.cli.terminal import clean, line, paint
from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.text.plural import count
from memo_plugin.tools.declarations import Read


def declare_read(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "id",
        nargs="?",
        type=parsing.text,
        metavar="ID",
        help="a session's, note's or document's id, or ID:SEQ",
    )
    add(
        "seq",
        nargs="?",
        type=int,
        metavar="SEQ",
        help="a message's or part's number; -1 is the last",
    )
    calls.declare_options(
        parser,
        Read,
        but=["sessionId", "noteId", "documentId", "seq"],
        part=Option("PART", "a document's part: a number, a heading or 'page 3'"),
        offset=Option(help="skip this many characters of the message, or notes of the trail"),
        symbol=Option("NAME", "read this symbol's source instead"),
    )


def run_read(args: Namespace) -> int:
    """Read a session's messages, from its start or around a hit, a note, a document or a symbol."""
    if bool(args.id) == bool(args.symbol):
        args.misuse("give either an ID or --symbol")
    if args.symbol:
        arguments = calls.given_arguments(args, Read)
        return calls.show(args, calls.call(args, "memo_read", arguments, catch_up=False), _code)
    with calls.opened(args) as context:
        if args.seq is None and not context.documents.is_meant_by(args.id):
            args.id, args.seq = context.sessions.with_seq(args.id)
        arguments = calls.given_arguments(args, Read)
        is_note = args.id in context.notebook.read().by_id
        is_document = not is_note and context.documents.is_meant_by(args.id)
    if is_document:
        arguments |= {"documentId": args.id, "part": args.part or args.seq}
        return calls.show(args, calls.call(args, "memo_read", arguments, catch_up=False), _document)
    if args.part:
        args.misuse(f"--part needs a document's id, which {args.id!r} is not")
    if is_note:
        return calls.show(
            args, calls.call(args, "memo_read", arguments | {"noteId": args.id}), _trail
        )

    def complete(context: Context, reply: Json) -> None:
        add_resumes(context, [reply])
        # The pager has room for the whole conversation.
        if arguments.keys() <= {"scope"} and terminal.is_interactive():
            reply["messages"] = rendering.messages(context.sessions.messages(args.id, "all"))
            reply.pop("next", None)

    reply = calls.call(args, "memo_read", arguments | {"sessionId": args.id}, then=complete)
    return calls.show(args, reply, _view)


def whereabouts(part: Json) -> str:
    """A part's page and heading, as far as it has them."""
    page = f"page {part['page']}" if "page" in part else None
    return ", ".join(filter(None, [page, part.get("heading")]))


def _document(reply: Json) -> None:
    print(
        rendering.heading(reply["title"], None, reply["documentId"], count(reply["total"], "part"))
    )
    for part in reply["parts"]:
        label = line(f"[{part['part']}] {whereabouts(part)}")
        print(f"\n{paint(label, 'bold')}\n{clean(part['text']).rstrip()}")
    _more(reply)


def add_resumes(context: Context, hits: list[Json]) -> None:
    """Give each hit the line that says how to go on with its session, if there is a way."""
    names = [hit["sessionId"] for hit in hits]
    commands = context.sessions.resume_commands(context.plugins.sources, names)
    for hit in hits:
        if command := commands.get(name := hit["sessionId"]):
            command = shlex.join(["memo", "open", name]) if sys.stdout.isatty() else command
            hit["resume"] = paint(clean(f"Resume: {command}"), "dim")


def _code(reply: Json) -> None:
    where = paint(line(f"{reply['path']}:{reply['line']}"), "name")
    print(f"{paint(line(reply['symbol']), 'bold')}  {where}\n\n{clean(reply['code']).rstrip()}")
    _more(reply)


def _trail(reply: Json) -> None:
    print("\n\n".join(map(rendering.whole_note, reply["trail"])))
    if reply.get("links"):
        print(f"\n{paint('Links', 'bold')}")
        print(*map(rendering.link, reply["links"]), sep="\n")
    if reply.get("related"):
        print(f"\n{paint('About the same things', 'bold')}\n")
        print("\n\n".join(map(rendering.whole_note, reply["related"])))
    _more(reply)


def _view(reply: Json) -> None:
    title = paint(line(reply.get("title") or "Untitled"), "bold")
    where = "  ".join(filter(None, [rendering.member(reply), line(reply["host"])]))
    print(title, paint(line(reply["sessionId"]), "name"), paint(where, "dim"), sep="  ")
    if resume := reply.get("resume"):
        print(resume)
    if "digest" in reply:
        print("", *_digest(reply["digest"]), sep="\n")
    for message in reply["messages"]:
        print(f"\n{rendering.speaker(message)}")
        print(*rendering.rows(message["text"]), sep="\n")
    _more(reply)


def _digest(digest: Json) -> Iterator[str]:
    for name in ("goal", "outcome", "branch"):
        if digest.get(name):
            yield f"{paint(name.capitalize() + ':', 'bold')} {line(digest[name])}"
    if "landed" in digest:
        yield rendering.landed(digest["landed"])
    lists = {
        "files": [f"  {line(path)}" for path in digest["files"]],
        "commits": [
            "  " + line(f"[{one['seq']}] {one['commit'] or ''} {one['subject']}")
            for one in digest["commits"]
        ],
        "failures": [
            row for one in digest["failures"] for row in rendering.failure(one, f"[{one['seq']}] ")
        ],
    }
    for name, rows in lists.items():
        if rows:
            total = digest.get("counts", {}).get(name, 0)
            more = f" ({len(digest[name])} of {total})" if total > len(digest[name]) else ""
            title = "Still failing" if name == "failures" else name.capitalize()
            yield from (paint(f"{title}{more}:", "bold"), *rows)


def _more(reply: Json) -> None:
    if "next" in reply:
        print(f"\n{paint(f'More: {line(_command(reply))}', 'dim')}")


def _command(reply: Json) -> str:
    """The command line that says what the reply's ``next`` says."""
    rest = dict(reply["next"])
    words = ["memo", "read"]
    positional = ("noteId", "sessionId", "documentId", "seq", "part")
    words += [str(rest.pop(name)) for name in positional if name in rest]
    for name, value in rest.items():
        words += [calls.flags(name)[-1], str(value)]
    return shlex.join(words)
