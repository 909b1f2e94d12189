"""Works out which session is calling, which MCP does not say, by asking each host's detector."""

import logging
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from memo_plugin import files
from memo_plugin.app import Engine
from memo_plugin.errors import PluginFault
from memo_plugin.mcp.folders import Folder
from memo_plugin.model import Call, Caller, Detector, Json, Log, Source, Tail
from memo_plugin.sessions.scope import ANY_HOST, Unsure

#: A call may wait this long for the person's permission after it was logged.
_RECENT_MS = 3_600_000
_MOST_LOGS = 32
#: A host that names its call may log it a moment after making it.
_FLUSH_SECONDS = 0.5

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    """One call of a tool, with all that the client said of itself."""

    tool: str
    arguments: Json
    meta: Json
    host: str | None
    folder: Folder
    cancelled: Callable[[], bool]

    def is_logged_as(self, call: Call, call_id: str | None) -> bool:
        if call_id:
            return call.id == call_id
        return call.name.endswith(self.tool) and (call.arguments or {}) == self.arguments


class Callers:
    """Finds the session behind each request of one client."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        #: The session of each log that has been looked at, by host and the log's key.
        self._sessions: dict[tuple[str, str], str] = {}

    def host_of(self, client: str) -> str | None:
        """The host that a client's name begins with. An editor's fork names its ancestor later."""
        words = "-" + re.sub(r"[\W_]", "-", client.lower()) + "-"
        places = [
            (words.index(f"-{name}-"), host.name)
            for host in self._engine.plugins.hosts.values()
            for name in host.clients
            if f"-{name}-" in words
        ]
        return min(places)[1] if places else None

    def project_variables(self) -> list[str]:
        """The environment variables in which hosts name the project's folder."""
        names = (detector.project_variable for _, detector in self._detectors(None))
        return [name for name in names if name]

    def find(self, request: Request) -> Caller:
        call_id = None
        for source, detector in self._detectors(request.host):
            if session := detector.session_id(request.meta):
                tail = dict(self._tails(source.name, files.now(), session)).get(
                    (source.name, session)
                )
                return _caller(request, source.name, session, tail)
            call_id = call_id or detector.call_id(request.meta)
        deadline = time.monotonic() + (_FLUSH_SECONDS if call_id else 0)
        caller = self._look(request, call_id)
        while caller.session is None and time.monotonic() < deadline:
            time.sleep(0.03)
            caller = self._look(request, call_id)
        return caller

    def _detectors(self, host: str | None) -> Iterator[tuple[Source, Detector]]:
        for source in self._engine.plugins.sources.values():
            if source.detector and host in (None, source.name):
                yield source, source.detector

    def _look(self, request: Request, call_id: str | None) -> Caller:
        """The caller is the session whose log ends in this very call."""
        now = datetime.now().astimezone()
        tails = dict(self._tails(request.host, int(now.timestamp() * 1000)))
        holders = sorted(
            (call.time, host, session)
            for (host, session), tail in tails.items()
            for call in tail.waiting.values()
            if request.is_logged_as(call, call_id)
        )
        _, host, session = holders[-1] if holders else (0, request.host or ANY_HOST, None)
        if len({holder[1:] for holder in holders}) == 1:
            return _caller(request, host, session, tails[host, str(session)])
        # Of several sessions that wait for the same call the newest is likeliest, but not certain.
        return Unsure(
            cwd=request.folder.required(),
            lost=request.folder.lost,
            now=now,
            session=session,
            host=host,
            cancelled=request.cancelled,
            suspect=request.host,
            settled={key: tail.settled for key, tail in tails.items()},
        )

    def _tails(
        self, host: str | None, now: int, only: str | None = None
    ) -> Iterator[tuple[tuple[str, str], Tail]]:
        """By host and session, oldest first, so that a session's newest log has the last word."""
        for source, detector in self._detectors(host):
            for recent in self._recent(source, now - _RECENT_MS):
                try:
                    if (session := self._session(source, recent)) and only in (None, session):
                        yield (source.name, session), detector.tail(recent, now)
                except Exception as error:
                    # The sync reports a bad log in the reply, and the call must go on.
                    log.debug("a log was passed over: %s", type(error).__name__)

    def _recent(self, source: Source, since: int) -> list[Log]:
        found: list[Log] = []
        # On any failure the host is not installed, or else the sync reports the fault.
        with suppress(PluginFault):
            for folder in self._engine.home.folders(source):
                with suppress(Exception):
                    found += [one for one in source.logs(folder) if one.modified >= since]
        return sorted(found, key=lambda one: one.modified)[-_MOST_LOGS:]

    def _session(self, source: Source, recent: Log) -> str | None:
        """Only the source knows how it names a subagent or a thread that spans files."""
        if recent.session:
            return recent.session
        name = source.name, recent.key
        if name not in self._sessions and (first := next(iter(source.read(recent, {})), None)):
            self._sessions[name] = first.session
        return self._sessions.get(name)


def _caller(request: Request, host: str, session: str | None, tail: Tail | None) -> Caller:
    folder = request.folder.given_session(tail.cwd if tail else None)
    return Caller(
        cwd=folder.required(),
        lost=folder.lost,
        now=datetime.now().astimezone(),
        session=session,
        host=host,
        cancelled=request.cancelled,
    )
