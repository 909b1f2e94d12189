"""A command's options, derived from its tool's arguments, and the terminal's names for them."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Collection
from typing import NamedTuple

from msgspec import Struct

from memo_plugin.arguments import declared
from memo_plugin.cli import parsing
from memo_plugin.errors import Hint, Wording
from memo_plugin.model import Json

#: Where the flag is not the argument's own name, or has a short form.
_FLAGS = {
    "limit": ("-n", "--limit"),
    "before": ("-B", "--before"),
    "after": ("-A", "--after"),
    "sessionId": ("--session",),
}
_POSITIONAL = ("query", "task", "text")


class Option(NamedTuple):
    """What ``--help`` shows, where the tool's own description is only meant for an agent."""

    metavar: str | None = None
    help: str | None = None


def flags(argument: str) -> tuple[str, ...]:
    return _FLAGS.get(argument) or ("--" + re.sub("(?=[A-Z])", "-", argument).lower(),)


WORDING = Wording(
    lambda name: name.upper() if name in _POSITIONAL else flags(name)[-1],
    {
        Hint.WIDEN_SCOPE: "Add --all to look there.",
        Hint.SEARCH_FOR_ID: "`memo search` and `memo notes` show ids.",
        Hint.LIST_DOCUMENTS: "`memo search --kind documents` lists them.",
        Hint.NARROW_SEARCH: "Narrow the search, or use `memo read`.",
        Hint.SEARCH_CODE: "Look for it with `memo search --kind code`.",
        Hint.RESUME: "Run `memo resume` first.",
        Hint.TAKE_SEQ: "A hit shows each message's number in brackets.",
    },
)


def declare(
    parser: ArgumentParser, struct: type[Struct], but: Collection[str] = (), **shown: Option
) -> None:
    """Add an option for each argument, except those in ``but``, which the command takes itself."""
    for name, argument in declared(struct).items():
        if name in but:
            continue
        schema, option = argument.schema, shown.get(argument.attribute, Option())
        said = re.sub(r"^[A-Z](?![A-Z])", lambda one: one[0].lower(), schema.get("description", ""))
        how: Json = {"dest": argument.attribute, "help": option.help or said}
        if "all" in schema.get("enum", ()):
            parsing.add_scope(parser)
            continue
        if schema["type"] == "boolean":
            how |= {"action": "store_true", "default": None}
        elif "enum" in schema:
            how |= {"choices": schema["enum"]}
        elif schema["type"] == "integer" and not option.metavar:
            how |= {"type": int, "metavar": "N"}
        else:
            how |= {"type": parsing.text, "metavar": option.metavar or argument.attribute.upper()}
        parser.add_argument(*flags(name), **how)


def given(args: Namespace, struct: type[Struct]) -> Json:
    """The tool's arguments that the command line gave."""
    values = {name: getattr(args, one.attribute, None) for name, one in declared(struct).items()}
    return {name: value for name, value in values.items() if value is not None}
