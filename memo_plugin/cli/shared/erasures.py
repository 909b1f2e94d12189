"""What forget --erase and purge share: show what will go, ask, and erase."""

import sys
from argparse import Namespace
from collections.abc import Callable

from memo_plugin.app import Engine, explained
from memo_plugin.cli.shared import calls, note_text, terminal
from memo_plugin.cli.shared.terminal import count, line, paint, say
from memo_plugin.errors import MemoError
from memo_plugin.recall.context import Context
from memo_plugin.upkeep import erasure as erasing

_LISTED = 20


def carry_out(args: Namespace, plan: Callable[[Context], erasing.Erasure]) -> int:
    with Engine(args.home) as engine, explained():
        # What is still only in a host's log must be on the list too.
        terminal.warn(calls.sync_if_able(engine))
        erasure = plan(engine.context(calls.person()))
        size = f"{count(len(erasure.sessions), 'session')} and {count(len(erasure.notes), 'note')}"
        say(args, f"This erases {size} for good.")
        _list(args, erasure)
        agreed = args.yes or _agreed(args)
        if agreed:
            # A new context, since the question may have waited for a long time.
            erasing.erase(engine.context(calls.person()), erasure)
    say(args, f"Erased {size}." if agreed else "Nothing was erased.")
    if agreed and erasure.sessions:
        say(args, "The hosts' own logs, and any exports or backups, still hold their copies.")
    if args.json:
        gone = {"sessions": len(erasure.sessions), "notes": len(erasure.notes)}
        terminal.print_json({"ok": agreed} | (gone if agreed else dict.fromkeys(gone, 0)))
    return 0 if agreed else 1


def _list(args: Namespace, erasure: erasing.Erasure) -> None:
    sessions = [
        f"{paint(line(one.id), 'name')}: {line(one.label or 'Untitled')} "
        f"({line(one.source)}, {count(one.messages, 'message')})"
        for one in erasure.sessions
    ]
    notes = [note_text.brief(note.id, note.text) for note in erasure.notes]
    for project in erasure.projects:
        say(args, f"  project {line(project)}")
    for noun, rows in (("session", sessions), ("note", notes)):
        for row in rows[:_LISTED]:
            say(args, f"  {noun} {row}")
        if len(rows) > _LISTED:
            say(args, f"  and {count(len(rows) - _LISTED, f'more {noun}')}")


def _agreed(args: Namespace) -> bool:
    interactive = sys.stdin is not None and sys.stdin.isatty()
    say(args, "Erase? [y/N] ", end="" if interactive else "\n")
    try:
        answer = sys.stdin.readline(100) if sys.stdin else ""
    except (OSError, UnicodeError):
        answer = ""
    if not answer and not interactive:
        raise MemoError("There is no terminal to ask in, so nothing was erased. Pass --yes.")
    return answer.strip().lower() in ("y", "yes")
