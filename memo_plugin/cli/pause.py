"""Stop remembering, in every host. What is said until you resume is never stored."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls
from memo_plugin.privacy import pauses


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    with calls.opened(args) as context:
        changed = pauses.pause(context)
    state = "Paused." if changed else "Already paused."
    reply = {"paused": True, "changed": changed}
    return calls.show(args, reply, lambda _: print(state, "Nothing is stored until `memo resume`."))
