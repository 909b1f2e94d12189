"""The running host as a source: it picks, for each log, the cheapest way to what is new.

Logs are always listed from disk. That is far cheaper than the host's listing, shows what other
host processes wrote, and gives the keys and tokens that the command line uses.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from memo_plugin.hosts.dsh import SOURCE
from memo_plugin.hosts.dsh import logs as disk
from memo_plugin.hosts.dsh.reader import TYPES, Earlier, transcripts
from memo_plugin.hosts.readers.conversation import OPEN_CALLS
from memo_plugin.model import Json, Log, Transcript

#: The host decodes a whole log on its event loop, even for a ranged read. Up to this size that
#: takes milliseconds.
MAX_HOST_BYTES = 64 * 1024
#: A read through the host takes some ten times as long as one from disk, and on the host's
#: only thread. A sync that has more logs to read than this leaves the host out.
MAX_HOST_BACKLOG = 50
#: ``readSession`` lists the whole store at each call, so it suits only a small one.
MAX_FALLBACK_LOGS = 50
#: Older unread events are dropped, and come from the log instead.
MAX_LIVE_EVENTS = 2000
#: After each read the host is left alone for this many times as long as it took.
REST_IDLE, REST_BUSY = 0.25, 9.0
#: The host counts as busy while it boots.
BOOT_SECONDS = 3.0
#: A long sync stands still for this much of a turn. After that the host mostly awaits the model.
TURN_START_SECONDS = 2.0


class HostError(Exception):
    """The host refused a request, or did not answer it."""


class Live:
    """The events that this host has announced and that are not read yet."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._unread: dict[str, tuple[Json, deque[Json]]] = {}
        #: The latest calls, whose results may come after they were read and before they are saved.
        self._calls: deque[tuple[str, Json]] = deque(maxlen=OPEN_CALLS)
        #: The last seq of each session whose log has not been seen on disk yet.
        self.unwritten: dict[str, int] = {}
        #: The sessions that are in the middle of a turn.
        self.running: set[str] = set()
        #: Until when, on the monotonic clock, the host is starting a turn.
        self.starting_until = 0.0

    def add(self, header: Json, event: Json) -> None:
        session = header["id"]
        with self._lock:
            _, events = self._unread.setdefault(session, (header, deque(maxlen=MAX_LIVE_EVENTS)))
            if events and event["seq"] != events[-1]["seq"] + 1:
                events.clear()
            events.append(event)
            if event["type"] == "tool/call":
                self._calls.append((session, event))
            self.unwritten[session] = event["seq"]
        if event["type"] == "turn/end":
            self.running.discard(session)
        elif event["type"] in ("turn/start", "step/start"):
            self.running.add(session)
        if event["type"] == "turn/start":
            self.starting_until = time.monotonic() + TURN_START_SECONDS

    def is_due(self, session: str, event: Json) -> bool:
        """Whether to read a session now: a turn has ended, or a title or summary came after it."""
        kind = event["type"]
        return kind == "turn/end" or (kind in TYPES and session not in self.running)

    def call(self, session: str, seq: int) -> Json | None:
        with self._lock:
            calls = (event for name, event in reversed(self._calls) if name == session)
            return next((event for event in calls if event["seq"] == seq), None)

    def ends(self) -> dict[str, int]:
        with self._lock:
            return {session: events[-1]["seq"] for session, (_, events) in self._unread.items()}

    def take(self, session: str, cursor: Json) -> tuple[Json, list[Json], Json] | None:
        """The header, events and cursor to read with, unless something unread lies before them."""
        with self._lock:
            if session not in self._unread:
                return None
            header, events = self._unread[session]
            cursor = disk.resume(cursor, header.get("version", 0))
            unknown_seed = header.get("isSeeded") and cursor.get("inherited") is None
            if unknown_seed or events[0]["seq"] > cursor.get("seq", 0):
                return None
            del self._unread[session]
            return header, list(events), cursor


class Routes:
    """The three ways to a session: announced events, the host's own reader, and the disk."""

    def __init__(self, ask: Callable[[str, Json], Any], live: Live, *, observes: bool) -> None:
        self._ask, self._live, self._observes = ask, live, observes
        self._born = time.monotonic()
        self._folders: dict[str, Path] = {}
        #: Whether the host reads each format without converting it.
        self._native: dict[int, bool] = {}
        self._hurry = threading.Condition()
        self._waiting = 0
        self._bulk = False
        self.source = replace(SOURCE, logs=self.logs, read=self.read)

    def logs(self, folder: Path) -> list[Log]:
        listed = disk.logs(folder)
        self._folders = {log.key: log.path.parent for log in listed if log.path}
        ends = self._live.ends()
        for session in self._folders.keys() & self._live.unwritten.copy():
            self._live.unwritten.pop(session, None)
        # Listed even once their events are read, or they would count as deleted.
        unwritten = self._live.unwritten.copy()
        waiting = [_ahead(Log(key=session, token=""), unwritten) for session in unwritten]
        return [_ahead(log, ends) for log in listed] + waiting

    def logs_of(self, sessions: set[str]) -> list[Log]:
        """These sessions' logs, without listing the others once their folders are known."""
        if not sessions <= self._folders.keys():
            try:
                return [log for log in self.logs(disk.home()) if log.key in sessions]
            except FileNotFoundError:
                return []
        ends, folders = self._live.ends(), self._folders
        found = (disk.log_in(folders[session]) for session in sessions if session in folders)
        return [_ahead(log, ends) for log in found if log]

    def read(self, log: Log, cursor: Json) -> Iterator[Transcript]:
        live = self._live.take(log.key, cursor)
        if live is None:
            for transcript in self._history(log, cursor):
                cursor = transcript.cursor
                yield transcript
            live = self._live.take(log.key, cursor)
        if live is not None:
            header, events, cursor = live
            yield from transcripts(header, _traced("live", log, events), cursor, self._earlier(log))

    def progress(self, done: int, total: int) -> None:
        """Told by the sync before each log, and at its end."""
        self._bulk = done < total and total > MAX_HOST_BACKLOG
        if self._bulk and self._live.running:
            self._rest(self._live.starting_until - time.monotonic())

    @contextmanager
    def hurried(self) -> Iterator[None]:
        """Read without resting, because the agent is waiting for the result."""
        with self._hurry:
            self._waiting += 1
            self._hurry.notify_all()
        try:
            yield
        finally:
            with self._hurry:
                self._waiting -= 1

    def _history(self, log: Log, cursor: Json) -> Iterator[Transcript]:
        try:
            found = self._from_host(log, cursor) if self._suits_host(log) else None
        except HostError:
            found = None  # the host refuses a damaged log whole; the disk reader saves the rest
        if found is None:
            return disk.read(log, cursor, lambda rows: _traced("disk", log, rows))
        return transcripts(*found, self._earlier(log))

    def _earlier(self, log: Log) -> Earlier:
        return lambda seq, at: self._live.call(log.key, seq) or disk.event_at(log.path, seq, at)

    def _suits_host(self, log: Log) -> bool:
        if not self._observes and len(self._folders) > MAX_FALLBACK_LOGS:
            return False
        if log.path is None:
            return True
        # The size is the same number as the host's sizeBytes, at no cost to the host.
        if self._bulk or log.path.stat().st_size > MAX_HOST_BYTES:
            return False
        version = disk.format_of(log.path.name)
        if version not in self._native:
            # Once for each format, because the host scans its store to describe an old log.
            stat = self._paced("stat", id=log.key)
            if "header" not in stat:
                return not self._observes
            current = stat.get("formatStatus", "current") == "current"
            self._native[version] = current and stat["header"].get("version") == version
        return self._native[version]

    def _from_host(self, log: Log, cursor: Json) -> tuple[Json, Iterable[Json], Json]:
        if log.path and self._observes:
            cursor = disk.resume(cursor, disk.format_of(log.path.name))
            if seq := cursor.get("seq"):
                # One event of overlap. A host that crashed before saving it has reused its seq.
                reply = self._paced("readRange", id=log.key, **{"from": seq - 1})
                events = reply["events"]
                if events and events[0].get("time") == cursor.get("time"):
                    return reply["header"], _traced("readRange", log, events[1:]), cursor
        method = "observeSession" if self._observes else "readSession"
        reply = self._paced(method, id=log.key)
        header = reply["header"]
        fresh = {"format": header.get("version", 0), "inherited": reply.get("inheritedEventCount")}
        return header, _traced(method, log, reply["events"]), fresh

    def _paced(self, method: str, **params: Any) -> Any:
        began = time.monotonic()
        reply = self._ask(method, params)
        busy = self._live.running or began - self._born < BOOT_SECONDS
        rest = (time.monotonic() - began) * (REST_BUSY if busy else REST_IDLE)
        self._rest(min(rest, 0.5))
        return reply

    def _rest(self, seconds: float) -> None:
        with self._hurry:
            self._hurry.wait_for(lambda: self._waiting, max(seconds, 0))


def _ahead(log: Log, ends: dict[str, int]) -> Log:
    """Unread live events are news too, whether or not they have reached the disk."""
    if log.key not in ends:
        return log
    return replace(log, token=f"{log.token}+{ends[log.key]}", modified=int(time.time() * 1000))


def _traced(route: str, log: Log, events: Iterable[Json]) -> Iterator[Json]:
    count = 0
    for event in events:
        count += 1
        yield event
    if path := os.environ.get("MEMO_DSH_TRACE"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"{route} {log.key} {count}\n")
