"""Fits pieces of text into a budget. This is ``memo_plugin.fit``; docs/plugins.md shows its use."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from memo_plugin.errors import TooLarge

Size = Callable[[str], float]
#: Takes the previous summary, the units that leave and the room, and gives the next summary.
Summarize = Callable[[str | None, list["Unit"], float], str]


@dataclass(frozen=True)
class Unit:
    """A piece of text that is kept, shortened or dropped as a whole."""

    text: str
    #: What may stand in for the text, best first.
    shorter: Sequence[str] = ()
    #: A pinned unit is never dropped, nor is its group. It may be shortened.
    pinned: bool = False
    #: Units with equal groups stay or go together.
    group: Hashable | None = None
    #: Lower priorities go first, and among equals the earlier units.
    priority: float = 0
    #: Anything of the caller's, such as the message that the text came from.
    data: Any = None

    def __post_init__(self) -> None:
        # A string is a sequence too, and would be shortened to its first letter.
        forms = (self.shorter,) if isinstance(self.shorter, str) else tuple(self.shorter)
        object.__setattr__(self, "shorter", forms)
        for form in (self.text, *forms):
            if not isinstance(form, str):
                raise TypeError(
                    f"A unit's text must be a str, not {type(form).__name__}. "
                    "Pass other things as Unit(text, data=thing)."
                )


@dataclass(frozen=True)
class Kept:
    """A unit that stays, in the form that was chosen for it."""

    unit: Unit
    text: str
    #: 0 for the whole text, 1 for the first of ``shorter``, and so on.
    level: int
    #: The unit's position among those given.
    index: int


@dataclass(frozen=True)
class Fitted:
    """What stays and what goes, both in the order given."""

    kept: list[Kept]
    dropped: list[Unit]
    #: The size of what is kept, with the summary.
    size: float
    summary: str | None = None
    #: Whether the summariser wrote more than its room, and the end was cut off.
    summary_cut: bool = False

    @property
    def texts(self) -> list[str]:
        """The kept texts, with the summary after the pinned ones that open them."""
        texts = [kept.text for kept in self.kept]
        if self.summary:
            opening = list(takewhile(lambda kept: kept.unit.pinned, self.kept))
            texts.insert(len(opening), self.summary)
        return texts


def fit(
    units: Iterable[Unit | str],
    budget: float,
    *,
    size: Size = len,
    gaps: bool = True,
    summarize: Summarize | None = None,
    summary: str | None = None,
    summary_budget: float | None = None,
) -> Fitted:
    """Choose what to keep of ``units``, so that the sizes add up to at most ``budget``.

    Nothing is dropped that shortening could make room for. With ``gaps``, a unit that is too
    large is passed over for lesser ones; without, all lesser ones go with it.

    With ``summarize``, the last units stay whole, and the rest are folded with the previous
    ``summary`` into a new one. ``summary_budget`` is set aside for it, by default a quarter.

    Raises ``MemoError`` if the pinned units do not fit even at their shortest.
    """
    if isinstance(units, str):
        raise TypeError("fit takes a list of units, not one str. Pass [text].")
    for name, amount in (("budget", budget), ("summary_budget", summary_budget)):
        if amount is not None and not amount >= 0:
            raise ValueError(f"{name} must be 0 or more, not {amount}.")
    plan = _Plan([unit if isinstance(unit, Unit) else Unit(unit) for unit in units], size)
    summary_size = size(summary) if summary else 0
    if summarize is None or plan.whole_size() + summary_size <= budget:
        # With nothing to rewrite it, a summary is as good as pinned.
        plan.used = summary_size
        plan.keep_pinned(budget)
        plan.keep_most(budget, gaps)
        return Fitted(plan.kept(), plan.dropped(), plan.used, summary)

    plan.keep_pinned(budget)
    plan.keep_last(budget - (budget // 4 if summary_budget is None else summary_budget))
    room = budget - plan.used
    if not plan.dropped() and summary_size <= room:
        return Fitted(plan.kept(), [], plan.used + summary_size, summary)
    written = summarize(summary, plan.dropped(), room)
    if not isinstance(written, str):
        raise TypeError(f"summarize must return a str, not {type(written).__name__}.")
    summary = _cut(written, room, size)
    used = plan.used + (size(summary) if summary else 0)
    return Fitted(plan.kept(), plan.dropped(), used, summary, summary != written)


class _Plan:
    """The choice so far. Units are known by their positions, and each form is measured once."""

    def __init__(self, units: list[Unit], size: Size) -> None:
        self.used: float = 0
        self._units = units
        self._sizes = [[size(form) for form in (unit.text, *unit.shorter)] for unit in units]
        self._levels: dict[int, int] = {}
        self._pinned: list[int] = []
        #: The groups that may be dropped, the most wanted first.
        self._groups: list[list[int]] = []
        for group in sorted(_groups(units), key=self._rank, reverse=True):
            if any(units[index].pinned for index in group):
                self._pinned += group
            else:
                self._groups.append(group)

    def whole_size(self) -> float:
        return sum(sizes[0] for sizes in self._sizes)

    def keep_pinned(self, budget: float) -> None:
        if not self._keep(self._pinned, budget):
            needed = self.used + sum(min(self._sizes[index]) for index in self._pinned)
            raise TooLarge(
                f"What is pinned needs {needed:,} at its shortest, and the budget is {budget:,}.",
                hint="Raise the budget, pin less, or give the pinned units shorter forms.",
            )

    def keep_most(self, budget: float, gaps: bool) -> None:
        for group in self._groups:
            if not self._keep(group, budget) and not gaps:
                break
        self._lengthen(self._levels, budget)

    def keep_last(self, budget: float) -> None:
        # Only the newest turn may be shortened, since a loop cannot go on without it.
        has_newest = bool(self._groups) and self._keep(self._groups[0], budget)
        self._lengthen(self._levels, budget)
        if has_newest:
            for group in self._groups[1:]:
                if not self._keep(group, budget, whole=True):
                    break

    def kept(self) -> list[Kept]:
        return [
            Kept(unit, (unit.text, *unit.shorter)[level], level, index)
            for index, unit in enumerate(self._units)
            if (level := self._levels.get(index)) is not None
        ]

    def dropped(self) -> list[Unit]:
        return [unit for index, unit in enumerate(self._units) if index not in self._levels]

    def _rank(self, group: list[int]) -> tuple[float, int]:
        return max(self._units[index].priority for index in group), group[-1]

    def _keep(self, group: list[int], budget: float, *, whole: bool = False) -> bool:
        """Keep the group, at its shortest unless ``whole``, if there is room."""
        levels, used = {}, self.used
        for index in group:
            sizes = self._sizes[index]
            levels[index] = 0 if whole else sizes.index(min(sizes))
            used += sizes[levels[index]]
        if used > budget:
            return False
        self._levels |= levels
        self.used = used
        return True

    def _lengthen(self, indexes: Iterable[int], budget: float) -> None:
        """Give each unit its best form that there is room for, the most wanted unit first."""
        for index in sorted(indexes, key=lambda index: self._rank([index]), reverse=True):
            sizes, now = self._sizes[index], self._levels[index]
            for level in range(now):
                used = self.used - sizes[now] + sizes[level]
                if used <= budget:
                    self._levels[index], self.used = level, used
                    break


def _groups(units: list[Unit]) -> list[list[int]]:
    alone: list[list[int]] = []
    named: dict[Hashable, list[int]] = {}
    for index, unit in enumerate(units):
        if unit.group is None:
            alone.append([index])
        else:
            named.setdefault(unit.group, []).append(index)
    return [*alone, *named.values()]


def _cut(text: str, room: float, size: Size) -> str:
    """The text, or as much of its start as fits."""
    if size(text) <= room:
        return text
    return text[: bisect_right(range(1, len(text)), room, key=lambda end: size(text[:end]))]
