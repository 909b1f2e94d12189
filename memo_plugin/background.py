"""Runs a job, such as a sync, in a thread whenever it is asked for."""

import logging
import threading
from collections.abc import Callable

from memo_plugin.errors import Cancelled, MemoError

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
