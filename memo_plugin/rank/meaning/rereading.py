"""What the cross-encoder makes of one hit's passages."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from memo_plugin.rank.meaning.passages import Passage
from memo_plugin.rank.ranker import Hit

#: Gives the logit for a question and a passage.
Reader = Callable[[str, str], float]

#: The cross-encoder's logits lie within about this distance of 0.
_LOGIT_RANGE = 11.5
#: The higher this is, the more a second good passage adds to the best one.
_SOFTNESS = 3.0
#: By how many logits a passage must beat the one that the words chose, to be shown in its place.
_MARGIN = 1.0


@dataclass
class Rereading:
    """A hit, with its passages in the order in which they are worth reading."""

    hit: Hit
    passages: list[Passage]

    def read(self, reader: Reader, question: str, most: int) -> None:
        for passage in self.passages[:most]:
            if passage.logit is None:
                passage.logit = reader(question, passage.text)

    @property
    def logits(self) -> dict[int, float]:
        """By document, for the passages that have been read."""
        return {one.doc: one.logit for one in self.passages if one.logit is not None}

    def signal(self) -> float:
        """A soft maximum of the logits, from 0 to 1."""
        if not self.logits:
            return 0.0
        odds = sum(math.exp(logit / _SOFTNESS) for logit in self.logits.values())
        return min(1.0, max(0.0, 0.5 + _SOFTNESS * math.log(odds) / (2 * _LOGIT_RANGE)))

    def best_doc(self, may_lead: Callable[[int], bool]) -> int:
        """The document to show first."""
        first, logits = self.hit.docs[0], self.logits
        rival = max(filter(may_lead, logits), key=logits.__getitem__, default=first)
        beaten = logits.get(rival, -math.inf) > logits.get(first, -_LOGIT_RANGE / 2) + _MARGIN
        return rival if beaten else first
