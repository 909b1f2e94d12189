"""The one way into the archive: redact, recognise what is known, number what is new."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b

from memo_plugin import files
from memo_plugin.model import (
    MAX_COMMAND_CHARS,
    MAX_MESSAGE_CHARS,
    TIMES,
    Message,
    MessageKind,
    Transcript,
)
from memo_plugin.sessions.consent import Consent
from memo_plugin.store import archive, edits, moves, projects
from memo_plugin.store.archive import Writer
from memo_plugin.store.records import KEY_BYTES, TITLE_SEQ, Session, Stored
from memo_plugin.text import redact

_OPENING_CHARS = 100
_TITLE_CHARS = 300
_NAME_CHARS = 4096


def _digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=KEY_BYTES).digest()


class Keys:
    """Names messages: by the host's id, else by content and which repetition of it this is."""

    def __init__(self) -> None:
        # Eight bytes a message, where one big Counter would take a hundred.
        self._earlier: dict[tuple[str, str], bytes] = {}

    def of(self, source: str, transcript: Transcript) -> list[bytes]:
        earlier = b"" if transcript.whole else self._earlier.get((source, transcript.session), b"")
        repeats = Counter(archive.split_keys(earlier))
        keys, contents = [], []
        for message in transcript.messages:
            if message.id is not None:
                keys.append(_digest(f"id {message.id}"))
                continue
            content = _digest(f"{message.role} {message.time} {message.text}")
            keys.append(_digest(f"{content.hex()} {repeats[content]}"))
            repeats[content] += 1
            contents.append(content)
        if contents:
            self._earlier[source, transcript.session] = earlier + b"".join(contents)
        return keys


@dataclass
class Original:
    """What an export says of a session, beyond its transcript."""

    id: str
    project: str | None
    hidden: bool
    vanished: bool
    seqs: list[int]


@dataclass
class Arrival:
    """A stretch of a session, redacted. Making one is the slow part, and needs no lock."""

    source: str
    transcript: Transcript
    keys: list[bytes]
    patterns: Sequence[str]
    #: The version of the source that read it from a log; 0 for an import.
    reader: int = 0
    original: Original | None = None

    def __post_init__(self) -> None:
        transcript = self.transcript
        for message in transcript.messages:
            _clean(message, self.patterns)
        if transcript.title:
            title = redact.storable(transcript.title[:_NAME_CHARS], self.patterns)
            transcript.title = " ".join(title.split())[:_TITLE_CHARS]
        self.chars = sum(len(message.text) + 100 for message in transcript.messages) + 500


def _clean(message: Message, patterns: Sequence[str]) -> None:
    # Cutting comes second, since half a secret would no longer be recognised.
    limit = MAX_COMMAND_CHARS if message.role == "command" else MAX_MESSAGE_CHARS
    message.text = redact.storable(message.text[: limit + 50_000], patterns)[:limit]
    message.time = _time(message.time)


def _time(value: int | None) -> int | None:
    # A comparison, unlike int(), also takes the infinities and NaN.
    return int(value) if value is not None and TIMES.start <= value < TIMES.stop else None


def _name(text: str) -> str:
    return text[:_NAME_CHARS].encode("utf-8", "replace").decode().replace("\0", "")


class Intake:
    """Stores arrivals within one transaction."""

    def __init__(self, writer: Writer, consent: Consent) -> None:
        self._writer, self._consent = writer, consent
        self._project = cache(projects.project)
        self._moves = moves.recorded(writer)
        self.added = self.withheld = 0
        self.changed: set[int] = set()

    def store(self, arrival: Arrival) -> Session | None:
        """``None`` if there is nothing to keep of the session so far."""
        transcript, key = arrival.transcript, _name(arrival.transcript.session)
        session = self._writer.keyed(arrival.source, key) or Session(0, key, arrival.source, key)
        self._describe(session, arrival)
        excluded = self._consent.excludes(session.cwd, session.project)
        erased = self._erased_until(session, arrival)
        allowed = [] if excluded else self._allowed(session, arrival, erased)
        self.withheld += len(arrival.keys) - len(allowed)
        if not session.number:
            # A session that is all pause so far is still recorded, as guarded.
            if excluded or not (allowed or (not erased and (transcript.title or session.guarded))):
                return None
            self._writer.create(session)
        self._add_messages(session, arrival, allowed)
        if not excluded and not (session.guarded and (arrival.reader or erased)):
            self._retitle(session, transcript.title)
        if len(allowed) == len(arrival.keys) and not excluded:
            for path in transcript.files:
                path = moves.followed(self._moves, _name(path), session.updated)
                edits.add(self._writer, path, session.number)
        self._writer.save(session)
        return session

    def _describe(self, session: Session, arrival: Arrival) -> None:
        transcript, original = arrival.transcript, arrival.original
        session.created = session.created or _time(transcript.created)
        if session.cwd is None and transcript.cwd:
            began = session.created or next((said.time for said in transcript.messages), None)
            # A person who imports means their own folder. A log knows nothing of ours.
            cwd = projects.anchored(_name(transcript.cwd), os.sep if arrival.reader else os.curdir)
            session.cwd = moves.followed(self._moves, cwd, began)
            session.project = self._project(session.cwd)
        session.parent = session.parent or (transcript.parent and _name(transcript.parent))
        session.compacted = max(session.compacted or 0, _time(transcript.compacted) or 0) or None
        session.reader = arrival.reader or session.reader
        session.imported = session.imported or not arrival.reader
        if original is None:
            session.vanished = False
        elif not session.number:
            session.id, session.hidden = _name(original.id), original.hidden
            session.project, session.vanished = original.project, original.vanished

    def _erased_until(self, session: Session, arrival: Arrival) -> int:
        until = self._consent.erased_until(session.source, session.key, parent=session.parent)
        swept = self._consent.swept_until(session.project) if arrival.reader else 0
        return max(until, swept if (session.created or 0) <= swept else 0)

    def _allowed(self, session: Session, arrival: Arrival, erased: int) -> list[int]:
        """The places of the messages that may be stored."""
        allowed = []
        session.guarded = session.guarded or erased > 0
        for at, message in enumerate(arrival.transcript.messages):
            if not self._consent.allows(message, erased):
                session.guarded = True
            elif not (message.role == "summary" and session.guarded and arrival.reader):
                allowed.append(at)
                session.guarded = session.guarded or redact.PRIVATE in message.text
        return allowed

    def _add_messages(self, session: Session, arrival: Arrival, allowed: list[int]) -> None:
        seqs: dict[bytes, int] = {}
        if arrival.transcript.whole and allowed and not self._only_adds(session, arrival, allowed):
            seqs = {key: old.seq for key, old in self._writer.keyed_messages(session.number)}
            self.changed.add(session.number)
            self._writer.drop(session.number, 0)
            session.messages, session.opening = 0, None
        known, messages = self._known(session, arrival.keys), arrival.transcript.messages
        times = (message.time for message in messages if message.time)
        clock = next(times, None) or session.updated or session.created or files.now()
        fresh = []
        for at in allowed:
            key, message = arrival.keys[at], messages[at]
            clock = clock if message.time is None else message.time
            if key in known or not message.text.strip():
                continue
            known.add(key)
            if key not in seqs:
                seqs[key] = max(
                    session.next_seq, arrival.original.seqs[at] if arrival.original else 0
                )
                session.next_seq = seqs[key] + 1
                self.added += 1
                self.changed.add(session.number)
            fresh.append(
                (key, Stored(seqs[key], MessageKind.of(message.role), clock, message.text))
            )
        if fresh:
            fresh.sort(key=lambda pair: pair[1].seq)
            self._writer.append(session.number, fresh)
            _account(session, [message for _, message in fresh])

    def _only_adds(self, session: Session, arrival: Arrival, allowed: list[int]) -> bool:
        """Whether every stored message is still as it was, so that none need be indexed again."""
        said = {arrival.keys[at]: arrival.transcript.messages[at] for at in reversed(allowed)}
        return all(
            key in said and (said[key].role, said[key].text) == (old.kind.role, old.text)
            for key, old in self._writer.keyed_messages(session.number)
        )

    def _known(self, session: Session, keys: list[bytes]) -> set[bytes]:
        stored = self._writer.keys(session.number) if session.messages and keys else b""
        if len(keys) > 50:
            return set(archive.split_keys(stored))
        # One more turn must not cost a pass in Python over the whole session.
        return {key for key in keys if key in stored}

    def _retitle(self, session: Session, title: str | None) -> None:
        if not title:
            return
        # Hosts fall back on the first prompt, cut anywhere: even within a secret.
        copied = _begins(session.opening or "", title.rstrip(".… "))
        if (None if copied else title) == session.title:
            return
        self._writer.drop(session.number, TITLE_SEQ, TITLE_SEQ)
        session.title = None if copied else title
        if session.title:
            stored = Stored(TITLE_SEQ, MessageKind.TITLE, session.created or files.now(), title)
            self._writer.append(session.number, [(bytes(KEY_BYTES), stored)])


def _begins(opening: str, title: str) -> bool:
    """Whether a title copies the opening prompt and may reach into what was redacted there."""
    marks = [at for mark in (redact.MARK, redact.PRIVATE) if (at := opening.find(mark)) >= 0]
    if marks:
        return len(title) > min(marks) and title.startswith(opening[: min(marks)])
    return len(title) > len(opening) >= _OPENING_CHARS - 20 and title.startswith(opening)


def opening(text: str) -> str:
    words = " ".join(text[: 10 * _OPENING_CHARS].split())
    if len(words) <= _OPENING_CHARS:
        return words
    whole = words[:_OPENING_CHARS].rpartition(" ")[0]
    # A mark that straddles the cut is kept whole, since titles are checked against it.
    ends = [words.find(mark, len(whole)) for mark in (redact.MARK, redact.PRIVATE)]
    if marked := [at for at in ends if 0 <= at <= _OPENING_CHARS]:
        return words[: words.index("]", min(marked)) + 1]
    return whole if len(whole) >= _OPENING_CHARS - 20 else words[:_OPENING_CHARS]


def _account(session: Session, messages: list[Stored]) -> None:
    times = [message.time for message in messages]
    session.messages += len(messages)
    session.created = min(times) if session.created is None else min(session.created, *times)
    session.updated = max(session.updated or 0, *times)
    if session.opening is None:
        prompts = (message.text for message in messages if message.kind == MessageKind.USER)
        session.opening = next(map(opening, prompts), None)
