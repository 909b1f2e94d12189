"""Which of a question's tokens are worth looking for, and how much, by what its language says.

Chinese is cut into words by jieba. Left to itself, that expands its whole dictionary in every
process and caches the result in the shared temporary folder. A question needs only the words that
begin with its own characters, so jieba is handed just those. It cuts the same way, and has no
cache to write.
"""

import math
import re
import threading
import warnings
from collections.abc import Iterator
from functools import cache, lru_cache
from io import BytesIO
from typing import Any, NamedTuple

from memo_plugin.text import terms, wordlists
from memo_plugin.text.terms import STOPS, Token, fold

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
    """A token of a question, with what the language alone says of its worth."""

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
        stops = FUNCTION_WORDS[language]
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
        for word in cut_chinese(run[0]):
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
    surprisal = math.log(TOTAL_COUNT / (_dictionary_count(word) + _PRIOR_COUNT))
    return surprisal / _USUAL_SURPRISAL


@cache
def _chinese_stops() -> frozenset[str]:
    return frozenset(wordlists.CHINESE_STOP_WORDS.split())


# Those that a programmer writing English uses too, such as "os", "com" and "del", are left out.
_FUNCTION_WORDS = {
    "dutch": """de het een en van voor met op te dat dit niet wij ik hebben heeft zijn wat waarom
        hoe welke wanneer waar naar bij ook""",
    "french": """le la les un une des du de et ou est sont nous vous je il elle que qui quoi quel
        quelle pourquoi quand dans avec pour sur pas ce cette avons ont au aux ne""",
    "german": """der die das den dem des ein eine einen einer und oder ist sind wir ich nicht mit
        für von zu auf bei haben hat wurde warum wie wann wo welche welcher im zum zur""",
    "italian": """il lo la gli le un una di della delle dei che è sono abbiamo perché quando dove
        quale cosa con nel nella sul questo questa""",
    "portuguese": """o um uma de da dos das em na nos nas que por para não foi são temos porque
        quando onde qual como ao pelo pela isso""",
    "russian": """и в во не на с со к по за из у о об от до для а но или что как почему зачем когда
        где какой какая какие кто мы вы я он она они это этот был была было были ли же бы мне
        нам""",
    "spanish": """el la los las un una de en y que por para con es son se al lo cómo cuándo dónde
        cuál porque hemos fue este esta""",
}
#: The function words of each language that are none of English, folded. The keys name stemmers.
FUNCTION_WORDS = {
    name: frozenset(fold(words).split()) - STOPS for name, words in _FUNCTION_WORDS.items()
}
_ANY_FUNCTION_WORD = frozenset[str]().union(*FUNCTION_WORDS.values())


def language_of(wording: list[str]) -> str | None:
    """The language of some folded words, if it is surely not English."""
    found = _ANY_FUNCTION_WORD.intersection(wording)
    if not found:
        return None
    language = max(FUNCTION_WORDS, key=lambda name: len(FUNCTION_WORDS[name] & found))
    own = FUNCTION_WORDS[language] & found
    if not all(map(str.isascii, own)):
        return language
    # One such word may be a name or an abbreviation.
    return language if len(own) > max(1, len(STOPS.intersection(wording))) else None


#: The sum of the counts in jieba's dictionary, by which it turns a count into a probability.
TOTAL_COUNT = 60_101_967
# The dictionary has a line for each word, and is sorted but for some late additions.
_LINES_OF_ONE_INITIAL = r"(.).*\n(?:\1.*\n)*+"
_importing = threading.Lock()


def cut_chinese(text: str) -> list[str]:
    """The words of a text, which together make up all of it."""
    tokenizer = _tokenizer()
    for character in set(text):
        tokenizer.FREQ.update(_counts(character))
    tokenizer.total, tokenizer.initialized = TOTAL_COUNT, True
    return list(tokenizer.cut(text))


def _dictionary_count(word: str) -> int:
    """How common the dictionary says a word is. It is 0 for one that ``cut`` only guessed."""
    return _counts(word[0]).get(word, 0)


def _tokenizer() -> Any:
    """A new tokenizer, since the shared one belongs to whoever else uses jieba in this process."""
    with _importing:
        return _jieba().Tokenizer()


@cache
def _jieba() -> Any:
    # jieba predates some deprecations, and a host would show their warnings to the user.
    with warnings.catch_warnings(action="ignore"):
        import jieba
    return jieba


@cache
def _dictionary() -> dict[str, str]:
    """The lines of jieba's dictionary, unparsed, by their first character."""
    with _tokenizer().get_dict_file() as file:
        text = file.read().decode()
    lines: dict[str, str] = {}
    for block in re.finditer(_LINES_OF_ONE_INITIAL, text):
        lines[block[1]] = lines.get(block[1], "") + block[0]
    return lines


@lru_cache(maxsize=512)
def _counts(initial: str) -> dict[str, int]:
    """The count of each word that begins with a character, and 0 for each beginning of one."""
    counts, _ = _tokenizer().gen_pfdict(BytesIO(_dictionary().get(initial, "").encode()))
    return dict(counts)
