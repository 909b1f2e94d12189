"""``memo open``, which is also what ``memo`` alone does on a terminal."""

import os
import shlex
import signal
import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from shutil import which

from memo_plugin import startup
from memo_plugin.app import explained
from memo_plugin.cli import calls, parsing, terminal
from memo_plugin.context import Context
from memo_plugin.errors import NotFound, Unavailable
from memo_plugin.sessions.resuming import Resumption


def declare_open(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("id", nargs="?", type=parsing.text, metavar="ID", help="a session's id (default: pick one)")
    add("--print", action="store_true", help="print the command instead of running it")
    add("--here", action="store_true", help="in the current folder, not the session's own")


def run_open(args: Namespace) -> int:
    """Reopen a session in its host and folder. Without an ID, pick one as you type."""
    if not (args.id or terminal.is_interactive()):
        args.misuse("give an ID, since there is no terminal to pick one in")
    only_print = args.print or args.json

    def prepare(context: Context, name: str, to_run: bool = True) -> Resumption:
        return _prepared(context, name, here=args.here, to_run=to_run and not only_print)

    with calls.engine_for(args) as engine, explained():
        if args.id:
            terminal.warn(calls.sync_if_able(engine))
            context = engine.context(calls.person())
            found: Resumption | None = prepare(context, context.sessions.with_seq(args.id)[0])
        else:
            from memo_plugin.cli.picker.screen import pick  # no other command needs its library

            found = pick(engine, prepare)
    if found is None:
        return 0
    if only_print:
        reply = {"command": found.line, "folder": found.folder}
        return calls.show(args, reply, lambda _: print(found.line), paged=False)
    return _become(found)


def _prepared(context: Context, name: str, *, here: bool, to_run: bool) -> Resumption:
    """Or an error that says what stands in the way, and what works instead."""
    whole = context.sessions.whole_id(name)
    given, name = name, shlex.quote(context.sessions.short_ids([whole])[whole])
    try:
        found = context.sessions.resumption(context.plugins.sources, given)
    except Unavailable as error:
        hint = f"Read it with `memo read {name} -a`, or ask an agent to memo_read it and go on."
        raise Unavailable(str(error), culprit=name, hint=hint) from None
    if here:
        found = replace(found, folder=None)
    if found.folder and not os.path.isdir(found.folder):
        raise NotFound(
            f"This session's folder is gone: {found.folder}.",
            culprit=found.folder,
            hint=f"Make it again, try `memo open {name} --here`, "
            f"or read it with `memo read {name} -a`.",
        )
    if to_run and not which(found.words[0]):
        raise Unavailable(
            f"{found.words[0]} is not on the PATH.",
            culprit=found.words[0],
            hint=f"Install it, or get the command with `memo open {name} --print`.",
        )
    return found


def _become(found: Resumption) -> int:
    """The host takes this process's place, and so gets the terminal and its signals."""
    program = os.path.abspath(which(found.words[0]) or found.words[0])
    wanted = {**startup.own_environment(), **found.variables}
    if found.folder:
        os.chdir(found.folder)
        wanted["PWD"] = found.folder
    env = {name: value for name, value in wanted.items() if value is not None}
    sys.stdout.flush()
    if sys.platform == "win32":  # there, exec returns to the shell at once
        import subprocess

        return subprocess.call([program, *found.words[1:]], env=env)
    # Python ignores this signal, and a program that it becomes would go on doing so.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execve(program, found.words, env)
