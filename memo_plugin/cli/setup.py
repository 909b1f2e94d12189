"""Connect Memo to a host, and index the sessions that are already there. Safe to repeat."""

from argparse import ArgumentParser, Namespace

from memo_plugin.app import Engine
from memo_plugin.cli import calls, plans, sync, terminal
from memo_plugin.errors import MemoError
from memo_plugin.model import Json


def declare(parser: ArgumentParser) -> None:
    plans.declare(parser)


def run(args: Namespace) -> int:
    with Engine(args.home) as engine:
        outcomes = plans.carry_out(engine, args, "install")
        if not outcomes:
            known = ", ".join(engine.plugins.hosts)
            raise MemoError(f"No host was found. Name one with `memo setup HOST`: {known}.")
        reply: Json = {"hosts": outcomes}
        if not args.dry_run and any(one["status"] in ("changed", "unchanged") for one in outcomes):
            told = set(engine.plugins.problems)
            engine.record_folders()
            reply["sync"] = calls.sync(engine)
            terminal.say(args, sync.summary(reply["sync"]))
            warnings = reply["sync"].get("warnings", [])
            terminal.warn(one for one in warnings if one not in told)
    if args.json:
        terminal.print_json(reply)
    return plans.status(outcomes)
