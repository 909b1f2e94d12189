"""Connect Memo to a host, and index the sessions that are already there. Safe to repeat."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace

from memo_plugin.app import Engine
from memo_plugin.cli import sync
from memo_plugin.cli.shared import calls, plans, terminal
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.store.home import Home

_KEPT = "Memo keeps what was said and the start of each command, with secrets redacted."
_KEPT_ACTIVITY = (
    " It also keeps exit statuses, the telling lines of failures, commit messages, branches, "
    "approved plans, your answers, and hashes of edited lines. `activity = false` in config.toml "
    "stops that."
)
_MEANING = "Memo searches by words. `memo meaning on` adds two local models that search by meaning."


def declare(parser: ArgumentParser) -> None:
    plans.declare(parser)
    parser.add_argument(
        "--hooks",
        action=BooleanOptionalAction,
        help="recall without being asked, as a session starts, before an edit and after a failure "
        "(default: leave it as it is, which at first is off)",
    )


def run(args: Namespace) -> int:
    plugins, setup = plans.prepare(args, args.hooks)
    if not args.dry_run:
        Home(setup.home)  # no host is pointed at a home that cannot be made
    outcomes = plans.carry_out(plugins, setup, args, "install")
    if not outcomes:
        known = ", ".join(plugins.hosts)
        raise MemoError(f"No host was found. Name one with `memo setup HOST`: {known}.")
    reply: Json = {"hosts": outcomes}
    if not args.dry_run and any(one["status"] in ("changed", "unchanged") for one in outcomes):
        reply["sync"] = _index(args, told=plugins.problems)
    if args.json:
        terminal.print_json(reply)
    return plans.status(outcomes)


def _index(args: Namespace, told: list[str]) -> Json:
    with Engine(args.home) as engine:
        engine.record_folders()
        reply = calls.sync(engine)
        kept = _KEPT + (_KEPT_ACTIVITY if engine.settings.activity else "")
        if not engine.settings.meaning:
            kept += f"\n{_MEANING}"
    terminal.say(args, f"{sync.summary(reply)}\n{kept}")
    terminal.warn(one for one in reply.get("warnings", []) if one not in told)
    return reply
