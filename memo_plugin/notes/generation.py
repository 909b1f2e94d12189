"""What successive states of the notes share, for as long as the log is only appended to.

Within a generation a note keeps its place, and nothing of it changes but ``hidden``. So whatever is
worked out from the notes need only catch up. Any other change to the log starts a new generation.
"""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, ValuesView
from typing import Generic, TypeVar
from weakref import WeakKeyDictionary

from memo_plugin.notes.log import Note

_T = TypeVar("_T")
#: Gives the keys under which a note is to be found.
Keys = Callable[[Note], Iterable[str]]
#: A thread may still be at work on a state that others have left behind.
_KEPT_STATES = 3


class Generation:
    """Its lists only grow, and each state reads no further than they reached in its time."""

    def __init__(self, notes: Iterable[Note]) -> None:
        #: As each was first read. Ask a state whether one is hidden.
        self.notes = list(notes)
        self.places = {note.id: at for at, note in enumerate(self.notes)}
        #: For each append, the places of the notes that it added, hid or showed, and their trails.
        self.touched: list[list[int]] = []
        self._lookups: dict[Keys, tuple[int, dict[str, list[int]]]] = {}
        self._lock = threading.Lock()

    def extend(self, notes: Iterable[Note]) -> None:
        for note in notes:
            self.places[note.id] = len(self.notes)
            self.notes.append(note)

    def having(self, keys: Keys, key: str, size: int) -> list[int]:
        """The places, among the first ``size``, of the notes that have a key."""
        with self._lock:
            done, found = self._lookups.get(keys, (0, {}))
            for at in range(done, size):
                for one in keys(self.notes[at]):
                    found.setdefault(one, []).append(at)
            self._lookups[keys] = max(done, size), found
            return [at for at in found.get(key, ()) if at < size]


class Derived(Generic[_T]):
    """Keeps something that is made from a state, so that the next state's can start from it."""

    def __init__(self) -> None:
        self._kept: WeakKeyDictionary[Generation, dict[int, _T]] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def at(self, generation: Generation, step: int, make: Callable[[int, _T | None], _T]) -> _T:
        """``make`` gets an earlier step and its value, if any, which it must leave unchanged."""
        with self._lock:
            kept = self._kept.setdefault(generation, {})
            if step not in kept:
                earlier = max((one for one in kept if one < step), default=-1)
                kept[step] = make(earlier, kept.get(earlier))
            value = kept[step]
            if len(kept) > _KEPT_STATES:
                del kept[min(kept)]
            return value


_V = TypeVar("_V")
#: Each change copies the earlier ones, so beyond this many they are folded into a new dictionary.
_MOST_CHANGES = 512


class _Overlay(Mapping[str, _V]):
    def __init__(self, base: Mapping[str, _V], changes: dict[str, _V]) -> None:
        self.base, self.changes = base, changes

    def __getitem__(self, key: str) -> _V:
        return self.changes[key] if key in self.changes else self.base[key]

    def __iter__(self) -> Iterator[str]:
        yield from self.base
        yield from (key for key in self.changes if key not in self.base)

    def __len__(self) -> int:
        return len(self.base) + sum(key not in self.base for key in self.changes)

    def values(self) -> ValuesView[_V]:
        """Merging is much faster than the inherited look-up of each key."""
        return {**self.base, **self.changes}.values()


def updated(old: Mapping[str, _V], changes: dict[str, _V]) -> Mapping[str, _V]:
    """The same as ``old | changes``."""
    if isinstance(old, _Overlay):
        changes = old.changes | changes
        old = old.base
    return _Overlay(old, changes) if len(changes) <= _MOST_CHANGES else {**old, **changes}
