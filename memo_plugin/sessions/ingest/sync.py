"""Finding what is new in hosts' logs, and having it read."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.errors import Cancelled
from memo_plugin.model import Json, Log, Progress, Source
from memo_plugin.sessions import problems
from memo_plugin.sessions.history import History
from memo_plugin.sessions.ingest import deletions, validation
from memo_plugin.sessions.ingest.jobs import Due, Outcome, edition, printable
from memo_plugin.settings import Settings
from memo_plugin.store import logs
from memo_plugin.store.archive import Writer
from memo_plugin.store.logs import Bookmark
from memo_plugin.store.withheld import fingerprint


class Sync:
    """One pass. ``scan`` or ``want`` finds the work, and ``run`` does it."""

    def __init__(
        self, history: History, settings: Settings, cancelled: Callable[[], bool] = lambda: False
    ) -> None:
        self._history, self._settings = history, settings
        self._cancelled = cancelled
        self._jobs: list[Due] = []
        self._folders: list[tuple[Source, Path]] = []
        self._outcome = Outcome()

    def scan(self, source: Source, folder: Path) -> None:
        """List a folder, and note which logs have changed, vanished or returned."""
        self._folders.append((source, folder))
        place, problem, listed = printable(str(folder)), None, None
        try:
            listed = {fingerprint(log.key): log for log in validation.listed_logs(source, folder)}
        except Cancelled:
            raise
        except Exception as error:
            cause = validation.describe(error)
            problem = f"The {source.name} logs in {place} could not be listed: {cause}"
            missing = isinstance(error, FileNotFoundError)
        with self._history.archive.reading() as reader:
            known = logs.in_folder(reader, source.name, place)
            recorded = logs.listing_problem(reader, source.name, place)
        if listed is None and missing:
            problem = None
        if listed is not None and (
            moved := [one for one in known if one.gone == (one.key in listed)]
        ):
            with self._history.archive.writing() as writer:
                for bookmark in moved:
                    self._record_presence(writer, source, bookmark, gone=bookmark.key not in listed)
                known = logs.in_folder(writer, source.name, place)  # forks may have become due
        if listed is None:
            changed = [replace(bookmark, pending=False) for bookmark in known if bookmark.pending]
        else:
            changed = self._compare(source, place, listed, known)
        if changed or problem != recorded:
            with self._history.archive.writing() as writer:
                logs.set_listing_problem(writer, source.name, place, problem)
                for bookmark in changed:
                    # Another process may have read it meanwhile.
                    stored = logs.latest(writer, bookmark)
                    logs.save(writer, replace(stored, pending=bookmark.pending))

    def _record_presence(
        self, writer: Writer, source: Source, bookmark: Bookmark, *, gone: bool
    ) -> None:
        logs.save(writer, replace(logs.latest(writer, bookmark), pending=False, gone=gone))
        if not source.expires:
            for session in logs.sessions_in(writer, bookmark):
                if all(log.gone for log in logs.holding(writer, session.number)):
                    self._outcome.hide(writer, session)
                else:
                    deletions.set_vanished(writer, session, False)

    def _compare(
        self, source: Source, place: str, listed: dict[str, Log], known: list[Bookmark]
    ) -> list[Bookmark]:
        bookmarks, changed = {bookmark.key: bookmark for bookmark in known}, []
        for key, log in listed.items():
            bookmark = bookmarks.get(key) or Bookmark(source.name, place, key)
            due = bookmark.token != log.token or bookmark.reader != edition(source, self._settings)
            if due:
                self._jobs.append((source, log, bookmark))
            if due != bookmark.pending:
                changed.append(replace(bookmark, pending=due))
        return changed

    def want(self, source: Source, folder: Path, wanted: Iterable[Log]) -> None:
        """Read these logs, whatever else the folder holds."""
        self._folders.append((source, folder))
        for log in wanted:
            bookmark = Bookmark(source.name, printable(str(folder)), fingerprint(log.key))
            self._jobs.append((source, log, bookmark))

    def run(self, progress: Progress | None = None, *, index: bool = True) -> Json:
        """Without ``index``, what is stored is left for the next sync or search to index."""
        catch_up = self._history.catch_up if index else lambda bulk: None
        if self._jobs:
            from memo_plugin.sessions.ingest.reading import Reading  # most syncs find nothing

            so_far = partial(catch_up, bulk=True)
            reading = Reading(self._history, self._settings, self._outcome, self._cancelled, so_far)
            reading.run(self._jobs, self._folders, progress)
        catch_up(bulk=False)
        self._history.scrub_traces()
        if progress and self._jobs:
            progress(len(self._jobs), len(self._jobs))
        with self._history.archive.reading() as reader:
            found = problems.standing(reader)
            vanished = problems.vanished(reader.numbered(self._outcome.vanished).values())
        if vanished:
            self._history.tell_once(problems.of_vanished(vanished), "vanished")
        for warning in problems.of_logs(self._outcome.damaged):
            self._history.tell_once(warning)
        found += self._history.news_for_writer()
        return {
            "sessions": len(self._outcome.changed),
            "messages": self._outcome.added,
            "warnings": found,
        }
