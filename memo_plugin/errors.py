"""Errors and notices. Each says what is wrong in parts, which a front end words for its reader."""

from collections.abc import Callable, Mapping
from enum import Enum
from typing import ClassVar, NamedTuple


class Argument(NamedTuple):
    """A tool's argument, where a sentence names it. A terminal calls it a flag, a page a field."""

    name: str


class Hint(Enum):
    """The mends that readers carry out in different ways, each as it is put to an agent."""

    WIDEN_SCOPE = 'Pass scope: "all" to look there.'
    SEARCH_FOR_ID = "Take the id from memo_search."
    LIST_DOCUMENTS = 'memo_search with kind "documents" lists them.'
    LIST_PROJECTS = "`memo projects` lists what is remembered."
    RELINK = "If it moved, `memo projects` shows from where, and `memo relink OLD NEW` mends it."
    NARROW_SEARCH = "Narrow the search, or use memo_read."
    SEARCH_CODE = 'Look for it with memo_search and kind: "code".'
    RESUME = "The user can run `memo resume`."
    TAKE_SEQ = "Take `seq` from a hit."


#: A sentence, whole or in parts.
Words = str | tuple[str | Argument, ...]


class Wording(NamedTuple):
    """How a front end names arguments, and the hints that it puts in its own way."""

    argument: Callable[[str], str] = "`{}`".format
    hints: Mapping[Hint, str] = {}

    def of(self, words: Words | Hint) -> str:
        if isinstance(words, Hint):
            return self.hints.get(words, words.value)
        parts = (words,) if isinstance(words, str) else words
        said = "".join(part if isinstance(part, str) else self.argument(*part) for part in parts)
        return said[:1].upper() + said[1:] if parts and isinstance(parts[0], Argument) else said


#: For agents and Python programs, which pass arguments by name.
FOR_AGENTS = Wording()


class Notice:
    """A problem and its mend. As a warning or a hedge, it stands beside an answer.

    It is no tuple or dataclass, so that an encoder must ask how to word it.
    """

    def __init__(self, *problem: str | Argument, hint: Words | Hint = "") -> None:
        self.problem, self.hint = problem, hint

    def worded(self, wording: Wording = FOR_AGENTS) -> str:
        return " ".join(filter(None, map(wording.of, (self.problem, self.hint))))


class MemoError(Exception):
    """Something went wrong. The message names the culprit and says what to do.

    ``culprit`` is the path, id or name at fault. It defaults to the first argument that the
    problem names. ``hint`` is the mend.
    """

    kind: ClassVar[str] = "failed"

    def __init__(
        self, *problem: str | Argument, culprit: object = None, hint: Words | Hint = ""
    ) -> None:
        self.problem = tuple(part if isinstance(part, Argument) else str(part) for part in problem)
        self.hint = hint
        named = (part.name for part in problem if isinstance(part, Argument))
        self.culprit = next(named, None) if culprit is None else str(culprit)
        super().__init__(self.worded())

    @property
    def notice(self) -> Notice:
        """The same words, for when the work goes on without what failed."""
        return Notice(*self.problem, hint=self.hint)

    def worded(self, wording: Wording = FOR_AGENTS) -> str:
        return self.notice.worded(wording)


class Invalid(MemoError):
    """An argument, a setting or a file is not as it must be."""

    kind = "invalid"


class NotFound(MemoError):
    """What was named does not exist."""

    kind = "not_found"


class OutOfScope(MemoError):
    """What was named exists, but in another project."""

    kind = "out_of_scope"


class Refused(MemoError):
    """A setting, a pause, a plugin or a server forbids it."""

    kind = "refused"


class TooLarge(MemoError):
    """The input is past a stated limit."""

    kind = "too_large"


class Unavailable(MemoError):
    """A disk, a program, an extra or a server that the work needs cannot be used."""

    kind = "unavailable"


class Busy(MemoError):
    """Another process held a lock for too long. Nothing is damaged."""

    kind = "busy"


class Damaged(MemoError):
    """Stored bytes are not what was written."""

    kind = "damaged"


class Cancelled(MemoError):
    """The caller gave up."""

    kind = "cancelled"


class PluginFault(MemoError):
    """A plugin broke its contract. Only its own part of the work is lost."""

    kind = "plugin_fault"
