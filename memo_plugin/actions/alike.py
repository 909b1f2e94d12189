"""The failures that hold a pasted error."""

import math
from collections import Counter
from collections.abc import Callable
from difflib import SequenceMatcher
from typing import NamedTuple

from memo_plugin.store import action_table
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import failures, fingerprints
from memo_plugin.text.failures import Shape

_MOST_LINES, _MOST_READ, _MOST_CANDIDATES = 60, 2000, 60
#: So many of the pasted lines are looked for as they stand, and one of this length is no chance.
_MOST_VERBATIM, _VERBATIM_CHARS = 5, 30
#: Two lines are the same error if one run of words makes up this share of one of them.
_MOST_OF_IT = 0.8
#: A run of this many words is no chance, however long the other line is.
_LONG_RUN = 5
#: A failure must account for this share of what is telling in the paste.
_ENOUGH = 0.5


class Match(NamedTuple):
    """A failure, how well it matches, and the lines of it that do."""

    score: float
    action: StoredAction
    lines: list[str]


def failures_like(
    reader: Reader, pasted: str, allows: Callable[[StoredAction], bool]
) -> list[Match]:
    """The best first. An ordinary question finds none."""
    rows = [row for row in failures.salient_lines(failures.window(pasted)).split("\n") if row]
    rows = [row for row in rows if failures.is_salient(row)] or rows
    shapes = {row: failures.shape(row) for row in rows[:_MOST_LINES]}
    shapes = {row: shape for row, shape in shapes.items() if shape.words}
    words = {
        word: fingerprints.error_word(word) for shape in shapes.values() for word in shape.words
    }
    holders = action_table.holding(reader, words.values())
    if not holders:
        return []
    # A word that few failures hold says the most, and one that none holds says that this is new.
    most = max(map(len, holders.values())) + 1
    rarity = {
        word: math.log(1 + most / (1 + len(holders.get(fingerprint, ()))))
        for word, fingerprint in words.items()
    }
    weights = {row: sum(rarity[word] for word in set(shape.words)) for row, shape in shapes.items()}
    held: Counter[int] = Counter()
    for word, fingerprint in words.items():
        held.update(dict.fromkeys(holders.get(fingerprint, ()), round(100 * rarity[word])))
    floor = 100 * _ENOUGH * _MOST_OF_IT * sum(rarity.values()) / 2
    likely = [number for number, weight in held.most_common(_MOST_READ) if weight >= floor]
    # A line that is mostly a path has few words, and many failures hold those.
    whole_rows = [row.strip() for row in shapes][:_MOST_VERBATIM]
    actions = sorted(
        filter(allows, action_table.numbered(reader, likely)),
        key=lambda one: (sum(row in one.failure for row in whole_rows), held[one.number], one.time),
    )
    found = (_match(action, shapes, weights) for action in actions[-_MOST_CANDIDATES:])
    return sorted(filter(None, found), key=lambda one: (one.score, one.action.time), reverse=True)


def _match(
    action: StoredAction, pasted: dict[str, Shape], weights: dict[str, float]
) -> Match | None:
    theirs = {line: failures.shape(line) for line in action.failure.split("\n")}
    score, explained, lines = 0.0, 0.0, []
    for row, shape in pasted.items():
        scored = ((_likeness(row, shape, line, other), line) for line, other in theirs.items())
        likeness, line = max(scored)
        if likeness:
            score += likeness * weights[row]
            explained += weights[row]
            lines.append(line)
    whole = sum(weights.values())
    if explained < _ENOUGH * whole:
        return None
    return Match(round(score / whole, 3), action, list(dict.fromkeys(lines)))


def _likeness(row: str, shape: Shape, line: str, other: Shape) -> float:
    """0 for another error. Among equals, the same file and then the very same line come first."""
    ours, theirs = shape.words, other.words
    if len(set(ours) & set(theirs)) < _MOST_OF_IT / 2 * min(len(set(ours)), len(set(theirs))):
        return 0
    run = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match().size
    same_file = not shape.files.isdisjoint(other.files)
    is_verbatim = row.strip() == line.strip() and len(row) >= _VERBATIM_CHARS
    if run < 2 and not (run and same_file) and not is_verbatim:
        return 0
    # The paste may be the end of a line, or a question with the line in it.
    part = run >= _MOST_OF_IT * len(ours) and (
        run >= _LONG_RUN or run >= 0.6 * len(theirs) or (failures.is_salient(row) and run > 2)
    )
    quoted = (
        run >= _MOST_OF_IT * len(theirs)
        and failures.is_salient(line)
        and (run > 2 or 3 * run >= len(ours))
    )
    if not (part or quoted or is_verbatim):
        return 0
    return (
        2 * run / (len(ours) + len(theirs)) + 0.2 * same_file + 0.1 * (row.strip() == line.strip())
    )
