"""What a tool is given besides its arguments."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from memo_plugin import files
from memo_plugin.code.anchors import Anchors
from memo_plugin.documents.library import Library
from memo_plugin.errors import MemoError
from memo_plugin.model import Caller, Host, Json, Language, Progress, Source, Tool
from memo_plugin.notes.log import Note
from memo_plugin.notes.notebook import Notebook
from memo_plugin.recall import project_survey
from memo_plugin.sessions.history import History
from memo_plugin.sessions.scope import Scope
from memo_plugin.settings import Settings
from memo_plugin.store import projects, repositories
from memo_plugin.store.home import Home
from memo_plugin.store.repositories import Project

if TYPE_CHECKING:
    from memo_plugin.code.worktree.workspace import Workspaces


class Plugins(Protocol):
    """What the plugins offer. They are loaded on a higher floor."""

    problems: list[str]

    @property
    def tools(self) -> Mapping[str, Tool]: ...

    @property
    def sources(self) -> Mapping[str, Source]: ...

    @property
    def hosts(self) -> Mapping[str, Host]: ...

    @property
    def languages(self) -> Mapping[str, Language]: ...

    def refusal(self, note: Note, caller: Caller) -> str | None: ...


@dataclass
class Context:
    """One call's view of a home. Outside plugins may rely only on what ``ToolContext`` has."""

    caller: Caller
    call: Callable[[str, Json], Json]
    home: Home
    settings: Settings
    history: History
    notebook: Notebook
    library: Library
    #: A function, since most calls do not need it and it is slow to import.
    workspaces: Callable[[], "Workspaces"]
    plugins: Plugins
    #: Told how far a first index of the code has come.
    progress: Progress | None = None

    @cached_property
    def root(self) -> str:
        """The caller's own working tree, where ``project`` is shared by all of a repository's."""
        return projects.worktree(self.caller.cwd)

    @cached_property
    def anchors(self) -> Anchors:
        return Anchors(lambda: self.plugins.languages)

    @cached_property
    def project(self) -> Project:
        path = projects.project(self.caller.cwd)
        registry = repositories.read(self.home)
        if project_survey.is_due(registry, path) and not self.excludes(path, self.caller.cwd):
            # The project is known all the same, only without the folders that it has left.
            with suppress(MemoError, OSError), files.waiting(1):
                registry = project_survey.survey(self.home, self.history, self.notebook, path)
        return Project(path, registry)

    @property
    def excluded(self) -> bool:
        """Whether the caller is in an excluded folder."""
        return self.excludes(self.project.path, self.caller.cwd)

    @property
    def now(self) -> int:
        return int(self.caller.now.timestamp() * 1000)

    @property
    def sees_all_projects(self) -> bool:
        return self.caller.author == "person" or self.settings.allow_all_projects

    def scope(self, name: str, since: int | None = None, until: int | None = None) -> Scope:
        """What a ``scope`` argument lets this caller see."""
        if name == "all" and not self.sees_all_projects:
            raise MemoError('`scope`: the settings forbid "all". Search this project instead.')
        project = None if name == "all" else self.project
        return Scope(project, since, until)

    def excludes(self, *folders: str | None) -> bool:
        return projects.within(self.settings.excluded_projects, *folders)
