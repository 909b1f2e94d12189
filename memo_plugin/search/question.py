"""What a searcher is given, and what it gives back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Generic, Self, TypeVar

from pyroaring import FrozenBitMap

from memo_plugin.actions import edits
from memo_plugin.context import Context
from memo_plugin.errors import Argument, Invalid, TooLarge
from memo_plugin.model import Speaker
from memo_plugin.rank.ranking import Options, Ranked
from memo_plugin.results import Caveats
from memo_plugin.search.kinds import Kind
from memo_plugin.sessions.scope import Scope
from memo_plugin.text import intents
from memo_plugin.text.dates.bounds import asked_period, bounds
from memo_plugin.viewpoint import Viewpoint

#: The support of a hit that leaves no doubt.
CERTAIN = 3.0
MAX_QUERY_CHARS = 100_000
LINE_CHARS = 240

_Hit = TypeVar("_Hit")


@dataclass(frozen=True)
class Question:
    """A search, with its arguments checked."""

    text: str
    scope: Scope
    limit: int
    #: The most that a snippet may have. Without it, a passage is shown whole.
    snippet_chars: int | None = None
    kind: Kind = "history"
    #: Search within this session alone.
    session_id: str | None = None
    tags: tuple[str, ...] = ()
    explain: bool = False
    #: How many hits the earlier pages had. What comes beside the hits is on the first page alone.
    offset: int = 0
    #: It asked where the work stopped, and ``text`` is only the topic of that work.
    resuming: bool = False
    #: Terms that another searcher found as they were typed, and that are therefore no typos.
    spelled_right: frozenset[str] = frozenset()
    #: It is asked at each keystroke. Its last word may be unfinished, no index of the repository is
    #: built for it, and a listing does not say what landed.
    typing: bool = False

    @property
    def asked(self) -> bool:
        """Without words, a search lists the newest things."""
        return bool(self.text.strip())

    @property
    def line_chars(self) -> int:
        """The length of a snippet that is no passage, as in a listing."""
        return self.snippet_chars or LINE_CHARS

    @property
    def everywhere(self) -> bool:
        return self.scope.project is None

    def options(self, view: Viewpoint) -> Options:
        return Options(
            self.limit,
            view.caller.now,
            view.settings.disabled_signals,
            self.spelled_right,
            self.typing,
        )

    def understood(self) -> "Question":
        """The question to search by. One about where the work stopped becomes its topic."""
        if len(self.text) > MAX_QUERY_CHARS:
            raise TooLarge(
                "The ",
                Argument("query"),
                f" is over {MAX_QUERY_CHARS:,} characters.",
                hint="Give the part that matters.",
            )
        if self.offset and (self.kind == "code" or (self.kind == "documents" and self.asked)):
            raise Invalid(
                Argument("offset"),
                " pages sessions, commands and the list of documents.",
                hint="Raise the limit instead.",
            )
        topic = (
            intents.resumed_topic(self.text)
            if self.kind == "history" and not self.session_id
            else None
        )
        return self if topic is None else replace(self, text=topic, resuming=True)

    def dated(self, now: datetime) -> "Question":
        """One that names a period and no topic becomes the listing of that period."""
        if self.kind != "history" or not (period := asked_period(self.text, now)):
            return self
        return replace(self, text="", scope=self.scope.within(*period))


@dataclass
class Findings(Generic[_Hit]):
    """What one kind of memory has for a question."""

    hits: list[_Hit]
    #: How well the best hit bears out the question. The ``confidence`` comes from it.
    support: float = 0.0
    #: Misspelled words, and what was searched for instead.
    corrections: dict[str, str] = field(default_factory=dict)
    caveats: Caveats = field(default_factory=Caveats)
    #: The question's terms that this part of the scope holds as they were typed.
    held: frozenset[str] = frozenset()
    #: In a listing, how many hits all its pages have.
    total: int | None = None

    @classmethod
    def ranked(cls, hits: list[_Hit], ranking: Ranked, warnings: Sequence[str] = ()) -> Self:
        found = cls(hits, ranking.support, ranking.query.corrections if ranking.support else {})
        found.held = ranking.query.held
        found.caveats.warn(*warnings)
        if ranking.cut_short:
            found.caveats.warn("Not every message was checked for the quote; add rarer words")
        return found

    @classmethod
    def listed(cls, hits: list[_Hit], total: int | None = None) -> Self:
        """A listing of the newest things leaves no doubt, unless it is empty."""
        return cls(hits, support=CERTAIN if hits else 0.0, total=total)


def narrowed(
    context: Context,
    scope: str,
    *,
    since: str | float | None = None,
    until: str | float | None = None,
    host: str | None = None,
    branch: str | None = None,
    path: str | None = None,
    role: Speaker | None = None,
) -> Scope:
    """The scope that some filters mean, as a caller spells them. ``path`` is the project's own."""
    now = context.caller.now
    start, end = _bounds("since", since, now)[0], _bounds("until", until, now)[1]
    if start is not None and end is not None and start > end:
        raise Invalid(Argument("since"), " is after ", Argument("until"), ".", hint="Swap them.")
    found = replace(context.sessions.scope(scope, start, end), branch=branch, role=role)
    if host is None and path is None:
        return found
    with context.history.archive.reading() as reader:
        among = None if path is None else FrozenBitMap(edits.editing_under(reader, path))
        stored = reader.hosts()
    if host is not None and host not in stored:
        host = _host(host, [*stored, *context.plugins.sources, *context.plugins.hosts, "import"])
    return replace(found, host=host, among=among)


def _bounds(name: str, value: str | float | None, now: datetime) -> tuple[int | None, int | None]:
    if value is None or value == "":
        return None, None
    try:
        return bounds(value, now)
    except ValueError:
        raise Invalid(
            Argument(name),
            f" must be an ISO date or time such as 2026-05-08, not {value!r:.60}.",
            hint="It may also be yesterday, last week or 7d.",
        ) from None


def _host(given: str, known: list[str]) -> str:
    spelled = re.sub(r"[\s_]+", "-", given.strip().casefold())
    for host in known:
        if spelled == host.casefold():
            return host
    raise Invalid(
        Argument("host"), f" must be one of {', '.join(dict.fromkeys(known))}, not {given!r:.60}."
    )
