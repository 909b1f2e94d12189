"""What follows from the cross-encoder's logits for one hit's passages."""

import math
from collections.abc import Collection

#: The logits lie within about this distance of 0.
_RANGE = 11.5
#: The higher this is, the more a second good passage adds to the best one.
_SOFTNESS = 3.0
#: By how many logits a passage must beat the one that the words chose, to be shown in its place.
_MARGIN = 1.0


def signal(logits: Collection[float]) -> float:
    """A soft maximum of the logits, from 0 to 1."""
    if not logits:
        return 0.0
    odds = sum(math.exp(logit / _SOFTNESS) for logit in logits)
    return min(1.0, max(0.0, 0.5 + _SOFTNESS * math.log(odds) / (2 * _RANGE)))


def better(rivals: dict[int, float], shown: float | None) -> int | None:
    """The document that answers clearly better than the one shown, if there is any.

    ``shown`` is that one's logit. If it was not read, a rival must be at least a fair match.
    """
    bar = (-_RANGE / 2 if shown is None else shown) + _MARGIN
    return max((doc for doc in rivals if rivals[doc] > bar), key=rivals.__getitem__, default=None)
