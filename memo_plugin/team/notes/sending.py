"""What the team should have of this home's notes."""

import os
from functools import cache
from typing import get_args

from memo_plugin.code import anchors
from memo_plugin.context import Context
from memo_plugin.notes import links, log
from memo_plugin.notes.log import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS, Note
from memo_plugin.store import projects, repositories, withheld
from memo_plugin.team import records
from memo_plugin.team.notes import wire
from memo_plugin.team.notes.wire import Body
from memo_plugin.team.paths import Trees
from memo_plugin.team.records import Share
from memo_plugin.team.withholding import Elsewhere
from memo_plugin.text.redact import sanitize


class Offer:
    """The project's notes at one moment, as they may leave the machine."""

    def __init__(self, context: Context, share: Share) -> None:
        self._share, self._patterns = share, context.settings.redact_patterns
        self._notes, self._archive = context.notebook.read(), context.history.archive
        self._erased = withheld.read(context.home).notes
        self._project = repositories.Project(share.path, repositories.read(context.home))
        self._elsewhere = Elsewhere(context.home)
        self._worktree, self._trees = cache(projects.worktree), cache(Trees)
        self._tops = frozenset([share.path, *projects.linked_worktrees(share.path)])
        #: For each note that the team knows, the name by which it does.
        self._names = {
            note.id: wire.key(note.id) if note.member is None else note.id
            for note in self._notes.all
            if self._is_shared(note) or wire.is_received(share, note)
        }

    def bodies(self) -> dict[str, Body]:
        found = {}
        for note in self._notes.all:
            if note.member is not None:
                continue
            if note.id in self._names:
                found[wire.key(note.id)] = self._body(note)
            elif (note.erased or note.project in self._project) and (old := self._replaced(note)):
                # Otherwise a member who joins later would take the older note for current.
                found[wire.key(note.id)] = Body(time=note.time, replaces=old)
        for body in found.values():
            named = (body.replaces or "", *(links.split(one)[1] for one in body.links))
            notes = filter(None, map(self._notes.by_id.get, named))
            body.members = {one.id: one.member for one in notes if one.member is not None}
        return found

    def _is_shared(self, note: Note) -> bool:
        if note.member is not None or note.project not in self._project:
            return False
        last = self._notes.trail(note)[-1]
        made_global = last.project is None and not last.erased
        erased = note.id in self._erased or self._elsewhere.has_note(note.id)
        return self._notes.shows(note) and not (erased or made_global)

    def _replaced(self, note: Note) -> str | None:
        """The nearest earlier note of the trail that the team knows."""
        if not note.replaces:
            return None
        if note.replaces not in self._notes.by_id:
            # A colleague's note that is erased here is still there for the others.
            known = note.id in self._names and wire.is_received_id(note.replaces)
            return note.replaces if known else None
        trail = [one.id for one in self._notes.trail(note)]
        earlier = trail[: trail.index(note.id)]
        if not any(one in self._names for one in earlier):
            return None
        for one in map(self._notes.by_id.__getitem__, reversed(earlier)):
            if one.id in self._names:
                return self._names[one.id]
            if one.member is None and (one.erased or one.project in self._project):
                return wire.key(one.id)
        return None

    def _body(self, note: Note) -> Body:
        roots = {*self._tops, note.project or self._share.path}
        if note.folder and projects.project(note.folder) in self._project:
            roots.add(self._worktree(note.folder))
        relative = self._trees(frozenset(roots)).text

        def clean(text: str, limit: int = MAX_ITEM_CHARS) -> str:
            # Before as well, since a rule may name the whole path.
            return sanitize(relative(sanitize(text, self._patterns)), self._patterns)[:limit]

        about = {one: clean(one) for one in note.about[:MAX_ITEMS]}
        about = {one: sent for one, sent in about.items() if not wire.leads_out(sent)}
        targets = map(links.split, note.links[:MAX_ITEMS])
        body = Body(
            time=note.time,
            replaces=self._replaced(note),
            text=clean(note.text, MAX_TEXT_CHARS),
            kind=next((kind for kind in get_args(log.Kind) if kind == note.kind), "fact"),
            author="agent" if note.author == "agent" else "person",
            tags=[clean(tag) for tag in note.tags[:MAX_ITEMS]],
            about=list(about.values()),
            anchors={
                about[one]: mark
                for one, mark in note.anchors.items()
                if one in about and clean(mark, wire.MAX_PATH_CHARS) == mark
                if not any(wire.leads_out(path) for path, _ in anchors.places(mark))
            },
            links=[
                f"{kind}:{self._names[target]}"
                for kind, target in targets
                if kind in links.TYPES and target in self._names
            ],
            expires=note.expires,
        )
        folder = clean(note.folder or ".", wire.MAX_PATH_CHARS)
        if folder != "." and not wire.leads_out(folder):
            body.folder = folder.replace(os.sep, "/")
        if self._share.sessions:
            body.host = clean(note.host or "") or None
            if note.session and note.host:
                body.session = records.sent(self._share.identity, note.host, note.session)
            body.evidence = self._evidence(note)
        return body

    def _evidence(self, note: Note) -> str | None:
        name, _, seq = (note.evidence or "").rpartition(":")
        if not name:
            return None
        with self._archive.reading() as reader:
            session = reader.named(name)
        if session is None or session.member:
            return None
        return f"{records.sent(self._share.identity, session.source, session.key)}:{seq}"
