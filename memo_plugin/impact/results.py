"""The impact of a change. It may overcount with a label, but never undercounts silently."""

from collections.abc import Iterable
from typing import Any, Literal

from memo_plugin.actions.origins import Origin
from memo_plugin.code.resolve.mentions import Use
from memo_plugin.code.resolve.occurrences import is_document
from memo_plugin.errors import Notice
from memo_plugin.notes.views import NoteView
from memo_plugin.results import Caveats, Location, Result
from memo_plugin.sessions.hits import SessionHit

#: The riskiest first. What cannot be seen may be worse than what is known to be little.
Risk = Literal["high", "medium", "unknown", "low"]
_LOW, _MEDIUM = 2, 10


class Place(Location, kw_only=True):
    """A definition, or a use of one. docs/impact.md says which list has which fields."""

    kind: str | None = None
    complexity: int | None = None
    change: str | None = None
    depth: int | None = None
    relation: str | None = None
    #: Why it is only possibly meant.
    reason: str | None = None
    #: For a definition of the past: where it is today if elsewhere, or that it is not found.
    now: Location | None = None
    gone: bool = False


class ChangedFile(Result):
    path: str
    change: str


class FileRisk(ChangedFile):
    risk: Risk
    symbols: int
    users: int


class TestCounts(Result):
    sure: int
    possible: int


class TestGroup(Result):
    """Tests that one would run together: a file, or a folder."""

    path: str
    sure: int
    possible: int
    depth: int


class Impact(Caveats, kw_only=True):
    summary: list[FileRisk] | None = None
    definitions: list[Place]
    callers: list[Place]
    possible: list[Place]
    tests: list[Place]
    implementations: list[Place]
    test_counts: TestCounts | None = None
    test_groups: list[TestGroup] | None = None
    reexports: list[Place] | None = None
    callees: list[Place]
    files: list[ChangedFile] | None = None
    ambiguous: bool = False
    suggestions: list[str] | None = None
    risk: Risk
    #: What cannot be seen.
    hedges: list[str | Notice]
    origins: list[Origin] = []
    notes: list[NoteView]
    #: The full length of each of ``lists``.
    counts: dict[str, int]
    history: list[SessionHit]
    #: As in a ``History``. The tool says it in a warning.
    more_editors: int = 0

    def lists(self) -> dict[str, list[Any]]:
        """The lists that may be cut, by their names in a reply."""
        every: dict[str, list[Any] | None] = {
            "summary": self.summary,
            "definitions": self.definitions,
            "callers": self.callers,
            "possible": self.possible,
            "implementations": self.implementations,
            "callees": self.callees,
            "tests": self.tests,
            "testGroups": self.test_groups,
            "reexports": self.reexports,
            "files": self.files,
            "notes": self.notes,
        }
        return {name: items for name, items in every.items() if items is not None}


def count_users(uses: Iterable[Use]) -> int:
    """The lines that may break. A document that names a symbol cannot."""
    return len({(use.path, use.line) for use in uses if not is_document(use.path)})


def risk_of(users: int, *, seen: bool) -> Risk:
    """``seen`` says that nothing is known to be hidden, so that few users mean little risk."""
    if users > _MEDIUM:
        return "high"
    if users > _LOW:
        return "medium"
    return "low" if seen else "unknown"
