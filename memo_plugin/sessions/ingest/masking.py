"""Masks what repeats a private span, and keeps withheld text out of ids and marks.

Nothing of a span is stored, not even a hash. The archive only knows which sessions had one, and a
sync that needs their spans reads their logs again.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from memo_plugin.hosts.readers import undated
from memo_plugin.hosts.readers.conversation import checksum, outline
from memo_plugin.model import Action, Log, Message, Source, Transcript
from memo_plugin.sessions.ingest import validation
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.store import ancestry, logs
from memo_plugin.store.archive import Archive
from memo_plugin.store.withheld import FOREVER, fingerprint
from memo_plugin.text import private, redact
from memo_plugin.text.private import Spans


def learn(spans: Spans, transcript: Transcript) -> None:
    """Add a transcript's spans, also those in what a command printed or an edit wrote."""
    for message in (*transcript.copies, *transcript.messages):
        for span in private.spans_in(message.text, unclosed=message.role == "user"):
            spans.add(span, _earliest(message))
    for action in transcript.actions:
        for text in (action.command, action.output, action.old, action.new):
            for span in private.spans_in(text, unclosed=False):
                spans.add(span, _earliest(action))


def _earliest(entry: Message | Action) -> int:
    return entry.between[0] if entry.between else entry.time or 0


class Cleaner:
    """Redacts the text of one session. ``known`` has its own spans first, then its origins'."""

    def __init__(self, patterns: Sequence[str], known: Sequence[Spans]) -> None:
        self._patterns, self._known = patterns, [spans for spans in known if spans]

    def __call__(self, text: str, entry: Message | Action | None = None) -> str:
        """What an ``entry`` said before a span is no repetition of it."""
        return self.masked(redact.sanitize(text, self._patterns), entry)

    def masked(self, text: str, entry: Message | Action | None = None) -> str:
        if not self._known:
            return text
        time = entry and (entry.between[1] if entry.between else entry.time)
        return private.masked(text, self._known, time or FOREVER)


def as_stored(name: str, role: str, raw: str, stored: str) -> str:
    """An id or a mark as its reader would have made it, had the log held only the stored text."""
    old, new = checksum(raw), checksum(stored)
    if old in name:
        return name.replace(old, new)
    # The second half is the CRC alone, which some readers use.
    name = name.replace(f":{old.partition('-')[2]}", f":{new.partition('-')[2]}")
    return name.replace(undated.digest(role, raw), undated.digest(role, stored))


def textless(mark: str, raw: str, stored: str) -> str:
    """A mark outlives an erasure, so one that ends in its message's text keeps only an outline."""
    return mark.removesuffix(raw) + outline(stored) if mark.endswith(f" {raw}") else mark


class KnownSpans:
    """The private spans of the sessions that one sync reads, and of their origins."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._folders: dict[tuple[str, Path], Source] = {}
        self._listed: list[tuple[Source, Log]] | None = None
        self._spans: dict[str, Spans] = {}
        self._origins: dict[str, set[str]] = {}
        self._recovered: set[str] = set()

    def look_in(self, source: Source, folder: Path) -> None:
        self._folders[source.name, folder] = source

    def of(self, source: Source, transcript: Transcript) -> list[Spans]:
        """The session's own, to which its arrival adds, and then those of its origins."""
        name = fingerprint(source.name, transcript.session)
        named = [(one.source or source.name, one.session) for one in transcript.origins]
        named += [(source.name, transcript.parent)] if transcript.parent else []
        self._origins.setdefault(name, set()).update(fingerprint(*one) for one in named)
        with self._archive.reading(filtered=False) as reader:
            family = [name]
            for member in family:
                origins = {*self._origins.get(member, ()), *ancestry.origins(reader, member)}
                family += origins.difference(family)
            # A whole transcript brings its own spans.
            wanted = set(family[1:] if transcript.whole else family) - self._recovered
            holders = {one: set[str]() for one in wanted if ancestry.saw_private_span(reader, one)}
            for session in reader.sessions() if holders else ():
                if (member := name_of(session)) in holders:
                    holders[member] = {log.key for log in logs.holding(reader, session.number)}
        for member, keys in holders.items():
            self._recovered.add(member)
            for earlier in self._transcripts(member, keys):
                learn(self._spans.setdefault(member, Spans()), earlier)
        return [self._spans.setdefault(member, Spans()) for member in family]

    def _transcripts(self, name: str, keys: set[str]) -> Iterator[Transcript]:
        """All that its logs say of a session. If none of it is stored, no bookmark names them."""
        for source, log in self._logs():
            if fingerprint(log.key) in keys or fingerprint(source.name, log.session or "") == name:
                for read in validation.guarded(source, log, {}):
                    if (
                        isinstance(read, Transcript)
                        and fingerprint(source.name, read.session) == name
                    ):
                        yield read

    def _logs(self) -> Iterable[tuple[Source, Log]]:
        if self._listed is None:
            self._listed = []
            for (_, folder), source in self._folders.items():
                with suppress(Exception):  # the scan of that folder reports it
                    self._listed += [(source, log) for log in source.logs(folder)]
        return self._listed
