"""Memo gives a coding agent a memory of its past sessions and decisions."""

from typing import TYPE_CHECKING

from memo_plugin.errors import MemoError

if TYPE_CHECKING:
    from memo_plugin.app import Memo
    from memo_plugin.budget import Fitted, Kept, Unit, fit

__all__ = ["Fitted", "Kept", "Memo", "MemoError", "Unit", "fit"]
__version__ = "0.3.0"


def __getattr__(name: str) -> object:
    # Commands that need no index must not pay for importing it.
    if name == "Memo":
        from memo_plugin.app import Memo

        return Memo
    if name in ("Fitted", "Kept", "Unit", "fit"):
        from memo_plugin import budget

        return getattr(budget, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
