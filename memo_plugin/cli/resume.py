"""Start remembering again. What was said during the pause stays out."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls
from memo_plugin.privacy import pauses


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    with calls.opened(args) as context:
        changed = pauses.resume(context)
    state = "Resumed." if changed else "Memo was not paused."
    reply = {"paused": False, "changed": changed}
    return calls.show(args, reply, lambda _: print(state))
