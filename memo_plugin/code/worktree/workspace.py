"""Keeps the index of each working tree in step with its files."""

import os
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack

from memo_plugin import settings
from memo_plugin.code import scripts
from memo_plugin.code.worktree import cache, disk, entries
from memo_plugin.code.worktree.entries import Entry
from memo_plugin.code.worktree.listing import Listing, list_files
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Busy, Cancelled
from memo_plugin.model import Json, Language, Progress
from memo_plugin.store.home import Home
from memo_plugin.store.memory import Erasure, Memory, Plan
from memo_plugin.store.withheld import Withheld

#: A killed process loses at most this much work.
BATCH_SECONDS = 0.5
#: How many worktrees one process keeps in memory.
MAX_OPEN = 8
# For fewer files than this, taking turns with other processes costs more than it saves.
_SHARED_FILES = 100
_POLL_SECONDS = 0.05


def _never() -> bool:
    return False


class Workspaces:
    """Keeps the worktrees that a process has open. Any thread may use it."""

    def __init__(self, home: Home, languages: Callable[[], Mapping[str, Language]]) -> None:
        self._home, self._languages = home, languages
        self._guard = threading.Lock()
        self._open: dict[str, Workspace] = {}

    def tree(
        self,
        root: str,
        *,
        seconds: float | None,
        cancelled: Callable[[], bool] = _never,
        progress: Progress | None = None,
    ) -> Tree:
        """The worktree as it is now. Indexing that outlasts ``seconds`` goes on in a thread."""
        deadline = float("inf") if seconds is None else time.monotonic() + seconds
        workspace = self._workspace(root)
        workspace.refresh(self._languages())
        while not workspace.wait(min(_POLL_SECONDS, deadline - time.monotonic())):
            if cancelled():
                raise Cancelled("The call was cancelled. Indexing the code goes on.")
            if progress:
                progress(*workspace.progress())
            if time.monotonic() >= deadline:
                break
        return workspace.view()

    def _workspace(self, root: str) -> "Workspace":
        chosen = settings.load(self._home.config)
        rules = chosen.redact_patterns, chosen.excluded_projects
        with self._guard:
            workspace = self._open.pop(root, None)
            if workspace and (workspace.cache.patterns, workspace.cache.excluded) != rules:
                workspace.stop()
                workspace = None
            workspace = self._open[root] = workspace or Workspace(self._home, root, *rules)
            idle = [other for other, opened in self._open.items() if not opened.busy]
            for other in idle[:-MAX_OPEN]:
                del self._open[other]
            return workspace

    def discard(self, owner: str) -> None:
        """Delete what is stored for the project or worktree with this ``cache.key``."""
        self._stop(owner)
        cache.discard(self._home, owner)

    def close(self) -> None:
        self._stop(cache.ALL)

    def _stop(self, owner: str) -> None:
        with self._guard:
            chosen = [w for w in self._open.values() if cache.belongs(w.cache.folder, owner)]
            for workspace in chosen:
                del self._open[workspace.root]
        for workspace in chosen:
            workspace.stop()


class Workspace:
    """A workspace indexes one worktree. Callers find changed files, and a thread reads them."""

    def __init__(
        self, home: Home, root: str, patterns: Sequence[str], excluded: Sequence[str] = ()
    ) -> None:
        self.root, self.cache = root, cache.Cache(home, root, patterns, excluded)
        self._home = home
        #: Guards the fields below. It is not held while a file is parsed.
        self._guard = threading.Lock()
        self._listing: Listing | None = None
        self._suffixes: dict[str, Language] = {}
        self._languages: dict[str, Language] = {}
        self._entries: dict[str, Entry] = {}
        #: Files to read, and the state that each was found in.
        self._waiting: dict[str, disk.State] = {}
        self._tree: Tree | None = None
        self._changed = self._stopped = False
        self._trouble: list[str] = []
        self._idle = threading.Event()
        self._idle.set()

    @property
    def busy(self) -> bool:
        return not self._idle.is_set()

    def wait(self, seconds: float) -> bool:
        return self._idle.wait(max(0, seconds))

    def progress(self) -> tuple[int, int]:
        with self._guard:
            total = len(self._listing.paths) if self._listing else 0
            return total - len(self._waiting), total

    def stop(self) -> None:
        """Save what has been read, and read no more."""
        with self._guard:
            self._stopped = True
        self._idle.wait()

    def refresh(self, languages: Mapping[str, Language]) -> None:
        with self._guard:
            paths = self._list(scripts.by_suffix(languages))
            top, waiting = os.path.join(self.root, ""), {}
            for path in paths:
                state = disk.state(top + path) or (1, 0, 0, 0)  # then it is found unreadable
                if not self._is_current(path, state):
                    waiting[path] = state
            self._waiting = waiting
            if waiting and not self.busy:
                self._absorb()
            if self._waiting and not self.busy and not self._stopped:
                threading.Thread(target=self._work, name="memo-code", daemon=True).start()
                self._idle.clear()

    def _list(self, suffixes: dict[str, Language]) -> list[str]:
        old = self._listing
        listing = (
            old
            if old and old.holds()
            else list_files(self.root, str(self._home.path), self.cache.exclusion())
        )
        if (listing is not old and listing != old) or suffixes != self._suffixes:
            self._changed, self._suffixes = True, suffixes
            found = ((path, scripts.claiming(path, suffixes)) for path in listing.paths)
            self._languages = {path: language for path, language in found if language}
            self._entries = {p: self._entries[p] for p in listing.paths if p in self._entries}
        self._listing = listing
        return listing.paths

    def _is_current(self, path: str, state: disk.State, entry: Entry | None = None) -> bool:
        entry = entry or self._entries.get(path)
        stamp = entries.stamp_of(self._languages.get(path))
        return entry is not None and entry.is_current(state, stamp)

    def _put(self, path: str, entry: Entry) -> None:
        old, self._entries[path] = self._entries.get(path), entry
        self._changed |= old is None or not old.reads_as(entry)

    def _absorb(self) -> bool:
        """Take what other processes have saved. False if there was nothing."""
        news = self.cache.news()
        for path, entry in news:
            if path not in self._waiting:
                continue
            if self._is_current(path, self._waiting[path], entry):
                del self._waiting[path]
                self._put(path, entry)
            elif path not in self._entries or self._entries[path].seen < entry.seen:
                self._put(path, entry)  # its facts still serve if the file was only touched
        return bool(news)

    def _work(self) -> None:
        try:
            while True:
                self._turn()
                with self._guard:
                    if self._stopped or not self._waiting:
                        self._idle.set()
                        return
        except Exception as error:  # the files stay waiting, so the tree admits the gap
            with self._guard:
                self._report(f"Indexing the code stopped ({type(error).__name__}). Ask again.")
                self._idle.set()

    def _report(self, trouble: str) -> None:
        self._changed |= self._trouble != [trouble]
        self._trouble = [trouble]

    def _turn(self) -> None:
        with ExitStack() as stack:
            excluded = False
            if len(self._waiting) > _SHARED_FILES:
                try:
                    stack.enter_context(self.cache.lock(3 * BATCH_SECONDS))
                except (Busy, OSError):
                    excluded = True
                with self._guard:
                    # A holder that saves nothing may be suspended, and is not waited for.
                    if self._absorb() and excluded:
                        return
            self._save(self._batch())

    def _batch(self) -> dict[str, Entry]:
        batch: dict[str, Entry] = {}
        deadline = time.monotonic() + BATCH_SECONDS
        for path in self._waiting.copy():
            with self._guard:
                if self._stopped or (batch and time.monotonic() > deadline):
                    break
                waiting, language = self._waiting, self._languages.get(path)
                state, old = waiting.get(path), self._entries.get(path)
            if state is None:
                continue
            entry = entries.examine(self.root, path, state, language, old, self.cache.patterns)
            batch[path] = entry
            with self._guard:
                self._put(path, entry)
                # A refresh since the reading began may have been called for a later edit.
                latest = self._waiting.get(path, state)
                if self._waiting is waiting or self._is_current(path, latest):
                    self._waiting.pop(path, None)
        return batch

    def _save(self, batch: dict[str, Entry]) -> None:
        trouble = []
        try:
            self.cache.save(batch)
            if not self._waiting:
                self.cache.compact(self._entries.copy())
        except OSError as error:
            trouble.append(
                f"The code index could not be saved in {self.cache.folder} ({error.strerror}), so "
                "each process builds it again. Make that folder writable, or free some space."
            )
        with self._guard:
            self._changed |= trouble != self._trouble
            self._trouble = trouble

    def view(self) -> Tree:
        with self._guard:
            tree, listing = self._tree, self._listing or Listing()
            if tree is None or self._changed or self._waiting or tree.indexing:
                known = {p: self._entries[p] for p in listing.paths if p not in self._waiting}
                tree = Tree(self.root, listing, known, self._languages, self.cache, tree)
                tree.warnings += self._trouble
                self._tree, self._changed = tree, False
            return tree


class CodeMemory(Memory):
    """The index of each working tree."""

    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        selection = plan.selection
        record.doomed_code += map(cache.key, selection.projects)
        # A document's file may have lain in any working tree, and been indexed there as code.
        if selection.everything or selection.excluded or plan.ids("document"):
            record.doomed_code.append(cache.ALL)

    def erase(self, erasure: Erasure) -> None:
        for key in erasure.record.doomed_code:
            self._workspaces.discard(key)

    def redact(self, patterns: Sequence[str]) -> Json:
        """Each is made again, under today's rules, when it is next needed."""
        self._workspaces.discard(cache.ALL)
        return {}
