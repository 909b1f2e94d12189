"""The commands that look after the home: ``stats``, ``sync``, ``doctor`` and ``meaning``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

import msgspec

from memo_plugin import doctor
from memo_plugin.app import Engine, explained
from memo_plugin.cli import calls, terminal
from memo_plugin.cli.terminal import Style, line, paint
from memo_plugin.doctor import Finding
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.rank.encoders import model_files
from memo_plugin.search import meaning
from memo_plugin.text.plural import count


def run_stats(args: Namespace) -> int:
    """Show what Memo holds, the newest sessions and the state of the index."""
    return calls.show(args, calls.call(args, "memo_stats", {}), _stats_view)


def _stats_view(reply: Json) -> None:
    hosts = ", ".join(f"{name} {sessions:,}" for name, sessions in reply["hosts"].items())
    rows = {
        "Sessions": f"{reply['sessions']:,}" + (f" ({hosts})" if hosts else ""),
        "Messages": f"{reply['messages']:,}",
        "Notes": f"{reply['notes']:,}",
        **({"Documents": f"{reply['documents']:,}"} if "documents" in reply else {}),
        "Index": _index(reply["index"]),
        "Home": reply["home"],
    }
    for name, value in rows.items():
        print(paint(f"{name:<9}", "bold"), line(value))
    _served(reply["served"])
    if reply["recent"]:
        print(f"\n{paint('Recent in this project', 'bold')}")
    for session in reply["recent"]:
        title = line(session.get("title") or "Untitled")
        print(
            "",
            session.get("date") or "undated",
            title,
            paint(line(session["id"]), "name"),
            sep="  ",
        )
    if not reply["sessions"]:
        print("\nNo sessions yet. Run `memo setup` or `memo import FILE`.")


def _served(served: Json) -> None:
    if not served:
        return
    width = max(map(len, served))
    print("\n" + paint(f"{'Served':<{width + 2}}  {'Calls':>9}  {'Characters':>13}", "bold"))
    for name, counts in served.items():
        print(f"  {line(name):<{width}}  {counts['calls']:>9,}  {counts['chars']:>13,}")


def _index(index: Json) -> str:
    size = index["bytes"]
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
    state = f"{index['pending']:,} pending" if index["pending"] else "up to date"
    return f"{amount} in {count(index['segments'], 'segment')}, {state}"


def run_sync(args: Namespace) -> int:
    """Read what is new in every host's logs. It can be stopped, and goes on from there."""
    with calls.engine_for(args) as engine:
        reply = calls.sync(engine)
        calls.prepare(engine)
        reply["warnings"] += engine.follow_team()
    return calls.show(args, reply, lambda reply: print(sync_summary(reply)))


def sync_summary(reply: Json) -> str:
    if not reply["messages"]:
        return "No new messages."
    return f"Read {count(reply['messages'], 'message')} from {count(reply['sessions'], 'session')}."


_STYLES: dict[str, Style] = {"ok": "good", "notice": "warning", "fault": "error"}


def declare_doctor(parser: ArgumentParser) -> None:
    parser.add_argument("--repair", action="store_true", help="first rebuild what is derived")


def run_doctor(args: Namespace) -> int:
    """Check the store, the hosts' logs and each host's registration. Exits with 1 on a fault."""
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


def declare_meaning(parser: ArgumentParser) -> None:
    parser.add_argument(
        "state",
        nargs="?",
        choices=["on", "off"],
        help="on fetches a model and makes the vectors; off deletes them (default: say which)",
    )


def run_meaning(args: Namespace) -> int:
    """Switch search by meaning on or off. It needs `pip install 'memo-plugin[meaning]'`."""
    with Engine(args.home) as engine, explained():
        if args.state == "on":
            return _switch_on(engine, args)
        if args.state == "off":
            meaning.switch_off(engine.context())
        return _show(args, engine.settings.meaning, [])


def _switch_on(engine: Engine, args: Namespace) -> int:
    if folder := meaning.download_folder(engine.context()):
        if not _may_download(args, folder):
            terminal.say(args, "Nothing was changed.")
            if args.json:
                terminal.print_json({"ok": False, "meaning": engine.settings.meaning})
            return 1
        model_files.fetch(folder)
    else:
        terminal.say(args, "Both models are here already, so nothing is downloaded.")
    meaning.switch_on(engine.context())
    with terminal.progress_bar("Making vectors") as report:
        return _show(args, True, engine.sync(progress=report)["warnings"])


def _may_download(args: Namespace, folder: Path) -> bool:
    terminal.say(
        args,
        f"This downloads {model_files.CROSS_ENCODER} ({model_files.CROSS_ENCODER_MB} MB) from the "
        f"Hugging Face hub into {folder}.\nIt runs on this machine, and none of your text is sent.",
    )
    return bool(args.yes) or terminal.agreed(args, "Download?", "nothing was downloaded")


def _show(args: Namespace, on: bool, warnings: list[str]) -> int:
    reply = {"ok": True, "meaning": on, "warnings": warnings}
    return calls.show(args, reply, lambda _: print(f"Meaning is {'on' if on else 'off'}."))
