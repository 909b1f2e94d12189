"""Memo gives a coding agent a memory of its past sessions and decisions."""

from typing import TYPE_CHECKING

from memo_plugin.errors import MemoError

if TYPE_CHECKING:
    from memo_plugin.app import Memo

__all__ = ["Memo", "MemoError"]
__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    # Commands that need no index must not pay for importing it.
    if name == "Memo":
        from memo_plugin.app import Memo

        return Memo
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
