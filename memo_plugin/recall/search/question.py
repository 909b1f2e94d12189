"""What a searcher is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from memo_plugin.model import Json
from memo_plugin.rank.rankers import Options, Ranked
from memo_plugin.recall.context import Context
from memo_plugin.sessions.scope import Scope

#: The support of a hit that leaves no doubt.
CERTAIN = 2.0


@dataclass(frozen=True)
class Question:
    """A search, with its arguments checked."""

    text: str
    scope: Scope
    limit: int
    snippet_chars: int
    #: Search within this session alone.
    session_id: str | None = None
    tags: tuple[str, ...] = ()
    explain: bool = False
    #: It asked where the work stopped, and ``text`` is only the topic of that work.
    resuming: bool = False
    #: Terms that another searcher found as they were typed, and that are therefore no typos.
    spelled_right: frozenset[str] = frozenset()

    @property
    def asked(self) -> bool:
        """Without words, a search lists the newest things."""
        return bool(self.text.strip())

    def options(self, context: Context) -> Options:
        disabled = context.settings.disabled_signals
        return Options(self.limit, context.caller.now, disabled, self.spelled_right)


@dataclass
class Findings:
    """One searcher's part of the reply."""

    hits: list[Json]
    #: How well the best hit bears out the question. The reply's ``confidence`` comes from it.
    support: float = 0.0
    #: Misspelled words, and what was searched for instead.
    corrections: dict[str, str] = field(default_factory=dict)
    #: Further fields for the reply, such as ``indexing`` and ``warnings``.
    caveats: Json = field(default_factory=dict)
    #: The question's terms that this part of the scope holds as they were typed.
    held: frozenset[str] = frozenset()

    @classmethod
    def ranked(cls, hits: list[Json], ranking: Ranked, warnings: Sequence[str] = ()) -> "Findings":
        found = cls(hits, ranking.support, ranking.query.corrections if ranking.support else {})
        found.held = ranking.query.held
        if ranking.cut_short:
            warnings = [*warnings, "Not every message was checked for the quote; add rarer words"]
        if warnings:
            found.caveats["warnings"] = list(warnings)
        return found

    @classmethod
    def listed(cls, hits: list[Json]) -> "Findings":
        """A listing of the newest things leaves no doubt, unless it is empty."""
        return cls(hits, support=1.0 if hits else 0.0)


Searcher = Callable[[Context, Question], Findings]
