"""Redact the stored text again, with the current rules and your redact_patterns."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls
from memo_plugin.model import Json
from memo_plugin.privacy import erasure
from memo_plugin.text.plural import count


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    with calls.opened(args) as context:
        reply = erasure.redact_again(context)
    return calls.show(args, reply, _view)


def _view(reply: Json) -> None:
    if reply["messages"] or reply["notes"]:
        print(
            f"Redacted {count(reply['messages'], 'message')} and {count(reply['notes'], 'note')}."
        )
    if "documents" in reply:
        print(f"Redacted {count(reply['documents'], 'document')}.")
    elif not (reply["messages"] or reply["notes"]):
        print("The rules found nothing more to redact.")
