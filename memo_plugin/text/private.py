"""Finds where a text repeats a private span, whole or in a telling part.

Texts are compared by their runs of letters and of digits, so that letter case, punctuation and
the joining of words into a name or a URL hide nothing.
"""

import re
from collections.abc import Iterator, Sequence

from memo_plugin.text.redact import PLACEHOLDER, PRIVATE, PRIVATE_TAG
from memo_plugin.text.wordlists import CHINESE_STOP_WORDS, ENGLISH_STOP_WORDS

_WIDE = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_CAPITALS = "".join(filter(str.isupper, map(chr, range(0x530))))
#: Placeholders and escapes are matched first, so that their letters are no token.
_TOKEN = (
    rf"{re.escape(PRIVATE)}|{re.escape(PLACEHOLDER)}|%[0-9A-F]{{2}}|\\[nrt]"
    rf"|(\d+|[{_WIDE}]|[{_CAPITALS}]*[^\W\d_{_CAPITALS}{_WIDE}]+|[{_CAPITALS}]+)"
)
_STOP_WORDS = frozenset((ENGLISH_STOP_WORDS + CHINESE_STOP_WORDS).split())
#: So many tokens in a row are a quotation.
_RUN = 3
#: A span of no more words than this says nothing but its secret.
_FEW_WORDS = 3
#: A shorter name, such as Green, may be an ordinary word when it has no capital.
_NAME_CHARS = 8

_Phrase = tuple[str, ...]


def spans_in(text: str, *, unclosed: bool) -> Iterator[str]:
    """The text of each private span. One that is ``unclosed`` runs to the end."""
    starts: list[int] = []
    for tag in PRIVATE_TAG.finditer(text):
        if not tag[1]:
            starts.append(tag.end())
        elif starts:
            yield PRIVATE_TAG.sub(" ", text[starts.pop() : tag.start()])
    if starts and unclosed:
        yield PRIVATE_TAG.sub(" ", text[starts[0] :])


class Spans:
    """The private spans that one session has seen. They are only ever held in memory."""

    def __init__(self) -> None:
        #: By its first token, each phrase with the time from which on it is private.
        self._phrases: dict[str, dict[_Phrase, int]] = {}

    def __bool__(self) -> bool:
        return bool(self._phrases)

    def add(self, span: str, since: int) -> None:
        for phrase in _phrases(span):
            known = self._phrases.setdefault(phrase[0], {})
            known[phrase] = min(since, known.get(phrase, since))

    def repeats(self, tokens: list[str], time: int) -> Iterator[tuple[int, int]]:
        """The first and last position of each phrase among some tokens."""
        for spelling in (tokens, [token.casefold() for token in tokens]):
            for at, token in enumerate(spelling):
                for phrase, since in self._phrases.get(token, {}).items():
                    if since <= time and tuple(spelling[at : at + len(phrase)]) == phrase:
                        yield at, at + len(phrase) - 1


def masked(text: str, known: Sequence[Spans], time: int) -> str:
    """With ``[private]`` for each repetition of what was private by some time."""
    if not any(known):
        return text
    found = [token for token in re.finditer(_TOKEN, text) if token[1]]
    tokens = [token[1] for token in found]
    pieces, done, reached = [], 0, -1
    for first, last in sorted(one for spans in known for one in spans.repeats(tokens, time)):
        if first > reached:
            pieces += [text[done : found[first].start()], PRIVATE]
        reached = max(reached, last)
        done = found[reached].end()
    return "".join([*pieces, text[done:]])


def masks(text: str) -> int:
    """How many things were taken out of a text."""
    return text.count(PRIVATE) + text.count(PLACEHOLDER)


def _tokens(text: str) -> _Phrase:
    return tuple(filter(None, re.findall(_TOKEN, text)))


def _folded(text: str) -> _Phrase:
    return tuple(token.casefold() for token in _tokens(text))


def _content(tokens: _Phrase) -> int:
    return sum(token not in _STOP_WORDS for token in tokens)


def _phrases(span: str) -> Iterator[_Phrase]:
    """What counts as a repetition. A phrase without capitals matches in any case."""
    for part in {span, *span.split("\n")}:
        if _content(tokens := _folded(part)) and len("".join(tokens)) > 1:
            yield from (tokens, ("".join(tokens),))
    tokens = _folded(span)
    runs = (tokens[at : at + _RUN] for at in range(len(tokens) - _RUN + 1))
    yield from (run for run in runs if _content(run) > 1)
    words = [re.sub(r"['’]s$", "", word) for word in re.findall(r"[^\s=:,;]+", span)]
    words = [word for word in words if _content(_folded(word)) and len(word) > 2]
    telling = list(filter(None, map(_telling, words)))
    yield from telling
    if not telling and len(words) <= _FEW_WORDS:
        yield from map(_folded, words)


def _telling(word: str) -> _Phrase | None:
    """A word that gives something away by itself: a name, a number, a code or an address."""
    tokens = _tokens(word)
    letters = "".join(tokens)
    if len(tokens) > 1 or letters.isdigit():
        return _folded(word) if len(letters) > 3 else None
    if letters.islower():
        return None
    return tokens if len(letters) < _NAME_CHARS else _folded(word)
