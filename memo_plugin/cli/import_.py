"""Add what is new in a JSON Lines file, or in an export of Memo, ChatGPT or Claude.ai."""

from argparse import ArgumentParser, Namespace

from memo_plugin.app import Engine
from memo_plugin.cli.shared import calls, parsing, progress, terminal
from memo_plugin.model import Json
from memo_plugin.text.plural import count

_COUNTS = ("documents", "messages", "skipped", "notes", "withheld")


def declare(parser: ArgumentParser) -> None:
    example = '{"session": "s1", "role": "user", "text": "..."}'
    parser.add_argument("file", type=parsing.path, metavar="FILE", help=f"lines like {example}")


def run(args: Namespace) -> int:
    with Engine(args.home) as engine, progress.bar("Importing") as report:
        reply = engine.import_sessions(args.file, progress=report)
    calls.show(args, reply, _view)
    nothing_usable = reply["bad"] and not any(map(reply.get, _COUNTS))
    return 1 if nothing_usable else 0


def _view(reply: Json) -> None:
    parts = [f"Imported {count(reply['messages'], 'message')}"]
    if reply["messages"]:
        parts[0] += f" in {count(reply['sessions'], 'session')}"
    if reply.get("notes"):
        parts[0] += f" and {count(reply['notes'], 'note')}"
    if reply.get("documents"):
        parts[0] += f" and {count(reply['documents'], 'document')}"
    if reply.get("withheld"):
        parts.append(f"{reply['withheld']:,} withheld as erased, paused or excluded")
    if reply["skipped"]:
        parts.append(f"{reply['skipped']:,} already known")
    unit = reply["errors"][0].partition(" ")[0] if reply["errors"] else "line"
    if reply["bad"]:
        parts.append(f"{count(reply['bad'], unit)} left out")
    print("; ".join(parts) + ".")
    terminal.warn(reply["errors"])
    if unlisted := reply["bad"] - len(reply["errors"]):
        terminal.warn(["and " + count(unlisted, f"more {unit}")])
