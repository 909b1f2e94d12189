"""The notes as one caller finds and sees them."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from memo_plugin.code.checkout import Checkout
from memo_plugin.errors import Hint, NotFound, OutOfScope
from memo_plugin.notes import links
from memo_plugin.notes.log import Note, listed, redacted
from memo_plugin.notes.notebook import Notebook
from memo_plugin.notes.trails import Notes
from memo_plugin.results import Result
from memo_plugin.sessions.hits import ReplacedNote, SessionHit
from memo_plugin.text.times import day

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree

#: Neither saving nor showing a note may wait for a first index.
_INDEX_SECONDS = 2.0
_BRIEF_CHARS = 400
_MOST_EACH_WAY, _LINKED_CHARS = 10, 120


class NoteView(Result, kw_only=True):
    """A note that is not current always says so. docs/tools.md explains each field."""

    id: str
    text: str
    tags: list[str]
    kind: str
    date: str
    time: int
    author: str
    scope: Literal["project", "global"]
    member: str | None = None
    about: list[str] = []
    session_id: str | None = None
    project: str | None = None
    replaces: str | None = None
    replaced_by: str | None = None
    expires: str | None = None
    expired: bool = False
    links: list[str] = []
    evidence: str | None = None
    rivals: list[str] = []
    hidden: bool = False
    stale: bool = False
    stale_reason: str | None = None
    uses: int | None = None
    cut: bool = False

    def brief(self, chars: int = _BRIEF_CHARS) -> "NoteView":
        if len(self.text) <= chars:
            return self
        return replace(self, text=self.text[:chars] + "…", cut=True)


class LinkView(Result, kw_only=True):
    """The note at the other end of a link."""

    type: str
    direction: str
    id: str
    kind: str
    replaced_by: str | None = None
    expired: bool = False
    text: str


class ProjectNotes:
    """Those of the caller's project, and the global ones."""

    def __init__(self, notebook: Notebook, checkout: Checkout) -> None:
        self.notebook, self.checkout, self.view = notebook, checkout, checkout.view

    @cached_property
    def tree(self) -> "Tree":
        return self.checkout.tree(_INDEX_SECONDS)

    def current(self) -> list[Note]:
        """Oldest first."""
        return self.notebook.read().current(self.view.project, self.view.now)

    def find(self, note_id: str, scope: str = "project") -> Note:
        notes, project = self.notebook.read(), self.view.project_in(scope)
        note = notes.by_id.get(note_id.strip())
        if note is None or not notes.shows(note):
            raise NotFound(
                f"No note {note_id[:80]!r} is remembered.", culprit=note_id, hint=Hint.SEARCH_FOR_ID
            )
        if project is not None and not project.sees(note.project):
            raise OutOfScope(f"The note {note.id} belongs to another project.", culprit=note.id)
        return note

    def root_of(self, note: Note) -> str | None:
        """The folder of the code that a note is about, if that is on this machine."""
        root = (
            self.view.root if note.project and note.project in self.view.project else note.project
        )
        return root if root and os.path.isdir(root) else None

    def staleness(self, note: Note) -> str | None:
        """What has become of the code that a note is tied to, if it is no longer the same."""
        # A project on another machine may well be unchanged.
        if not (note.anchors and (root := self.root_of(note))):
            return None
        found = (self.checkout.anchors.outdated(root, anchor) for anchor in note.anchors.values())
        return next(filter(None, found), None)

    def shown(
        self, chosen: Iterable[Note], among: Notes | None = None, *, project: bool = False
    ) -> list[NoteView]:
        """``among`` is the reading that the notes came from. It defaults to the latest."""
        notes = among or self.notebook.read()
        return [self._shown(notes, note, project) for note in chosen]

    def _shown(self, notes: Notes, note: Note, project: bool) -> NoteView:
        now, successor = self.view.now, notes.successor(note)
        stale = self.staleness(note) or links.shaken(notes, note, now)
        clean = redacted(note, self.view.settings.redact_patterns)  # the rules may be newer
        return NoteView(
            id=note.id,
            text=clean.text,
            tags=clean.tags,
            kind=note.kind,
            date=day(note.time),
            time=note.time,
            author=note.author or "person",
            scope="global" if note.project is None else "project",
            member=note.member or None,
            about=clean.about,
            session_id=note.session or None,
            project=note.project if project else None,
            replaces=note.replaces or None,
            replaced_by=successor.id if successor else None,
            expires=day(note.expires) if note.expires else None,
            expired=notes.is_expired(note, now),
            links=note.links,
            evidence=note.evidence,
            rivals=[other.id for other in notes.rivals(note)],
            hidden=note.hidden,
            stale=bool(stale),
            stale_reason=stale,
        )

    def listed(
        self,
        *,
        scope: str = "project",
        kind: str | None = None,
        tags: str | list[str] | None = None,
        about: str | list[str] | None = None,
        replaced: bool = False,
        hidden: bool = False,
    ) -> list[NoteView]:
        """Current notes, newest first. ``replaced`` adds the outdated, ``hidden`` the hidden."""
        notes, project = self.notebook.read(), self.view.project_in(scope)
        chosen = [
            note
            for note in notes.all
            if not note.erased
            and not notes.is_excluded(note)
            and (project is None or project.sees(note.project))
            and (hidden or not note.hidden)
            and (replaced or note.hidden or not notes.successor(note))
            and (replaced or note.hidden or not notes.is_expired(note, self.view.now))
            and kind in (None, note.kind)
            and _shares(tags, note.tags)
            and _shares(about, note.about)
        ]
        chosen.sort(key=lambda note: note.time)
        return self.with_uses(self.shown(reversed(chosen), notes, project=True))

    def linked(self, note: Note, notes: Notes, seen: set[str]) -> list[LinkView]:
        """A note's links in both directions. ``seen`` has the ids that the caller may see."""
        found = []
        for direction, ends in (("out", links.outgoing), ("in", links.incoming)):
            visible = [link for link in ends(notes, note) if link.note.id in seen]
            for kind, other in visible[-_MOST_EACH_WAY:]:
                view = self._shown(notes, other, False).brief(_LINKED_CHARS)
                found.append(
                    LinkView(
                        type=kind,
                        direction=direction,
                        id=view.id,
                        kind=view.kind,
                        replaced_by=view.replaced_by,
                        expired=view.expired,
                        text=view.text,
                    )
                )
        return found

    def count_uses(self, returned: Iterable[NoteView]) -> None:
        """A search that is made for each keystroke, or replayed, uses no note."""
        if self.view.caller.tallied:
            self.notebook.uses.add([note.id for note in returned], self.view.now)

    def with_uses(self, views: list[NoteView]) -> list[NoteView]:
        """Searches leave this out, so that asking twice gives the same reply."""
        counted = self.notebook.uses.read() if views else {}
        return [
            replace(one, uses=counted[one.id].count) if one.id in counted else one for one in views
        ]

    def flag_replaced(self, hits: Iterable[SessionHit], *, everywhere: bool = False) -> None:
        """Tell each hit of the notes from its session that no longer hold."""
        notes = self.notebook.read()
        for hit in hits:
            hit.replaced_notes = [
                ReplacedNote(note.id, notes.trail(note)[-1].id)
                for note in notes.having(_session_names, hit.session_id)
                if notes.shows(note) and (everywhere or self.view.project.sees(note.project))
                if hit.member == note.member and note.host in (None, hit.host)
                if notes.successor(note)
            ][-3:]


def _shares(wanted: str | list[str] | None, held: list[str]) -> bool:
    names = set(map(str.casefold, listed(wanted)))
    return not names or not names.isdisjoint(map(str.casefold, held))


def _session_names(note: Note) -> list[str]:
    return [note.session, f"{note.session}@{note.host}"] if note.session else []
