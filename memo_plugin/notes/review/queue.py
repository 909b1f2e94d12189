"""What waits for a person's judgement, and settling it. A forgotten note is only hidden."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from memo_plugin.actions import fixes, recurring
from memo_plugin.actions.timeline import Timeline
from memo_plugin.code import anchors
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.notes import fates, links
from memo_plugin.notes.log import Note
from memo_plugin.notes.review import conflicts
from memo_plugin.notes.review.items import Dismissals, Item, RecurringError, copies, item_id
from memo_plugin.notes.saving import NoteWriter, Saved, new_id
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.uses import Use
from memo_plugin.notes.vault.keeper import pages_in_conflict
from memo_plugin.notes.views import NoteView, ProjectNotes
from memo_plugin.results import Caveats, Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store import moves, repositories
from memo_plugin.store.archive import Reader
from memo_plugin.text.times import day
from memo_plugin.viewpoint import Viewpoint

_CHARS = 300
#: How many of an error's last failures are searched for one that was mended.
_TRIED = 5
#: Several, since a session may be hidden or erased later.
_WITNESSES = 5


def _errors(among: ProjectSessions, dismissed: set[str]) -> Iterator[Item]:
    def name(words: recurring.Words) -> str:
        return item_id("error", among.view.project.identity, words)

    def is_dismissed(words: recurring.Words, sessions: list[recurring.Owner]) -> bool:
        owners = (*identities, *sessions)
        return any(item_id("error", one, words) in dismissed for one in owners)

    with among.reading() as (reader, sessions):
        identities = _identities(among.view, reader)
        found = recurring.find(reader, sessions, is_dismissed)
        shown = [_described(reader, error) for error in found]
    for error, fields in zip(found, shown, strict=True):
        reason = f"Seen in {fields.sessions} sessions on {error.days} days, last on {fields.date}"
        witnesses = (item_id("error", one, error.words) for one in error.sessions[-_WITNESSES:])
        yield Item(name(error.words), reason, error=fields, witnesses=tuple(witnesses))


def _identities(view: Viewpoint, reader: Reader) -> set[str]:
    """Also those from before a relink or a first remote, as an older Memo wrote no witnesses."""
    project, moved, registry = view.project, moves.recorded(reader), repositories.read(view.home)
    left = [one.old for one in moved if moves.followed(moved, one.old, one.time) in project]
    folders = map(repositories.folder_identity, (project.path, *left))
    return {*project.names, *folders, *map(registry.identity, left)}


def _described(reader: Reader, error: recurring.Recurring) -> RecurringError:
    """The evidence is the last failure that was mended, since that one teaches the most."""
    latest = error.actions[::-1][:_TRIED]
    sessions = reader.numbered(action.session for action in latest)
    timelines = {number: Timeline(reader, session) for number, session in sessions.items()}
    tried = ((action, fixes.fix_of(timelines[action.session], action)) for action in latest)
    action, fix = next((pair for pair in tried if pair[1]), (latest[0], None))
    timeline = timelines[action.session]
    return RecurringError(
        text=_cut(error.line),
        command=_cut(action.text),
        sessions=len(error.sessions),
        date=day(latest[0].time),
        evidence=f"{timeline.session.id}:{timeline.message_at(action).seq}",
        fix=fixes.shown(timeline, fix) if fix else None,
    )


def _cut(text: str) -> str:
    return text if len(text) <= _CHARS else f"{text[:_CHARS]}…"


KINDS = ("page", "conflict", "stale", "expired", "confirm", "error", "unused")
_USES_TO_CONFIRM = 5
_UNUSED_MS = 180 * 86_400_000


class ItemView(Result):
    id: str
    kind: str
    reason: str
    actions: list[str]
    notes: list[NoteView]
    error: RecurringError | None = None


class Waiting(Caveats, kw_only=True):
    """The first items, and how many there are."""

    items: list[ItemView]
    total: int


class Queue:
    """The items of the caller's project, and of the global notes."""

    def __init__(self, notes: ProjectNotes, sessions: ProjectSessions) -> None:
        self._notes, self._sessions = notes, sessions

    def items(self, limit: int | None = None) -> Waiting:
        found = [one for kind in KINDS for one in self._of_kind(kind)]
        shown, warnings = list(map(self.shown, found[:limit])), self._notes.notebook.warnings()
        return Waiting(items=shown, total=len(found), warnings=[*warnings])

    def find(self, name: str) -> Item | None:
        """An item as it stands now. ``None`` once it is settled, as by acting on another."""
        return next((one for one in self._of_kind(name.partition("-")[0]) if one.id == name), None)

    def shown(self, one: Item) -> ItemView:
        notes = self._notes.shown(one.notes)
        for view, note in zip(notes, one.notes, strict=True):
            view.stale_reason = fates.staleness(self._notes, note)
        return ItemView(one.id, one.kind, one.reason, one.actions, notes, one.error)

    def _of_kind(self, kind: str) -> Iterator[Item]:
        dismissed = Dismissals(self._notes.view.home).read()
        found = (
            _errors(self._sessions, dismissed) if kind == "error" else _of_notes(self._notes, kind)
        )
        return (one for one in found if one.id not in dismissed)


def _of_notes(own: ProjectNotes, kind: str) -> Iterator[Item]:
    notes = own.notebook.read()
    current = [note for note in notes.shown(own.view.project) if not notes.successor(note)]
    current.sort(key=lambda note: note.time)
    live = [note for note in current if not notes.is_expired(note, own.view.now)]
    if kind == "page":
        for reason, name in pages_in_conflict(own.view).items():
            old = notes.by_id.get(name)
            if old is None or (notes.shows(old) and own.view.project.sees(old.project)):
                yield Item(item_id(kind, reason, name), reason, (old,) if old else ())
    elif kind == "conflict":
        yield from conflicts.find(notes, live)
    elif kind == "stale":
        yield from filter(None, (_stale(own, notes, note) for note in live))
    elif kind == "expired":
        for note in current:
            if notes.is_expired(note, own.view.now):
                reason = f"It expired on {day(note.expires or 0)}"
                yield Item(item_id(kind, note.id, note.expires), reason, (note,))
    else:
        uses = own.notebook.uses.read()
        found = (_by_use(notes, note, uses, own.view.now) for note in live if note.member is None)
        yield from (one for one in found if one and one.kind == kind)


def _stale(own: ProjectNotes, notes: Notes, note: Note) -> Item | None:
    changed, shaken = own.staleness(note), links.shaken(notes, note, own.view.now)
    if not (changed or shaken):
        return None
    code = _code_now(own, note) if changed else []
    return Item(item_id("stale", note.id, code, shaken), fates.staleness(own, note) or "", (note,))


def _code_now(own: ProjectNotes, note: Note) -> list[str]:
    """Fingerprints of the code that a note is tied to, so that a further change asks again."""
    now = {fate.place: fate.now for fate in fates.of(own, note)}
    tied = sorted(place for anchor in note.anchors.values() for place in anchors.places(anchor))
    places = filter(None, (now.get(place, place) for place in tied))
    try:
        return anchors.fingerprints(own.checkout.anchors.make(own.view.root, places))
    except OSError:
        return []


def _by_use(notes: Notes, note: Note, uses: Mapping[str, Use], now: int) -> Item | None:
    names = copies(notes, note)
    own = [uses[name] for name in names if name in uses]
    count, last = sum(use.count for use in own), max([note.time, *(use.last for use in own)])
    if last < now - _UNUSED_MS:
        return Item(item_id("unused", note.id, last), f"No use since {day(last)}", (note,))
    if note.author == "agent" and note.kind != "handoff" and count >= _USES_TO_CONFIRM:
        reason = f"An agent wrote it, and it has been returned {count} times"
        return Item(item_id("confirm", names[-1]), reason, (note,))
    return None


class Settled(Caveats, kw_only=True):
    ok: bool
    id: str
    action: str
    #: The note that was saved, and the id of the one that was hidden.
    note: NoteView | None = None
    hidden: str | None = None


def act(
    writer: NoteWriter, name: str, action: str, *, text: str = "", note_id: str | None = None
) -> Settled:
    """``replace`` needs ``text``. To ``forget`` one of two notes, name it in ``note_id``."""
    item = Queue(writer.notes, writer.sessions).find(name)
    if item is None:
        raise NotFound(
            f"No item {name[:80]!r} waits for review. It is settled, or has changed.", culprit=name
        )
    if action not in item.actions:
        raise Invalid(
            f"{item.id} takes {', '.join(item.actions)}, and not {action[:80]!r}.", culprit=action
        )
    done, saved = Settled(ok=True, id=item.id, action=action), None
    if action == "forget":
        done.hidden = _drop(writer, item, _chosen(item, note_id))
    elif action == "replace" and item.notes:
        saved = writer.reword(item.notes[-1], text)
        if len(item.notes) > 1:  # a note replaces only one other, so the older is hidden
            done.hidden = _drop(writer, item, item.notes[0])
    elif action == "keep" and item.kind in ("stale", "expired", "confirm"):
        saved = _renew(writer, item)
    else:
        if action == "replace" and item.error:
            saved = writer.remember(text, evidence=item.error.evidence)
        Dismissals(writer.notes.view.home).add(item.id, item.witnesses)
    if saved:
        done.note, done.warnings = saved.note, saved.warnings
    return done


def _chosen(item: Item, note_id: str | None) -> Note:
    found = [note for note in item.notes if note_id in (None, note.id)]
    if len(found) != 1:
        names = " or ".join(note.id for note in item.notes)
        raise Invalid(f"Say which note of {item.id} to forget: {names}.", culprit=item.id)
    return found[0]


def _drop(writer: NoteWriter, item: Item, note: Note) -> str:
    """Hiding a colleague's note is local, so one that loses to a rival is ended for all."""
    is_theirs = note.member is not None and item.kind == "conflict"
    if is_theirs and writer.notes.notebook.read().rivals(note):
        writer.retire(note)
    writer.set_hidden(note.id, True)
    return note.id


def _renew(writer: NoteWriter, item: Item) -> Saved:
    """Save the same words as the person's own.

    That answers only what the item asked, so a note that is stale as well is asked about again.
    """
    notes, now, [old] = writer.notes.notebook.read(), writer.notes.view.now, item.notes
    note = replace(old, id=new_id(), time=now, author="person")
    note.replaces, note.rival, note.member = old.id, False, None
    if item.kind == "expired":
        note.expires = None
    elif item.kind == "stale":
        renewed = (_renewed(notes, one, now) for one in old.links)
        note.links = list(dict.fromkeys(filter(None, renewed)))
        if writer.notes.staleness(old):
            note.about, note.anchors = fates.followed(writer.notes, old, old.about), {}
    return writer.save(note)


def _renewed(notes: Notes, link: str, now: int) -> str | None:
    """A link that the note rests on moves to its target's successor, or goes if none holds."""
    kind, name = links.split(link)
    if kind not in ("depends", "because"):
        return link
    target = notes.by_id.get(name)
    standing = notes.standing(target) if target else None
    return f"{kind}:{standing.id}" if standing and not notes.is_expired(standing, now) else None
