"""Undo what setup did to a host. The sessions and notes in Memo's home are kept."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import plans, terminal


def declare(parser: ArgumentParser) -> None:
    plans.declare(parser)


def run(args: Namespace) -> int:
    plugins, setup = plans.prepare(args)
    outcomes = plans.carry_out(plugins, setup, args, "uninstall")
    home = terminal.clean(str(setup.home))
    if not outcomes:
        terminal.say(args, "No host was found, so there is nothing to remove.")
    elif any(outcome["status"] == "changed" for outcome in outcomes):
        terminal.say(args, f"Your notes and sessions are still in {home}.")
    if args.json:
        terminal.print_json({"hosts": outcomes})
    return plans.status(outcomes)
