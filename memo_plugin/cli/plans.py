"""What setup and uninstall share: choose the hosts, show their plans, ask, and apply."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from difflib import unified_diff
from pathlib import Path
from typing import Literal

from memo_plugin.app import Engine
from memo_plugin.cli import terminal
from memo_plugin.cli.terminal import clean, line, paint, say
from memo_plugin.errors import MemoError
from memo_plugin.hosts.apply import apply
from memo_plugin.model import Edit, Host, Json, Plan, Setup

Action = Literal["install", "uninstall"]

_OUTCOMES = {
    ("install", "changed"): "Memo is set up.",
    ("install", "unchanged"): "Memo is already set up.",
    ("uninstall", "changed"): "Memo is removed.",
    ("uninstall", "unchanged"): "Memo is not set up, so there is nothing to remove.",
}


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("host", nargs="?", metavar="HOST", help="such as dsh (default: every host that is found)")
    add("--dry-run", action="store_true", help="show the changes without making them")


def carry_out(engine: Engine, args: Namespace, action: Action) -> list[Json]:
    """Return each host's outcome. One host's failure does not hold up the others."""
    hosts = engine.plugins.hosts
    terminal.warn(engine.plugins.problems)
    setup = Setup(home=engine.home.path, python=sys.executable)
    outcomes = []
    for host in _chosen(hosts, args.host):
        say(args, paint(line(host.title), "bold"))
        try:
            outcome = _one(_plan(host, action, setup), args, action)
        except MemoError as error:
            terminal.error(str(error))
            outcome = {"status": "failed", "error": str(error)}
        outcomes.append({"host": host.name, **outcome})
    return outcomes


def status(outcomes: list[Json]) -> int:
    return int(any(outcome["status"] in ("failed", "declined") for outcome in outcomes))


def _chosen(hosts: dict[str, Host], name: str | None) -> list[Host]:
    known = ", ".join(hosts)
    if name is None:
        return [host for host in hosts.values() if _present(host)]
    if name.lower() not in hosts:
        raise MemoError(f"There is no host named {name!r}. Choose from: {known}.")
    return [hosts[name.lower()]]


def _present(host: Host) -> bool:
    try:
        return host.present()
    except Exception as error:  # a plugin's fault
        terminal.warn([f"The installer for {host.name} failed, and is skipped: {error!r}"])
        return False


def _plan(host: Host, action: Action, setup: Setup) -> Plan:
    try:
        return (host.install if action == "install" else host.uninstall)(setup)
    except MemoError:
        raise
    except Exception as error:  # a plugin's fault, or a file that cannot be read
        reason = f"{type(error).__name__}: {error}"
        raise MemoError(
            f"The installer for {host.name} failed ({reason}). Nothing was changed."
        ) from error


def _one(plan: Plan, args: Namespace, action: Action) -> Json:
    before = {edit.path: _contents(edit.path) for edit in plan.edits}
    for edit in plan.edits:
        _show(edit, before[edit.path], args)
    if not plan.edits:
        state = "unchanged"
    elif args.dry_run:
        state = "planned"
    elif not _agreed(args):
        state = "declined"
    else:
        _check_untouched(before)
        apply(plan.edits)
        state = "changed"
    say(args, "  " + _OUTCOMES.get((action, state), "Nothing was changed."))
    if state != "declined":
        for advice in plan.advice:
            say(args, f"  {clean(advice)}")
    edits = [{"path": str(edit.path), "purpose": edit.purpose} for edit in plan.edits]
    return {"status": state, "edits": edits, "advice": plan.advice}


def _show(edit: Edit, old: bytes | None, args: Namespace) -> None:
    verb = "delete" if edit.text is None else "create" if old is None else "change"
    say(args, f"  {verb} {paint(clean(str(edit.path)), 'name')}: {line(edit.purpose)}")
    if args.dry_run and edit.text is not None and old is not None:
        for row in _difference(old.decode(errors="replace"), edit.text):
            say(args, "    " + paint(clean(row), "good" if row.startswith("+") else "error"))


def _difference(old: str, new: str) -> Iterator[str]:
    # No context lines, since a host's configuration may hold its keys.
    rows = list(unified_diff(old.splitlines(), new.splitlines(), n=0, lineterm=""))
    return (row for row in rows[2:] if not row.startswith("@@"))


def _agreed(args: Namespace) -> bool:
    if args.yes:
        return True
    if sys.stdin is None or not sys.stdin.isatty():
        if args.host:
            return True
        raise MemoError("There is no terminal to ask in. Pass --yes, or name the host.")
    say(args, "  Go ahead? [Y/n] ", end="")
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def _check_untouched(before: dict[Path, bytes | None]) -> None:
    """An edit is a whole file, so it would undo whatever was saved while the question waited."""
    for path, old in before.items():
        if _contents(path) != old:
            raise MemoError(f"{path} changed meanwhile, and was left alone. Run the command again.")


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None
