"""What a tool is given besides its arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from memo_plugin.code.anchors import Anchors
from memo_plugin.errors import MemoError
from memo_plugin.model import Caller, Json, Language, Progress
from memo_plugin.notes.notebook import Notebook
from memo_plugin.sessions.history import History
from memo_plugin.sessions.scope import Scope
from memo_plugin.settings import Settings
from memo_plugin.store import projects
from memo_plugin.store.home import Home

if TYPE_CHECKING:
    from memo_plugin.code.worktree.workspace import Workspaces


@dataclass
class Context:
    """Plugins may rely on ``caller`` and ``call``. The rest is for the built-in tools."""

    caller: Caller
    call: Callable[[str, Json], Json]
    home: Home
    settings: Settings
    history: History
    notebook: Notebook
    #: Functions, since most calls need neither and both are slow to import.
    workspaces: Callable[[], "Workspaces"]
    languages: Callable[[], Mapping[str, Language]]
    #: Told how far a first index of the code has come.
    progress: Progress | None = None

    @cached_property
    def root(self) -> str:
        """The caller's own working tree, where ``project`` is shared by all of a repository's."""
        return projects.worktree(self.caller.cwd)

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(self.languages)

    @cached_property
    def project(self) -> str:
        return projects.project(self.caller.cwd)

    @property
    def now(self) -> int:
        return int(self.caller.now.timestamp() * 1000)

    def scope(self, name: str, since: int | None = None, until: int | None = None) -> Scope:
        """What a ``scope`` argument lets this caller see."""
        if (
            name == "all"
            and self.caller.author != "person"
            and not self.settings.allow_all_projects
        ):
            raise MemoError('`scope`: the settings forbid "all". Search this project instead.')
        project = None if name == "all" else self.project
        return Scope(project, since, until, excluded=self.settings.excluded_projects)

    def excludes(self, *folders: str | None) -> bool:
        return projects.within(self.settings.excluded_projects, *folders)
