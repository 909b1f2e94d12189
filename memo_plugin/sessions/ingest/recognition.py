"""Recognises a stored message that arrives with more or less of it masked.

Its key may follow from its stored text, and so differ. Whichever of the two hides more holds.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from memo_plugin.model import Message, MessageKind
from memo_plugin.sessions import rewrite
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.sessions.rewrite import UNNAMED
from memo_plugin.store import action_table, edits
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Writer
from memo_plugin.store.records import Session, Stored
from memo_plugin.text.private import masks
from memo_plugin.text.redact import PLACEHOLDER, PRIVATE

_MASK = f"{re.escape(PRIVATE)}|{re.escape(PLACEHOLDER)}"


def reconcile(writer: Writer, session: Session, arrival: Arrival, *, tainted: bool) -> None:
    """Change the arrival or what is stored, so that they agree on each message that both have."""
    transcript, end = arrival.transcript, session.updated or 0
    times = [one.time for one in transcript.messages] + [one.action.time for one in arrival.done]
    if not (session.number and (transcript.whole or any((time or 0) <= end for time in times))):
        return
    if arrival.recast:
        _recast(writer, session, arrival)
    unnamed = UNNAMED in writer.keys(session.number) + b"".join(arrival.keys)
    if tainted or unnamed or arrival.former:
        _reconcile_messages(writer, session, arrival)
        _reconcile_actions(writer, session, arrival)


def _recast(writer: Writer, session: Session, arrival: Arrival) -> None:
    """An agent's prompt that is stored as the person's changes its kind, and keeps its seq."""
    said = zip(arrival.keys, arrival.transcript.messages, strict=True)
    prompts = {key: message for key, message in said if key in arrival.recast}

    def recast(key: bytes, row: Stored) -> rewrite.Row:
        if row.kind != MessageKind.USER:
            return key, row
        twins = (one for one in prompts.values() if one.between or one.time == row.time)
        prompt = prompts.get(key) or next((o for o in twins if _alike(o.text, row.text)), None)
        return key, replace(row, kind=MessageKind.of(prompt.role)) if prompt else row

    rewrite.revise(writer, session, recast)


def _reconcile_messages(writer: Writer, session: Session, arrival: Arrival) -> None:
    revised: dict[bytes, tuple[bytes, Stored]] = {}
    for at, key, row in _pairs(dict(writer.keyed_messages(session.number)), arrival):
        message, new_key = arrival.transcript.messages[at], arrival.keys[at]
        mark = arrival.copy_hashes[at]
        hides_more = row.text.count(PRIVATE) > message.text.count(PRIVATE)
        if key != new_key:
            hides_more |= masks(row.text) > masks(message.text) or new_key.startswith(UNNAMED)
        alike = _alike(row.text, message.text)
        if hides_more and alike:
            # Its log may have lost the span, and kept the repetition.
            message.text, arrival.keys[at], arrival.copy_hashes[at] = row.text, key, row.copy_hash
        elif key != new_key or (alike and masks(message.text) > masks(row.text)):
            text = message.text if alike else row.text
            revised[key] = new_key, replace(row, text=text, copy_hash=mark)
    if rewrite.revise(writer, session, lambda key, row: revised.get(key, (key, row))):
        writer.set_traces(True)


def _pairs(stored: dict[bytes, Stored], arrival: Arrival) -> Iterator[tuple[int, bytes, Stored]]:
    """The position of each arriving message that is stored, with its key and row there."""
    arriving = set(arrival.keys)
    left: defaultdict[tuple[MessageKind, int | None], list[bytes]] = defaultdict(list)
    any_unnamed = any(key.startswith(UNNAMED) for key in arriving)
    for key, row in stored.items():
        if key not in arriving and (any_unnamed or masks(row.text)):
            left[row.kind, row.time].append(key)
            left[row.kind, None].append(key)
    for at, (key, message) in enumerate(
        zip(arrival.keys, arrival.transcript.messages, strict=True)
    ):
        names = [key, *(one for one in arrival.former.get(key, ()) if one not in arriving)]
        if not any(name in stored for name in names):
            near = left[MessageKind.of(message.role), None if message.between else message.time]
            names = [one for one in near if one in stored and _is(one, stored[one], key, message)]
        if found := next((name for name in names if name in stored), None):
            yield at, found, stored.pop(found)


def _is(stored_key: bytes, row: Stored, key: bytes, message: Message) -> bool:
    """Whether two messages of one kind and time are one, though their keys differ."""
    if stored_key.startswith(UNNAMED) or key.startswith(UNNAMED):
        return _alike(row.text, message.text)
    # Two that have keys differ in them only if a span was known once, and is no longer.
    return row.text.count(PRIVATE) > message.text.count(PRIVATE) and _alike(row.text, message.text)


def _alike(one: str, other: str) -> bool:
    """Whether two texts may be the same, with more masked in one of them."""
    return one == other or _fits(one, other) or _fits(other, one)


def _fits(masked: str, text: str) -> bool:
    first, *rest = re.split(_MASK, masked)
    if not (rest and text.startswith(first) and text.endswith(rest[-1])):
        return False
    at = len(first)
    for piece in rest:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True


def _reconcile_actions(writer: Writer, session: Session, arrival: Arrival) -> None:
    stored = action_table.of_session(writer, session.number)
    by_key = {action.key: action for action in stored}
    by_time = {(action.kind, action.time): action for action in stored if _hidden(action)}
    for done in arrival.done:
        new = done.action
        names = [new.key, *arrival.former.get(new.key, ())]
        old = next((by_key[name] for name in names if name in by_key), None)
        old = old or by_time.get((new.kind, new.time))
        if not (old and _alike(old.text, new.text)):
            continue
        if new.kind == Kind.EDIT and not arrival.is_clean(old.text, done.raw):
            action_table.remove(writer, [old])
            edits.remove(writer, session.number, [old.text])
            writer.set_traces(True)
        elif _hidden(old) > _hidden(new):
            new.key, new.mark, new.text, new.failure = old.key, old.mark, old.text, old.failure
        elif old.key in names and (old.key != new.key or _hidden(new) > _hidden(old)):
            action_table.remove(writer, [old])
            action_table.add(writer, replace(new, session=old.session, place=old.place))
            writer.set_traces(True)


def _hidden(action: StoredAction) -> int:
    return action.text.count(PRIVATE) + action.failure.count(PRIVATE)
