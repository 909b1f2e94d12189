"""``memo setup`` and ``uninstall``: choose the hosts, show their plans, ask, and apply."""

import os
import re
import sys
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from memo_plugin import settings
from memo_plugin.app import explained
from memo_plugin.cli import calls, home, terminal, welcome
from memo_plugin.cli.terminal import clean, line, paint, say
from memo_plugin.errors import Invalid, MemoError, NotFound, Refused, Unavailable
from memo_plugin.hosts.config.draft import apply
from memo_plugin.model import Edit, Host, Json, Plan, Setup
from memo_plugin.plugins import Plugins
from memo_plugin.store.home import Home, default_path

_Action = Literal["install", "uninstall"]

_OUTCOMES = {
    ("install", "changed"): "Memo is set up.",
    ("install", "unchanged"): "Memo is already set up.",
    ("uninstall", "changed"): "Memo is removed.",
    ("uninstall", "unchanged"): "Memo is not set up, so there is nothing to remove.",
}
_DISCLOSURE = (
    "What Memo recalls in {0} goes to the model provider that {0} uses. "
    "That includes text from your sessions in other hosts."
)
#: A longer change, such as a copy of the DSH bridge, is only counted.
_SHOWN_LINES = 60


def _declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "host",
        nargs="?",
        metavar="HOST",
        help="such as dsh, claude-code or codex (default: all found)",
    )
    add("--dry-run", action="store_true", help="show the changes without making them")


def _prepare(args: Namespace, hooks: bool | None = None) -> tuple[Plugins, Setup]:
    """Without opening the home, which would create it."""
    home = Path(os.path.abspath(args.home or default_path().expanduser()))
    with explained():
        plugins = Plugins(settings.load(home / "config.toml").disabled_plugins)
    return plugins, Setup(
        home=home, python=sys.executable, hooks=hooks, tools=tuple(plugins.tools.values())
    )


def _carry_out(plugins: Plugins, setup: Setup, args: Namespace, action: _Action) -> list[Json]:
    """Return each host's outcome. One host's failure does not hold up the others."""
    hosts = plugins.hosts
    terminal.warn(plugins.problems)
    outcomes = []
    for host in _chosen(hosts, args.host):
        say(args, paint(line(host.title), "bold"))
        try:
            outcome = _one(host, setup, args, action)
        except MemoError as error:
            terminal.error(str(error))
            outcome = {"status": "failed", "error": str(error)}
        outcomes.append({"host": host.name, **outcome})
    return outcomes


def _status(outcomes: list[Json]) -> int:
    return int(any(outcome["status"] in ("failed", "declined") for outcome in outcomes))


def _chosen(hosts: dict[str, Host], name: str | None) -> list[Host]:
    known = ", ".join(hosts)
    if name is None:
        return [host for host in hosts.values() if _present(host)]
    if name.lower() not in hosts:
        raise NotFound(
            f"There is no host named {name!r}.", culprit=name, hint=f"Choose from: {known}."
        )
    return [hosts[name.lower()]]


def _present(host: Host) -> bool:
    try:
        return host.present()
    except Exception as error:  # a plugin's fault
        terminal.warn([f"The installer for {host.name} failed, and is skipped: {error!r}"])
        return False


def _plan(host: Host, action: _Action, setup: Setup) -> Plan:
    try:
        return (host.install if action == "install" else host.uninstall)(setup)
    except MemoError:
        raise
    except Exception as error:  # a plugin's fault, or a file that cannot be read
        reason = f"{type(error).__name__}: {error}"
        raise Invalid(
            f"The installer for {host.name} failed ({reason}).",
            culprit=host.name,
            hint="Nothing was changed.",
        ) from error


def _one(host: Host, setup: Setup, args: Namespace, action: _Action) -> Json:
    plan = _plan(host, action, setup)
    before = {edit.path: _contents(edit.path) for edit in plan.edits}
    for edit in plan.edits:
        # Memo's own records would only be noise.
        detailed = (args.dry_run or action == "install") and setup.home not in edit.path.parents
        _show(edit, before[edit.path], args, detailed)
    if plan.edits and action == "install":
        for row in terminal.wrap(_DISCLOSURE.format(line(host.title)), 2):
            say(args, f"  {row}")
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


def _show(edit: Edit, old: bytes | None, args: Namespace, detailed: bool) -> None:
    verb = "delete" if edit.text is None else "create" if old is None else "change"
    say(args, f"  {verb} {paint(clean(str(edit.path)), 'name')}: {line(edit.purpose)}")
    if not detailed or edit.text is None:
        return
    rows = list(_difference((old or b"").decode(errors="replace"), edit.text))
    if len(rows) > _SHOWN_LINES:
        say(args, "    " + paint(f"{len(rows):,} lines", "dim"))
        return
    for row in rows:
        say(args, "    " + paint(clean(row), "good" if row.startswith("+") else "error"))


def _difference(old: str, new: str) -> Iterator[str]:
    """Only what changes, since the rest of a host's configuration may hold its keys."""
    lines = old.splitlines(), new.splitlines()
    # A neighbour that only gains a comma has not changed.
    before, after = ([row.replace(",", "") for row in rows] for rows in lines)
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind != "equal":
            gone, come = _trimmed("\n".join(lines[0][start:end]), lines[1][new_start:new_end])
            yield from (f"-{row}" for row in gone.splitlines())
            yield from (f"+{row}" for row in come.splitlines())


def _trimmed(old: str, new: list[str]) -> tuple[str, str]:
    """Without the words that both ends share, since a whole file may be one line."""
    gone, come = (re.findall(r'"(?:[^"\\]|\\.)*"|\w+|\W', text) for text in (old, "\n".join(new)))
    head = _shared(gone, come)
    tail = _shared(gone[head:][::-1], come[head:][::-1])
    first, second = ("".join(words[head : len(words) - tail]) for words in (gone, come))
    lead = " … " if head else ""
    trail = " …" if tail else ""
    return first and lead + first + trail, second and lead + second + trail


def _shared(first: list[str], second: list[str]) -> int:
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(first), len(second)))


def _agreed(args: Namespace) -> bool:
    if args.yes:
        return True
    if sys.stdin is None or not sys.stdin.isatty():
        if args.host:
            return True
        raise Unavailable("There is no terminal to ask in.", hint="Pass --yes, or name the host.")
    say(args, "  Go ahead? [Y/n] ", end="")
    answer = sys.stdin.readline()
    return bool(answer) and answer.strip().lower() in ("", "y", "yes")


def _check_untouched(before: dict[Path, bytes | None]) -> None:
    """An edit is a whole file, so it would undo whatever was saved while the question waited."""
    for path, old in before.items():
        if _contents(path) != old:
            raise Refused(
                f"{path} changed meanwhile, and was left alone.",
                culprit=path,
                hint="Run the command again.",
            )


def _contents(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


_KEPT = "Memo keeps what was said and the start of each command, with secrets redacted."
_KEPT_ACTIVITY = (
    " It also keeps exit statuses, the telling lines of failures, commit messages, branches, "
    "approved plans, your answers, and hashes of edited lines. `activity = false` in config.toml "
    "stops that."
)
_MEANING = "Memo searches by words. `memo meaning on` adds two local models that search by meaning."


def declare_setup(parser: ArgumentParser) -> None:
    _declare(parser)
    parser.add_argument(
        "--hooks",
        action=BooleanOptionalAction,
        help="recall without being asked, as a session starts, before an edit and after a failure "
        "(default: leave it as it is, which at first is off)",
    )


def run_setup(args: Namespace) -> int:
    """Connect Memo to a host, and index the sessions that are already there. Safe to repeat."""
    plugins, setup = _prepare(args, args.hooks)
    if not args.dry_run:
        Home(setup.home)  # no host is pointed at a home that cannot be made
    outcomes = _carry_out(plugins, setup, args, "install")
    if not outcomes:
        known = ", ".join(plugins.hosts)
        raise NotFound("No host was found.", hint=f"Name one with `memo setup HOST`: {known}.")
    reply: Json = {"hosts": outcomes}
    if not args.dry_run and any(one["status"] in ("changed", "unchanged") for one in outcomes):
        reply["sync"] = _index(args, told=plugins.problems)
    if args.json:
        terminal.print_json(reply)
    return _status(outcomes)


def _index(args: Namespace, told: list[str]) -> Json:
    with calls.engine_for(args) as engine:
        engine.record_folders()
        reply = calls.sync(engine)
        calls.prepare(engine)
        kept = _KEPT + (_KEPT_ACTIVITY if engine.settings.activity else "")
        if not engine.settings.meaning:
            kept += f"\n{_MEANING}"
        rows = (row for said in kept.split("\n") for row in terminal.wrap(said, 0))
        terminal.say(args, "\n".join([home.sync_summary(reply), *rows]))
        terminal.warn(one for one in reply.get("warnings", []) if one not in told)
        if not args.json:
            with suppress(MemoError):  # the setup is done, and the doctor can say what is wrong
                print(*welcome.rows(engine.context(calls.person())), sep="\n")
    return reply


def declare_uninstall(parser: ArgumentParser) -> None:
    _declare(parser)


def run_uninstall(args: Namespace) -> int:
    """Undo what setup did to a host. The sessions and notes in Memo's home are kept."""
    plugins, setup = _prepare(args)
    outcomes = _carry_out(plugins, setup, args, "uninstall")
    home = terminal.clean(str(setup.home))
    if not outcomes:
        terminal.say(args, "No host was found, so there is nothing to remove.")
    elif any(outcome["status"] == "changed" for outcome in outcomes):
        terminal.say(args, f"Your notes and sessions are still in {home}.")
    if args.json:
        terminal.print_json({"hosts": outcomes})
    return _status(outcomes)
