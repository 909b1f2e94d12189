"""The one way into the archive: ask the gate, recognise what is known, and number what is new."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, partial

from msgspec.structs import replace

from memo_plugin import files
from memo_plugin.model import Message, MessageKind
from memo_plugin.sessions import rewrite
from memo_plugin.sessions.ingest import gate
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.sessions.ingest.bounds import sanitize_name, valid_time
from memo_plugin.sessions.ingest.gate import Gate, Verdict
from memo_plugin.sessions.ingest.places import Places, position
from memo_plugin.sessions.ingest.revision import Change, Revision
from memo_plugin.sessions.ingest.templates import first_prompt
from memo_plugin.store import action_table, ancestry, edits, moves
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Writer, split_keys
from memo_plugin.store.records import KEY_BYTES, TITLE_SEQ, Place, Session, Stored, host_set
from memo_plugin.store.withheld import FOREVER, fingerprint
from memo_plugin.text.titles import copies_opening, first_opening

#: A message as it is to be stored, with its key.
Row = tuple[bytes, Stored]
#: The seq of a message that has none yet.
_UNNUMBERED = -1


class Intake:
    """Stores arrivals within one transaction."""

    def __init__(self, writer: Writer, gate: Gate) -> None:
        self._writer, self.gate = writer, gate
        self._places = Places(writer)
        self._names = cache(self._by_name)
        self.added = self.withheld = 0
        self.changed: set[int] = set()

    def store(self, arrival: Arrival, change: Change = Change.LOG) -> Session | None:
        """``None`` if there is nothing to keep of the session so far."""
        transcript, key = arrival.transcript, sanitize_name(arrival.transcript.session)
        session = self._writer.keyed(arrival.source, key) or Session(0, key, arrival.source, key)
        _describe(session, arrival)
        beginning = Message(role="user", text="", time=session.created)
        said = [*transcript.copies, *transcript.messages]
        found = self._places.of(
            session, arrival, [*said, *(one.raw for one in arrival.done), beginning]
        )
        places, sites, start = found[: len(said)], found[len(said) : -1], found[-1]
        verdict = self.gate.judge(session, arrival, places, start)
        self.withheld += len(arrival.keys) - len(verdict.allowed)
        # A pause or an erasure may have taken every message so far, and not the actions after it.
        acted = (
            self.gate.allows_action(session, arrival, done, site, verdict)
            for done, site in zip(arrival.done, sites, strict=True)
        )
        if not session.number and (verdict.allowed or verdict.title or any(acted)):
            self._writer.create(session)
        for origin, heir in gate.origins(self._writer, session, arrival).items():
            ancestry.link(self._writer, origin, heir._replace(session=session.number or None))
        if not session.number:
            return None
        self._drop_echo(session, arrival, verdict)
        own = places[len(transcript.copies) :]
        revision = self._add_messages(session, arrival, verdict, own, change)
        if verdict.title and not session.places:
            position(session, start)
        self._add_actions(session, arrival, verdict, sites, revision)
        self._retitle(session, arrival, verdict)
        if transcript.rewound:
            rewrite.rewrite(self._writer, session, lambda old: _rewound(old, arrival))
        # A path has no time of its own, so it passes only if all around it did.
        if len(verdict.allowed) == len(arrival.keys):
            self._add_files(session, arrival)
        self._writer.save(session)
        return session

    def _drop_echo(self, session: Session, arrival: Arrival, verdict: Verdict) -> None:
        """A host may log a summary as a reply first, and a sync may have come between the two."""
        messages = arrival.transcript.messages
        if not messages or messages[0].role != "summary":
            return
        for last in list(self._writer.messages(session.number, max(0, session.next_seq - 1))):
            if last.kind == MessageKind.ASSISTANT and last.text.endswith(messages[0].text):
                rewrite.rewrite(self._writer, session, partial(_unless_at, last.seq))
                if 0 not in verdict.allowed:
                    self._writer.set_traces(True)

    def _add_files(self, session: Session, arrival: Arrival) -> None:
        judged = {one.raw.path for one in arrival.done}
        for path in (path for path in arrival.transcript.files if path not in judged):
            path = moves.followed(self._places.moves, sanitize_name(path), session.updated)
            if self.gate.allows_path(path, arrival):
                edits.add(self._writer, path, session.number)

    def _add_messages(
        self,
        session: Session,
        arrival: Arrival,
        verdict: Verdict,
        places: list[Place | None],
        change: Change,
    ) -> Revision | None:
        """Returns how the arrival differs from the session, if it does more than add to it."""
        allowed = self._without_copies(session, arrival, verdict.allowed)
        if arrival.transcript.whole and session.messages and arrival.keys:
            return self._revise(session, arrival, verdict, allowed, places, change)
        known = self._known(session, arrival.keys)
        if known and arrival.transcript.rewritten and self._reuses_keys(session, arrival):
            return self._revise(session, arrival, verdict, allowed, places, Change.LOG)
        if known:
            self._follow_branch(session, arrival)
        fresh = [at for at in allowed if arrival.keys[at] not in known]
        rows = dict(_rows(session, arrival, fresh, places))
        self._number(session, arrival, rows)
        rewrite.append_messages(self._writer, session, list(rows.items()))
        return None

    def _follow_branch(self, session: Session, arrival: Arrival) -> None:
        """The person may have changed branches since the last export. An older one has no say."""
        said = list(zip(arrival.keys, arrival.transcript.messages, strict=True))
        marks = {key: one.rewound for key, one in said if one.rewound is not None}
        if not marks:
            return
        newest = max(one.time or FOREVER for _, one in said)

        def marked(key: bytes, old: Stored) -> Row:
            return key, replace(old, rewound=marks.get(key, old.rewound))

        is_older = any(old.time > newest for old in self._writer.messages(session.number))
        if not is_older and rewrite.revise(self._writer, session, marked):
            self.changed.add(session.number)

    def _reuses_keys(self, session: Session, arrival: Arrival) -> bool:
        """A log that was cleared may number its messages afresh."""
        times = {key: row.time for key, row in self._writer.keyed_messages(session.number)}
        logged = zip(arrival.keys, arrival.transcript.messages, strict=True)
        return any(one.time and one.time > times.get(key, FOREVER) for key, one in logged)

    def _without_copies(self, session: Session, arrival: Arrival, allowed: list[int]) -> list[int]:
        """Leave a copied message to the session that it came from, if that one shows it."""
        transcript = arrival.transcript
        if not (transcript.whole or any(transcript.messages[at].copied for at in allowed)):
            return allowed
        origins, siblings = self._relatives(session, arrival)
        theirs = [old for number in origins for old in self._writer.messages(number)]
        left = Counter((old.kind.role, old.text) for old in theirs)
        theirs += [old for number in siblings for old in self._writer.messages(number)]
        held, hashes = {old.copy_hash for old in theirs} - {b""}, arrival.copy_hashes
        kept = []
        for at in allowed:
            message = transcript.messages[at]
            if hashes[at] in held or (message.copied and left[message.role, message.text] > 0):
                left[message.role, message.text] -= 1
            else:
                kept.append(at)
        return kept

    def _relatives(self, session: Session, arrival: Arrival) -> tuple[list[int], list[int]]:
        """The origins that keep their turns, and the other forks of those that have vanished."""
        named = (
            self._writer.keyed(origin.source or session.source, origin.session)
            for origin in arrival.transcript.origins
        )
        found = {rewrite.name_of(one): one for one in named if one}
        # A host may stop naming an original that it has deleted.
        for name, heir in ancestry.origins(self._writer, rewrite.name_of(session)).items():
            if name not in found and heir.parted != FOREVER:
                number = self._names(session.source).get(name, 0)
                if origin := self._writer.numbered([number]).get(number):
                    found[name] = origin
        found.pop(rewrite.name_of(session), None)
        gone = {name for name, one in found.items() if one.vanished and not one.hidden}
        heirs = (heir for name in gone for heir in ancestry.heirs(self._writer, name))
        forks = self._writer.numbered(heir.session for heir in heirs if heir.session).values()
        return (
            [one.number for name, one in found.items() if name not in gone],
            [one.number for one in forks if not one.vanished and one.number != session.number],
        )

    def _by_name(self, source: str) -> dict[str, int]:
        sessions = self._writer.numbered(self._writer.members(host_set(source))).values()
        return {fingerprint(source, one.key): one.number for one in sessions}

    def _revise(
        self,
        session: Session,
        arrival: Arrival,
        verdict: Verdict,
        allowed: list[int],
        places: list[Place | None],
        change: Change,
    ) -> Revision:
        """Bring the session level with its log, keeping every seq that has been given."""
        old, keys = dict(self._writer.keyed_messages(session.number)), arrival.keys
        logged = dict(_rows(session, arrival, range(len(keys)), [None] * len(keys)))
        revision = Revision(old, logged, arrival, change)
        staying = [at for at in verdict.excluded if revision.is_stored(keys[at])]
        given = _rows(session, arrival, sorted([*allowed, *staying]), places)
        new = revision.messages(
            # A person may return to a branch that they had left.
            {
                key: replace(row, rewound=row.rewound or _is_rewound(row, arrival))
                for key, row in given
            },
            {keys[at] for at in {*verdict.allowed} - {*allowed}},
        )
        self._number(session, arrival, new)
        session.compacted = max(session.compacted or 0, revision.cleared_until() or 0) or None
        if all(new.get(key) == row for key, row in old.items()):
            rows = [(key, row) for key, row in new.items() if key not in old]
            rewrite.append_messages(self._writer, session, rows)
            if change is not Change.LOG:
                said = rewrite.spoken(new.items())
                session.opening = first_opening(said, briefed=bool(session.parent))
            return revision
        texts = {row.seq: row.text for row in new.values()}
        if any(texts.get(row.seq) != row.text for row in old.values()):
            self.changed.add(session.number)
            if len(allowed) < len(keys):
                self._writer.set_traces(True)
        rewrite.replace_messages(self._writer, session, list(new.items()))
        return revision

    def _add_actions(
        self,
        session: Session,
        arrival: Arrival,
        verdict: Verdict,
        places: list[Place | None],
        revision: Revision | None,
    ) -> None:
        writer = self._writer
        old = action_table.of_session(writer, session.number) if revision else []
        stored, new = {action.key for action in old}, []
        for done, place in zip(arrival.done, places, strict=True):
            action = done.action
            if action.kind == Kind.EDIT:
                action.text = moves.followed(self._places.moves, action.text, action.time)
            # As with messages, what was stored before its folder was excluded stays, unseen.
            stays = action.key in stored and self.gate.excludes_action(action, place)
            if stays or self.gate.allows_action(session, arrival, done, place, verdict):
                action.session, action.place = session.number, position(session, place)
                new.append(action)
        if revision:
            removed, new = revision.actions(old, new)
            action_table.remove(writer, removed)
            _drop_unused_places(writer, session, new)
        for action in new:
            action_table.add(writer, action)
            if action.kind == Kind.EDIT:
                edits.add(writer, action.text, session.number)

    def _number(self, session: Session, arrival: Arrival, rows: dict[bytes, Stored]) -> None:
        """Give each new message the next seq, or the one that it had in an export."""
        exported = (
            dict(zip(arrival.keys, arrival.original.seqs, strict=True)) if arrival.original else {}
        )
        for key, row in rows.items():
            if row.seq == _UNNUMBERED:
                row.seq = max(session.next_seq, exported.get(key, 0))
                session.next_seq = row.seq + 1
                self.added += 1
                self.changed.add(session.number)

    def _known(self, session: Session, keys: list[bytes]) -> set[bytes]:
        stored = self._writer.keys(session.number) if session.messages and keys else b""
        if len(keys) > 50:
            return set(split_keys(stored))
        # One more turn must not cost a pass in Python over the whole session.
        return {key for key in keys if key in stored}

    def _retitle(self, session: Session, arrival: Arrival, verdict: Verdict) -> None:
        title = arrival.transcript.title
        if not verdict.title:
            # An older Memo may have stored the very title that the gate now refuses.
            leaked = arrival.transcript.whole and title == session.title and not verdict.excluded
            if not (title and leaked):
                return
            self._writer.set_traces(True)
            title = None
        # Hosts fall back on the first prompt, cut anywhere: even within a secret.
        elif title and self._copies_prompt(session, title):
            title = None
        if title == session.title:
            return
        self._writer.drop(session.number, TITLE_SEQ, TITLE_SEQ)
        session.title = title
        if title:
            stored = Stored(TITLE_SEQ, MessageKind.TITLE, session.created or files.now(), title)
            self._writer.append(session.number, [(bytes(KEY_BYTES), stored)])

    def _copies_prompt(self, session: Session, title: str) -> bool:
        starts = session.opening or "", first_prompt(self._writer, session)
        return any(copies_opening(start, title.rstrip(".… ")) for start in starts)


def _describe(session: Session, arrival: Arrival) -> None:
    transcript, original = arrival.transcript, arrival.original
    session.created = session.created or valid_time(transcript.created)
    if transcript.parent and not session.parent:
        session.parent = sanitize_name(transcript.parent)
    session.compacted = max(session.compacted or 0, valid_time(transcript.compacted) or 0) or None
    session.reader = arrival.reader or session.reader
    session.imported = session.imported or not arrival.reader
    if original is None:
        session.vanished = False
    elif not session.number:
        session.id = sanitize_name(original.id)
        session.hidden, session.vanished = original.hidden, original.vanished
        session.member, session.share = original.member, original.share
    else:
        session.vanished = session.vanished and original.vanished


def _rows(
    session: Session, arrival: Arrival, chosen: Sequence[int], places: list[Place | None]
) -> Iterator[Row]:
    """Some of an arrival's messages, not yet numbered. Of two with one key, the first counts."""
    messages, copy_hashes, seen = arrival.transcript.messages, arrival.copy_hashes, set()
    times = (message.time for message in messages if message.time)
    clock = next(times, None) or session.updated or session.created or files.now()
    positions = {
        place: position(session, place) for place in dict.fromkeys(places[at] for at in chosen)
    }
    for at in chosen:
        key, message = arrival.keys[at], messages[at]
        clock = clock if message.time is None else message.time
        if key not in seen and message.text.strip():
            seen.add(key)
            kind = MessageKind.of(message.role)
            place = positions[places[at]]
            row = Stored(_UNNUMBERED, kind, clock, message.text, place, copy_hashes[at])
            row.lost = arrival.original is not None and key in arrival.original.lost
            row.rewound = bool(message.rewound)
            yield key, row


def _unless_at(seq: int, message: Stored) -> Stored | None:
    return None if message.seq == seq else message


def _is_rewound(message: Stored, arrival: Arrival) -> bool:
    return any(first <= message.time <= last for first, last in arrival.transcript.rewound)


def _rewound(message: Stored, arrival: Arrival) -> Stored:
    taken_back = message.seq >= 0 and _is_rewound(message, arrival)
    return replace(message, rewound=True) if taken_back else message


def _drop_unused_places(writer: Writer, session: Session, new: list[StoredAction]) -> None:
    actions = [*new, *action_table.of_session(writer, session.number)]
    used = {one.place for one in writer.messages(session.number)} | {one.place for one in actions}
    session.keep_places(used or {0})
