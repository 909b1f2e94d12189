"""Brings the server level with what may leave of one project's sessions."""

import secrets
from collections.abc import Callable, Iterator
from functools import partial
from hashlib import blake2b
from typing import NamedTuple

import msgspec
from pyroaring import BitMap

from memo_plugin.store import sharing
from memo_plugin.store.archive import Archive, Reader, split_keys
from memo_plugin.store.records import KEY_BYTES, Session
from memo_plugin.store.sharing import Cursor, Sent
from memo_plugin.team.records import Item, Parcel, sent
from memo_plugin.team.sessions import parts
from memo_plugin.team.sessions.selection import Selection

#: A parcel is closed once it has this many bytes or sessions. It never splits a session.
_PARCEL_BYTES, _PARCEL_SESSIONS = 2 * 2**20, 500


class _Update(NamedTuple):
    items: list[Item]
    #: What the server has of the session once it has taken the items.
    after: Sent


class Sending:
    """One round. Its cursor moves only when the server has taken every parcel."""

    def __init__(self, archive: Archive, share: str, select: Callable[[Reader], Selection]) -> None:
        self._archive, self._share, self._select = archive, share, select
        self._unanswered = 0
        self._reached: Cursor | None = None

    def parcels(self) -> Iterator[Parcel]:
        with self._archive.reading() as reader:
            selection = self._select(reader)
            before = sharing.cursor(reader, self._share)
            now = Cursor(sharing.last_change(reader), selection.rules())
            if before == now:
                return
            shown = selection.numbers()
            if before and before.rules == now.rules:
                due = sharing.changed_since(reader, before.change)
                due |= selection.heirs_of_strays(due)
            else:
                due = shown | sharing.sent_sessions(reader, self._share)
            gone = [_withdrawn(*one) for one in sharing.sent_keys(reader, self._share, due - shown)]
        if before and before.rules != now.rules:
            # Were this round cut short and the old rules put back, they would seem to be met.
            with self._archive.writing() as writer:
                sharing.set_cursor(writer, self._share, Cursor(0, ""))
        for start in range(0, len(gone), _PARCEL_SESSIONS):
            yield self._parcel(gone[start : start + _PARCEL_SESSIONS])
        waiting = due & shown
        while waiting:
            if updates := self._next_updates(waiting):
                yield self._parcel(updates)
        self._reached = now
        self._advance()

    def _next_updates(self, waiting: BitMap) -> list[_Update]:
        """Takes sessions out of ``waiting`` until there is a parcel's worth."""
        updates: list[_Update] = []
        size = 0
        with self._archive.reading() as reader:
            selection = self._select(reader)
            while waiting and size < _PARCEL_BYTES and len(updates) < _PARCEL_SESSIONS:
                number = waiting.min()
                waiting.remove(number)
                session = reader.numbered([number]).get(number)
                if session and (update := self._update(selection, session)):
                    updates.append(update)
                    size += sum(len(item.body or b"") for item in update.items)
        return updates

    def _update(self, selection: Selection, session: Session) -> _Update | None:
        key = sent(self._share, session.source, session.key)
        old = sharing.sent(selection.reader, self._share, key)
        encoded = map(msgspec.msgpack.encode, selection.rows(session) if session.visible else [])
        rows = {blake2b(row, digest_size=KEY_BYTES).digest(): row for row in encoded}
        if not rows:
            return _withdrawn(key, session.number) if old else None
        known = set(split_keys(old.digests or b"")) if old else set()
        items: list[Item] = []
        if old and old.session == session.number and known and known <= rows.keys():
            edition, first = old.edition, old.parts
        else:
            edition, first, known = secrets.randbits(62), 0, set()
            items += _withdrawn(key, session.number).items if old else []
        parent = session.parent and sent(self._share, session.source, session.parent)
        head = parts.Head(session.source, parent, edition)
        bodies = list(parts.packed(head, (row for name, row in rows.items() if name not in known)))
        items += [
            Item(kind="session", key=key, part=part, body=body)
            for part, body in enumerate(bodies, first)
        ]
        after = Sent(key, session.number, edition, first + len(bodies), b"".join(rows))
        return _Update(items, after) if items else None

    def _parcel(self, updates: list[_Update]) -> Parcel:
        """Each key is recorded first, so that it is withdrawn even if no answer ever comes."""
        self._record([update.after._replace(digests=None) for update in updates])
        self._unanswered += 1
        items = [item for update in updates for item in update.items]
        items.sort(key=lambda item: item.body is not None)
        return Parcel(items, partial(self._answered, [update.after for update in updates]))

    def _answered(self, records: list[Sent]) -> None:
        if records:  # else this is said for the second time
            self._record(records)
            records.clear()
            self._unanswered -= 1
            self._advance()

    def _record(self, records: list[Sent]) -> None:
        with self._archive.writing() as writer:
            for one in records:
                sharing.record(writer, self._share, one)

    def _advance(self) -> None:
        if self._reached and not self._unanswered:
            with self._archive.writing() as writer:
                sharing.set_cursor(writer, self._share, self._reached)


def _withdrawn(key: str, session: int) -> _Update:
    return _Update([Item(kind="session", key=key, body=None)], Sent(key, session, 0, 0, b""))
