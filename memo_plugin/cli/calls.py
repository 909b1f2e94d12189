"""How a command calls Memo: its options from a tool's arguments, the call, and the reply."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from memo_plugin import files
from memo_plugin.app import Engine, explained
from memo_plugin.arguments import declared
from memo_plugin.cli import pager, parsing, terminal
from memo_plugin.context import Context
from memo_plugin.errors import Hint, MemoError, NotFound, Wording
from memo_plugin.model import Caller, Json
from memo_plugin.results import Result
from memo_plugin.tools.replies import as_json, warn

#: Where the flag is not the argument's own name, or has a short form.
_FLAGS = {
    "limit": ("-n", "--limit"),
    "before": ("-B", "--before"),
    "after": ("-A", "--after"),
    "sessionId": ("--session",),
}
#: The fields that hold ``SESSION:SEQ``.
_CITING = ("reversedBy", "evidence")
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


def declare_options(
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


def given_arguments(args: Namespace, struct: type[Struct]) -> Json:
    """The tool's arguments that the command line gave."""
    values = {name: getattr(args, one.attribute, None) for name, one in declared(struct).items()}
    return {name: value for name, value in values.items() if value is not None}


def person(cwd: str | None = None) -> Caller:
    try:
        cwd = cwd or os.getcwd()
    except FileNotFoundError:
        raise NotFound("The current folder no longer exists.", hint="Change to another.") from None
    return Caller(cwd=cwd, now=datetime.now().astimezone(), author="person")


def engine_for(args: Namespace) -> Engine:
    with terminal.progress_bar("Rebuilding the index") as report:
        return Engine(args.home, report)


def sync(engine: Engine, wait: float = files.LOCK_SECONDS) -> Json:
    with terminal.progress_bar("Reading sessions") as report:
        return engine.sync(progress=report, wait=wait)


def prepare(engine: Engine) -> None:
    """Read the logs and the repository of the current folder, which a sync does not know of."""
    from memo_plugin.search import combined

    with suppress(NotFound), explained(), terminal.progress_bar("Reading the repository") as report:
        engine.visit(caller := person())
        if report:
            report(0, 0)
        combined.prepare(engine.context(caller))


@contextmanager
def opened(args: Namespace, *, catch_up: bool = False) -> Iterator[Context]:
    """The home as a person sees it, for the work that no tool does."""
    with engine_for(args) as engine, explained():
        terminal.warn(sync_if_able(engine) if catch_up else [])
        if catch_up:
            engine.visit(person())
        yield engine.context(person(), wording=WORDING)


def call(
    args: Namespace,
    tool: str,
    arguments: Json,
    *,
    catch_up: bool = True,
    short_ids: bool = False,
    then: Callable[[Context, Json], object] | None = None,
) -> Json:
    """Call a tool with the arguments that were given, after reading what is new in the logs.

    A terminal always gets short ids. ``then`` fetches what else its view needs of the open home.
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    with engine_for(args) as engine:
        warnings = sync_if_able(engine) if catch_up else []
        with terminal.progress_bar("Indexing code") as report:
            reply = engine.call(tool, given, person(), report, WORDING)
        if not args.json:
            context = engine.context(person())
            if short_ids or sys.stdout.isatty():
                shorten_ids(context, reply)
            if then:
                then(context, reply)
    warn(reply, *warnings)
    return reply


def shorten_ids(context: Context, reply: Json) -> None:
    """Put short ids in place of the sessions' own, wherever a reply names one."""
    named = [
        (one, "sessionId", one["sessionId"]) for one in _objects(reply) if one.get("sessionId")
    ]
    named += [(one, "id", one["id"]) for one in reply.get("recent", ())]
    for one in _objects(reply):
        named += [
            (one, key, one[key].rpartition(":")[0])
            for key in _CITING
            if isinstance(one.get(key), str)
        ]
    short = context.sessions.short_ids({name for _, _, name in named})
    for one, key, name in named:
        one[key] = short[name] + one[key].removeprefix(name)


def _objects(value: object) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    for inner in (
        value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    ):
        yield from _objects(inner)


def show(
    args: Namespace, result: Json | Result, view: Callable[[Json], None], *, paged: bool = True
) -> int:
    """Print a reply as JSON, or through its view with the caveats on standard error."""
    reply = result if isinstance(result, dict) else as_json(result, WORDING)
    if args.json:
        terminal.print_json(reply)
        return 0
    with pager.paged() if paged else nullcontext():
        view(reply)
    if indexing := reply.get("indexing"):
        done = f"{indexing['indexed']:,} of {indexing['total']:,}"
        terminal.warn([f"Indexing is unfinished ({done}). Run `memo sync` to finish it."])
    terminal.warn(reply.get("warnings", []))
    return 0


def sync_if_able(engine: Engine) -> list[str]:
    try:
        return list(sync(engine, wait=1).get("warnings", []))
    except (MemoError, OSError) as error:
        # A full disk or a busy writer is no reason to withhold what is already stored.
        return [f"The newest sessions may be missing. {error}"]
