"""Read a session's messages, from its start or around a hit, a note, a document or a symbol."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from datetime import datetime

from memo_plugin.app import Engine, explained
from memo_plugin.cli.shared import calls, hit_text, note_text, parsing
from memo_plugin.cli.shared.terminal import clean, line, paint
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.sessions.resuming import resume_command
from memo_plugin.store import documents
from memo_plugin.text.plural import count


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "id",
        nargs="?",
        type=parsing.text,
        metavar="ID",
        help="a session's, note's or document's id",
    )
    add(
        "seq",
        nargs="?",
        type=int,
        metavar="SEQ",
        help="a message's or part's number; -1 is the last",
    )
    add("--part", type=parsing.text, help="a document's part: a number, a heading or 'page 3'")
    add("--digest", action="store_true", help="only the goal, outcome, files, commits and failures")
    add("-B", "--before", type=int, metavar="N", help="messages before it")
    add("-A", "--after", type=int, metavar="N", help="messages after it")
    add(
        "--offset",
        type=int,
        metavar="N",
        help="skip this many characters of the message, or notes of the trail",
    )
    add("--symbol", type=parsing.text, metavar="NAME", help="read this symbol's source instead")
    add("--path", type=parsing.text, metavar="PATH", help="the symbol's file")
    add("--max-chars", type=int, metavar="N", help="print at most this much text")
    parsing.add_scope(parser)


def run(args: Namespace) -> int:
    if bool(args.id) == bool(args.symbol):
        args.misuse("give either an ID or --symbol")
    if args.symbol:
        return _read_symbol(args)
    with calls.opened(args) as context:
        is_note = args.id in context.notebook.read().by_id
        is_document = not is_note and _names_document(context, args.id)
    if is_document:
        return _read_document(args)
    if args.part:
        args.misuse(f"--part needs a document's id, which {args.id!r} is not")
    arguments = {
        "noteId" if is_note else "sessionId": args.id,
        "seq": args.seq,
        "digest": args.digest or None,
        "before": args.before,
        "after": args.after,
        "offset": args.offset,
        "maxChars": args.max_chars,
        "scope": args.scope,
    }
    reply = calls.call(args, "memo_read", arguments)
    if is_note:
        return calls.show(args, reply, _trail)
    return calls.show(args, reply, lambda reply: _view(reply, resumes(args, [reply])))


def _names_document(context: Context, name: str) -> bool:
    """Whether an id is a document's, or the start of one and of no session's."""
    with context.history.archive.reading() as reader:
        ids = [one.id for one in documents.everything(reader) if one.id.startswith(name)]
        return name in ids or bool(ids and not reader.beginning_with(name, 1))


def _read_document(args: Namespace) -> int:
    arguments = {"documentId": args.id, "part": args.part or args.seq, "scope": args.scope}
    arguments |= {"offset": args.offset, "maxChars": args.max_chars}
    return calls.show(args, calls.call(args, "memo_read", arguments, catch_up=False), _document)


def whereabouts(part: Json) -> str:
    """A part's page and heading, as far as it has them."""
    page = f"page {part['page']}" if "page" in part else None
    return ", ".join(filter(None, [page, part.get("heading")]))


def _document(reply: Json) -> None:
    print(
        hit_text.heading(reply["title"], None, reply["documentId"], count(reply["total"], "part"))
    )
    for part in reply["parts"]:
        label = line(f"[{part['part']}] {whereabouts(part)}")
        print(f"\n{paint(label, 'bold')}\n{clean(part['text']).rstrip()}")
    _more(reply)


def resumes(args: Namespace, hits: list[Json]) -> dict[str, str]:
    """The line that says how to go on with a hit's session, for those that have one."""
    if not hits:
        return {}
    with Engine(args.home) as engine, explained(), engine.history.archive.reading() as reader:
        names = [hit["sessionId"] for hit in hits]
        commands = {name: resume_command(reader, engine.plugins.sources, name) for name in names}
    return {name: paint(clean(f"Resume: {text}"), "dim") for name, text in commands.items() if text}


def _read_symbol(args: Namespace) -> int:
    arguments = {"symbol": args.symbol, "path": args.path}
    arguments |= {"offset": args.offset, "maxChars": args.max_chars}
    return calls.show(args, calls.call(args, "memo_read", arguments, catch_up=False), _code)


def _code(reply: Json) -> None:
    where = paint(line(f"{reply['path']}:{reply['line']}"), "name")
    print(f"{paint(line(reply['symbol']), 'bold')}  {where}\n\n{clean(reply['code']).rstrip()}")
    _more(reply)


def _trail(reply: Json) -> None:
    print("\n\n".join(map(note_text.whole, reply["trail"])))
    if reply.get("links"):
        print(f"\n{paint('Links', 'bold')}")
        print(*map(note_text.link, reply["links"]), sep="\n")
    if reply.get("related"):
        print(f"\n{paint('About the same things', 'bold')}\n")
        print("\n\n".join(map(note_text.whole, reply["related"])))
    _more(reply)


def _view(reply: Json, resumable: Mapping[str, str]) -> None:
    title = paint(line(reply.get("title") or "Untitled"), "bold")
    where = "  ".join(filter(None, [hit_text.member(reply), line(reply["host"])]))
    print(title, paint(line(reply["sessionId"]), "name"), paint(where, "dim"), sep="  ")
    if resume := resumable.get(reply["sessionId"]):
        print(resume)
    if "digest" in reply:
        print("", *_digest(reply["digest"]), sep="\n")
    for message in reply["messages"]:
        label = paint(f"[{message['seq']}] {message['role']}", "bold")
        if message.get("rewound"):
            label += " " + paint("(rewound)", "warning")
        print(f"\n{label}  {paint(_minute(message.get('time')), 'dim')}".rstrip())
        print(clean(message["text"]).rstrip())
    _more(reply)


def _digest(digest: Json) -> Iterator[str]:
    for name in ("goal", "outcome", "branch"):
        if digest.get(name):
            yield f"{paint(name.capitalize() + ':', 'bold')} {line(digest[name])}"
    lists = {
        "files": [f"  {line(path)}" for path in digest["files"]],
        "commits": [
            "  " + line(f"[{one['seq']}] {one['commit'] or ''} {one['subject']}")
            for one in digest["commits"]
        ],
        "failures": [
            row for one in digest["failures"] for row in hit_text.failure(one, f"[{one['seq']}] ")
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


def _minute(ms: int | None) -> str:
    return "" if ms is None else f"{datetime.fromtimestamp(ms // 1000):%Y-%m-%d %H:%M}"


def _command(reply: Json) -> str:
    """The command line that says what the reply's ``next`` says."""
    rest = dict(reply["next"])
    words = ["memo", "read"]
    positional = ("noteId", "sessionId", "documentId", "seq", "part")
    words += [str(rest.pop(name)) for name in positional if name in rest]
    for name, value in rest.items():
        words += ["--" + re.sub("(?=[A-Z])", "-", name).lower(), str(value)]
    return shlex.join(words)
