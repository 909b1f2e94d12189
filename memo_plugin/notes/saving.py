"""Every change that a caller makes to the notes: by tool, on the page, in review or the vault."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice

from msgspec.structs import replace

from memo_plugin.errors import Argument, Hint, Invalid, NotFound, Refused, TooLarge
from memo_plugin.model import Caller
from memo_plugin.notes import anchoring, fates, log, words
from memo_plugin.notes.links import TYPES, renewed, split
from memo_plugin.notes.log import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS, Note, listed
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.views import NoteView, ProjectNotes
from memo_plugin.results import Caveats
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.text.times import day

_SIMILAR = 3
_LISTS = ("about", "tags", "links")


class Saved(Caveats, kw_only=True):
    ok: bool
    note: NoteView
    #: The file of the notes.
    path: str
    #: Nothing was saved, and ``note`` is the one that said the same already.
    duplicate: bool = False
    similar: list[NoteView] = []


def new_id() -> str:
    return "n" + os.urandom(5).hex()


@dataclass
class NoteWriter:
    notes: ProjectNotes
    sessions: ProjectSessions
    #: Why some plugin will not have a note saved, if one will not.
    refusal: Callable[[Note, Caller], str | None]
    #: Run after each change. It brings the vault into step.
    after_change: Callable[[], object]

    def remember(
        self,
        text: str,
        *,
        tags: str | list[str] = "",
        kind: str | None = None,
        replaces: str | None = None,
        about: str | list[str] = "",
        scope: str | None = None,
        expires: str | None = None,
        links: str | list[str] = "",
        evidence: str | None = None,
        inherit: bool = True,
    ) -> Saved:
        """Save what a caller said, in the arguments of ``memo_remember``.

        An editor does not ``inherit``: there, blank ``about``, ``tags`` or ``links`` mean none.
        The expiry and the evidence that it was filled with stay exactly as they were.
        """
        view, notebook = self.notes.view, self.notes.notebook
        view.refuse_if_excluded()  # what is said there is not kept even as a global note
        old = self.notes.find(replaces) if replaces else None
        note = Note(
            v=log.VERSION,
            id=new_id(),
            time=view.now,
            project=None if scope == "global" else view.project.path,
            text=text.strip(),
            tags=listed(tags),
            kind=kind or "fact",
            about=listed(about),
            author=view.caller.author,
            session=view.caller.session,
            host=view.caller.host,
            links=self._links(listed(links)),
        )
        ends = old.expires if old and not inherit else None
        is_kept = ends and ends > view.now and expires == day(ends)
        note.expires = ends if is_kept else view.expiry(expires)
        # Its session may have been hidden since, which is no reason to refuse the note.
        note.evidence = evidence if old and evidence == old.evidence else self._evidence(evidence)
        if old:
            # What is not said anew carries over, so that the trail stays about the same things.
            note.replaces, note.kind = old.id, kind or old.kind
            note.project = note.project if scope else old.project
            if inherit:
                note.about, note.tags = note.about or old.about, note.tags or old.tags
                note.links = note.links or list(renewed(notebook.read(), old, view.now))
                note.evidence = note.evidence or (old.evidence if note.text == old.text else None)
            note.about = fates.followed(self.notes, old, note.about)
        if note.project not in (None, view.folder):
            note.folder = view.folder
        saved = self.save(note, chosen_kind=kind)
        if saved.duplicate:
            # A new note has no uses yet, so only here are they worth reading.
            [saved.note] = self.notes.with_uses([saved.note])
        else:
            notes = notebook.read()
            note = notes.by_id.get(note.id, note)
            alike = (
                one for one in words.resembling(notes, note, view.project) if one.id != note.id
            )
            saved.similar = [
                one.brief() for one in self.notes.shown(islice(alike, _SIMILAR), notes)
            ]
        saved.warn(*(view.doubts if note.project else ()), *notebook.warnings())
        return saved

    def reword(self, old: Note, text: str) -> Saved:
        """Replace only a note's words. An expiry that has passed is dropped."""
        notes, now = self.notes.notebook.read(), self.notes.view.now
        expires = day(old.expires) if old.expires and not notes.is_expired(old, now) else None
        return self.remember(
            text,
            replaces=old.id,
            tags=old.tags,
            about=old.about,
            expires=expires,
            links=list(renewed(notes, old, now)),
            evidence=old.evidence,
            inherit=False,
        )

    def save(self, note: Note, *, may_rival: bool = False, chosen_kind: str | None = None) -> Saved:
        """The one way in for a new note. A note without anchors is tied to today's code.

        With ``may_rival``, it may replace a note that another has replaced meanwhile.
        ``chosen_kind`` tells a kind that the caller gave from the default.
        """
        view, notebook = self.notes.view, self.notes.notebook
        old = notebook.read().by_id.get(note.replaces or "")
        _check_size(note, old)
        view.refuse_if_paused()
        if note.project:
            view.refuse_if_excluded()
        note, warnings = log.redacted(note, view.settings.redact_patterns), list[str]()
        if refusal := self.refusal(note, view.caller):
            raise Refused(refusal)
        # Before the lock is taken, since it may read code.
        if note.project and not note.anchors and os.path.isdir(view.caller.cwd):
            ties = anchoring.tie(self.notes, note.about, old)
            note.anchors, warnings = ties.anchors, [*ties.warnings, *ties.doubts]
        warnings += anchoring.untied(note, old)
        stored = notebook.add(note, partial(self._settle, may_rival, chosen_kind))
        view.register_project()
        [shown] = self.notes.shown([stored])
        self.after_change()
        return Saved(
            ok=True,
            note=shown,
            path=str(notebook.path),
            duplicate=stored is not note,
            warnings=[*warnings],
        )

    def set_hidden(self, note_id: str, hidden: bool) -> None:
        self.notes.notebook.record({"hide" if hidden else "show": note_id}, self.notes.view.now)
        self.after_change()

    def retire(self, note: Note) -> None:
        """End a colleague's note for the whole team, by replacing it with nothing."""
        end = replace(note, id=new_id(), time=self.notes.view.now, replaces=note.id, member=None)
        self.notes.notebook.add(log.emptied(end), lambda note, notes: None)
        self.after_change()

    def follow(self, moved: dict[str, str]) -> None:
        """``moved`` has the new path of each project that has moved."""
        self.notes.notebook.record({"moved": moved}, self.notes.view.now)
        self.after_change()

    def _settle(self, may_rival: bool, kind: str | None, note: Note, notes: Notes) -> Note | None:
        """Under the lock: what the note replaces, or else the note that makes it needless."""
        if known := notes.by_id.get(note.id):
            return known
        if old := notes.by_id.get(note.replaces or ""):
            if notes.successor(old) and not may_rival:
                current = notes.standing(old)
                mend = f"Replace {current.id} instead." if current else "Save a new note instead."
                raise Invalid(f"The note {old.id} is already replaced.", culprit=old.id, hint=mend)
        elif known := next(self._peers(note, notes, notes.having(_text, note.text)), None):
            note.kind = kind or (known.kind if note.kind == "fact" else note.kind)
            if not _adds_to(note, known):
                return known
            _take_over(note, known)
        elif note.kind == "handoff":
            handoffs = self._peers(note, notes, reversed(notes.having(_kind, "handoff")))
            note.replaces = next((other.id for other in handoffs if other.member is None), None)
        return None

    def _peers(self, note: Note, notes: Notes, among: Iterable[Note]) -> Iterator[Note]:
        """The current notes of the same scope: the project's in any clone, or the global ones."""
        view = self.notes.view
        current = (other for other in among if notes.is_current(other, view.project, view.now))
        return (other for other in current if (other.project is None) == (note.project is None))

    def _links(self, given: list[str]) -> list[str]:
        _check_items("links", given)
        found = []
        for kind, target in map(split, given):
            if kind not in TYPES or not target:
                forms = ", ".join(f"{one}:ID" for one in TYPES)
                raise Invalid(Argument("links"), f" takes {forms}, not {kind!r:.60}.")
            found.append(f"{kind}:{self.notes.find(target).id}")
        return list(dict.fromkeys(found))

    def _evidence(self, given: str | None) -> str | None:
        if not given:
            return None
        # A subagent's id has a colon of its own.
        name, _, number = (part.strip() for part in given.rpartition(":"))
        if not (name and number.isdecimal() and len(number) < 10):
            raise Invalid(
                Argument("evidence"),
                f" must be SESSION:SEQ, as a hit gives them, not {given!r:.60}.",
            )
        seq = int(number)
        with self.sessions.opened(name) as (reader, session):
            first = next(iter(reader.messages(session.number, seq)), None)
        if first is None or first.seq != seq:
            raise NotFound(f"{session.id} has no message {seq}.", culprit=given, hint=Hint.TAKE_SEQ)
        return f"{session.id}:{seq}"


def _check_size(note: Note, old: Note | None) -> None:
    """What carries over may be of any size, since a person can edit the file of the notes."""
    if not note.text:
        raise Invalid(Argument("text"), " is empty.", hint="Say what to remember.")
    if len(note.text) > MAX_TEXT_CHARS and not (old and old.text == note.text):
        raise TooLarge(
            Argument("text"),
            f" is over {MAX_TEXT_CHARS:,} characters.",
            hint="Split it into notes.",
        )
    for name in ("tags", "about"):
        if not (old and getattr(old, name) == getattr(note, name)):
            _check_items(name, getattr(note, name))


def _check_items(name: str, items: list[str]) -> None:
    if len(items) > MAX_ITEMS or any(len(item) > MAX_ITEM_CHARS for item in items):
        raise TooLarge(
            Argument(name), f" takes up to {MAX_ITEMS} of {MAX_ITEM_CHARS} characters each."
        )


def _adds_to(note: Note, known: Note) -> bool:
    """Saying the same again is a duplicate, unless some field brings something new."""
    # The same span, given a moment later, ends a moment later.
    extends = note.expires and (not known.expires or day(note.expires) != day(known.expires))
    proves = note.evidence and not known.evidence
    grows = any(_joined(note, known, name) != getattr(known, name) for name in _LISTS)
    return bool(extends or proves or grows or note.kind != known.kind)


def _take_over(note: Note, known: Note) -> None:
    """Make a note the replacement of one with the same words, and lose nothing of either."""
    for name in _LISTS:
        setattr(note, name, _joined(note, known, name))
    _check_size(note, known)
    note.replaces, note.expires = known.id, note.expires or known.expires
    note.evidence = note.evidence or known.evidence
    # Its writer may not have known of the other, so a change to the code stays to be reviewed.
    ties = note.anchors | known.anchors
    note.anchors = {thing: ties[thing] for thing in note.about if thing in ties}


def _joined(note: Note, known: Note, name: str) -> list[str]:
    """A tag is the same in any case, but ``Cart`` and ``cart`` are two names in the code."""
    key = str.casefold if name == "tags" else str
    held = getattr(known, name)
    return [*held, *(one for one in getattr(note, name) if key(one) not in map(key, held))]


def _text(note: Note) -> list[str]:
    return [note.text]


def _kind(note: Note) -> list[str]:
    return [note.kind]
