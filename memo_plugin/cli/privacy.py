"""The commands that hide, erase, pause and redact."""

import os
import shlex
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress

from memo_plugin.app import explained
from memo_plugin.cli import calls, parsing, rendering, terminal
from memo_plugin.cli.terminal import line, say
from memo_plugin.context import Context
from memo_plugin.errors import NotFound
from memo_plugin.model import Json
from memo_plugin.privacy import erasure, hiding, pauses
from memo_plugin.privacy.erasure import (
    select_everything,
    select_excluded,
    select_one,
    select_project,
)
from memo_plugin.store.memory import Plan
from memo_plugin.text.plural import count


def declare_forget(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "id",
        nargs="?",
        type=parsing.text,
        metavar="ID",
        help="a note's, session's or document's id",
    )
    add("--undo", action="store_true", help="bring back what was hidden")
    add("--erase", action="store_true", help="remove it for good, after asking")
    add(
        "--project",
        nargs="?",
        const=".",
        metavar="DIR",
        help="with --erase: all of a project (default: this one)",
    )
    add(
        "--excluded", action="store_true", help="with --erase: what is stored from excluded folders"
    )


def run_forget(args: Namespace) -> int:
    """Hide a note, session or document from every search, bring it back, or erase it for good."""
    _check(args)
    if args.excluded:
        return _erase(args, select_excluded)
    if args.project:
        folder = os.path.abspath(parsing.path(args.project))
        return _erase(args, lambda context: select_project(context, folder))
    if args.erase:
        return _erase(args, lambda context: select_one(context, _named(context, args.id)))
    with calls.opened(args, catch_up=not args.undo) as context:
        name = _named(context, args.id)
        if args.undo:
            hiding.restore(context, name)
            outcome = f"{args.id} is no longer hidden."
        else:
            hiding.hide(context, hiding.identify(context, name), name, "all")
            outcome = f"Hid {args.id}. To bring it back: memo forget --undo {shlex.quote(args.id)}"
    return calls.show(args, {"ok": True}, lambda _: print(line(outcome)))


def _named(context: Context, given: str) -> str:
    """A short id stands for its session, unless something has that very id."""
    with suppress(NotFound):
        hiding.identify(context, given)
        return given
    return context.sessions.whole_id(given)


def _check(args: Namespace) -> None:
    if args.undo and args.erase:
        args.misuse("give either --undo or --erase")
    if args.project == "":  # an unset shell variable must not choose a project
        args.misuse("--project was given an empty DIR")
    if args.project and not args.erase:
        args.misuse("--project needs --erase. To hide a project, set excluded_projects")
    if args.excluded and not args.erase:
        args.misuse("--excluded needs --erase")
    if sum(map(bool, (args.id, args.project, args.excluded))) != 1:
        args.misuse("give either an ID, --erase --project [DIR] or --erase --excluded")


def run_purge(args: Namespace) -> int:
    """Erase every session and note of every project, after asking. The settings are kept."""
    return _erase(args, select_everything)


def run_pause(args: Namespace) -> int:
    """Stop remembering, in every host. What is said until you resume is never stored."""
    with calls.opened(args) as context:
        changed = pauses.pause(context)
    state = "Paused." if changed else "Already paused."
    reply = {"paused": True, "changed": changed}
    return calls.show(args, reply, lambda _: print(state, "Nothing is stored until `memo resume`."))


def declare_resume(parser: ArgumentParser) -> None:
    parser.add_argument("id", nargs="?", type=parsing.text, help=SUPPRESS)


def run_resume(args: Namespace) -> int:
    """Start remembering again. What was said during the pause stays out."""
    if args.id:
        opening = line(f"memo open {shlex.quote(args.id)}")
        args.misuse(f"this ends a pause, and takes no id. To reopen a session: {opening}")
    with calls.opened(args) as context:
        changed = pauses.resume(context)
    state = "Resumed." if changed else "Memo was not paused."
    reply = {"paused": False, "changed": changed}
    return calls.show(args, reply, lambda _: print(state))


def run_redact(args: Namespace) -> int:
    """Redact the stored text again, with the current rules and your redact_patterns."""
    with calls.opened(args) as context:
        reply = erasure.redact_again(context)
    return calls.show(args, reply, _redact_view)


def _redact_view(reply: Json) -> None:
    if reply["messages"] or reply["notes"]:
        print(
            f"Redacted {count(reply['messages'], 'message')} and {count(reply['notes'], 'note')}."
        )
    if "documents" in reply:
        print(f"Redacted {count(reply['documents'], 'document')}.")
    elif not (reply["messages"] or reply["notes"]):
        print("The rules found nothing more to redact.")


_LISTED = 20


def _erase(args: Namespace, select: Callable[[Context], Plan]) -> int:
    with calls.engine_for(args) as engine, explained():
        # What is still only in a host's log must be on the list too.
        terminal.warn(calls.sync_if_able(engine))
        plan = select(engine.context(calls.person()))
        whole = {noun: sum(one.whole for one in found) for noun, found in plan.items.items()}
        partly = [item.id for item in plan.items["session"] if not item.whole]
        size = " and ".join(count(number, noun) for noun, number in whole.items())
        if partly:
            size += f", and part of {count(len(partly), 'session')},"
        say(args, f"This erases {size} for good.")
        _list(args, plan)
        agreed = args.yes or terminal.agreed(args, "Erase?", "nothing was erased")
        if agreed:
            # A new context, since the question may have waited for a long time.
            erasure.erase(engine.context(calls.person()), plan)
    say(args, f"Erased {size.rstrip(',')}." if agreed else "Nothing was erased.")
    if agreed and plan.items["session"]:
        say(args, "The hosts' own logs, and any exports or backups, still hold their copies.")
    if args.json:
        gone: Json = {f"{noun}s": number if agreed else 0 for noun, number in whole.items()}
        terminal.print_json(
            {"ok": agreed} | gone | ({"partly": partly} if agreed and partly else {})
        )
    return 0 if agreed else 1


def _list(args: Namespace, plan: Plan) -> None:
    for project in plan.selection.projects:
        say(args, f"  project {line(project)}")
    for noun, found in plan.items.items():
        whole = [item for item in found if item.whole]
        # Only a purge says by itself what goes, so only its list is shortened.
        shown = whole[:_LISTED] if plan.selection.everything else whole
        for item in (*shown, *(item for item in found if not item.whole)):
            detail = f" ({line(item.detail)})" if item.detail else ""
            say(args, f"  {noun} {rendering.brief_note(item.id, item.label)}{detail}")
        if len(whole) > len(shown):
            say(args, f"  and {count(len(whole) - len(shown), f'more {noun}')}")
