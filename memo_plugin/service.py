"""What the front ends that stay open share: a call waits briefly for the sync behind it."""

import logging
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from memo_plugin.app import Engine
from memo_plugin.errors import Cancelled, MemoError
from memo_plugin.model import Caller, Json
from memo_plugin.tools.replies import warn

if TYPE_CHECKING:
    import uvicorn
    from starlette.types import ASGIApp

log = logging.getLogger(__name__)


class Background:
    """Repeats ``job`` on demand. The job is given a function that tells it when to give up.

    Pokes that arrive during a run are served together by the next one.
    """

    def __init__(
        self,
        job: Callable[[Callable[[], bool]], object],
        name: str = "sync",
        every: float | None = None,
    ) -> None:
        """With ``every``, it also runs after so many seconds without a poke."""
        self._job, self._every = job, every
        self._changed = threading.Condition()
        self._asked = self._served = 0
        self._stopped = False
        #: Why the last run failed, in words for the user, or ``None``.
        self.failure: str | None = None
        # A daemon, because the process must be able to end in the middle of a batch.
        self._thread = threading.Thread(target=self._loop, name=name, daemon=True)
        self._thread.start()

    def poke(self) -> None:
        """Ask for a run that starts after now."""
        with self._changed:
            self._asked += 1
            self._changed.notify_all()

    def wait(self, seconds: float) -> bool:
        """Wait until every poke so far has been served, and say whether it has."""
        with self._changed:
            asked = self._asked
            self._changed.wait_for(lambda: self._served >= asked or self._stopped, seconds)
            return self._served >= asked

    def stop(self, seconds: float = 1.0) -> None:
        """Cancel the run, and give it this long to end."""
        with self._changed:
            self._stopped = True
            self._changed.notify_all()
        self._thread.join(seconds)

    def _loop(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._asked > self._served or self._stopped, self._every
                )
                if self._stopped:
                    return
                asked = self._asked
            self.failure = self._run()
            with self._changed:
                self._served = asked
                self._changed.notify_all()

    def _run(self) -> str | None:
        try:
            self._job(lambda: self._stopped)
        except Cancelled:
            return None
        except Exception as error:
            # Other errors' messages may quote a conversation.
            known = isinstance(error, MemoError | OSError)
            failure = str(error) if known else type(error).__name__
            if failure != self.failure:
                log.warning("%s failed: %s", self._thread.name, failure)
            return failure
        return None


#: How long a search waits for the sync, so that a small history is whole on the first call.
WAIT_SECONDS = 2.0
#: How long an idle front end lets pass between syncs with the team.
TEAM_SECONDS = 60.0


@dataclass(frozen=True)
class Service:
    """The engine together with the sync that runs behind it."""

    engine: Engine
    sync: Background
    #: Further readers that a call waits for.
    others: Sequence[Background] = ()
    #: Entered while a call waits.
    hurried: Callable[[], AbstractContextManager[object]] = nullcontext

    def __post_init__(self) -> None:
        self._team.poke()

    @cached_property
    def _team(self) -> Background:
        """It has a thread of its own, so that no call waits for the network."""
        return Background(self._follow_team, "team", every=TEAM_SECONDS)

    def _follow_team(self, cancelled: Callable[[], bool]) -> None:
        if self.engine.home.membership.exists():
            self.sync.poke()
            self.sync.wait(TEAM_SECONDS)
            self.engine.follow_team(cancelled)

    def call(
        self,
        name: str,
        arguments: Json,
        caller: Callable[[], Caller],
        cancelled: Callable[[], bool],
    ) -> Json:
        """``caller`` is asked after the wait, when the host has had the longest to write."""
        tool = self.engine.tools.get(name)
        reads = tool is not None and tool.read_only
        level = not reads or self.catch_up(cancelled)
        who = caller()
        if cancelled():
            raise Cancelled("The call was cancelled.")
        reply = self.engine.call(name, arguments, who)
        if self.engine.home.membership.exists():
            self._team.poke()
        if reads and self.sync.failure:
            warn(reply, f"Recent sessions may be missing. The sync failed: {self.sync.failure}")
        elif not level and "indexing" not in reply:
            warn(reply, "Recent sessions may be missing: they are still being read.")
        return reply

    def close(self) -> None:
        self._team.stop()

    def catch_up(self, cancelled: Callable[[], bool]) -> bool:
        deadline = time.monotonic() + WAIT_SECONDS
        # Other processes on this home announce nothing, so look at the disk each time.
        self.sync.poke()
        with self.hurried():
            while not cancelled() and time.monotonic() < deadline:
                if all(reader.wait(0.05) for reader in (self.sync, *self.others)):
                    return True
        return False


def is_secret(given: str | None, secret: str) -> bool:
    """Compare in constant time, so that the delay tells nothing of the secret."""
    return secrets.compare_digest((given or "").encode(errors="replace"), secret.encode())


def http_server(app: "ASGIApp", log_level: str) -> "uvicorn.Server":
    """It keeps no access log, which would hold a token."""
    import uvicorn

    config = uvicorn.Config(
        app,
        access_log=False,
        log_config=None,
        log_level=log_level,
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
