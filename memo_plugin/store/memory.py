"""What every kind of thing remembered offers, so that upkeep need not know the kinds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import msgspec

from memo_plugin.model import Json
from memo_plugin.settings import Settings
from memo_plugin.store.projects import NOWHERE, Folders
from memo_plugin.store.records import Session
from memo_plugin.store.withheld import Cut, Withheld


@dataclass(frozen=True)
class Selection:
    """What a person chose to erase. With nothing set, it is everything."""

    id: str | None = None
    #: The paths of one project, in all its clones.
    projects: tuple[str, ...] = ()
    #: Folders that are excluded. Only what was stored from under them goes.
    excluded: Folders = NOWHERE

    @property
    def everything(self) -> bool:
        return self == Selection()

    def covers(self, project: str | None) -> bool:
        """Whether all of a project is chosen. One that lies below a chosen project is not."""
        return project in self.projects or self.excluded.holds(project)


class Item(NamedTuple):
    """Something that an erasure would remove, as the person is told of it."""

    id: str
    label: str
    detail: str = ""
    #: For a session, what goes of it.
    cut: Cut | None = None

    @property
    def whole(self) -> bool:
        return self.cut is None or self.cut.whole


@dataclass(frozen=True)
class Plan:
    """An erasure as it is shown to the person. Nothing goes that is not among its items."""

    selection: Selection
    #: When it was made. What is said later is not erased.
    time: int
    #: By the noun for each kind.
    items: dict[str, list[Item]]

    def ids(self, noun: str) -> set[str]:
        return {item.id for item in self.items.get(noun, ())}


@dataclass(frozen=True)
class Erasure:
    """What is recorded as erased, and may still be in some file."""

    record: Withheld
    #: The wholly erased sessions that the archive still holds.
    sessions: list[Session]
    #: What was chosen, unless this finishes the work of another process. The record names no
    #: folder, so only by this are the names of folders found, and what belongs to no one thing.
    selection: Selection | None = None

    @property
    def purge(self) -> bool:
        return self.selection is not None and self.selection.everything

    def covers(self, project: str | None) -> bool:
        return self.selection is not None and self.selection.covers(project)


class Restorer(Protocol):
    """Takes one kind's lines of an export back in."""

    #: The tagged structs of those lines.
    records: tuple[type[msgspec.Struct], ...]

    def take(self, record: Any) -> None:
        """Raises ``ValueError`` for a line that cannot be right."""

    def finish(self) -> Json:
        """Store what is left, and return counts for the import's reply."""


class Memory(ABC):
    """One kind of thing that a home holds.

    Erasing has two steps, so that a crash can delay it but not undo it. ``tombstone`` writes into
    the record what a plan lists, and ``erase`` acts on the record, as often as it takes.
    """

    #: What one of its items is called, if a person can name and count them.
    noun: str | None = None
    #: Most homes have none of it, so it is mentioned only where there is some.
    optional = False

    def items(self, selection: Selection) -> list[Item]:
        return []

    @abstractmethod
    def tombstone(self, plan: Plan, record: Withheld) -> None: ...

    @abstractmethod
    def erase(self, erasure: Erasure) -> None: ...

    @abstractmethod
    def redact(self, patterns: Sequence[str]) -> Json:
        """Apply today's rules to what is stored. Returns counts of what changed."""

    def export(self, counts: Json) -> Iterator[msgspec.Struct]:
        """Its lines of an export, whose numbers go in ``counts``. A derived kind has none."""
        return iter(())

    def restorer(self, settings: Settings) -> Restorer | None:
        return None
