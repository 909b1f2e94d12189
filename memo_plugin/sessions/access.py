"""The sessions as one caller sees them."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from pyroaring import BitMap

from memo_plugin.model import Source
from memo_plugin.sessions.history import History
from memo_plugin.sessions.scope import Scope, own_session
from memo_plugin.store import logs
from memo_plugin.store.archive import Reader
from memo_plugin.store.home import current_folder, default_folder
from memo_plugin.store.records import Session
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

    def resume_commands(self, sources: Mapping[str, Source], ids: Iterable[str]) -> dict[str, str]:
        """The shell commands by which a person takes up sessions again in their hosts."""
        with self.history.archive.reading() as reader:
            return {name: line for name in ids if (line := _resume_command(reader, sources, name))}

    def _all(self, scope: str) -> Iterable[Session]:
        with self.reading(scope) as (reader, numbers):
            return reader.numbered(numbers).values()


def _resume_command(reader: Reader, sources: Mapping[str, Source], name: str) -> str | None:
    """``None`` if the host cannot resume it from here."""
    session, seen = reader.named(name), set()
    if not session or session.member:
        return None
    if not (source := sources.get(session.source)) or not source.resume:
        return None
    # Only a subagent's parent can be resumed.
    while session.parent and session.key not in seen:
        seen.add(session.key)
        if not (parent := reader.keyed(session.source, session.parent)):
            break
        session = parent
    folders = [log.folder for log in logs.holding(reader, session.number) if not log.gone]
    if not folders:
        return None  # the host no longer has it
    key = logs.host_id(source, session.parent or session.key)
    if key.startswith("-"):
        return None  # the host would read it as an option
    command = shlex.join(word.replace("{id}", key) for word in source.resume)
    if source.variable and str(default_folder(source)) not in folders:
        command = f"{source.variable}={shlex.quote(folders[0])} {command}"
    elif source.variable and str(current_folder(source)) not in folders:
        command = f"env -u {source.variable} {command}"
    command = f"cd {shlex.quote(session.cwd)} && {command}" if session.cwd else command
    return None if "\n" in command else command
