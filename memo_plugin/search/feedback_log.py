"""``tally.jsonl``: a line for each search, and a later one for each verdict on it."""

from collections.abc import Callable, Sequence
from typing import Literal

import msgspec

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.store.home import Home, too_new
from memo_plugin.store.memory import Erasure, Memory, Plan
from memo_plugin.store.withheld import Withheld, fingerprint
from memo_plugin.text.redact import sanitize

VERSION = 1
Verdict = Literal["useful", "partial", "wrong", "missed"]
_MOST_CHARS = 4000
#: The filters whose value is free text, which may hold a secret as the question may.
_TYPED = ("branch", "path", "tags")


class Search(msgspec.Struct, kw_only=True, tag="search", omit_defaults=True):
    """A search that was made, and what it found."""

    v: int
    id: str
    time: int
    #: Redacted.
    query: str
    #: The other arguments that narrowed it.
    arguments: Json = {}
    project: str
    session: str | None = None
    host: str | None = None
    #: Each hit's session and seq, and the notes' ids. Their text is in the home already.
    hits: list[tuple[str, int]] = []
    notes: list[str] = []
    verdict: Verdict | None = None
    #: The session that held the answer.
    right: str | None = None
    #: Whether a person named it. Otherwise it may only be the first hit.
    named: bool = False


class Judgement(msgspec.Struct, tag="verdict", omit_defaults=True):
    """What a person thought of a search."""

    v: int
    search: str
    #: ``None`` takes the earlier verdicts back.
    verdict: Verdict | None
    right: str | None = None
    named: bool = False


class _Version(msgspec.Struct):
    v: int = VERSION


_decoder = msgspec.json.Decoder(Search | Judgement)


def redacted(search: Search, patterns: Sequence[str]) -> Search:
    """The search as it may be stored."""

    def clean(text: str) -> str:
        return sanitize(text, patterns)[:_MOST_CHARS]

    typed = {name: clean(str(value)) for name, value in search.arguments.items() if name in _TYPED}
    arguments = search.arguments | typed
    return msgspec.structs.replace(search, query=clean(search.query), arguments=arguments)


class FeedbackLog:
    """Reads and writes the tally of one home."""

    def __init__(self, home: Home) -> None:
        self._path, self._lock = home.path / "tally.jsonl", home.locks / "tally.lock"

    def read(self) -> list[Search]:
        """Oldest first, each with its last verdict. A torn line is passed over."""
        if not self._path.exists():
            return []
        searches: dict[str, Search] = {}
        for line in self._path.read_bytes().splitlines():
            try:
                if msgspec.json.decode(line, type=_Version).v > VERSION:
                    raise too_new(self._path)
                record = _decoder.decode(line)
            except (ValueError, msgspec.DecodeError, RecursionError):
                continue
            if isinstance(record, Search):
                searches[record.id] = record
            elif judged := searches.get(record.search):
                judged.verdict, judged.right = record.verdict, record.right
                judged.named = record.named
        return list(searches.values())

    def add(self, record: Search | Judgement, seconds: float = files.LOCK_SECONDS) -> None:
        with files.locked(self._lock, seconds):
            files.append(self._path, msgspec.json.encode(record) + b"\n")

    def rewrite(self, change: Callable[[Search], Search | None]) -> None:
        """Pass each search through ``change``, atomically. ``None`` drops it."""
        if not self._path.exists():
            return
        with files.locked(self._lock):
            for draft in self._path.parent.glob(f"{self._path.name}.*.tmp"):
                draft.unlink()
            kept = filter(None, map(change, self.read()))
            files.write(self._path, b"".join(msgspec.json.encode(one) + b"\n" for one in kept))


class FeedbackMemory(Memory):
    """The recorded searches."""

    def __init__(self, tally: FeedbackLog) -> None:
        self._tally = tally

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        """Searches go with the sessions, notes and projects that the record names."""

    def erase(self, erasure: Erasure) -> None:
        """A question tells of what it found, and of the session that asked it."""
        record = erasure.record
        names = {name for session in erasure.sessions for name in (session.id, session.key)}

        def kept(search: Search) -> Search | None:
            swept = max(record.purged, record.projects.get(fingerprint(search.project), 0))
            named = {search.session, search.right, search.arguments.get("sessionId")}
            named.update(name for name, _ in search.hits)
            untouched = names.isdisjoint(named) and record.notes.isdisjoint(search.notes)
            gone = erasure.purge or erasure.covers(search.project) or search.time <= swept
            return search if untouched and not gone else None

        self._tally.rewrite(kept)

    def redact(self, patterns: Sequence[str]) -> Json:
        self._tally.rewrite(lambda search: redacted(search, patterns))
        return {}
