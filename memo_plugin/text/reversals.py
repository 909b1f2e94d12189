"""Whether a later text says in so many words that an earlier one no longer holds.

It names what was replaced and by what, or it retracts a claim and repeats most of its words.
Words such as "changed" or "instead" are no evidence by themselves.
"""

import re
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from memo_plugin.text import terms
from memo_plugin.text.patterns import lazy

_SENTENCE_END = lazy(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
#: A thing that is replaced: a few words, up to where the clause goes on.
_THING = r"[^\s,;]+(?: [^\s,;]+){0,3}?"
_END = r"(?=$|[,;:(]|\.(?:\s|$)| (?:for|in|on|to|as|so|and|because|since|when|which|that|[-—–(]))"
_OLD, _NEW = rf"(?P<old>{_THING})", rf"(?P<new>{_THING})"
_CHANGES = (
    rf"\b(?P<verb>switch|chang|migrat|revert|increas|reduc|rais|lower)(?P<done>ed)?e?\b"
    rf"(?: \S+){{0,6}}? from {_OLD} (?:back )?to {_NEW}{_END}",
    rf"\breplace(?P<done>d)? {_OLD} with {_NEW}{_END}",
    rf"\b(?P<done>now|switched to) (?:uses? )?{_NEW} instead of {_OLD}{_END}",
    r"(?P<done>)[把从](?P<old>[^，。把从]{1,16})(?:[改换][成为回]|改用)了?(?P<new>[^，。]{1,16})",
)
_RETRACTING = (
    r"\bi was (?:wrong|mistaken)\b|\bmy (?:earlier|previous) \w+ was (?:wrong|incorrect)\b"
    r"|^\W*(?:correction:|scratch that\b)|我(?:之前|刚才)?[说弄搞]错了|更正"
)
#: Each pattern above needs one of these, and looking for them is many times faster.
_CUES = (
    " from ",
    "replace",
    "instead of",
    "wrong",
    "mistaken",
    "correction:",
    "scratch",
    *"把从错更",
)
#: A sentence with one of these proposes, asks or denies a change.
_UNDECIDED = (
    r"\b(?:could|would|might|may|should|can|if|whether|option|consider|maybe|try|tried|not|never)\b"
    r"|n['’]t|[?？]|如果|是否|要不要|可以|考虑|建议|不要|别"
)
#: A retraction is of the sentence that has this share of its words, and at least so many.
_RETRACTED_SHARE, _RETRACTED_TERMS = 0.5, 3

Terms = frozenset[str]


def terms_of(text: str) -> Terms:
    return frozenset(chain(*map(terms.any_chunk_terms, terms.chunks(text)))) - terms.STOPS


def _has_cue(text: str) -> bool:
    return any(map(text.lower().__contains__, _CUES))


def _spelled(text: str) -> str:
    return f" {' '.join(one.term for one in terms.tokens(text) if one.term not in terms.STOPS)} "


class _Change(NamedTuple):
    old: Terms
    new: Terms
    #: The other words of its sentence.
    about: Terms
    #: The old thing's terms in their order, in which an earlier text must have them.
    named: str


class Statement:
    """One passage. If it ``decides``, as a person or a commit does, an imperative is a change."""

    def __init__(self, text: str, *, decides: bool) -> None:
        self._text, self._decides = text, decides

    @cached_property
    def _sentences(self) -> list[str]:
        return _SENTENCE_END.split(self._text)

    @cached_property
    def _cued(self) -> list[str]:
        return list(filter(_has_cue, self._sentences))

    @cached_property
    def _every_term(self) -> Terms:
        return terms_of(self._text)

    @cached_property
    def _terms(self) -> list[Terms]:
        return list(map(terms_of, self._sentences))

    @cached_property
    def _changes(self) -> list[_Change]:
        found = []
        for sentence in self._cued:
            for pattern in _CHANGES:
                said = re.search(pattern, sentence, re.IGNORECASE)
                if not said or (said["done"] is None and not self._decides):
                    continue
                old, new = terms_of(said["old"]), terms_of(said["new"])
                if old - new and new - old and not re.search(_UNDECIDED, sentence.lower()):
                    found.append(
                        _Change(old, new, terms_of(sentence) - old - new, _spelled(said["old"]))
                    )
        return found

    @cached_property
    def _retractions(self) -> list[Terms]:
        split = (re.split(_RETRACTING, one, maxsplit=1, flags=re.I) for one in self._cued)
        return [terms_of(parts[1]) for parts in split if parts[1:]]

    def may_reverse(self) -> bool:
        return _has_cue(self._text) and bool(self._changes or self._retractions)

    def replaces(self, earlier: "Statement", topic: Terms) -> bool:
        """Whether it replaces what ``earlier`` has, in a sentence about the ``topic``."""
        for old, new, about, named in self._changes:
            if topic.isdisjoint(old | new | about):
                continue
            undone = (one.about for one in earlier._changes if (one.old, one.new) == (new, old))
            may_state = old <= earlier._every_term and (new - old).isdisjoint(earlier._every_term)
            sentences = earlier._sentences if may_state else ()
            stating = (terms_of(one) for one in sentences if named in _spelled(one))
            if any(one & about for one in (*undone, *stating)):
                return True
        return False

    def retracts(self, earlier: "Statement", topic: Terms) -> float:
        """The share of a retraction that one sentence of ``earlier`` has, if that is enough."""
        shares = [
            len(one & retracted) / len(retracted)
            for retracted in self._retractions
            for one in earlier._terms
            if len(one & retracted) >= _RETRACTED_TERMS and topic & retracted
        ]
        return max((share for share in shares if share >= _RETRACTED_SHARE), default=0.0)
