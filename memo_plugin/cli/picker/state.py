"""What the picker shows, and the work behind the screen that keeps it current."""

import json
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from memo_plugin.app import explained
from memo_plugin.cli.calls import WORDING
from memo_plugin.cli.picker.finder import Asked, Finder, Found
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.service import Background

_LISTED, _RANKED = 60, 20
_REFRESH_SECONDS = 1.0


def key(hit: Json) -> tuple[str, int, bool]:
    """What tells one preview from another. A word that is finished finds the same passage."""
    return hit["sessionId"], hit["seq"], hit["mode"] == "recent"


class State:
    """Only the screen's thread changes it. The others hand it their results through ``post``."""

    def __init__(
        self, finder: Finder, home: Path, post: Callable[[Callable[[], None]], None]
    ) -> None:
        self.finder, self._home, self._post = finder, home, post
        self.asked = Asked("", finder.first_reach(), _LISTED)
        self.found: Found | None = None
        self.at = 0
        self.messages: dict[tuple[str, int, bool], list[Json]] = {}
        self.landed: dict[str, Json | None] = {}
        #: What the last key or the sync has to say.
        self.notice = ""
        self.is_syncing = False
        self._waiting: Callable[[Json], None] | None = None
        self._searching = Background(self._search, "search")
        self._reading = Background(self._read, "preview")
        self._syncing = Background(self._sync, "sync")
        self._child: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        self._searching.poke()

    def close(self) -> None:
        if self._child:
            self._child.kill()  # the next sync goes on from there
        for job in (self._syncing, self._searching, self._reading):
            job.stop(0.2)

    @property
    def hits(self) -> list[Json]:
        return self.found.hits if self.found else []

    @property
    def chosen(self) -> Json | None:
        return next(iter(self.hits[self.at : self.at + 1]), None)

    @property
    def is_searching(self) -> bool:
        return not (self.found and self.found.asked[:2] == self.asked[:2])

    def type(self, text: str) -> None:
        self._ask(self.asked._replace(text=text, limit=_RANKED if text.strip() else _LISTED))

    def widen(self) -> None:
        reaches = self.finder.reaches
        wider = reaches[(reaches.index(self.asked.reach) + 1) % len(reaches)]
        self._ask(self.asked._replace(reach=wider))

    def move(self, by: int) -> None:
        self.at, self.notice = max(0, min(self.at + by, len(self.hits) - 1)), ""
        if self.at + 1 == len(self.hits) == self.asked.limit:
            self._ask(self.asked._replace(limit=2 * self.asked.limit))
        self._reading.poke()

    def with_chosen(self, action: Callable[[Json], None]) -> None:
        """A key that comes ahead of the results means those results, not what is still shown."""
        if self.is_searching:
            self._waiting = action
        elif self.chosen:
            action(self.chosen)

    def _ask(self, asked: Asked) -> None:
        self.asked, self.notice, self._waiting = asked, "", None
        self._searching.poke()

    def _search(self, cancelled: Callable[[], bool]) -> None:
        asked = self.asked
        try:
            with explained():
                found = self.finder.find(asked)
        except MemoError as error:
            found = Found(asked, [], notice=error.worded(WORDING))
        self._post(lambda: self._show(found))

    def _show(self, found: Found) -> None:
        before, chosen, self.found = self.found, self.chosen, found
        names = [hit["sessionId"] for hit in found.hits]
        # A sync or a longer list must not put another session under the person's finger.
        is_same = before and before.asked[:2] == found.asked[:2]
        stays = is_same and chosen and chosen["sessionId"] in names
        self.at = names.index(chosen["sessionId"]) if chosen and stays else 0
        self._reading.poke()
        if before is None:
            self.is_syncing = True
            self._syncing.poke()
        if self._waiting:
            action, self._waiting = self._waiting, None
            self.with_chosen(action)

    def _read(self, cancelled: Callable[[], bool]) -> None:
        if not (hit := self.chosen):
            return
        with suppress(MemoError):  # it was hidden meanwhile
            if key(hit) not in self.messages:
                self._post(partial(self.messages.update, {key(hit): self.finder.around(hit)}))
            if (name := hit["sessionId"]) not in self.landed:
                self._post(partial(self.landed.update, {name: self.finder.landed(hit)}))

    def _sync(self, cancelled: Callable[[], bool]) -> None:
        """In a process of its own, since a thread's work would hold up the keys."""
        words = [
            sys.executable,
            "-P",
            "-m",
            "memo_plugin",
            "sync",
            "--json",
            f"--home={self._home}",
        ]
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe)
        while not cancelled():
            try:
                out, complaint = self._child.communicate(timeout=_REFRESH_SECONDS)
            except subprocess.TimeoutExpired:
                self._searching.poke()
            else:
                self._post(partial(self._synced, out, complaint))
                return
        self._child.kill()
        self._child.wait()

    def _synced(self, out: bytes, complaint: bytes) -> None:
        self.is_syncing = False
        if not out:
            reason = complaint.decode(errors="replace").strip().rpartition("error: ")[2]
            self.notice = f"The newest sessions may be missing. {reason}"
        elif json.loads(out)["messages"]:
            self.messages.clear()
        self.landed = {name: verdict for name, verdict in self.landed.items() if verdict}
        self._searching.poke()
