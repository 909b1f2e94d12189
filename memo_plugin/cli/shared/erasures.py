"""What forget --erase and purge share: show what will go, ask, and erase."""

from argparse import Namespace
from collections.abc import Callable

from memo_plugin.app import Engine, explained
from memo_plugin.cli.shared import calls, note_text, terminal
from memo_plugin.cli.shared.terminal import line, say
from memo_plugin.context import Context
from memo_plugin.privacy import erasure
from memo_plugin.store.memory import Item, Selection
from memo_plugin.text.plural import count

_LISTED = 20


def carry_out(args: Namespace, select: Callable[[Context], Selection]) -> int:
    with Engine(args.home) as engine, explained():
        # What is still only in a host's log must be on the list too.
        terminal.warn(calls.sync_if_able(engine))
        context = engine.context(calls.person())
        selection = select(context)
        items = erasure.items(context, selection)
        size = " and ".join(count(len(found), noun) for noun, found in items.items())
        say(args, f"This erases {size} for good.")
        _list(args, selection, items)
        agreed = args.yes or terminal.agreed(args, "Erase?", "nothing was erased")
        if agreed:
            # A new context, since the question may have waited for a long time.
            erasure.erase(engine.context(calls.person()), selection)
    say(args, f"Erased {size}." if agreed else "Nothing was erased.")
    if agreed and items["session"]:
        say(args, "The hosts' own logs, and any exports or backups, still hold their copies.")
    if args.json:
        gone = {f"{noun}s": len(found) if agreed else 0 for noun, found in items.items()}
        terminal.print_json({"ok": agreed} | gone)
    return 0 if agreed else 1


def _list(args: Namespace, selection: Selection, items: dict[str, list[Item]]) -> None:
    for project in selection.projects:
        say(args, f"  project {line(project)}")
    for noun, found in items.items():
        for item in found[:_LISTED]:
            detail = f" ({line(item.detail)})" if item.detail else ""
            say(args, f"  {noun} {note_text.brief(item.id, item.label)}{detail}")
        if len(found) > _LISTED:
            say(args, f"  and {count(len(found) - _LISTED, f'more {noun}')}")
