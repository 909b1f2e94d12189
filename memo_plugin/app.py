"""Opens a home, loads the plugins and calls tools."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Self

import msgspec

from memo_plugin import files
from memo_plugin.arguments import parse
from memo_plugin.context import Context
from memo_plugin.documents.library import Library
from memo_plugin.errors import (
    FOR_AGENTS,
    Busy,
    Cancelled,
    Invalid,
    MemoError,
    NotFound,
    PluginFault,
    Unavailable,
    Wording,
)
from memo_plugin.model import Caller, Json, Log, Progress, Source, Tool
from memo_plugin.notes.notebook import Notebook
from memo_plugin.plugins import Plugins
from memo_plugin.projects import resolving
from memo_plugin.sessions.history import History
from memo_plugin.sessions.ingest import project_logs
from memo_plugin.sessions.ingest.sync import Sync
from memo_plugin.settings import Settings, load
from memo_plugin.store import counts, withheld
from memo_plugin.store.home import Home, current_folder, default_folder
from memo_plugin.tools import replies

if TYPE_CHECKING:
    from memo_plugin.code.worktree.workspace import Workspaces
    from memo_plugin.documents.adding import Added

StrPath = str | os.PathLike[str]

#: How long a call waits for a busy writer before it answers without its project's own logs.
_VISIT_SECONDS = 1.0


@contextmanager
def explained() -> Iterator[None]:
    """Turn the system's refusals into errors that say what to do."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Unavailable(
            f"Cannot use {error.filename or 'the home folder'}: {error.strerror or error}. Nothing "
            "stored is lost.",
            culprit=error.filename,
            hint="Free some disk space or mend the permissions, then try again.",
        ) from error


def _finish_erasure(context: Context) -> None:
    """Only a crash leaves one unfinished, so its code is seldom loaded."""
    if withheld.read(context.home).unfinished:
        from memo_plugin.privacy import erasure

        erasure.finish(context)


class Engine:
    """What the command line and the hosts' front ends stand on. Any thread may use it."""

    def __init__(self, home: StrPath | None = None, progress: Progress | None = None) -> None:
        """``progress`` is told how far the index of an older release has been rebuilt."""
        with explained():
            self.home = Home(home)
            disabled = self.settings.disabled_plugins
            self.notebook = Notebook(self.home)
            self.history = History(self.home, self.notebook.upgrade, progress)
        self.library = Library(self.home, lambda: self.history.archive, self.history.tell_of_index)
        self.plugins = Plugins(disabled)
        self._workspaces: Workspaces | None = None
        self._opening = threading.Lock()
        #: The folders around each one that a tool was called from.
        self._visited: dict[str, set[str]] = {}
        if self.notebook.upgraded:
            self.context().vault.scrub(redacting=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self._workspaces:
            self._workspaces.close()
        self.history.close()

    def workspaces(self) -> "Workspaces":
        from memo_plugin.code.worktree.workspace import Workspaces

        with self._opening:
            if self._workspaces is None:
                self._workspaces = Workspaces(self.home, languages=lambda: self.plugins.languages)
            return self._workspaces

    @property
    def tools(self) -> dict[str, Tool]:
        return self.plugins.tools

    @property
    def settings(self) -> Settings:
        """Read each time, so that a host that is running obeys a change at once."""
        return load(self.home.config)

    def context(
        self,
        caller: Caller | None = None,
        progress: Progress | None = None,
        wording: Wording = FOR_AGENTS,
    ) -> Context:
        """Without a caller, for work on the whole home."""
        self.history.check_present()
        who = caller or Caller(cwd=str(self.home.path), now=datetime.now().astimezone())
        context = Context(
            who,
            self.home,
            self.settings,
            lambda name, arguments: self._run(name, arguments, who, None, wording),
            self.history,
            self.notebook,
            self.library,
            self.workspaces,
            self.plugins,
            progress,
            wording,
        )
        if caller:
            resolving.resolve_if_due(context, self.history, self.notebook)
        return context

    def call(
        self,
        name: str,
        arguments: Json | None,
        caller: Caller,
        progress: Progress | None = None,
        wording: Wording = FOR_AGENTS,
    ) -> Json:
        """Answer a call from outside, and count it. What tools and hooks call is not counted."""
        reply = self._run(name, arguments, caller, progress, wording)
        if name != "memo_stats":  # looking at the counts does not change them
            with suppress(TypeError, ValueError, RecursionError):  # a plugin's reply is not JSON
                counts.add_served(self.home, name, len(msgspec.json.encode(reply).decode()))
        return reply

    def _run(
        self,
        name: str,
        arguments: Json | None,
        caller: Caller,
        progress: Progress | None,
        wording: Wording,
    ) -> Json:
        tool = self.tools.get(name)
        if tool is None:
            raise NotFound(
                f"There is no tool {name!r}.",
                culprit=name,
                hint=f"The tools are: {', '.join(self.tools)}.",
            )
        with explained():
            if tool.read_only:
                self.visit(caller)
            return tool.run(self.context(caller, progress, wording), parse(tool, arguments))

    def visit(self, caller: Caller) -> None:
        """Read the logs that lie in the caller's project, which no sync may have known of."""
        if caller.cwd in self._visited:
            return
        folders = self._visited[caller.cwd] = project_logs.around(caller.cwd)
        for source in self.plugins.sources.values():
            # Later syncs list these folders too, and report whatever goes wrong here.
            with suppress(Exception), files.waiting(_VISIT_SECONDS):
                if source.in_project and (found := project_logs.within(source, folders)):
                    sync = Sync(self.history, self.settings, caller.cancelled)
                    sync.want(source, default_folder(source), found)
                    sync.run()

    def _resolve_projects(self) -> None:
        with suppress(Busy, OSError):  # the next sync does it
            resolving.resolve(self.home, self.history, self.notebook)

    def _embed(
        self, progress: Progress | None = None, cancelled: Callable[[], bool] = lambda: False
    ) -> list[str]:
        """Make the vectors that are lacking, if meaning is on. Returns warnings."""
        if not self.settings.meaning:
            return []
        from memo_plugin.search import meaning

        return meaning.embed(self.history, self.library, progress, cancelled)

    def sync(
        self,
        *,
        instead: Source | None = None,
        progress: Progress | None = None,
        cancelled: Callable[[], bool] = lambda: False,
        wait: float = files.LOCK_SECONDS,
        index: bool = True,
    ) -> Json:
        """``instead`` reads its host's current folder in place of the source of that name.

        A lock that is not had in ``wait`` seconds raises ``Busy``. Without ``index``, what is
        new is only stored: its terms are left to the next search, and its vectors to the next sync.
        """
        with explained(), files.waiting(wait):
            context, warnings = self.context(), []
            _finish_erasure(context)
            sync, patterns = (
                Sync(self.history, context.settings, cancelled),
                context.settings.redact_patterns,
            )
            visited = set[str]().union(*self._visited.copy().values())
            for source in self.plugins.sources.values():
                reader = project_logs.widened(source, self.history, visited)
                try:
                    folders = dict.fromkeys(self.home.folders(source), reader)
                except PluginFault as fault:
                    warnings.append(str(fault))
                    continue
                if instead and instead.name == source.name:
                    folders[current_folder(instead)] = instead
                for folder, reader in folders.items():
                    if source.notes:
                        warnings += self.notebook.take_over(folder / source.notes, patterns)
                    sync.scan(reader, folder)
            warnings += context.keep_vault(wait=0.1)
            report = sync.run(progress, index=index)
            self.library.tidy(context.now, patterns)
            self._resolve_projects()
            if index:
                warnings += self._embed(progress, cancelled)
        report["warnings"] += warnings + self.plugins.problems
        return report

    def sync_team(
        self, *, cancelled: Callable[[], bool] = lambda: False, wait: float = files.LOCK_SECONDS
    ) -> Json:
        """Exchange changes with the team's server. No search waits for this."""
        from memo_plugin.team.sync import sync

        now = datetime.now().astimezone()
        caller = Caller(cwd=str(self.home.path), now=now, author="person", cancelled=cancelled)
        with explained():
            _finish_erasure(self.context())
            report = sync(self.context(caller), wait)
            if report["received"]:
                report["warnings"] += self.context().keep_vault() + self._embed(None, cancelled)
        return report

    def follow_team(self, cancelled: Callable[[], bool] = lambda: False) -> list[str]:
        """Sync with the team if there is one, and if nobody else does. Returns warnings."""
        if not self.home.membership.exists():
            return []
        try:
            return list(self.sync_team(cancelled=cancelled, wait=0)["warnings"])
        except (Busy, Cancelled):
            return []
        except MemoError as error:
            return [f"The team's memory may be out of date. {error}"]

    def refresh(self, source: Source, logs: Iterable[Log]) -> None:
        """Read some logs of a host's current folder, without listing the rest."""
        self.history.check_present()
        sync = Sync(self.history, self.settings)
        with explained():
            sync.want(source, current_folder(source), logs)
            sync.run()
            self._embed()

    def import_sessions(self, path: StrPath, progress: Progress | None = None) -> Json:
        with explained():
            _finish_erasure(self.context())
            report = self._import(Path(path), progress)
            self._resolve_projects()
            replies.warn(report, *self.context().keep_vault(), *self._embed(progress))
        return report

    def _import(self, path: Path, progress: Progress | None) -> Json:
        from memo_plugin.privacy import exports
        from memo_plugin.sessions.ingest import import_file
        from memo_plugin.sessions.ingest.importer import Import

        taking = Import(self.history, self.settings)
        if os.path.isdir(path):
            return taking.run(import_file.read(path, progress))
        with import_file.opened(path) as file:  # once, since it may be a pipe
            if exports.is_export(path, file):
                return exports.restore(self.context(), file, progress)
            return taking.run(import_file.in_file(path, file, progress))

    def add_document(
        self, caller: Caller, source: Path | str, title: str | None, expires: str | None
    ) -> "Added":
        """``source`` is a file, or the text itself."""
        from memo_plugin.documents import adding

        with explained():
            context = self.context(caller)
            _finish_erasure(context)  # or this might take the id of a document that is about to go
            return adding.add(context, self.library, source, title, expires)

    def record_folders(self) -> None:
        with explained():
            self.home.record(list(self.plugins.sources.values()))


class Memo:
    """A memory. ``home`` defaults to ``$MEMO_HOME``, else the user's data folder."""

    def __init__(self, home: StrPath | None = None) -> None:
        self._engine = Engine(home)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.close()

    def import_sessions(self, path: StrPath) -> Json:
        """Add what is new in a JSON Lines file. Returns counts, and the bad lines in ``errors``."""
        return self._engine.import_sessions(path)

    def add_document(
        self,
        path: StrPath | None = None,
        *,
        text: str | None = None,
        title: str | None = None,
        expires: str | None = None,
        cwd: StrPath | None = None,
    ) -> Json:
        """Add a file, or a text, to the project of ``cwd``. Returns ``documentId`` and ``parts``.

        A relative ``path`` starts at ``cwd``. A file that was added before is replaced.
        ``expires`` is an ISO time, or such as ``30d``.
        """
        if (path is None) == (text is None):
            raise Invalid("add_document takes either `path` or `text`.")
        caller = Caller(cwd=os.fspath(cwd or os.getcwd()), now=datetime.now().astimezone())
        source = (text or "") if path is None else Path(caller.cwd, os.path.expanduser(path))
        added = self._engine.add_document(caller, source, title, expires)
        reply: Json = {"documentId": added.document_id, "parts": added.parts}
        replies.warn(reply, *replies.as_json(added.warnings))
        return reply

    def sync(self) -> Json:
        """Read what is new in the hosts' logs and the team. Returns counts and ``warnings``."""
        report = self._engine.sync()
        report["warnings"] += self._engine.follow_team()
        return report

    def call(
        self,
        name: str,
        arguments: Json | None = None,
        *,
        cwd: StrPath | None = None,
        session_id: str | None = None,
        now: datetime | None = None,
    ) -> Json:
        """Call a tool as a host would, from the folder ``cwd`` and the session ``session_id``."""
        now = now or datetime.now()
        now = now if now.tzinfo else now.astimezone()
        caller = Caller(cwd=os.fspath(cwd or os.getcwd()), now=now, session=session_id)
        return self._engine.call(name, arguments, caller)
