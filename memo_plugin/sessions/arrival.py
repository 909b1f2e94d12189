"""A stretch of a session on its way in: its messages named, and its text redacted."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b

from memo_plugin.model import MAX_COMMAND_CHARS, MAX_MESSAGE_CHARS, TIMES, Message, Transcript
from memo_plugin.store.reader import split_keys
from memo_plugin.store.records import KEY_BYTES, Place
from memo_plugin.text import redact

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
    """What an export says of a session, beyond its transcript."""

    id: str
    hidden: bool
    vanished: bool
    seqs: list[int]
    marks: list[bytes]
    #: By folder. This machine may lack the folders, so it cannot find their projects itself.
    places: dict[str, Place]
    #: The fingerprints of the sessions that it descends from.
    origins: list[str]


@dataclass
class Arrival:
    """A stretch of a session, redacted. Making one is the slow part, and needs no lock."""

    source: str
    transcript: Transcript
    keys: list[bytes]
    patterns: Sequence[str]
    #: The version of the source that read it from a log; 0 for an import.
    reader: int = 0
    #: When its log last changed.
    modified: int | None = None
    original: Original | None = None

    def __post_init__(self) -> None:
        transcript = self.transcript
        for message in (*transcript.messages, *transcript.copies):
            _clean(message, self.patterns)
        if transcript.title:
            title = redact.storable(transcript.title[:_NAME_CHARS], self.patterns)
            transcript.title = " ".join(title.split())[:_TITLE_CHARS]
        self.chars = sum(len(message.text) + 100 for message in transcript.messages) + 500

    def mark(self, message: Message) -> bytes:
        return digest(f"{self.source} {message.mark}") if message.mark else b""

    def marks(self) -> list[bytes]:
        """The mark of each of its own messages, as it is stored."""
        if self.original:
            return self.original.marks
        return [self.mark(message) for message in self.transcript.messages]


def _clean(message: Message, patterns: Sequence[str]) -> None:
    # Cutting comes second, since half a secret would no longer be recognised.
    limit = MAX_COMMAND_CHARS if message.role == "command" else MAX_MESSAGE_CHARS
    message.text = redact.storable(message.text[: limit + 50_000], patterns)[:limit]
    message.time = valid_time(message.time)


def valid_time(value: int | None) -> int | None:
    # A comparison, unlike int(), also takes the infinities and NaN.
    return int(value) if value is not None and TIMES.start <= value < TIMES.stop else None


def storable_name(text: str) -> str:
    """An id or a path, in a form that SQLite and every reply can hold."""
    return text[:_NAME_CHARS].encode("utf-8", "replace").decode().replace("\0", "")
