"""Works out which session is calling, which MCP does not say."""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memo_plugin.app import Engine
from memo_plugin.hosts.mcp import tails
from memo_plugin.model import Caller, Json, Log, Source
from memo_plugin.sessions.scope import ANY_HOST, Unsure

#: A call may wait this long for the person's permission after it was logged.
_RECENT_MS = 3_600_000
_MOST_LOGS = 32
#: Claude Code logs a call about a tenth of a second after making it.
_FLUSH_SECONDS = 0.5
#: Words in a client's name. The editors' forks come first, since they also name their ancestor.
_CLIENTS = {
    "claude-code": "claude-code",
    "codex": "codex",
    "dsh": "dsh",
    "deepseek": "dsh",
    "cursor": "cursor",
    "cline": "cline",
    "continue": "continue",
    "visual-studio-code": "vscode",
    "vscode": "vscode",
}

log = logging.getLogger(__name__)


def host_of(client: str) -> str | None:
    words = "".join(letter if letter.isalnum() else "-" for letter in client.lower())
    return next((host for word, host in _CLIENTS.items() if f"-{word}-" in f"-{words}-"), None)


@dataclass(frozen=True)
class Request:
    tool: str
    arguments: Json
    meta: Json
    host: str | None
    cwd: str
    cancelled: Callable[[], bool]

    def thread(self) -> str | None:
        """The session that Codex names."""
        match self.meta:
            case {"threadId": str(thread)} | {"x-codex-turn-metadata": {"thread_id": str(thread)}}:
                return thread if self.host in (None, "codex") else None
        return None

    def call_id(self) -> str | None:
        """The id under which Claude Code logs this call."""
        given = self.meta.get("claudecode/toolUseId")
        return given if isinstance(given, str) else None

    def is_logged_as(self, call: tails.Call) -> bool:
        if given := self.call_id():
            return call.id == given
        return call.name.endswith(self.tool) and (call.arguments or {}) == self.arguments


class Callers:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._sessions: dict[Path, str] = {}

    def find(self, request: Request) -> Caller:
        deadline = time.monotonic() + (_FLUSH_SECONDS if request.call_id() else 0)
        while (caller := self._look(request)).session is None and time.monotonic() < deadline:
            time.sleep(0.03)
        return caller

    def _look(self, request: Request) -> Caller:
        now, cwd, cancelled = datetime.now().astimezone(), request.cwd, request.cancelled
        if thread := request.thread():
            return Caller(cwd=cwd, now=now, session=thread, host="codex", cancelled=cancelled)
        seen = dict(self._tails(request.host, int(now.timestamp() * 1000)))
        holders = sorted(
            (call.time, *key)
            for key, tail in seen.items()
            for call in tail.waiting.values()
            if request.is_logged_as(call)
        )
        _, host, session = holders[-1] if holders else (0, request.host or ANY_HOST, None)
        if len({holder[1:] for holder in holders}) == 1:
            return Caller(cwd=cwd, now=now, session=session, host=host, cancelled=cancelled)
        # Of several sessions that wait for the same call the newest is likeliest, but not certain.
        return Unsure(
            cwd=cwd,
            now=now,
            session=session,
            host=host,
            cancelled=cancelled,
            suspect=request.host,
            settled={key: tail.settled for key, tail in seen.items()},
        )

    def _tails(self, host: str | None, now: int) -> Iterator[tuple[tuple[str, str], tails.Tail]]:
        """By host and session, oldest first, so that a session's newest log has the last word."""
        for source in self._engine.plugins.sources.values():
            if source.name in tails.FORMATS and host in (None, source.name):
                for recent in self._recent(source, now - _RECENT_MS):
                    try:
                        if recent.path and (session := self._session(source, recent, recent.path)):
                            yield (source.name, session), tails.read(source.name, recent.path, now)
                    except Exception as error:
                        # The sync reports a bad log in the reply, and the call must go on.
                        log.debug("a log was passed over: %s", type(error).__name__)

    def _recent(self, source: Source, since: int) -> list[Log]:
        found: list[Log] = []
        for folder in self._engine.home.folders(source):
            try:
                found += [one for one in source.logs(folder) if one.modified >= since]
            except OSError:
                continue  # not installed, or the sync reports it
        return sorted(found, key=lambda one: one.modified)[-_MOST_LOGS:]

    def _session(self, source: Source, recent: Log, path: Path) -> str | None:
        """Only the source knows how it names a subagent or a thread that spans files."""
        if path not in self._sessions and (first := next(source.read(recent, {}), None)):
            self._sessions[path] = first.session
        return self._sessions.get(path)
