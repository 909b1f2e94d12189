"""A stretch of a session on its way in: its messages named, and its text redacted."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field
from hashlib import blake2b

from msgspec.structs import replace

from memo_plugin.model import (
    MAX_COMMAND_CHARS,
    MAX_MESSAGE_CHARS,
    TIMES,
    Action,
    Message,
    Transcript,
)
from memo_plugin.sessions.ingest import extraction
from memo_plugin.settings import Settings
from memo_plugin.store.archive import split_keys
from memo_plugin.store.records import KEY_BYTES, Place
from memo_plugin.text import redact
from memo_plugin.text.unicode import clean

_TITLE_CHARS = 300
_NAME_CHARS = 4096


def digest(text: str) -> bytes:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=KEY_BYTES).digest()


class Keys:
    """Names messages: by the host's id, else by content and which repetition of it this is."""

    def __init__(self) -> None:
        # Eight bytes a message, where one big Counter would take a hundred.
        self._earlier: dict[tuple[str, str], bytes] = {}

    def of(self, source: str, transcript: Transcript) -> list[bytes]:
        earlier = b"" if transcript.whole else self._earlier.get((source, transcript.session), b"")
        repeats = Counter(split_keys(earlier))
        keys, contents = [], []
        for message in transcript.messages:
            if message.id is not None:
                keys.append(digest(f"id {message.id}"))
                continue
            content = digest(f"{message.role} {message.time} {message.text}")
            keys.append(digest(f"{content.hex()} {repeats[content]}"))
            repeats[content] += 1
            contents.append(content)
        if contents:
            self._earlier[source, transcript.session] = earlier + b"".join(contents)
        return keys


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

    def __post_init__(self) -> None:
        transcript, self.patterns = self.transcript, self.settings.redact_patterns
        self.activity = self.settings.activity
        self.done: list[extraction.ArrivingAction] = []
        if self.original:
            self.keys = self.original.keys
            self.done = self.original.done if self.activity else []
        else:
            self._take_actions()
            self.keys = self.naming.of(self.source, transcript)
        for message in (*transcript.messages, *transcript.copies):
            _clean(message, self.patterns)
        if transcript.title:
            title = redact.sanitize(transcript.title[:_NAME_CHARS], self.patterns)
            transcript.title = " ".join(title.split())[:_TITLE_CHARS]
        self.chars = sum(len(message.text) + 100 for message in transcript.messages) + 500
        self.chars += sum(
            len(one.action.failure) + len(one.action.added) + 500 for one in self.done
        )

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
            done, said = extraction.distil(raw, self.patterns)
            for one in done:
                one.action.key, one.action.mark = digest(f"id {one.name}"), self.copy_hash(raw)
                one.action.text = sanitize_name(one.action.text)
            self.done += done
            for message in said:
                transcript.messages = _in_place(transcript.messages, message)

    def copy_hash(self, message: Message | Action) -> bytes:
        return digest(f"{self.source} {message.mark}") if message.mark else b""

    def copy_hashes(self) -> list[bytes]:
        """The copy hash of each of its own messages, as it is stored."""
        if self.original:
            return self.original.copy_hashes
        return [self.copy_hash(message) for message in self.transcript.messages]


def joined(arrivals: list[Arrival], *, whole: bool) -> Arrival:
    """The stretches of one session as one."""
    # A stretch that is itself the whole session makes those before it void.
    start = max((at for at, one in enumerate(arrivals) if one.transcript.whole), default=0)
    arrivals, result = arrivals[start:], copy(arrivals[start])
    result.keys = [key for one in arrivals for key in one.keys]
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


def _clean(message: Message, patterns: Sequence[str]) -> None:
    # Cutting comes second, since half a secret would no longer be recognised.
    limit = MAX_COMMAND_CHARS if message.role == "command" else MAX_MESSAGE_CHARS
    message.text = redact.sanitize(message.text[: limit + 50_000], patterns)[:limit]
    message.time = valid_time(message.time)


def valid_time(value: int | None) -> int | None:
    # A comparison, unlike int(), also takes the infinities and NaN.
    return int(value) if value is not None and TIMES.start <= value < TIMES.stop else None


def sanitize_name(text: str) -> str:
    """An id or a path, in a form that SQLite and every reply can hold."""
    return clean(text[:_NAME_CHARS]).replace("\0", "")
