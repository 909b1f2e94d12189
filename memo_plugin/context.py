"""What a tool is given besides its arguments."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from memo_plugin.code.checkout import Checkout
from memo_plugin.documents.access import ProjectDocuments
from memo_plugin.documents.library import Library
from memo_plugin.errors import FOR_AGENTS, Wording
from memo_plugin.model import Caller, Host, Json, Language, Progress, Source, Tool
from memo_plugin.notes.log import Note
from memo_plugin.notes.notebook import Notebook
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.results import Caveats, Indexing
from memo_plugin.sessions import problems
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.history import History
from memo_plugin.store import logs
from memo_plugin.store.archive import Reader
from memo_plugin.viewpoint import Viewpoint

if TYPE_CHECKING:
    from memo_plugin.code.worktree.workspace import Workspaces
    from memo_plugin.notes.saving import NoteWriter
    from memo_plugin.notes.vault.keeper import Vault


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
class Context(Viewpoint):
    """One call's way to every feature. Outside plugins may rely only on what ``ToolContext`` has.

    Only what spans features takes it. A feature takes its own part, such as ``notes``.
    """

    call: Callable[[str, Json], Json]
    history: History
    notebook: Notebook
    library: Library
    #: A function, since most calls do not need it and it is slow to import.
    workspaces: Callable[[], "Workspaces"]
    plugins: Plugins
    #: Told how far a first index of the code has come.
    progress: Progress | None = None
    #: How the front end words warnings for its reader.
    wording: Wording = FOR_AGENTS

    @cached_property
    def sessions(self) -> ProjectSessions:
        return ProjectSessions(self, self.history)

    @cached_property
    def checkout(self) -> Checkout:
        return Checkout(self, self.workspaces, lambda: self.plugins.languages, self.progress)

    @cached_property
    def notes(self) -> ProjectNotes:
        return ProjectNotes(self.notebook, self.checkout)

    @property
    def documents(self) -> ProjectDocuments:
        return ProjectDocuments(self, self.library)

    @property
    def note_writer(self) -> "NoteWriter":
        return self._note_writer(self.keep_vault)

    @property
    def vault(self) -> "Vault":
        from memo_plugin.notes.vault.keeper import Vault

        return Vault(self, self.notebook, self._vault_writer)

    def keep_vault(self, wait: float = 2.0) -> list[str]:
        """Bring the vault into step, if one is set. Returns warnings."""
        return self.vault.keep(wait) if self.settings.vault else []

    def caveats(self, reader: Reader, indexed: int | None = None) -> Caveats:
        """Whatever makes an answer from the sessions less than complete."""
        stored, found = reader.end(), Caveats()
        lagging = (indexed, stored) if indexed is not None and indexed < stored else None
        if progress := logs.progress(reader) or lagging:
            found.indexing = Indexing(*progress)
        found.warn(*self.doubts, *self.history.news_for_reader())
        found.warn(*problems.standing(reader), *self.notebook.warnings())
        if self.paused:
            found.warn("Memo is paused: what is said now is not remembered")
        return found

    def caveats_now(self) -> Caveats:
        """The same, for a caller that has no archive open."""
        with self.history.archive.reading() as reader:
            return self.caveats(reader)

    def _note_writer(self, after_change: Callable[[], object]) -> "NoteWriter":
        from memo_plugin.notes.saving import NoteWriter

        return NoteWriter(self.notes, self.sessions, self.plugins.refusal, after_change)

    def _vault_writer(self, folder: str | None) -> "NoteWriter":
        """What a page says is the person's. The pass that takes it in also writes the pages."""
        person = Caller(cwd=folder or str(self.home.path), now=self.caller.now, author="person")
        return replace(self, caller=person)._note_writer(lambda: None)
