"""The code indexes as a kind of memory. They are derived, so an export leaves them out."""

from collections.abc import Sequence

from memo_plugin.code.worktree import cache
from memo_plugin.code.worktree.workspace import Workspaces
from memo_plugin.model import Json
from memo_plugin.store.memory import Erasure, Memory, Selection
from memo_plugin.store.withheld import Withheld


class CodeMemory(Memory):
    """The index of each working tree."""

    def __init__(self, workspaces: Workspaces) -> None:
        self._workspaces = workspaces

    def tombstone(self, selection: Selection, record: Withheld, now: int) -> None:
        record.doomed_code += map(cache.key, selection.projects)
        # A document's file may have lain in any working tree, and been indexed there as code.
        if selection.everything or selection.excluded or selection.id in record.documents:
            record.doomed_code.append(cache.ALL)

    def erase(self, erasure: Erasure) -> None:
        for key in erasure.record.doomed_code:
            self._workspaces.discard(key)

    def redact(self, patterns: Sequence[str]) -> Json:
        """Each is made again, under today's rules, when it is next needed."""
        self._workspaces.discard(cache.ALL)
        return {}
