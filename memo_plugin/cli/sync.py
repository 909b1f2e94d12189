"""Read what is new in every host's logs. It can be stopped, and goes on from there."""

from argparse import ArgumentParser, Namespace

from memo_plugin.app import Engine
from memo_plugin.cli.shared import calls
from memo_plugin.model import Json
from memo_plugin.text.plural import count


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    with Engine(args.home) as engine:
        reply = calls.sync(engine)
        reply["warnings"] += engine.follow_team()
    return calls.show(args, reply, lambda reply: print(summary(reply)))


def summary(reply: Json) -> str:
    if not reply["messages"]:
        return "No new messages."
    return f"Read {count(reply['messages'], 'message')} from {count(reply['sessions'], 'session')}."
