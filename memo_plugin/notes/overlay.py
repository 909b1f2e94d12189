"""A large dictionary with a few changes, made without copying it or disturbing its readers."""

from collections.abc import Iterator, Mapping, ValuesView
from typing import TypeVar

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
