"""The moments at which a hook speaks. Each says what it has found when its time is up.

A process serves one moment, so each imports its own reminders.
"""

import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from memo_plugin.context import Context
from memo_plugin.errors import MemoError
from memo_plugin.hooks.told import Told
from memo_plugin.reminders.text import ROOM, Row
from memo_plugin.text.edits import Change

#: After this long, what has been found so far is said.
SECONDS = 3.0
#: Less under a constraint, since a host that gives up on the hook lets the edit pass unasked.
_GUARDED_SECONDS = 1.5
#: How much of that may go to reading what is new in the logs. The newest are read first.
_SYNC_SECONDS = 1.0
#: What the last session's digest leaves to the notes, if they need it.
_NOTES_ROOM = 750


@dataclass
class Hook:
    """One run of a hook."""

    context: Context
    #: Stores what is new in the logs, until the function that it is given says to stop.
    sync: Callable[[Callable[[], bool]], object]
    #: The subagent that acts. It has its parent's session id, but a context of its own.
    agent: str | None = None

    def __post_init__(self) -> None:
        caller = self.context.caller
        self._told = Told(self.context.home.path, caller.host or "", caller.session, self.agent)

    def start(self, *, compacted: bool) -> str:
        from memo_plugin.reminders import brief

        context = self.context

        def work() -> Iterable[Row]:
            self._catch_up()
            return map(Row, (brief.own_work if compacted else brief.last_session)(context.sessions))

        if context.excluded:
            return ""
        wanted = min(_NOTES_ROOM, len(brief.notes(context.notes, ROOM)))
        digest = self._said([work], ROOM - wanted - 1)
        return "\n".join(filter(None, [brief.notes(context.notes, ROOM - len(digest) - 1), digest]))

    def edit(self, edits: list[Change], constraints: Sequence[Row] = ()) -> str:
        from memo_plugin.reminders import editing

        def others() -> Iterable[Row]:
            self._catch_up()
            yield from editing.neighbours(self.context, edits)
            yield from editing.precedents(self.context, edits)

        jobs = [others, lambda: editing.rows(self.context, edits, self._told)]
        if constraints:
            return self._said([lambda: constraints, *jobs], ROOM, _GUARDED_SECONDS)
        return self._said(jobs, ROOM) if edits else ""

    def failed(self, command: str, output: str) -> str:
        from memo_plugin.reminders import failures

        def hint() -> Iterable[Row]:
            self._catch_up()
            return failures.rows(self.context.sessions, command, output)

        return self._said([hint], ROOM)

    def _catch_up(self) -> None:
        deadline = time.monotonic() + _SYNC_SECONDS
        with suppress(MemoError):  # what is stored already is better than nothing
            self.sync(lambda: time.monotonic() > deadline)

    def _said(
        self, jobs: list[Callable[[], Iterable[Row]]], room: int, seconds: float | None = None
    ) -> str:
        """Each job has a thread, so that a slow or failing one costs only its own rows."""
        if self.context.excluded:
            return ""
        found: list[list[Row]] = [[] for _ in jobs]
        threads = [
            threading.Thread(target=_collect, args=pair, daemon=True)
            for pair in zip(jobs, found, strict=True)
        ]
        deadline = time.monotonic() + (seconds or SECONDS)
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(deadline - time.monotonic())
        said: list[str] = []
        subjects: list[str] = []
        for text, subject in [row for rows in found for row in rows.copy()]:
            if subject and (subject in self._told or subject in subjects):
                continue
            if len("\n".join([*said, text])) <= room:  # the rest is said the next time
                said += filter(None, [text])
                subjects += filter(None, [subject])
        with suppress(OSError):
            self._told.add(subjects)
        return "\n".join(said)


def _collect(job: Callable[[], Iterable[Row]], rows: list[Row]) -> None:
    with suppress(Exception):  # a hook never fails a turn, and a traceback may quote the user
        for row in job():
            rows.append(row)
