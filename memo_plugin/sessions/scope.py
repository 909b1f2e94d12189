"""Which sessions and messages a call may see."""

from dataclasses import dataclass, replace

from pyroaring import BitMap, FrozenBitMap

from memo_plugin.errors import Hint, Invalid, NotFound, OutOfScope
from memo_plugin.model import Caller, Speaker
from memo_plugin.store import logs
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import RECEIVED, Session, branch_set, host_set, project_set
from memo_plugin.store.repositories import Project

#: Stands for the host of a caller that did not say which it is.
ANY_HOST = "mcp"
#: An unfinished turn that began this recently may be the one that is calling.
UNDER_WAY_MS = 300_000
_SHORTEST_PREFIX = 4


class Unsure(Caller, kw_only=True):
    """A caller whose session is not known for certain, so no turn under way may answer it."""

    #: The host whose turns are left out. ``None`` means every host.
    suspect: str | None
    #: By host and session, when the last finished turn ended, where the log tells.
    settled: dict[tuple[str, str], int]


@dataclass(frozen=True)
class Scope:
    """The project, host and span of time that a call is limited to."""

    #: ``None`` means every project.
    project: Project | None
    since: int | None = None
    until: int | None = None
    host: str | None = None
    branch: str | None = None
    #: If given, only these sessions.
    among: FrozenBitMap | None = None
    #: If given, only what the person said, or only what the agent did.
    role: Speaker | None = None

    @property
    def timeless(self) -> bool:
        return self.since is None and self.until is None

    def holds(self, time: int) -> bool:
        return (self.since or 0) <= time and (self.until is None or time <= self.until)

    def within(self, since: int, until: int) -> "Scope":
        """The part of it that lies in a period."""
        return replace(
            self,
            since=since if self.since is None else max(since, self.since),
            until=until if self.until is None else min(until, self.until),
        )

    def sessions(self, reader: Reader) -> BitMap:
        found = reader.visible()
        if self.project is not None:
            paths = [None, *(path for path in reader.projects() if path in self.project)]
            found &= BitMap.union(*(reader.members(project_set(path)) for path in paths))
        if self.host is not None:
            found &= reader.members(host_set(self.host))
        if self.branch is not None:
            found &= reader.members(branch_set(self.branch))
        if self.among is not None:
            found &= self.among
        return found

    def own_sessions(self, reader: Reader) -> BitMap:
        """Without those of colleagues."""
        return self.sessions(reader) - reader.members(RECEIVED)

    def find(self, reader: Reader, session_id: str) -> Session:
        session = reader.named(session_id) or self._beginning_with(reader, session_id)
        if session is None or not session.visible:
            raise NotFound(
                f"No session {session_id[:80]!r} is remembered.",
                culprit=session_id,
                hint=Hint.SEARCH_FOR_ID,
            )
        if self.project is not None and not any(map(self.project.sees, session.projects)):
            raise OutOfScope(
                f"The session {session_id!r} belongs to another project.",
                culprit=session_id,
                hint=Hint.WIDEN_SCOPE,
            )
        return session

    def _beginning_with(self, reader: Reader, start: str) -> Session | None:
        if len(start) < _SHORTEST_PREFIX:
            return None
        found = [one for one in reader.beginning_with(start, 200) if one.visible]
        if self.project is not None:
            found = [one for one in found if any(map(self.project.sees, one.projects))] or found[:1]
        # A subagent's id may begin with its parent's.
        found = [one for one in found if not any(one.parent == other.key for other in found)]
        if len(found) > 1:
            raise Invalid(
                f"Several sessions begin with {start!r}, such as {found[0].id[:80]} "
                f"and {found[1].id[:80]}.",
                culprit=start,
                hint="Give more of the id.",
            )
        return found[0] if found else None


def own_session(reader: Reader, caller: Caller) -> Session | None:
    if caller.session is None:
        return None
    if caller.host is not None:
        session = reader.keyed(caller.host, logs.current_key(reader, caller.host, caller.session))
    else:
        session = reader.named(caller.session)
    return None if session and session.member else session
