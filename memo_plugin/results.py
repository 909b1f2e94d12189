"""What typed results have in common. Only ``tools/`` turns one into JSON."""

from collections.abc import Mapping
from typing import Any, Self

from msgspec import Struct

from memo_plugin.errors import Notice


class Result(Struct, rename="camel", omit_defaults=True):
    """A reply names its fields in camel case, and leaves out those that have their default."""


class Indexing(Result):
    """How far an unfinished index has come."""

    indexed: int
    total: int


class Caveats(Result, kw_only=True):
    """Whatever makes an answer less than complete."""

    indexing: Indexing | None = None
    #: How many files of the code were not read, by the reason.
    skipped: dict[str, int] = {}
    warnings: list[str | Notice] = []

    def warn(self, *warnings: str | Notice) -> None:
        self.warnings = list(dict.fromkeys([*self.warnings, *warnings]))

    def absorb(self, other: "Caveats") -> None:
        self.indexing = other.indexing or self.indexing
        self.skipped = other.skipped or self.skipped
        self.warn(*other.warnings)


class Location(Result, kw_only=True):
    """A line of a file, and the symbol that it lies in."""

    path: str
    line: int
    #: In a notebook.
    cell: int | None = None
    symbol: str | None

    @classmethod
    def at(cls, path: str, where: Mapping[str, int], symbol: str | None, **more: Any) -> Self:
        """``where`` is as ``Tree.place`` gives it."""
        return cls(path=path, line=where["line"], cell=where.get("cell"), symbol=symbol, **more)
