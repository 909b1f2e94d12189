"""How likely a change is to break something, for the whole reply and for each changed file."""

from collections.abc import Iterable

from memo_plugin.code.resolve.mentions import Use
from memo_plugin.code.resolve.occurrences import is_document

_LOW, _MEDIUM = 2, 10
#: The riskiest first. What cannot be seen may be worse than what is known to be little.
ORDER = ("high", "medium", "unknown", "low")


def count(uses: Iterable[Use]) -> int:
    """The lines that may break. A document that names a symbol cannot."""
    return len({(use.path, use.line) for use in uses if not is_document(use.path)})


def level(users: int, *, seen: bool) -> str:
    """``seen`` says that nothing is known to be hidden, so that few users mean little risk."""
    if users > _MEDIUM:
        return "high"
    if users > _LOW:
        return "medium"
    return "low" if seen else "unknown"
