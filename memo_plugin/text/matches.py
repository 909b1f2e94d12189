"""Where a query's terms stand in a text, and the passages that stand for a text in a reply."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from memo_plugin.text import terms
from memo_plugin.text.keywords import keywords, language_of
from memo_plugin.text.passages import tidied
from memo_plugin.text.patterns import lazy

# Only a Latin stop needs a space after it. A pattern that opens with one set is searched faster.
_SENTENCE_END = lazy(r"[.!?\n。！？](?:\s+|(?<![.!?]))")
_JOINERS = (b"-", b"_", b"'")
_LONG_CHUNK = 200


class Match(NamedTuple):
    """A span of text that holds one of the query's terms."""

    start: int
    end: int
    #: Which of the query's concepts stands here.
    concept: int


class Matcher(dict[str, tuple[Match, ...]]):
    """Finds one query's terms. As a dict, it remembers what each chunk of text holds."""

    def __init__(self, concepts: Mapping[str, int]) -> None:
        self._concepts = concepts
        self._literal = [(term, at) for term, at in concepts.items() if terms.is_cjk(term)]
        self._beginnings = {
            term: [start.encode() for start in terms.beginnings(term)] if term.isascii() else []
            for term in concepts
        }

    def __missing__(self, chunk: str) -> tuple[Match, ...]:
        found: tuple[Match, ...] = ()
        tokens = terms.word_tokens(chunk) if len(chunk) < _LONG_CHUNK else terms.tokens(chunk)
        for term, start, end, _ in tokens:
            if term in self._concepts:
                found += (Match(start, end, self._concepts[term]),)
        self[chunk] = found
        return found

    def _candidate_chunks(self, spaced: str, wanted: Iterable[str]) -> dict[int, int]:
        """The start and end of each chunk that may hold a term, so that no other is analysed."""
        # "?" stands for any letter outside ASCII. An accent may hide a beginning, so a chunk with
        # one is always analysed.
        lowered = spaced.encode("ascii", "replace").lower() + b" "
        bare = lowered.translate(None, b"".join(_JOINERS))
        spans: dict[int, int] = {}
        _add_chunks(spans, lowered, b"?")
        for beginning in {start for term in wanted for start in self._beginnings[term]}:
            seen = _add_chunks(spans, lowered, beginning)
            if len(bare) < len(lowered) and bare.count(beginning) > seen:
                # A joiner may stand within the beginning, as in "e-mail".
                for cut, joiner in product(range(1, len(beginning)), _JOINERS):
                    _add_chunks(spans, lowered, beginning[:cut] + joiner)
        return spans

    def find(self, text: str, held: Iterable[str] | None = None) -> list[Match]:
        """Every match, in order. It is faster if told which of the terms the text holds."""
        words = terms.without_cjk(text) if terms.may_hold_cjk(text) else text
        spaced = terms.spaced(words.encode("utf-8", "replace")).decode()
        chunks = self._candidate_chunks(spaced, self._concepts if held is None else held)
        found = [
            Match(offset + start, offset + end, concept)
            for offset, stop in chunks.items()
            for start, end, concept in self[spaced[offset:stop]]
        ]
        for term, concept in self._literal:
            at = text.find(term)
            while at >= 0:
                found.append(Match(at, at + len(term), concept))
                at = text.find(term, at + 1)
        found.sort()
        return found


def _add_chunks(spans: dict[int, int], spaced: bytes, piece: bytes) -> int:
    """Note the span of each chunk that holds a piece, and count them. The text ends in a space."""
    count, at = 0, spaced.find(piece)
    while at >= 0:
        end = spans[spaced.rfind(b" ", 0, at) + 1] = spaced.find(b" ", at)
        at = spaced.find(piece, end + 1)
        count += 1
    return count


def densest(
    matches: Sequence[Match], weights: Sequence[float], chars: int
) -> tuple[float, int, int]:
    """The weight, start and end of the span within ``chars`` that holds the most concepts."""
    best = (0.0, 0, 0)
    inside = [0] * len(weights)
    weight, first = 0.0, 0
    for last, (_, end, concept) in enumerate(matches):
        if not inside[concept]:
            weight += weights[concept]
        inside[concept] += 1
        while first < last and (
            end - matches[first].start > chars or inside[matches[first].concept] > 1
        ):
            gone = matches[first].concept
            inside[gone] -= 1
            if not inside[gone]:
                weight -= weights[gone]
            first += 1
        if weight > best[0] + 1e-9:
            best = (weight, matches[first].start, end)
    return best


def _splits_word(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    if at <= 0 or len(pair) < 2 or any(map(str.isspace, pair)):
        return False
    return pair.isascii() or not any(map(terms.is_cjk, pair))


def passage(text: str, start: int, end: int, chars: int) -> str:
    """At most ``chars`` of text around a span, on one line and cut between words."""
    if len(text) <= chars:
        return " ".join(text.split())
    room = chars - 2  # for the ellipses
    end = min(end, start + room)
    spare = room - (end - start)
    left = max(0, min(start - spare // 3, len(text) - room))
    # What follows a match usually answers it, so most room goes there, from a sentence's start.
    starts = [found.end() for found in _SENTENCE_END.finditer(text, max(0, start - spare), start)]
    if start <= spare and not starts:
        left = 0
    elif starts and len(text) - starts[-1] >= room:
        left = starts[-1]
    while left < start and _splits_word(text, left):
        left += 1
    right = limit = min(len(text), left + room)
    while right > end and _splits_word(text, right):
        right -= 1
    if right == left:
        right = limit
    words = " ".join(text[left:right].split())
    if left > 0:
        words = "…" + words
    if right < len(text):
        words += "…"
    return words


def excerpt(text: str, words: str, chars: int) -> str:
    """The passage of a text that holds the most of some words, all of which weigh the same."""
    wanted = list({token.term for token in terms.tokens(words[:2000])} - terms.STOPS)
    found = Matcher({term: at for at, term in enumerate(sorted(wanted))}).find(text)
    _, start, end = densest(found, [1.0] * len(wanted), chars - 2)
    return passage(text, start, end, chars)


@lru_cache(maxsize=1)
def _highlighted(query: str) -> tuple[str, ...]:
    """The terms to mark. A page asks for those of one query once for each piece of its text."""
    found = keywords(query, language_of(terms.wording(query)))
    return tuple(keyword.token.term for keyword in found if not keyword.fragment)


def highlights(text: str, query: str) -> list[tuple[int, int]]:
    """The spans of a text that hold the query's words, merged where they touch."""
    spans: list[tuple[int, int]] = []
    for start, end, _ in Matcher(dict.fromkeys(_highlighted(query), 0)).find(text):
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


#: A last reply such as "Pushed." says less than the report before it.
_REPORT_CHARS, _LAST_REPLIES = 80, 3


def outcome(replies: list[str], chars: int) -> str:
    """The start of the assistant's last report."""
    last = [tidied(text) for text in replies[-_LAST_REPLIES:]]
    if not last:
        return ""
    if len(last[-1]) >= _REPORT_CHARS:
        return passage(last[-1], 0, 0, chars)
    reports = [text for text in last[:-1] if len(text) >= _REPORT_CHARS]
    ending = " ".join(last[-1].split())
    if not reports or chars < 2 * len(ending) + _REPORT_CHARS:
        return passage(ending, 0, 0, chars)
    return f"{passage(reports[-1], 0, 0, chars - len(ending) - 3)} … {ending}"
