"""The signals that need a passage's text. They are added as those of ``signals.py`` are."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from pathlib import PureWindowsPath

from memo_plugin.rank.reading import Reader, Reading, Wording
from memo_plugin.text import intents, terms
from memo_plugin.text.patterns import lazy

#: Two matches so far apart are not adjacent, whatever stands between them, or not even close.
_ADJACENT_CHARS, _CLOSE_CHARS = 40, 15
#: A message this short that announces a step says nothing else.
_NARRATION_CHARS = 200
#: About a third of the words of running prose are stop words.
_STOP_SHARE = 1 / 3
#: A session whose files' names hold this many terms gets half the credit for any one of them.
_MANY_PATH_TERMS = 30
_ITEM = lazy(r"\n([ \t]*(?:[-*]|\d+\.) .*)")
_STOPS = frozenset(word.encode() for word in terms.STOPS)


def sentence(read: Reading) -> float:
    """How much of the question one sentence holds."""
    return read.in_one_sentence(read.weights)


def proximity(read: Reading) -> float:
    """How much of the question stands close to another of its words, in any order."""
    close = {
        concept
        for one, other in pairwise(read.matches)
        if one.concept != other.concept and other.start - one.end < _CLOSE_CHARS
        for concept in (one.concept, other.concept)
    }
    return sum([read.weights[concept] for concept in sorted(close)])


def adjacency(read: Reading) -> float:
    """How much of the question stands in its own order, with only stop words between."""
    paired = {
        concept
        for one, other in pairwise(read.matches)
        if other.concept == one.concept + 1
        and other.start - one.end < _ADJACENT_CHARS
        and terms.STOPS.issuperset(terms.wording(read.text[one.end : other.start]))
        for concept in (one.concept, other.concept)
    }
    return sum([read.weights[concept] for concept in sorted(paired)])


def reason(read: Reading) -> float:
    """Whether it gives reasons. That counts for more if the question asks why."""
    cues = read.wording.reasons
    return min(cues, 2) / 2 + bool(cues and read.asks_why) / 2


def negation(read: Wording) -> float:
    """Whether it says what is not so, as rules, causes and rejections do."""
    return float(intents.negates(read.text))


def narration(read: Wording) -> float:
    """Whether it only announces the agent's next step."""
    return intents.announces(read.text) * _NARRATION_CHARS / max(len(read.text), _NARRATION_CHARS)


def prose(read: Wording) -> float:
    """How much it reads like sentences, and not like a log or a table."""
    held = sum(map(_STOPS.__contains__, read.words)) / _STOP_SHARE
    if not read.text.isascii():  # logs and code are seldom in another script
        held += len(read.words) - sum(map(bytes.isascii, read.words))
    return min(1.0, held / max(1, len(read.words)))


def fence(read: Wording) -> float:
    """Whether it holds a block of code."""
    return float("```" in read.text)


def items(read: Wording) -> float:
    """How much of it is a list, which names many things and explains few."""
    return sum(map(len, _ITEM.findall(f"\n{read.text}"))) / max(1, len(read.text))


_FROM_READING = (sentence, proximity, adjacency, reason)
_FROM_WORDING = (negation, narration, prose, fence, items)
FROM_TEXT = [signal.__name__ for signal in (*_FROM_READING, *_FROM_WORDING)]


def from_text(read: Reading) -> dict[str, float]:
    wording = read.wording
    if not wording.signals:
        wording.signals = {signal.__name__: signal(wording) for signal in _FROM_WORDING}
    return {signal.__name__: signal(read) for signal in _FROM_READING} | wording.signals


def files(reader: Reader, paths: Iterable[str]) -> float:
    """How much of the question is in the names of the files that a session edited."""
    held = {term for path in paths for term in _path_terms(path)}
    concepts = zip(reader.query.concepts, reader.weights, strict=True)
    named = sum(weight for concept, weight in concepts if concept.term in held)
    return named / (1 + len(held) / _MANY_PATH_TERMS)


@lru_cache(maxsize=4096)
def _path_terms(path: str) -> list[str]:
    """Those of the file and its folder. The folders above are the same for the whole project."""
    return [token.term for token in terms.tokens(" ".join(PureWindowsPath(path).parts[-2:]))]
