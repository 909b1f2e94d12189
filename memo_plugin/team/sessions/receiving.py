"""Passes colleagues' sessions through the intake, under names that they cannot choose."""

import os
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from memo_plugin.model import Action, Message, Transcript
from memo_plugin.sessions.ingest.arrival import Arrival, Original
from memo_plugin.sessions.ingest.extraction import ArrivingAction
from memo_plugin.sessions.ingest.intake import Intake
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.settings import Settings
from memo_plugin.store import ancestry, sharing
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Writer
from memo_plugin.store.records import Place, Session, digest
from memo_plugin.store.withheld import fingerprint
from memo_plugin.team.records import Arrived, Share, received
from memo_plugin.team.sessions import parts
from memo_plugin.team.sessions.parts import Edited, Said, SharedAction, Titled
from memo_plugin.text.redact import sanitize

_PREFIX = "team-"


class Change(NamedTuple):
    """An item that is ready to be stored. A withdrawal has only the session's key in this home."""

    key: str
    edition: int | None = None
    arrival: Arrival | None = None


class Unpacker:
    """Checks and redacts the items of one project. This is the slow part, and needs no lock."""

    def __init__(self, share: Share, settings: Settings) -> None:
        self._share, self._settings = share, settings
        self._folder = cache(lambda inner: self._path(self._clean(inner)))

    def change(self, item: Arrived) -> Change:
        """Raises ``parts.Refused``."""
        key = self._key(item.member, item.key)
        if item.body is None:
            return Change(key)
        part, settings = parts.unpacked(item.body), self._settings
        said = [row for row in part.rows if isinstance(row, Said)]
        if not settings.activity:
            said = [row for row in said if row.role != "commit"]
        transcript = self._transcript(item.member, key, part, said)
        done = [
            self._done(row)
            for row in part.rows
            if isinstance(row, SharedAction) and settings.activity
        ]
        if not settings.activity:
            edits = (
                row for row in part.rows if isinstance(row, SharedAction) and row.kind == Kind.EDIT
            )
            transcript.files = [*transcript.files, *(self._path(row.text) for row in edits)]
        folders = {one.cwd for one in transcript.messages} | {one.raw.cwd for one in done}
        original = Original(
            id=received(self._share.identity, item.member, item.key),
            hidden=False,
            vanished=False,
            keys=[_message_key(row) for row in said],
            seqs=[row.seq for row in said],
            # With marks or origins, a colleague's session could withhold or guard another.
            copy_hashes=[b""] * len(said),
            origins=[],
            places={
                folder: Place(folder, self._share.path, identity=self._share.address)
                for folder in filter(None, [self._share.path, *folders])
            },
            done=done,
            member=item.member,
            share=self._share.identity,
        )
        arrival = Arrival(self._clean(part.head.host), transcript, settings, original=original)
        return Change(key, part.head.edition, arrival)

    def _transcript(self, member: str, key: str, part: parts.Part, said: list[Said]) -> Transcript:
        first = min((row.time for row in said), default=None)
        last = max((row.time for row in said), default=None)
        return Transcript(
            session=key,
            messages=[self._message(row) for row in said],
            title=next((row.title for row in part.rows if isinstance(row, Titled)), None),
            cwd=self._share.path,
            parent=self._key(member, part.head.parent) if part.head.parent else None,
            files=[self._path(row.path) for row in part.rows if isinstance(row, Edited)],
            created=first,
            # Its author's gate has judged the title, but knew nothing of this home's exclusions.
            title_after=first,
            title_before=last if self._settings.excluded_projects else first,
            rewound=[(row.time, row.time) for row in said if row.rewound],
        )

    def _message(self, row: Said) -> Message:
        branch = row.branch if self._settings.activity else None
        folder = self._folder(row.folder)
        return Message(role=row.role, text=row.text, time=row.time, cwd=folder, branch=branch)

    def _done(self, row: SharedAction) -> ArrivingAction:
        text = self._path(row.text) if row.kind == Kind.EDIT else self._clean(row.text)
        action = StoredAction(
            0, 0, row.key, row.kind, row.time, text, exit=row.exit, masked=row.masked
        )
        action.failure, action.hash = self._clean(row.failure), row.hash
        action.added, action.removed, action.names = row.added, row.removed, row.names
        raw = Action(kind="command", id="", time=row.time)
        raw.cwd, raw.branch = self._folder(row.folder), row.branch
        return ArrivingAction(raw, "", action)

    def _key(self, member: str, key: str) -> str:
        return _PREFIX + fingerprint(self._share.identity, member, key)

    def _path(self, inner: str) -> str:
        return os.path.normpath(os.path.join(self._share.path, inner))

    def _clean(self, text: str) -> str:
        return sanitize(text, self._settings.redact_patterns)


def _message_key(row: Said) -> bytes:
    # Hashed, since the intake looks for a key anywhere in the bytes of all the others.
    return digest(f"seq {row.seq}")


def store(writer: Writer, intake: Intake, change: Change) -> None:
    key, edition, arrival = change
    if edition is None or edition != sharing.edition(writer, key):
        remove(writer, writer.received(key))
        sharing.set_edition(writer, key, edition)
    if arrival and arrival.original:
        names = filter(None, [key, arrival.transcript.parent])
        arrival.original.hidden = any(_is_hidden(writer, name) for name in names)
        intake.store(arrival)


def _is_hidden(writer: Writer, key: str) -> bool:
    stored = writer.received(key)
    return any(one.hidden for one in stored) if stored else sharing.is_kept_hidden(writer, key)


def remove(writer: Writer, sessions: Iterable[Session]) -> None:
    """Of a session that was hidden here a hash stays, so that it is hidden if it comes again."""
    for session in sessions:
        writer.delete(session)
        ancestry.forget(writer, name_of(session))
        sharing.set_edition(writer, session.key, None)
        sharing.keep_hidden(writer, session.key, session.hidden)
        writer.set_traces(True)
