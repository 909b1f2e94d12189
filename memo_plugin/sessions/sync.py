"""Reading what is new in hosts' logs, newest first, in batches that a stop does not lose."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import msgspec
from msgspec.structs import replace

from memo_plugin.errors import Cancelled, MemoError
from memo_plugin.model import INCOMPLETE, Json, Log, Progress, Source, Transcript
from memo_plugin.sessions import validation
from memo_plugin.sessions.history import BATCH_CHARS, History
from memo_plugin.sessions.intake import Arrival, Intake, Keys
from memo_plugin.settings import Settings
from memo_plugin.store import logs
from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.logs import Bookmark
from memo_plugin.store.records import Session

_BATCH_SECONDS = 1.0
_GIANT_MESSAGES = 2000


@dataclass
class _Job:
    source: Source
    log: Log
    bookmark: Bookmark


def describe(error: Exception) -> str:
    """Other errors' messages may quote a log, and what is recorded here holds no user text."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, MemoError) else type(error).__name__


def _printable(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def warnings(reader: Reader) -> list[str]:
    """What the last syncs could not read, and what imports have not."""
    found = logs.listing_problems(reader)
    if troubled := logs.troubled(reader):
        first = troubled[0]
        example = f"{first.source} {first.key}: {first.problem}"[:340]
        if len(troubled) == 1:
            found.append(f"1 log could not be read in full ({example})")
        else:
            found.append(f"{len(troubled)} logs could not be read in full (such as {example})")
    if imports := logs.unfinished_imports(reader):
        found.append(
            f"An import is unfinished after {imports[0]:,} messages, so later ones are missing. "
            "Unless it is still running, import the same file again"
        )
    return found


class Sync:
    """One pass. ``survey`` or ``want`` finds the work, and ``run`` does it."""

    def __init__(
        self, history: History, settings: Settings, cancelled: Callable[[], bool] = lambda: False
    ) -> None:
        self._history, self._settings = history, settings
        self._cancelled = cancelled
        self._jobs: list[_Job] = []
        self._batch: list[tuple[Arrival | None, Bookmark]] = []
        self._chars = self._added = 0
        self._changed: set[int] = set()
        self._flushed = time.monotonic()

    def survey(self, source: Source, folder: Path) -> None:
        """List a folder, and note which logs have changed, vanished or returned."""
        place, problem, listed = _printable(str(folder)), None, None
        try:
            listed = {_printable(log.key): log for log in listed_logs(source, folder)}
        except Cancelled:
            raise
        except Exception as error:
            problem = f"The {source.name} logs in {place} could not be listed: {describe(error)}"
            missing = isinstance(error, FileNotFoundError)
        with self._history.archive.reading() as reader:
            known = logs.in_folder(reader, source.name, place)
            recorded = logs.listing_problem(reader, source.name, place)
        if listed is None:
            problem = None if missing else problem
            changed = [replace(mark, pending=False) for mark in known if mark.pending]
        else:
            changed = self._compare(source, place, listed, known)
        if changed or problem != recorded:
            with self._history.archive.writing() as writer:
                logs.set_listing_problem(writer, source.name, place, problem)
                for mark in changed:
                    _mark(writer, source, mark)

    def _compare(
        self, source: Source, place: str, listed: dict[str, Log], known: list[Bookmark]
    ) -> list[Bookmark]:
        marks = {mark.key: mark for mark in known}
        lost = [mark for mark in known if mark.key not in listed and not mark.gone]
        changed = [replace(mark, gone=True, pending=False) for mark in lost]
        for key, log in listed.items():
            mark = marks.get(key) or Bookmark(source.name, place, key)
            due = mark.token != log.token or mark.reader < source.version
            if due:
                self._jobs.append(_Job(source, log, mark))
            if mark.gone or due != mark.pending:
                changed.append(replace(mark, gone=False, pending=due))
        return changed

    def want(self, source: Source, folder: Path, wanted: Iterable[Log]) -> None:
        """Read these logs, whatever else the folder holds."""
        for log in wanted:
            mark = Bookmark(source.name, _printable(str(folder)), _printable(log.key))
            self._jobs.append(_Job(source, log, mark))

    def run(self, progress: Progress | None = None) -> Json:
        self._jobs.sort(key=lambda job: -job.log.modified)
        try:
            for done, job in enumerate(self._jobs):
                if progress:
                    progress(done, len(self._jobs))
                self._read(job)
        except (Cancelled, KeyboardInterrupt):
            self._store()
            raise
        self._store()
        self._history.catch_up()
        if progress and self._jobs:
            progress(len(self._jobs), len(self._jobs))
        with self._history.archive.reading() as reader:
            found = warnings(reader) + self._history.repairs_for_writer()
        return {"sessions": len(self._changed), "messages": self._added, "warnings": found}

    def _read(self, job: _Job) -> None:
        source, log = job.source, job.log
        with self._history.archive.reading() as reader:
            # Another process may have read it since the survey.
            mark = logs.latest(reader, job.bookmark)
            stored = logs.sessions_in(reader, mark)
            # A better reader's sessions are gathered whole, to replace what the old one made.
            gathered: dict[str, list[Transcript]] = {
                session.key: []
                for session in stored
                if mark.reader < source.version and _has_one_origin(reader, session)
            }
        giant = sum(session.messages for session in stored) > _GIANT_MESSAGES
        if mark.token == log.token and mark.reader >= source.version:
            if mark.pending:
                self._queue(None, replace(mark, pending=False))
            return
        problems = [mark.problem] if mark.token and mark.problem else []
        problems = [problem for problem in problems if not problem.endswith(INCOMPLETE)]
        if mark.reader < source.version or (mark.problem and not giant):
            # From the start, which also shows whether a damaged log has been restored.
            mark, problems = replace(mark, cursor=b"{}"), []
        mark = replace(mark, token="", problem=None, gone=False, reader=source.version)
        keys, token = Keys(), log.token
        # Until the gathered sessions are stored, a stopped sync must read the log again.
        unfinished = replace(mark, reader=0) if gathered else None
        for transcript in guarded(source, log, msgspec.json.decode(mark.cursor)):
            if self._cancelled():
                raise Cancelled("The sync was cancelled; the next one goes on from here.")
            if isinstance(transcript, Exception):
                problems.append(describe(transcript))
                token = ""  # try again at the next sync
                break
            problems += transcript.problems
            cursor = msgspec.json.encode(transcript.cursor)
            mark = replace(mark, cursor=cursor, problem=_summary(problems))
            if transcript.session in gathered:
                gathered[transcript.session].append(transcript)
            else:
                self._queue(self._arrival(source, transcript, keys), unfinished or mark)
        mark = replace(mark, token=token, problem=_summary(problems), pending=False)
        for parts in filter(None, gathered.values()):
            joined = _joined(parts, whole=not problems)
            self._queue(self._arrival(source, joined, keys), unfinished or mark)
        self._queue(None, mark)

    def _arrival(self, source: Source, transcript: Transcript, keys: Keys) -> Arrival:
        named, patterns = keys.of(source.name, transcript), self._settings.redact_patterns
        return Arrival(source.name, transcript, named, patterns, max(1, source.version))

    def _queue(self, arrival: Arrival | None, mark: Bookmark) -> None:
        self._batch.append((arrival, mark))
        self._chars += arrival.chars if arrival else 0
        if self._chars >= BATCH_CHARS or time.monotonic() - self._flushed >= _BATCH_SECONDS:
            self._store()
            self._history.catch_up()
            self._flushed = time.monotonic()

    def _store(self) -> None:
        batch, self._batch, self._chars = self._batch, [], 0
        if not batch:
            return
        with self._history.archive.writing() as writer:
            intake = Intake(writer, self._history.consent(self._settings))
            for arrival, mark in batch:
                if arrival and (session := intake.store(arrival)):
                    logs.link(writer, mark, session.number)
                logs.save(writer, mark)
        self._added += intake.added
        self._changed |= intake.changed


def listed_logs(source: Source, folder: Path) -> list[Log]:
    listed = list(source.logs(folder))
    for log in listed:
        validation.check(log, Log)
    return listed


def guarded(source: Source, log: Log, cursor: Json) -> Iterable[Transcript | Exception]:
    """A reader's failure costs that log alone."""
    try:
        for transcript in source.read(log, cursor):
            validation.check(transcript, Transcript)
            yield transcript
    except Cancelled:
        raise
    except Exception as error:
        yield error


def _joined(parts: list[Transcript], *, whole: bool) -> Transcript:
    # A stretch that is itself the whole session makes those before it void.
    parts = parts[max((at for at, part in enumerate(parts) if part.whole), default=0) :]
    return replace(
        parts[0],
        whole=whole or parts[0].whole,
        messages=[message for part in parts for message in part.messages],
        files=[path for part in parts for path in part.files],
        title=next((part.title for part in reversed(parts) if part.title), None),
        compacted=max(part.compacted or 0 for part in parts),
    )


def _summary(problems: list[str]) -> str | None:
    if len(problems) > 1:
        return _printable(problems[0].removesuffix(", and more") + ", and more")
    return _printable(problems[0]) if problems else None


def _has_one_origin(reader: Reader, session: Session) -> bool:
    """Only then may what a new reading of its log lacks be dropped from a session."""
    return not session.imported and len(logs.holding(reader, session.number)) == 1


def _mark(writer: Writer, source: Source, mark: Bookmark) -> None:
    """Record that a log is due, gone or back, leaving alone what others have read meanwhile."""
    stored = logs.latest(writer, mark)
    logs.save(writer, replace(stored, pending=mark.pending, gone=mark.gone))
    if stored.gone == mark.gone or source.expires:
        return
    for session in logs.sessions_in(writer, mark):
        if not session.imported:
            session.vanished = all(log.gone for log in logs.holding(writer, session.number))
            writer.save(session)
