"""What the references in a package really are. Nothing here imports Memo."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

#: A path relative to the package's root, and a line from 1.
Place = tuple[str, int]
Verdict = Literal["agrees", "differs", "silent"]


class Implementers(NamedTuple):
    """Where the implementations of an interface, or of one of its methods, are defined."""

    concrete: set[Place]
    #: Other interfaces that include it. It is right to list them, and right not to.
    abstract: set[Place]


@dataclass(frozen=True)
class Oracle:
    """Symbols are written ``path::Qualified.name``."""

    uses: dict[str, set[Place]]
    judge: Callable[[str, Place], Verdict]
    #: Whether ``uses`` come from a run, and so are independent of ``judge``.
    traced: bool = False
    #: The general cause, if there is one, that hides a use from anyone who only reads the source.
    explain: Callable[[str, Place], str | None] = lambda _symbol, _place: None
    implementers: dict[str, Implementers] = field(default_factory=dict)
    #: For a method, the uses of the interface methods that it implements.
    dispatched: dict[str, set[Place]] = field(default_factory=dict)


def short_name(symbol: str) -> str:
    return symbol.rpartition("::")[2].rpartition(".")[2]


def of_references(rows: Iterable[list[Any]]) -> Oracle:
    """From a compiler's ``[path, line, name, symbols]``, with no symbols where it cannot say."""
    uses: dict[str, set[Place]] = {}
    meant: set[tuple[str, Place]] = set()
    unknown: set[tuple[str, Place]] = set()
    for path, line, name, symbols in rows:
        if not symbols:
            unknown.add((name, (path, line)))
        for symbol in symbols:
            meant.add((symbol, (path, line)))
            if "::" in symbol and name != "super":
                uses.setdefault(symbol, set()).add((path, line))

    def judge(symbol: str, place: Place) -> Verdict:
        if (symbol, place) in meant:
            return "agrees"
        return "silent" if (short_name(symbol), place) in unknown else "differs"

    return Oracle(uses, judge)
