"""Reading the logs that are due, newest first, in batches that a stop does not lose."""

import re
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec
from msgspec.structs import replace

from memo_plugin import files
from memo_plugin.errors import Cancelled
from memo_plugin.hosts.readers.folders import sync_cache
from memo_plugin.model import INCOMPLETE, LASTING, Log, Progress, Source, Transcript
from memo_plugin.sessions.history import History
from memo_plugin.sessions.ingest import deletions, templates, validation
from memo_plugin.sessions.ingest.arrival import Arrival, Keys, joined
from memo_plugin.sessions.ingest.gate import Gate
from memo_plugin.sessions.ingest.intake import Intake
from memo_plugin.sessions.ingest.jobs import Due, Outcome, edition, printable
from memo_plugin.sessions.ingest.masking import KnownSpans
from memo_plugin.sessions.ingest.revision import Change
from memo_plugin.settings import Settings
from memo_plugin.store import ancestry, logs
from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.logs import Bookmark
from memo_plugin.store.records import Session
from memo_plugin.store.withheld import fingerprint

_BATCH_SECONDS = 1.0
_GIANT_MESSAGES = 2000
#: How long a chain of forks is followed back, each of which keeps its log open meanwhile.
_MOST_ANCESTORS = 50
#: Little is indexed at first, so that the newest sessions can soon be searched. Then ever more,
#: since each segment repeats most of the terms.
_FIRST_CHARS, _GROWTH = 50_000, 8
#: Less than an import's batch, since a sync runs in the process that serves a host.
BATCH_CHARS = 3_000_000


@dataclass
class _Job:
    source: Source
    log: Log
    bookmark: Bookmark
    begun: bool = False
    #: The last cursor that may be kept, and whether withheld text lies just before the newest.
    cursor: bytes = b"{}"
    exposed: bool = False
    #: By their hosts' ids, the stored sessions that another reader made of this log.
    changes: dict[str, Change] = field(default_factory=dict)


class Reading:
    """``index`` is called from time to time, but not after the last batch."""

    def __init__(
        self,
        history: History,
        settings: Settings,
        outcome: Outcome,
        cancelled: Callable[[], bool],
        index: Callable[[], None],
    ) -> None:
        self._history, self._settings, self._outcome = history, settings, outcome
        self._cancelled, self._index = cancelled, index
        self._batch: list[tuple[_Job, Arrival | None, Bookmark]] = []
        self._unindexed_chars, self._most_chars = 0, min(_FIRST_CHARS, BATCH_CHARS)
        #: The sessions that a better reader has read, and so given their plain openings again.
        self._reread: set[int] = set()
        self._flushed = time.monotonic()
        self._by_session: dict[tuple[str, str | None], list[_Job]] = {}
        self._spans = KnownSpans(history.archive)

    def run(
        self, due: Iterable[Due], folders: Iterable[tuple[Source, Path]], progress: Progress | None
    ) -> None:
        """``folders`` are all that were looked in, since a log's origins may lie in any."""
        for source, folder in folders:
            self._spans.look_in(source, folder)
        jobs = sorted((_Job(*one) for one in due), key=lambda job: -job.log.modified)
        for job in jobs:
            self._by_session.setdefault((job.source.name, job.log.session), []).append(job)
        try:
            with sync_cache():
                for done, job in enumerate(jobs):
                    if progress:
                        progress(done, len(jobs))
                    self._read(job)
        except (Cancelled, KeyboardInterrupt):
            self._store()
            raise
        self._store()
        if untitled := self._outcome.changed | self._reread:
            templates.retitle(self._history.archive, untitled)

    def _read(self, job: _Job, depth: int = 0) -> None:
        if job.begun:
            return
        job.begun, source, log = True, job.source, job.log
        with self._history.archive.reading(filtered=False) as reader:
            # Another process may have read it since the scan.
            before = logs.latest(reader, job.bookmark)
            stored = logs.sessions_in(reader, before)
            outdated = before.reader != edition(source, self._settings)
            # A better reader's sessions are gathered whole, to replace what the old one made.
            gathered: dict[str, list[Arrival]] = {}
            for session in stored if outdated else ():
                name, alone = logs.host_id(source, session.key), _has_one_origin(reader, session)
                unchanged = alone and before.token == log.token
                job.changes[name] = Change.READER if unchanged else Change.BOTH
                if alone:
                    gathered[name] = []
        if before.token == log.token and not outdated:
            if before.pending:
                self._queue(job, None, replace(before, pending=False))
            return
        bookmark, faults = _resumed(before, edition(source, self._settings), stored)
        keys, token, job.cursor = Keys(), log.token, bookmark.cursor
        # Until the gathered sessions are stored, a stopped sync must read the log again.
        unfinished = replace(bookmark, reader=0) if gathered else None
        for transcript in validation.guarded(source, log, msgspec.json.decode(bookmark.cursor)):
            if self._cancelled():
                raise Cancelled("The sync was cancelled; the next one goes on from here.")
            if isinstance(transcript, Exception):
                faults.append(validation.describe(transcript))
                token = ""  # try again at the next sync
                break
            if transcript.former and self._knows(source, transcript.former):
                transcript.session = transcript.former
            self._read_origins(source, transcript, depth)
            faults += transcript.problems
            bookmark = _with_faults(
                replace(bookmark, cursor=msgspec.json.encode(transcript.cursor)), log, faults
            )
            if transcript.rewritten and transcript.session in job.changes:
                job.changes[transcript.session] = Change.BOTH
            if transcript.session in gathered:
                gathered[transcript.session].append(self._arrival(job, transcript, keys))
            else:
                self._queue(job, self._arrival(job, transcript, keys), unfinished or bookmark)
        for parts in filter(None, gathered.values()):
            # A broken line is as broken as it was, but a reading that broke off is not the whole.
            whole = bool(token) and (not faults or bool(parts[0].transcript.span))
            self._queue(job, joined(parts, whole=whole), unfinished or bookmark)
        bookmark = _with_faults(replace(bookmark, token=token, pending=False), log, faults)
        self._queue(job, None, bookmark)
        if bookmark.problem and not bookmark.failed and bookmark.problem != before.problem:
            self._outcome.damaged.append(bookmark)

    def _knows(self, source: Source, key: str) -> bool:
        """Whether a session is stored under this id, or something of it is withheld."""
        name = fingerprint(source.name, key)
        with self._history.archive.reading(filtered=False) as reader:
            if reader.keyed(source.name, key) or ancestry.tainted_since(reader, name) is not None:
                return True
        return name in self._history.withheld().sessions

    def _read_origins(self, source: Source, transcript: Transcript, depth: int) -> None:
        """The gate must know what a session's origins withheld before it judges the session."""
        names = [(origin.source or source.name, origin.session) for origin in transcript.origins]
        if transcript.parent:
            names.append((source.name, transcript.parent))
        if depth < _MOST_ANCESTORS:
            for name in names:
                for job in self._by_session.get(name, ()):
                    self._read(job, depth + 1)

    def _arrival(self, job: _Job, transcript: Transcript, keys: Keys) -> Arrival:
        source, modified = job.source, int(job.log.modified) or files.now()
        reader = max(1, source.version)
        spans = self._spans.of(source, transcript)
        return Arrival(
            source.name, transcript, self._settings, reader, modified, naming=keys, spans=spans
        )

    def _queue(self, job: _Job, arrival: Arrival | None, bookmark: Bookmark) -> None:
        self._batch.append((job, arrival, bookmark))
        self._unindexed_chars += arrival.chars if arrival else 0
        is_full = self._unindexed_chars >= self._most_chars
        if is_full or time.monotonic() - self._flushed >= _BATCH_SECONDS:
            self._store()
            if is_full:
                self._index()
                self._unindexed_chars = 0
                self._most_chars = min(_GROWTH * self._most_chars, BATCH_CHARS)
            self._flushed = time.monotonic()

    def _store(self) -> None:
        batch, self._batch = self._batch, []
        if not batch:
            return
        with self._history.archive.writing() as writer:
            gate = Gate(writer, self._history.withheld(), self._settings)
            intake = Intake(writer, gate)
            for job, arrival, bookmark in batch:
                if arrival:
                    self._take(writer, intake, job, arrival)
                    job.exposed = arrival.exposed if arrival.keys else job.exposed
                if job.exposed:
                    bookmark = _held_back(bookmark, job.cursor)
                job.cursor = bookmark.cursor
                stored = partial(logs.sessions_in, writer, bookmark)
                if not gate.allows_cursor(msgspec.json.decode(bookmark.cursor), stored):
                    bookmark = replace(bookmark, cursor=logs.restarted(bookmark.cursor))
                logs.save(writer, bookmark)
        self._outcome.added += intake.added
        self._outcome.changed |= intake.changed

    def _take(self, writer: Writer, intake: Intake, job: _Job, arrival: Arrival) -> None:
        transcript, name = arrival.transcript, job.source.name
        change = job.changes.get(transcript.session, Change.LOG)
        if transcript.foreign:
            # An earlier reader took it for the person's own.
            if change is not Change.LOG and (stored := writer.keyed(name, transcript.session)):
                self._outcome.hide(writer, stored)
            return
        if job.source.reuses_ids and (
            deleted := deletions.tell_apart(writer, name, transcript, job.bookmark)
        ):
            self._outcome.hide(writer, deleted)
        if change is Change.LOG and not transcript.lossy:
            change = Change.READER  # a source that does not ask to keep anything has the last word
        if session := intake.store(arrival, change):
            logs.link(writer, job.bookmark, session.number)
            if transcript.session in job.changes:
                self._reread.add(session.number)


def _resumed(bookmark: Bookmark, reading: int, stored: list[Session]) -> tuple[Bookmark, list[str]]:
    """The bookmark to read on from, and the fault that is known to lie before it."""
    lasting = bookmark.problem and not bookmark.failed and not bookmark.problem.endswith(INCOMPLETE)
    faults = [bookmark.problem] if lasting and bookmark.problem else []
    giant = sum(session.messages for session in stored) > _GIANT_MESSAGES
    if bookmark.reader != reading or (bookmark.problem and not giant):
        # From the start, which also shows whether a damaged log has been restored.
        bookmark, faults = replace(bookmark, cursor=logs.restarted(bookmark.cursor)), []
    return replace(bookmark, token="", problem=None, gone=False, reader=reading), faults


def _held_back(bookmark: Bookmark, earlier: bytes) -> Bookmark:
    """A cursor has ids and checksums of the last turn, which would confirm a guess at its text."""
    cursor, now = (msgspec.json.decode(one) for one in (earlier, bookmark.cursor))
    # A log that is read from its start cannot be seen to be rewritten, so it counts as such.
    if LASTING in now or not cursor:
        cursor[LASTING] = now.get(LASTING, {})
    return replace(bookmark, cursor=msgspec.json.encode(cursor))


def _with_faults(bookmark: Bookmark, log: Log, faults: list[str]) -> Bookmark:
    if not faults:
        return replace(bookmark, problem=None, label=None)
    problem = faults[0].removesuffix(", and more") + ", and more" if len(faults) > 1 else faults[0]
    label = re.split(r"[/\\]", log.key)[-1]
    return replace(bookmark, problem=printable(problem), label=printable(label))


def _has_one_origin(reader: Reader, session: Session) -> bool:
    """Only then may what a new reading of its log lacks be dropped from a session."""
    return not session.imported and len(logs.holding(reader, session.number)) == 1
