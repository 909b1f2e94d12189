"""Read a session's messages, from its start or around the number that a search showed."""

import re
import shlex
from argparse import ArgumentParser, Namespace
from datetime import datetime

from memo_plugin.cli import calls, parsing
from memo_plugin.cli.terminal import clean, line, paint
from memo_plugin.model import Json


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("session", type=parsing.text, metavar="SESSION", help="a session's id")
    add("seq", nargs="?", type=int, metavar="SEQ", help="a message's number")
    add("-B", "--before", type=int, metavar="N", help="messages before it")
    add("-A", "--after", type=int, metavar="N", help="messages after it")
    add("--offset", type=int, metavar="N", help="start this many characters into the message")
    add("--max-chars", type=int, metavar="N", help="print at most this much text")
    parsing.add_scope(parser)


def run(args: Namespace) -> int:
    arguments = {
        "sessionId": args.session,
        "seq": args.seq,
        "before": args.before,
        "after": args.after,
        "offset": args.offset,
        "maxChars": args.max_chars,
        "scope": args.scope,
    }
    return calls.show(args, calls.call(args, "memo_read", arguments), _view)


def _view(reply: Json) -> None:
    title = paint(line(reply.get("title") or "Untitled"), "bold")
    print(
        title, paint(line(reply["sessionId"]), "name"), paint(line(reply["host"]), "dim"), sep="  "
    )
    for message in reply["messages"]:
        label = paint(f"[{message['seq']}] {message['role']}", "bold")
        print(f"\n{label}  {paint(_minute(message.get('time')), 'dim')}".rstrip())
        print(clean(message["text"]).rstrip())
    if "next" in reply:
        print(f"\n{paint(f'More: {line(_command(reply))}', 'dim')}")


def _minute(ms: int | None) -> str:
    return "" if ms is None else f"{datetime.fromtimestamp(ms // 1000):%Y-%m-%d %H:%M}"


def _command(reply: Json) -> str:
    """The command line that says what the reply's ``next`` says."""
    rest = dict(reply["next"])
    words = ["memo", "read", rest.pop("sessionId"), str(rest.pop("seq"))]
    for name, value in rest.items():
        words += ["--" + re.sub("(?=[A-Z])", "-", name).lower(), str(value)]
    return shlex.join(words)
