"""Who is calling, from which project and at what time, and what that lets them see and store."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from memo_plugin.errors import Argument, Hint, Invalid, MemoError, Refused
from memo_plugin.model import Caller
from memo_plugin.settings import Settings
from memo_plugin.store import projects, repositories, withheld
from memo_plugin.store.exclusion import Exclusion
from memo_plugin.store.home import Home
from memo_plugin.store.repositories import Project
from memo_plugin.text import times


@dataclass
class Viewpoint:
    """It opens no store and runs no process. It serves one call, since it keeps what it reads."""

    caller: Caller
    home: Home
    settings: Settings

    @cached_property
    def root(self) -> str:
        """The caller's own working tree, where ``project`` is shared by all of a repository's."""
        return projects.worktree(self.caller.cwd)

    @cached_property
    def project(self) -> Project:
        return Project(projects.project(self.caller.cwd), repositories.read(self.home))

    @property
    def folder(self) -> str:
        """The caller's folder, as it is stored."""
        return projects.spelled(projects.resolved(self.caller.cwd))

    @property
    def now(self) -> int:
        return int(self.caller.now.timestamp() * 1000)

    @property
    def excluded(self) -> bool:
        """Whether the caller is in an excluded folder."""
        return self.excludes(self.project.path, self.caller.cwd)

    @property
    def paused(self) -> bool:
        return withheld.read(self.home).paused

    @property
    def sees_all_projects(self) -> bool:
        return self.caller.author == "person" or self.settings.allow_all_projects

    @property
    def doubts(self) -> list[str]:
        """A warning that the project is a guess, if it is."""
        guess = (
            f"Memo cannot tell which project this is, and took {self.caller.cwd}. Have the "
            "client send its roots, or start `memo mcp` in the project's folder"
        )
        return [guess] if self.caller.lost else []

    @cached_property
    def exclusion(self) -> Exclusion:
        return Exclusion(self.settings.excluded_projects, self.home)

    def excludes(self, *folders: str | None) -> bool:
        return self.exclusion.holds(*folders)

    def project_in(self, scope: str) -> Project | None:
        """The project that a ``scope`` argument means. ``None`` stands for all."""
        if scope == "all" and not self.sees_all_projects:
            raise Refused(
                'The settings forbid the scope "all".',
                culprit="scope",
                hint="Search this project instead.",
            )
        return None if scope == "all" else self.project

    def expiry(self, given: str | None) -> int | None:
        """The moment that an ``expires`` argument means."""
        if not given:
            return None
        try:
            moment = times.expiry(given, self.now)
        except ValueError:
            raise Invalid(
                Argument("expires"),
                f" must be an ISO date, or a span such as 12h, 30d or 2w, not {given!r:.60}.",
            ) from None
        if moment <= self.now:
            raise Invalid(
                Argument("expires"),
                f" is in the past: {times.day(moment)}.",
                hint="Give a later date, or a span such as 30d.",
            )
        return moment

    def refuse_if_paused(self) -> None:
        if self.paused:
            raise Refused("Memo is paused, so nothing is saved.", hint=Hint.RESUME)

    def refuse_if_excluded(self, outcome: str = "Nothing is saved here") -> None:
        if self.excluded:
            raise Refused(
                f"{outcome}: see excluded_projects in {self.home.config}.", culprit=self.caller.cwd
            )

    def register_project(self) -> None:
        """Note which repository the caller is in, while that can still be seen."""
        path, seen = self.project.path, repositories.read(self.home)
        if seen.see(path) and seen != repositories.read(self.home):
            with suppress(MemoError, OSError), repositories.changing(self.home) as registry:
                registry.see(path)
