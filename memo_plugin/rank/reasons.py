"""For a question that asks why, finds the passages that give a reason."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from memo_plugin.text import intents
from memo_plugin.text.matches import Match

#: What a reason is for is usually named just before its cue, and sometimes just after.
_BEFORE_CHARS, _AFTER_CHARS = 200, 160
#: Of a snippet, this much goes to what follows the cue.
_ANSWER_SHARE = 0.55


class Reason(NamedTuple):
    """A cue such as "because", and how much of the question stands around it."""

    weight: float
    start: int

    def span(self, chars: int) -> tuple[int, int]:
        after = int(chars * _ANSWER_SHARE)
        return max(0, self.start - (chars - after) // 2), self.start + after


def best(text: str, matches: Sequence[Match], weights: Sequence[float]) -> Reason:
    """The weight is 0 if the text gives no reason near any word of the question."""
    found, starts = Reason(0.0, 0), [match.start for match in matches]
    for start, end in intents.reason_cues(text):
        near = matches[
            bisect_left(starts, start - _BEFORE_CHARS) : bisect_left(starts, end + _AFTER_CHARS)
        ]
        # A question that has "instead of" in it must not find its reason in those very words.
        concepts = sorted({match.concept for match in near if not start <= match.start < end})
        if (weight := sum(weights[concept] for concept in concepts)) > found.weight:
            found = Reason(weight, start)
    return found
