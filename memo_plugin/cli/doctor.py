"""Check the store, the hosts' logs and each host's registration. Exits with 1 on a fault."""

from argparse import ArgumentParser, Namespace

import msgspec

from memo_plugin import doctor
from memo_plugin.app import Engine, explained
from memo_plugin.cli.shared import calls, terminal
from memo_plugin.cli.shared.terminal import Style, line, paint
from memo_plugin.doctor import Finding
from memo_plugin.errors import MemoError

_STYLES: dict[str, Style] = {"ok": "good", "notice": "warning", "fault": "error"}


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--repair", action="store_true", help="first rebuild what is derived")


def run(args: Namespace) -> int:
    found = _examine(args)
    healthy = all(finding.level != "fault" for finding in found)
    if args.json:
        terminal.print_json({"ok": healthy, "findings": msgspec.to_builtins(found)})
        return int(not healthy)
    found = _without_absent_hosts(found)
    width = max(len(finding.subject) for finding in found)
    for finding in found:
        level = paint(f"{finding.level:<6}", _STYLES[finding.level])
        print(f"{level}  {line(finding.subject):<{width}}  {line(finding.text)}")
        if finding.mend:
            print(" " * (width + 10) + paint(finding.mend, "dim"))
    return int(not healthy)


def _without_absent_hosts(found: list[Finding]) -> list[Finding]:
    """Most people have few of the hosts, and two lines for each of the rest would bury theirs."""
    absent = [one.subject for one in found if one.text == doctor.NOT_INSTALLED]
    kept = [one for one in found if not one.is_absence]
    return kept + ([Finding("ok", "not installed", ", ".join(absent))] if absent else [])


def _examine(args: Namespace) -> list[Finding]:
    try:
        engine = Engine(args.home)
    except MemoError as error:
        return [Finding("fault", "home", str(error))]
    with engine:
        context, failed = engine.context(calls.person()), []
        if args.repair:
            try:
                with explained():
                    doctor.repair(context)
                calls.sync(engine)
            except MemoError as error:
                failed.append(Finding("fault", "repair", str(error)))
        return failed + doctor.findings(context)
