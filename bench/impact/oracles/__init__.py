"""What the references in a package really are. Nothing here imports Memo."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

#: A path relative to the package's root, and a line from 1.
Place = tuple[str, int]
Verdict = Literal["agrees", "differs", "silent"]


@dataclass(frozen=True)
class Oracle:
    """Symbols are written ``path::Qualified.name``."""

    uses: dict[str, set[Place]]
    judge: Callable[[str, Place], Verdict]
    #: Whether ``uses`` come from a run, and so are independent of ``judge``.
    traced: bool = False


def short_name(symbol: str) -> str:
    return symbol.rpartition("::")[2].rpartition(".")[2]
