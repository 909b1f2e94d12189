"""A cache for questions about code, which may lead back to themselves."""

from collections.abc import Callable, Hashable

from memo_plugin.code.resolve.meanings import NOTHING, UNKNOWN, Meanings

_MAX_DEPTH = 60


class Answers:
    """This keeps every answer, since one state of a project never changes."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Meanings] = {}
        self._in_progress: set[Hashable] = set()
        #: How often a question that led back to itself was answered with ``NOTHING``.
        self._cycles_cut = 0

    def is_pending(self, key: Hashable) -> bool:
        return key in self._in_progress

    def once(self, key: Hashable, work: Callable[[], Meanings], circular: Meanings) -> Meanings:
        """The result of ``work``, or ``circular`` if that same work is what asks."""
        if key in self._known:
            return self._known[key]
        if key in self._in_progress:
            if circular is NOTHING:
                self._cycles_cut += 1
            return circular
        if len(self._in_progress) > _MAX_DEPTH:
            return UNKNOWN
        self._in_progress.add(key)
        cut_before = self._cycles_cut
        try:
            found = work()
        finally:
            self._in_progress.discard(key)
        # Within a cycle of imports, "nothing" holds only for the question that entered it.
        if found or cut_before == self._cycles_cut or not self._in_progress:
            self._known[key] = found
        return found
