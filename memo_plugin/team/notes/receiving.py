"""From what a colleague sent, none of which is trusted, to a note of this home."""

import os
from functools import partial

import msgspec

from memo_plugin.code import anchors
from memo_plugin.context import Context
from memo_plugin.errors import Invalid, Refused
from memo_plugin.model import Caller
from memo_plugin.notes import links, log
from memo_plugin.notes.log import Note
from memo_plugin.store import repositories, withheld
from memo_plugin.team import records
from memo_plugin.team.notes import wire
from memo_plugin.team.notes.wire import Body
from memo_plugin.team.records import Arrived, Share
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import parse_time

#: How far a colleague's clock may be ahead.
_SKEW_MS = 86_400_000


class Intake:
    """An intake reads one batch of a project's notes."""

    def __init__(self, context: Context, share: Share) -> None:
        self._context, self._share = context, share
        self._notes = context.notebook.read()
        self._erased = withheld.read(context.home).notes
        project = repositories.Project(share.path, repositories.read(context.home))
        self._own = {
            wire.key(note.id): note.id
            for note in self._notes.all
            if note.member is None and (note.erased or note.project in project)
        }

    def note(self, item: Arrived) -> Note:
        """Raises ``MemoError``, which quotes nothing of the body, if the item is refused."""
        context, body = self._context, self._checked(item)
        patterns = context.settings.redact_patterns
        folder = body.folder and os.path.normpath(os.path.join(self._share.path, body.folder))
        targets = (
            (kind, self._id(item, body, name)) for kind, name in map(links.split, body.links)
        )
        note = Note(
            v=log.VERSION,
            id=wire.received_id(self._share, item.member, item.key),
            member=item.member,
            project=self._share.path,
            folder=folder or None,
            time=body.time,
            text=body.text,
            kind=body.kind,
            author=body.author,
            tags=log.listed(body.tags),
            about=log.listed(body.about),
            anchors={
                thing: mark
                for thing, mark in body.anchors.items()
                if sanitize(mark, patterns) == mark
            },
            expires=body.expires,
            replaces=self._id(item, body, body.replaces) if body.replaces else None,
            links=[f"{kind}:{target}" for kind, target in targets if target],
        )
        note.host = sanitize(body.host or "", patterns) or None
        received = partial(records.received, self._share.identity, item.member)
        note.session = body.session and received(body.session)
        session, _, seq = (body.evidence or "").rpartition(":")
        note.evidence = f"{received(session)}:{seq}" if session and seq.isdecimal() else None
        if body.folder and sanitize(body.folder, patterns) != body.folder:
            note.folder = None
        old = self._notes.by_id.get(note.replaces or "")
        if old and old.member is None and old.kind == note.kind == "handoff":
            note.replaces = None
        note = log.redacted(note, patterns)
        unwanted = note.id in self._erased or context.excludes(note.project, folder)
        if unwanted or not note.text.strip():
            return log.emptied(note)
        caller = Caller(cwd=self._share.path, now=context.caller.now, author=body.author)
        if context.plugins.refusal(note, caller):
            raise Refused("a plugin refused it")  # its reason may quote the note
        return note

    def _checked(self, item: Arrived) -> Body:
        if item.part or len(item.body or b"") > wire.MAX_BYTES:
            raise Invalid("it is too large")
        try:
            body = msgspec.json.decode(item.body or b"", type=Body)
        except (ValueError, msgspec.DecodeError, RecursionError):
            raise Invalid("it is malformed, too large or of a newer Memo") from None
        times = [body.time] if body.expires is None else [body.time, body.expires]
        if not all(map(_is_time, times)) or body.time > self._context.now + _SKEW_MS:
            raise Invalid("its time is impossible")
        tied = (path for mark in body.anchors.values() for path, _ in anchors.places(mark))
        if any(map(wire.leads_out, [body.folder or "", *body.about, *body.anchors, *tied])):
            raise Invalid("it names a path outside the project")
        return body

    def _id(self, item: Arrived, body: Body, name: str) -> str | None:
        """The id here of a note that the sender names, unless it is not this project's."""
        if not wire.is_received_id(name):
            return wire.received_id(self._share, item.member, name)
        if member := body.members.get(name):
            name = wire.received_id(self._share, member, name.partition("-")[0])
        if known := self._notes.by_id.get(name):
            return name if wire.is_received(self._share, known) else None
        return self._own.get(name.partition("-")[0], name)


def _is_time(time: int) -> bool:
    try:
        return parse_time(time) == time
    except ValueError:
        return False
