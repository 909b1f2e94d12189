"""A stretch of a session on its way in: its messages named, and its text redacted."""

from collections import Counter
from collections.abc import Collection, Sequence
from copy import copy
from dataclasses import dataclass, field

from msgspec.structs import replace

from memo_plugin.model import (
    MAX_COMMAND_CHARS,
    MAX_MESSAGE_CHARS,
    Action,
    Message,
    MessageKind,
    Transcript,
)
from memo_plugin.sessions.ingest import extraction, masking
from memo_plugin.sessions.ingest.bounds import NAME_CHARS, sanitize_name, valid_time
from memo_plugin.sessions.ingest.extraction import ArrivingAction
from memo_plugin.sessions.ingest.masking import Cleaner
from memo_plugin.sessions.rewrite import stand_in, unnamed
from memo_plugin.settings import Settings
from memo_plugin.store.archive import split_keys
from memo_plugin.store.records import Place, Stored, digest
from memo_plugin.text import redact
from memo_plugin.text.private import Spans, masks

_TITLE_CHARS = 300


class Keys:
    """Names messages: by the host's id, else by content and which repetition of it this is."""

    def __init__(self) -> None:
        # Eight bytes a message, where one big Counter would take a hundred.
        self._earlier: dict[tuple[str, str], bytes] = {}

    def of(self, source: str, transcript: Transcript) -> list[bytes]:
        earlier = b"" if transcript.whole else self._earlier.get((source, transcript.session), b"")
        keys, contents = _keys(transcript.messages, Counter(split_keys(earlier)))
        if contents:
            self._earlier[source, transcript.session] = earlier + b"".join(contents)
        return keys


def _keys(messages: Sequence[Message], repeats: Counter[bytes]) -> tuple[list[bytes], list[bytes]]:
    """Also the contents of those that have no id."""
    keys, contents = [], []
    for message in messages:
        if message.id is not None:
            keys.append(digest(f"id {message.id}"))
            continue
        content = digest(f"{message.role} {message.time} {message.text}")
        keys.append(digest(f"{content.hex()} {repeats[content]}"))
        repeats[content] += 1
        contents.append(content)
    return keys, contents


@dataclass
class Original:
    """What an export or a colleague says of a session, beyond its transcript."""

    id: str
    hidden: bool
    vanished: bool
    keys: list[bytes]
    seqs: list[int]
    copy_hashes: list[bytes]
    #: By folder. This machine may lack the folders, so it cannot find their projects itself.
    places: dict[str, Place]
    #: The fingerprints of the sessions that it descends from.
    origins: list[str]
    done: list[extraction.ArrivingAction]
    #: These two are as on a stored session.
    member: str | None = None
    share: str | None = None
    #: Since when the home that judged its title knew it to be tainted.
    tainted_since: int = 0
    #: Whether the keys of messages with something masked may be stored.
    safe_keys: bool = True
    #: The keys of the messages that the session's log no longer has.
    lost: Collection[bytes] = ()


@dataclass
class Arrival:
    """A stretch of a session, redacted. Making one is the slow part, and needs no lock."""

    source: str
    transcript: Transcript
    settings: Settings
    #: The version of the source that read it from a log; 0 for an import.
    reader: int = 0
    #: When its log last changed.
    modified: int | None = None
    original: Original | None = None
    #: Names the messages that have no id. It must serve a whole log or file.
    naming: Keys = field(default_factory=Keys)
    #: The private spans of its session, to which it adds, and then those of the session's origins.
    spans: Sequence[Spans] = field(default_factory=lambda: [Spans()])

    def __post_init__(self) -> None:
        transcript, self.patterns = self.transcript, self.settings.redact_patterns
        self.activity = self.settings.activity
        self.done: list[extraction.ArrivingAction] = []
        #: For a key or a copy hash, those that the same thing may be recorded under. They follow
        #: from withheld text, or stand in for one that did, and are never stored anew.
        self.former: dict[bytes, list[bytes]] = {}
        #: Those of them that follow from a text and a time alone.
        self.guessable: set[bytes] = set()
        #: Whether its last turn holds withheld text, of which a cursor may keep a checksum.
        self.exposed = False
        #: The keys of the prompts that an agent wrote, which an older Memo took for the person's.
        self.recast: set[bytes] = set()
        masking.learn(self.spans[0], transcript)
        self.has_spans = bool(self.spans[0])
        self.clean = Cleaner(self.patterns, self.spans)
        if self.original:
            self._take_original(self.original)
        else:
            self._take_actions()
            self._take_messages()
            self._recast_prompts()
        if transcript.title:
            title = self.clean(transcript.title[:NAME_CHARS])
            transcript.title = " ".join(title.split())[:_TITLE_CHARS]
        self.chars = sum(len(message.text) + 100 for message in transcript.messages) + 500
        self.chars += sum(
            len(one.action.failure) + len(one.action.added) + 500 for one in self.done
        )

    def _take_original(self, original: Original) -> None:
        self.keys, self.copy_hashes = original.keys, original.copy_hashes
        self.done = original.done if self.activity else []
        for at, message in enumerate(self.transcript.messages):
            harmless = masks(message.text) if original.safe_keys else 0
            self._clean(message)
            if masks(message.text) > harmless and not original.member:
                kind = MessageKind.of(message.role)
                row = Stored(original.seqs[at], kind, message.time or 0, message.text)
                row.copy_hash, exported = self.copy_hashes[at], self.keys[at]
                self.keys[at], row = unnamed(self.source, row)
                self.former[self.keys[at]], self.copy_hashes[at] = [exported], row.copy_hash

    def _take_messages(self) -> None:
        """Keys and copy hashes follow from the text as it is stored, and so give nothing away."""
        transcript = self.transcript
        logged = [copy(message) for message in transcript.messages]
        ids: dict[str, str | None] = {}
        for message in (*transcript.copies, *transcript.messages):
            raw, name, mark = message.text, message.id, message.mark
            self._clean(message)
            changed = message.text != raw and masks(message.text) > 0
            if changed and name is not None:
                message.id = masking.as_stored(str(name), message.role, raw, message.text)
                while ids.setdefault(message.id, name) != name:  # they differed only in a secret
                    message.id += " again"
            if mark:
                message.mark = masking.textless(mark, raw, message.text)
                if message.mark != mark:
                    self.guessable.add(self._hash(mark))
                if changed:
                    message.mark = masking.as_stored(message.mark, message.role, raw, message.text)
                former = [self._hash(mark)] if message.mark != mark else []
                if masks(message.text):
                    former.append(stand_in(self.source, message.role, message.time, message.text))
                if former:
                    self.former[self.copy_hash(message)] = former
        self.keys = self.naming.of(self.source, transcript)
        self.copy_hashes = [self.copy_hash(message) for message in transcript.messages]
        if any(old.text != new.text for old, new in zip(logged, transcript.messages, strict=True)):
            keys = zip(self.keys, _keys(logged, Counter())[0], strict=True)
            self.former |= {key: [old] for key, old in keys if key != old}

    def _recast_prompts(self) -> None:
        """Last, so that keys and copy hashes stay those of a prompt."""
        transcript = self.transcript
        briefed = bool(self.reader and transcript.parent)
        keys = [None] * len(transcript.copies) + self.keys
        for key, message in zip(keys, (*transcript.copies, *transcript.messages), strict=True):
            author = message.author or ("agent" if briefed and not message.activity else "person")
            if message.role == "user" and author == "agent":
                message.role = "summary" if transcript.parent else "assistant"
                self.recast.update(filter(None, [key]))

    def _take_actions(self) -> None:
        transcript = self.transcript
        if not self.activity:
            transcript.messages = [one for one in transcript.messages if not one.activity]
            transcript.files = [
                *transcript.files,
                *(one.path for one in transcript.actions if one.path),
            ]
            transcript.commit = None
            for message in transcript.messages:
                message.branch = None
            return
        for raw in transcript.actions:
            if valid_time(raw.time) is None:
                continue
            logged = copy(raw)
            done, said = extraction.distil(raw, self.clean)
            # A reader may have put a checksum of the whole command in its id and its mark.
            if any(masks(one.action.text) for one in done) or any(masks(m.text) for m in said):
                command, stored = logged.command + logged.path, done[0].action.text
                raw.id = masking.as_stored(raw.id, "command", command, stored)
                raw.mark = raw.mark and masking.as_stored(raw.mark, "command", command, stored)
                self._rename(logged, raw, done, said)
            raw.branch = raw.branch and self.clean.masked(raw.branch, raw)
            for one in done:
                name = raw.id + one.name.removeprefix(logged.id)
                one.action.key, one.action.mark = digest(f"id {name}"), self.copy_hash(raw)
                one.action.text = sanitize_name(one.action.text)
            self.done += done
            for message in said:
                transcript.messages = _in_place(transcript.messages, message)

    def _rename(
        self, logged: Action, raw: Action, done: list[ArrivingAction], said: list[Message]
    ) -> None:
        """Follow a change of an action's id and mark, in all that was made of it."""
        if raw.mark != logged.mark:
            self.former[self.copy_hash(raw)] = [self.copy_hash(logged)]
        for one in done if raw.id != logged.id else ():
            name = raw.id + one.name.removeprefix(logged.id)
            self.former[digest(f"id {name}")] = [digest(f"id {one.name}")]
        for message in said:
            before = self.copy_hash(message)
            message.id = raw.id + (message.id or "").removeprefix(logged.id)
            message.mark = extraction.commit_mark(raw, message.id)
            if before != self.copy_hash(message):
                self.former[self.copy_hash(message)] = [before]

    def _clean(self, message: Message) -> None:
        # Cutting comes second, since half a secret would no longer be recognised.
        limit = MAX_COMMAND_CHARS if message.role == "command" else MAX_MESSAGE_CHARS
        message.time = valid_time(message.time)
        message.text = self.clean(message.text[: limit + 50_000], message)[:limit]
        message.branch = message.branch and self.clean.masked(message.branch, message)

    def is_clean(self, path: str, edit: Action | None = None) -> bool:
        """Whether an edited path holds nothing withheld. Its folder is stored in any case."""
        inner = path.removeprefix((edit and edit.cwd) or self.transcript.cwd or "")
        is_masked = self.clean.masked(inner, edit) != inner
        return not is_masked and redact.sanitize(path, self.patterns) == path

    def _hash(self, mark: str) -> bytes:
        return digest(f"{self.source} {mark}")

    def copy_hash(self, message: Message | Action) -> bytes:
        return self._hash(message.mark) if message.mark else b""


def joined(arrivals: list[Arrival], *, whole: bool) -> Arrival:
    """The stretches of one session as one."""
    # A stretch that is itself the whole session makes those before it void.
    start = max((at for at, one in enumerate(arrivals) if one.transcript.whole), default=0)
    arrivals, result = arrivals[start:], copy(arrivals[start])
    result.keys = [key for one in arrivals for key in one.keys]
    result.copy_hashes = [mark for one in arrivals for mark in one.copy_hashes]
    result.former = {new: old for one in arrivals for new, old in one.former.items()}
    result.guessable = set[bytes]().union(*(one.guessable for one in arrivals))
    result.recast = set[bytes]().union(*(one.recast for one in arrivals))
    result.has_spans, result.clean = arrivals[-1].has_spans, arrivals[-1].clean
    result.done = [done for one in arrivals for done in one.done]
    result.chars = sum(one.chars for one in arrivals)
    parts = [one.transcript for one in arrivals]
    titled = next((part for part in reversed(parts) if part.title), parts[0])
    spans = [part.span for part in parts if part.span]
    result.transcript = replace(
        parts[0],
        whole=whole or parts[0].whole,
        messages=[message for part in parts for message in part.messages],
        files=[path for part in parts for path in part.files],
        copies=[message for part in parts for message in part.copies],
        origins=list(dict.fromkeys(origin for part in parts for origin in part.origins)),
        rewound=[span for part in parts for span in part.rewound],
        span=(min(first for first, _ in spans), max(last for _, last in spans)) if spans else None,
        cwd=next((part.cwd for part in parts if part.cwd), None),
        title=titled.title,
        title_after=titled.title_after,
        title_before=titled.title_before,
        compacted=max(part.compacted or 0 for part in parts),
    )
    return result


def _in_place(messages: Sequence[Message], new: Message) -> list[Message]:
    """The messages with one more, after the last that is not later than it."""
    at = len(messages)
    while at and (messages[at - 1].time or 0) > (new.time or 0):
        at -= 1
    return [*messages[:at], new, *messages[at:]]
