"""Checks a new note's expiry, links and evidence, and spells each as it is stored."""

from memo_plugin.errors import MemoError
from memo_plugin.notes.links import TYPES, split
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context
from memo_plugin.text.times import day, expiry


def expires(context: Context, given: str | None) -> int | None:
    if not given:
        return None
    try:
        moment = expiry(given, context.now)
    except ValueError:
        raise MemoError(
            f"`expires` must be an ISO date, or a span such as 12h, 30d or 2w, not {given!r:.60}."
        ) from None
    if moment <= context.now:
        raise MemoError(f"`expires`: {day(moment)} is past. Give a later date, or a span like 30d.")
    return moment


def links(context: Context, given: list[str]) -> list[str]:
    found = []
    for kind, target in map(split, given):
        if kind not in TYPES or not target:
            forms = ", ".join(f"{one}:ID" for one in TYPES)
            raise MemoError(f"`links` takes {forms}, not {kind!r:.60}.")
        note = note_views.find(context, context.notebook.read(), "links", target, context.project)
        found.append(f"{kind}:{note.id}")
    return list(dict.fromkeys(found))


def evidence(context: Context, given: str | None) -> str | None:
    if not given:
        return None
    # A subagent's id has a colon of its own.
    name, _, number = (part.strip() for part in given.rpartition(":"))
    if not (name and number.isdecimal() and len(number) < 10):
        raise MemoError(f"`evidence` must be SESSION:SEQ, as a hit gives them, not {given!r:.60}.")
    with context.history.archive.reading() as reader:
        session, seq = context.scope("project").find(reader, name), int(number)
        first = next(iter(reader.messages(session.number, seq)), None)
    if first is None or first.seq != seq:
        raise MemoError(f"`evidence`: {session.id} has no message {seq}. Take `seq` from a hit.")
    return f"{session.id}:{seq}"
