"""What every request of the page stands on: the engine, the projects and the running sync."""

import time
from collections.abc import Callable
from datetime import datetime
from typing import Any

from msgspec import Struct

from memo_plugin.app import Engine
from memo_plugin.context import Context
from memo_plugin.errors import Hint, NotFound, Wording
from memo_plugin.model import Caller, Json
from memo_plugin.projects import listing
from memo_plugin.results import Result
from memo_plugin.service import Background
from memo_plugin.store import projects

#: Stands for every project.
ALL = "*"
_SYNC_EVERY_SECONDS = 30
#: What the page calls the arguments that a person fills in, where that is not their name.
_FIELDS = {
    "since": "the From date",
    "until": "the To date",
    "text": "the note's text",
    "about": "About",
    "tags": "Tags",
    "links": "Links",
    "evidence": "Evidence",
    "expires": "the expiry",
    "diff": "comparison",
}
WORDING = Wording(
    lambda name: _FIELDS.get(name, name),
    {
        Hint.WIDEN_SCOPE: "Choose All projects in the menu to look there.",
        Hint.SEARCH_FOR_ID: "It may have been forgotten or erased.",
        Hint.LIST_DOCUMENTS: "The Documents tab lists them.",
        Hint.LIST_PROJECTS: "The Projects tab lists what is remembered.",
        Hint.RELINK: "If it moved, see the Projects tab, or run `memo relink OLD NEW`.",
        Hint.NARROW_SEARCH: "Narrow the search, or open a hit.",
        Hint.SEARCH_CODE: "Search the code for it.",
        Hint.RESUME: "Run `memo resume` first.",
        Hint.TAKE_SEQ: "Take its number from the message's link.",
    },
)


class Body(Struct, rename="camel", kw_only=True, forbid_unknown_fields=True):
    """The body of a request. Each action adds its own fields."""

    #: A remembered project's path, or ``ALL``. Empty means the one that the server started in.
    project: str = ""

    @property
    def scope(self) -> str:
        return "all" if self.project == ALL else "project"


class Backend:
    """The engine as the page uses it: from one folder, with a sync that runs while it is open."""

    def __init__(self, engine: Engine, cwd: str, *, sync: bool) -> None:
        self.engine, self.cwd, self.here = engine, cwd, projects.project(cwd)
        self._progress = (0, 0)
        self._warnings: list[str] = []
        self._poked = float("-inf")
        self._team_warnings: list[str] = []
        # The team has a thread of its own, so that reading the logs never waits for the network.
        self._team = Background(self._follow_team, "team") if sync else None
        self._sync = Background(self._read) if sync else None
        self.syncing()

    def close(self) -> None:
        for job in (self._sync, self._team):
            if job:
                job.stop()

    def caller(self, project: str = "", *, tallied: bool = False) -> Caller:
        cwd = self.cwd if project in ("", ALL, self.here) else project
        if cwd != self.cwd and not any(cwd in one.paths for one in self._entries()):
            raise NotFound(
                f"Memo remembers no project at {project:.200}.",
                culprit=project,
                hint="Choose another.",
            )
        return Caller(cwd=cwd, now=datetime.now().astimezone(), author="person", tallied=tallied)

    def context(self, project: str = "") -> Context:
        return self.engine.context(self.caller(project), wording=WORDING)

    def call(self, tool: str, arguments: Json, project: str) -> Json:
        given = {name: value for name, value in arguments.items() if value not in (None, "")}
        return self.engine.call(tool, given, self.caller(project), wording=WORDING)

    def projects(self) -> dict[str, int]:
        return {entry.paths[0]: len(entry.sessions) for entry in self._entries()}

    def _entries(self) -> list[listing.Entry]:
        context = self.context()
        return listing.entries(context.sessions, context.notebook)

    def syncing(self, *, now: bool = False) -> Json | None:
        """How the sync stands. Asking keeps it going, so the logs are read only while watched."""
        if self._sync is None or self._team is None:
            return None
        if now or time.monotonic() - self._poked > _SYNC_EVERY_SECONDS:
            self._poked = time.monotonic()
            self._sync.poke()
        # A sync with nothing to read ends within this, and so never shows as running.
        running, (done, total) = not self._sync.wait(0.1), self._progress
        problems = [self._sync.failure] if self._sync.failure else self._warnings
        problems = problems + ([self._team.failure] if self._team.failure else self._team_warnings)
        reply = {"running": running, "done": done, "total": total, "problems": problems}
        return reply | {"team": self.engine.home.membership.exists() and not self._team.wait(0)}

    def _read(self, cancelled: Callable[[], bool]) -> None:
        def progress(done: int, total: int) -> None:
            self._progress = (done, total)

        progress(0, 0)
        try:
            self._warnings = self.engine.sync(progress=progress, cancelled=cancelled)["warnings"]
        finally:
            if self._team:
                self._team.poke()

    def _follow_team(self, cancelled: Callable[[], bool]) -> None:
        self._team_warnings = self.engine.follow_team(cancelled)


#: By the name of its route, the shape of each request and the function that answers it.
Actions = dict[str, tuple[type[Body], Callable[[Backend, Any], Json | Result]]]
