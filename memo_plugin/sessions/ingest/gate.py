"""The one check that every message, title, summary and path passes before it is stored.

Nothing passes that was erased, said during a pause, or said in an excluded folder. A session that
has seen any such text, or a private span, is tainted from then on, and so are its forks, copies
and subagents. Of a tainted session nothing passes that retells what came before.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial

from memo_plugin import files
from memo_plugin.model import Action, Json, Message, MessageKind
from memo_plugin.sessions import rewrite
from memo_plugin.sessions.ingest import recognition
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.sessions.ingest.bounds import sanitize_name, valid_time
from memo_plugin.sessions.ingest.extraction import ArrivingAction
from memo_plugin.settings import Settings
from memo_plugin.store import action_table, ancestry, projects, repositories
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Writer
from memo_plugin.store.exclusion import Exclusion
from memo_plugin.store.records import Place, Session
from memo_plugin.store.withheld import FOREVER, Withheld, fingerprint, visit_name
from memo_plugin.text import redact
from memo_plugin.text.private import masks


@dataclass
class Verdict:
    """What may be stored of one arrival. Messages are given by their positions in it."""

    allowed: list[int] = field(default_factory=list)
    #: In an excluded folder. Those that were stored before it was excluded stay, unseen.
    excluded: list[int] = field(default_factory=list)
    title: bool = False
    #: Since when the session is tainted, and until when it is erased.
    tainted_since: int = FOREVER
    erased: int = 0


class Gate:
    """Judges arrivals within one transaction, so that no erasure comes between verdict and use."""

    def __init__(self, writer: Writer, withheld: Withheld, settings: Settings) -> None:
        self._writer, self._withheld = writer, withheld
        self._excluded = Exclusion(settings.excluded_projects, writer.home)
        self._erased = cache(
            partial(repositories.read(writer.home).erased_until, withheld.projects)
        )
        self._texts: dict[int, set[tuple[bytes, str]]] = {}
        self._withholds_copies = ancestry.has_withheld_copies(writer)

    def judge(
        self, session: Session, arrival: Arrival, places: list[Place | None], start: Place | None
    ) -> Verdict:
        """``places`` belong to the copies and then the messages, and ``start`` to the session."""
        transcript, verdict = arrival.transcript, Verdict()
        inherited = self._inherited(session, arrival)
        erased = self._erased_until(session)
        since = min(inherited, self._tainted_since(rewrite.name_of(session)))
        if session.number and inherited < self._tainted_since(rewrite.name_of(session)):
            rewrite.drop_retellings(self._writer, session, inherited)
        recognition.reconcile(
            self._writer, session, arrival, tainted=since < FOREVER or arrival.has_spans
        )
        if arrival.has_spans:
            ancestry.note_private_span(self._writer, rewrite.name_of(session))
        if self._withholds_copies:
            for new, former in arrival.former.items():
                for old in former:
                    ancestry.rename_withheld(
                        self._writer, old, new, keep=old not in arrival.guessable
                    )
        # An export's title has no time. It was judged without what this home has withheld since.
        stale = arrival.original is not None and since < arrival.original.tainted_since
        since = min([since, *self._withheld_doings(arrival)])
        copy_hashes = [*map(arrival.copy_hash, transcript.copies), *arrival.copy_hashes]
        messages = [*transcript.copies, *transcript.messages]
        for at, (message, place, copy_hash) in enumerate(
            zip(messages, places, copy_hashes, strict=True), -len(transcript.copies)
        ):
            swept = self._swept_until(session, arrival, place)
            tainted = since <= (FOREVER - 1 if message.time is None else message.time)
            if self._is_withheld(message, session, copy_hash, max(erased, swept)) and not (
                at >= 0 and self._was_stored(session, arrival.keys[at], message.text)
            ):
                # Erasing a fork, or making one during a pause, withholds nothing of its original.
                if copy_hash and at >= 0 and not message.copied:
                    ancestry.withhold_copies(self._writer, [copy_hash])
                    self._withholds_copies = True
                since = min(since, message.between[0] if message.between else message.time or 0)
            elif self._is_excluded(place) or self._names_excluded(message, place):
                since = min(since, message.time or 0)
                verdict.excluded.append(at)
            else:
                if not (tainted and _is_second_hand(message, session)):
                    verdict.allowed.append(at)
                if redact.PRIVATE in message.text:
                    since = min(since, message.time or 0)
        verdict.allowed = [at for at in verdict.allowed if at >= 0]
        arrival.exposed = _ends_exposed(arrival, verdict)
        verdict.excluded = [at for at in verdict.excluded if at >= 0]
        if transcript.title and (transcript.whole or transcript.title != session.title):
            first, last = _title_times(session, arrival)
            swept = self._swept_until(session, arrival, start)
            if self._withheld.paused_between(first, last) or first <= swept > 0:
                # Hosts write a title again later, when nothing would tell that it is this one.
                since = min(since, last)
            verdict.title = last < since and not (stale or self._is_excluded(start))
        verdict.tainted_since, verdict.erased = since, erased
        if since < FOREVER:
            rewrite.taint(self._writer, rewrite.name_of(session), since)
        return verdict

    def allows_action(
        self,
        session: Session,
        arrival: Arrival,
        done: ArrivingAction,
        place: Place | None,
        verdict: Verdict,
    ) -> bool:
        """``verdict`` is that on the arrival's messages."""
        raw, action = done.raw, done.action
        erased = max(verdict.erased, self._swept_until(session, arrival, place))
        if action.kind == Kind.EDIT:
            erased = max(erased, self._edits_erased_until(action.text, arrival))
        withheld = self._is_withheld(raw, session, action.mark, erased)
        if withheld and self._was_stored(session, action.key, action.text):
            return True
        if withheld:
            if not raw.copied:
                ancestry.withhold_copies(self._writer, [action.mark])
            return False
        # What a command printed during a pause is as withheld as what was typed.
        if self._withheld.paused_between(action.time, valid_time(raw.ended) or action.time):
            return False
        if raw.copied and verdict.tainted_since <= action.time:
            return False
        return not self.excludes_action(action, place) and (
            action.kind != Kind.EDIT or arrival.is_clean(action.text, raw)
        )

    def excludes_action(self, action: StoredAction, place: Place | None) -> bool:
        if self._is_excluded(place):
            return True
        if action.kind == Kind.EDIT:
            return self._excluded.holds(action.text)
        return self._excluded.named_in(
            f"{action.text}\n{action.failure}", place.folder if place else None
        )

    def _withheld_doings(self, arrival: Arrival) -> Iterator[int]:
        """When the session did what a summary must not retell, whether or not actions are kept."""
        yield from (one.action.time for one in arrival.done if self._saw_withheld(one))
        for raw in arrival.transcript.actions:
            if (began := valid_time(raw.time)) is None:
                continue
            first, last = raw.between or (began, valid_time(raw.ended) or began)
            if self._withheld.paused_between(first, last) or self._excluded.holds(raw.path):
                yield min(first, began)

    def _saw_withheld(self, done: ArrivingAction) -> bool:
        """Whether an action showed the agent something that a summary must not retell."""
        action = done.action
        if action.kind == Kind.EDIT:
            return self._excluded.holds(action.text)
        return redact.PRIVATE in action.failure or self._excluded.named_in(
            action.failure, done.raw.cwd
        )

    def _names_excluded(self, message: Message, place: Place | None) -> bool:
        """A command that reaches into an excluded folder is a turn that takes place there."""
        is_command = message.role == "command"
        return is_command and self._excluded.named_in(message.text, place.folder if place else None)

    def allows_path(self, path: str, arrival: Arrival) -> bool:
        """Whether the path of an edited file may be stored."""
        span = arrival.transcript.span
        if self._excluded.holds(path) or (span and self._withheld.paused_between(*span)):
            return False
        return arrival.is_clean(path) and not self._edits_erased_until(path, arrival)

    def _edits_erased_until(self, path: str, arrival: Arrival) -> int:
        if not self._withheld.sessions:
            return 0
        name = fingerprint(arrival.source, sanitize_name(arrival.transcript.session))
        return self._withheld.sessions.get(visit_name(name, fingerprint(path)), 0)

    def allows_cursor(self, cursor: Json, stored: Callable[[], list[Session]]) -> bool:
        """A cursor may name a folder only if what is ``stored`` from its log names it too."""
        if not (self._excluded or self._withheld.sessions or self._withheld.projects):
            return True
        texts = (value for value in cursor.values() if isinstance(value, str))
        paths = set(filter(projects.is_absolute, texts))
        if not paths:
            return True
        folders = {place.folder for session in stored() for place in session.places}
        return paths <= folders and not self._excluded.holds(*paths)

    def _tainted_since(self, name: str) -> int:
        if name in self._withheld.sessions:
            return 0
        since = ancestry.tainted_since(self._writer, name)
        return FOREVER if since is None else since

    def _inherited(self, session: Session, arrival: Arrival) -> int:
        """Since when the session knows withheld text through its origins."""
        inherited = FOREVER
        for origin, heir in origins(self._writer, session, arrival).items():
            since = self._tainted_since(origin)
            if heir.inherits(since):
                inherited = min(inherited, since)
        return inherited

    def _erased_until(self, session: Session) -> int:
        """A subagent is erased with a parent that was erased by its id, also if read only later."""
        erased = self._withheld.sessions
        if session.parent and erased.get(fingerprint(session.source, session.parent)) == FOREVER:
            return FOREVER
        return erased.get(rewrite.name_of(session), 0)

    def _swept_until(self, session: Session, arrival: Arrival, place: Place | None) -> int:
        """An erased project or home also covers the logs that had not been read by then."""
        record, until = self._withheld, 0
        if place and record.sessions:
            until = record.sessions.get(visit_name(rewrite.name_of(session), place.folder), 0)
        if not arrival.reader:
            return until
        if place and record.projects:
            until = max(until, self._erased(place.project, place.identity))
        return max(until, record.purged)

    def _is_withheld(
        self, said: Message | Action, session: Session, copy_hash: bytes, erased_until: int
    ) -> bool:
        time = said.between[0] if said.between else said.time
        if erased_until and (time or session.created or 0) <= erased_until:
            return True
        if self._withheld.paused_at(time) or (
            said.between and self._withheld.paused_between(*said.between)
        ):
            return True
        return (
            self._withholds_copies
            and bool(copy_hash)
            and ancestry.is_withheld(self._writer, copy_hash)
        )

    def _was_stored(self, session: Session, key: bytes, text: str) -> bool:
        """Only an erasure that lists a turn takes it back. A pause that was imported does not."""
        if not session.number:
            return False
        if session.number not in self._texts:
            said = self._writer.keyed_messages(session.number)
            done = action_table.of_session(self._writer, session.number)
            self._texts[session.number] = {(key, one.text) for key, one in said}
            self._texts[session.number] |= {(one.key, one.text) for one in done}
        return (key, text) in self._texts[session.number]

    def _is_excluded(self, place: Place | None) -> bool:
        return place is not None and place.lies_in(self._excluded)


def _ends_exposed(arrival: Arrival, verdict: Verdict) -> bool:
    messages, allowed = arrival.transcript.messages, set(verdict.allowed)
    first = max((at for at, one in enumerate(messages) if one.role == "user"), default=0)
    texts = [one.text for one in messages[first:]]
    texts += [one.action.failure for one in arrival.done[-1:]]
    return any(map(masks, texts)) or not allowed.issuperset(range(first, len(messages)))


def _is_second_hand(message: Message, session: Session) -> bool:
    return message.copied or session.retells(MessageKind.of(message.role))


def origins(writer: Writer, session: Session, arrival: Arrival) -> dict[str, ancestry.Heir]:
    """By the name of each origin, known before or new, what the session is to it."""
    transcript, name = arrival.transcript, rewrite.name_of(session)
    own = (said.time for said in transcript.messages if not said.copied)
    parted = next(own, None)
    named = [
        fingerprint(origin.source or session.source, sanitize_name(origin.session))
        for origin in transcript.origins
    ]
    if arrival.original:
        named += arrival.original.origins
    found = dict.fromkeys(named, ancestry.Heir(name, None, parted)) | ancestry.origins(writer, name)
    if session.parent:
        found[fingerprint(session.source, session.parent)] = ancestry.Heir(name, None, FOREVER)
    found.pop(name, None)
    return {
        origin: heir if heir.parted else heir._replace(parted=parted)
        for origin, heir in found.items()
    }


def _title_times(session: Session, arrival: Arrival) -> tuple[int, int]:
    """The earliest and the latest time at which the arrival's title can have been set."""
    transcript = arrival.transcript
    times = [said.time for said in (*transcript.copies, *transcript.messages) if said.time]
    first = valid_time(transcript.title_after) or max(times, default=session.updated)
    first = first or arrival.modified or files.now()
    last = valid_time(transcript.title_before) or arrival.modified or first
    return first, max(first, last)
