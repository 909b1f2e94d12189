"""What the commands that mirror a tool have in common."""

import os
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime

from memo_plugin import files
from memo_plugin.app import Engine, explained
from memo_plugin.cli import progress, terminal
from memo_plugin.cli.options import WORDING
from memo_plugin.context import Context
from memo_plugin.errors import MemoError, NotFound
from memo_plugin.model import Caller, Json
from memo_plugin.results import Result
from memo_plugin.tools.replies import as_json, warn


def person(cwd: str | None = None) -> Caller:
    try:
        cwd = cwd or os.getcwd()
    except FileNotFoundError:
        raise NotFound("The current folder no longer exists.", hint="Change to another.") from None
    return Caller(cwd=cwd, now=datetime.now().astimezone(), author="person")


def sync(engine: Engine, wait: float = files.LOCK_SECONDS) -> Json:
    with progress.bar("Reading sessions") as report:
        return engine.sync(progress=report, wait=wait)


@contextmanager
def opened(args: Namespace, *, catch_up: bool = False) -> Iterator[Context]:
    """The home as a person sees it, for the work that no tool does."""
    with Engine(args.home) as engine, explained():
        terminal.warn(sync_if_able(engine) if catch_up else [])
        yield engine.context(person(), wording=WORDING)


def call(args: Namespace, tool: str, arguments: Json, *, catch_up: bool = True) -> Json:
    """Call a tool with the arguments that were given, after reading what is new in the logs."""
    given = {name: value for name, value in arguments.items() if value is not None}
    with Engine(args.home) as engine:
        warnings = sync_if_able(engine) if catch_up else []
        with progress.bar("Indexing code") as report:
            reply = engine.call(tool, given, person(), report, WORDING)
    warn(reply, *warnings)
    return reply


def show(args: Namespace, result: Json | Result, view: Callable[[Json], None]) -> int:
    """Print a reply as JSON, or through its view with the caveats on standard error."""
    reply = result if isinstance(result, dict) else as_json(result, WORDING)
    if args.json:
        terminal.print_json(reply)
        return 0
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
