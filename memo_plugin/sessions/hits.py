"""Sessions and messages as replies show them."""

from typing import Literal

from msgspec import UNSET, UnsetType

from memo_plugin.results import Result

Mode = Literal["phrase", "terms", "meaning", "recent"]


class Event(Result):
    """A passage of one message. One without a ``worth`` belongs to the passage before it."""

    seq: int
    role: str
    time: int
    snippet: str
    rewound: bool = False
    #: The later message that says that this no longer holds, as ``SESSION:SEQ``.
    reversed_by: str | None = None
    #: By this a reply's room is shared out. No reply shows it.
    worth: float | None = None


class Failure(Result):
    """A command that failed, with the part of its output that says why."""

    command: str
    exit: int | None
    text: str
    seq: int | None = None


class FixView(Result):
    """Where a failed command then passed, and what was done in between."""

    seq: int
    commands: list[str]
    files: list[str]


class Landed(Result):
    """Whether a session's lines are in the checked-out branch."""

    status: Literal["kept", "partly", "removed", "never"]
    #: The commit that brought most of them, or that took most of them away.
    commit: str | None = None

    @property
    def is_abandoned(self) -> bool:
        return self.status in ("removed", "never")


class Drift(Result):
    """The snippet's names that the code no longer has."""

    gone: list[str]


class ReplacedNote(Result):
    id: str
    replaced_by: str


class SessionHit(Result, kw_only=True):
    """A session, shown at one of its messages. docs/tools.md explains each field."""

    session_id: str
    host: str
    title: str
    date: str
    mode: Mode
    member: str | None = None
    subagent: bool = False
    seq: int
    role: str
    time: int | None = None
    snippet: str
    rewound: bool = False
    reversed_by: str | None = None
    branch: str | None = None
    project: str | UnsetType | None = UNSET
    events: list[Event] = []
    outcome: str | None = None
    folded: int | None = None
    matched: str | None = None
    error: Failure | None = None
    fix: FixView | None = None
    edited: str | None = None
    basis: str | None = None
    why: dict[str, float] | None = None
    landed: Landed | None = None
    drift: Drift | None = None
    replaced_notes: list[ReplacedNote] = []
    #: As for an event. A hit without it is shown in any case.
    worth: float | None = None
