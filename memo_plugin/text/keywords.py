"""Which of a question's tokens are worth looking for, and how much."""

import math
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from memo_plugin.text import chinese, languages, segmenter, terms
from memo_plugin.text.terms import Token

_HAN = "[\u3400-\u4dbf\u4e00-\u9fff]+"
_KANA = "[\u3041-\u309a\u30a1-\u30fa]"
#: Of a long paste only so much is cut into words. The rest is searched by characters and pairs.
_CUT_CHARS = 2000
# What a Chinese term counts for, beside a word of two characters. A character within a word still
# tells something, since words of like meaning often share one. So does a pair across two words.
_ONE_CHARACTER_WORD, _CHARACTER_IN_WORD, _PAIR_ACROSS_WORDS = 1.2, 0.8, 0.7
#: A long word has many terms, so each counts for less, by this power of their number.
_SHARING_POWER = 0.3
#: Added to a word's count in the dictionary, so that an unlisted word is rare but not endlessly so.
_PRIOR_COUNT = 300
#: The surprisal of an ordinary word, in nats.
_USUAL_SURPRISAL = 10


class Keyword(NamedTuple):
    """A keyword is a token of a question, with what the language alone says of its worth."""

    token: Token
    emphasis: float = 1.0
    #: It is only a piece of a Chinese word, or of two. It helps to rank, but is no match by itself.
    fragment: bool = False


class _Word(NamedTuple):
    start: int
    text: str


def keywords(text: str, language: str | None) -> list[Keyword]:
    """A keyword for each distinct term. Function words count only if there is nothing else."""
    tokens, words = terms.tokens(text), _chinese_words(text)
    content = [token for token in tokens if token.term not in terms.STOPS]
    if language:
        stops = languages.FUNCTION_WORDS[language]
        content = [one for one in content if terms.fold(text[one.start : one.end]) not in stops]
    found = list(_weighed(content, words, _chinese_stops()))
    if all(keyword.fragment for keyword in found):
        found = list(_weighed(tokens, words, frozenset()))
    distinct: dict[str, Keyword] = {}
    for keyword in found:
        first = distinct.setdefault(keyword.token.term, keyword)
        if (not keyword.fragment, keyword.emphasis) > (not first.fragment, first.emphasis):
            distinct[keyword.token.term] = keyword
    return list(distinct.values())


def _chinese_words(text: str) -> dict[int, _Word]:
    """The word that each Chinese character belongs to, by its offset."""
    # Japanese has the same characters, but other words.
    if text.isascii() or re.search(_KANA, text):
        return {}
    words: dict[int, _Word] = {}
    for run in re.finditer(_HAN, text[:_CUT_CHARS]):
        start = run.start()
        for word in segmenter.cut(run[0]):
            words |= dict.fromkeys(range(start, start + len(word)), _Word(start, word))
            start += len(word)
    return words


def _weighed(
    tokens: list[Token], words: dict[int, _Word], stops: frozenset[str]
) -> Iterator[Keyword]:
    for token in tokens:
        first, last = words.get(token.start), words.get(token.end - 1)
        if first is None or last is None:
            yield Keyword(token)
        elif first.text not in stops or last.text not in stops:
            yield _within(token, first.text) if first == last else _across(token)


def _across(pair: Token) -> Keyword:
    return Keyword(pair, _PAIR_ACROSS_WORDS, fragment=True)


def _within(token: Token, word: str) -> Keyword:
    """The keyword for a character, or a pair of them, that lies within one word."""
    if len(word) == 1:
        return Keyword(token, _ONE_CHARACTER_WORD * _rarity(word))
    if len(token.term) == 1:
        share = _CHARACTER_IN_WORD * (2 / len(word)) ** _SHARING_POWER
        return Keyword(token._replace(joined=True), share * _rarity(word), fragment=True)
    return Keyword(token._replace(joined=False), _rarity(word) / (len(word) - 1) ** _SHARING_POWER)


def _rarity(word: str) -> float:
    """About 1, and less for a word that is common in Chinese, which a small history cannot tell."""
    surprisal = math.log(segmenter.TOTAL_COUNT / (segmenter.count(word) + _PRIOR_COUNT))
    return surprisal / _USUAL_SURPRISAL


@cache
def _chinese_stops() -> frozenset[str]:
    return frozenset(chinese.STOP_WORDS.split())
