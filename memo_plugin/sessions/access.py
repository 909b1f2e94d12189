"""The sessions as one caller sees them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from pyroaring import BitMap

from memo_plugin.errors import NotFound, Unavailable
from memo_plugin.model import Source
from memo_plugin.sessions import ids
from memo_plugin.sessions.history import History
from memo_plugin.sessions.resuming import Resumption, resumption
from memo_plugin.sessions.scope import Scope, own_session
from memo_plugin.store.archive import LAST_SEQ, Reader
from memo_plugin.store.records import Session, Stored
from memo_plugin.text.times import day
from memo_plugin.viewpoint import Viewpoint


class ProjectSessions:
    """Those of the caller's project, or of all where a ``scope`` argument says so."""

    def __init__(self, view: Viewpoint, history: History) -> None:
        self.view, self.history = view, history

    def scope(
        self, name: str = "project", since: int | None = None, until: int | None = None
    ) -> Scope:
        return Scope(self.view.project_in(name), since, until)

    def own(self, reader: Reader) -> Session | None:
        """The session that is calling."""
        return own_session(reader, self.view.caller)

    @contextmanager
    def reading(self, scope: str = "project") -> Iterator[tuple[Reader, BitMap]]:
        """The archive, and the numbers of the sessions in scope."""
        with self.history.archive.reading() as reader:
            yield reader, self.scope(scope).sessions(reader)

    @contextmanager
    def opened(self, session_id: str, scope: str = "project") -> Iterator[tuple[Reader, Session]]:
        with self.history.archive.reading() as reader:
            yield reader, self.scope(scope).find(reader, session_id)

    def find(self, session_id: str, scope: str) -> Session:
        with self.opened(session_id, scope) as (_, session):
            return session

    def exist(self, scope: str, branch: str | None = None) -> bool:
        with self.history.archive.reading() as reader:
            return bool(replace(self.scope(scope), branch=branch).sessions(reader))

    def is_hidden(self, session_id: str) -> bool:
        with self.history.archive.reading() as reader:
            session = reader.named(session_id)
        return bool(session and session.hidden)

    def branches(self, scope: str) -> list[str]:
        """Those of the newest session come first."""
        newest = sorted(self._all(scope), key=lambda session: session.created or 0, reverse=True)
        places = dict.fromkeys(
            (place.branch, place.folder, place.project) for one in newest for place in one.places
        )
        names = (name for name, *folders in places if name and not self.view.excludes(*folders))
        return list(dict.fromkeys(names))

    def begun(self, scope: str) -> Counter[tuple[str, str]]:
        """How many began, by day and host."""
        return Counter((day(one.created), one.source) for one in self._all(scope) if one.created)

    def resumption(self, sources: Mapping[str, Source], session_id: str) -> Resumption:
        with self.opened(session_id, "all") as (reader, session):
            return resumption(reader, sources, session)

    def resume_commands(
        self, sources: Mapping[str, Source], names: Iterable[str]
    ) -> dict[str, str]:
        """The shell commands for those of some sessions that can be reopened."""
        found = {}
        for name in names:
            with suppress(Unavailable, NotFound):
                found[name] = self.resumption(sources, name).line
        return found

    def short_ids(self, names: Iterable[str]) -> dict[str, str]:
        with self.history.archive.reading(filtered=False) as reader:
            return {name: ids.short(reader, name) for name in names}

    def whole_id(self, given: str) -> str:
        with self.history.archive.reading(filtered=False) as reader:
            return ids.whole(reader, given)

    def with_seq(self, given: str) -> tuple[str, int | None]:
        with self.history.archive.reading(filtered=False) as reader:
            return ids.with_seq(reader, given)

    def latest(self, scope: str, limit: int, start: str = "") -> list[Session]:
        """The sessions that were active last, of those whose ids begin so."""
        with self.reading(scope) as (reader, numbers):
            if start:
                numbers &= BitMap(one.number for one in reader.beginning_with(start, -1))
            return reader.latest(numbers - BitMap(reader.spawned()), limit)

    def messages(
        self, session_id: str, scope: str, first: int = 0, last: int = LAST_SEQ
    ) -> list[Stored]:
        with self.opened(session_id, scope) as (reader, session):
            return list(reader.messages(session.number, max(0, first), last))

    def _all(self, scope: str) -> Iterable[Session]:
        with self.reading(scope) as (reader, numbers):
            return reader.numbered(numbers).values()
