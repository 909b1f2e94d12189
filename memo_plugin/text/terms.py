"""Text to terms: folded, stemmed words, identifiers whole and in parts, and CJK n-grams."""

import re
import threading
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import snowballstemmer

from memo_plugin.text.patterns import lazy
from memo_plugin.text.unicode import normalized
from memo_plugin.text.wordlists import ENGLISH_IRREGULAR, ENGLISH_STOP_WORDS

#: Raise it whenever any text would give other terms. Indexes with another stamp are rebuilt.
VERSION = 2
MAX_TERM_CHARS = 64

# Scripts written without spaces between words: Thai, Lao, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e01-\u0eff\u1780-\u17d3\u3005\u3041-\u309a\u30a1-\u30fa\u30fc-\u30fe\u3400-\u4dbf"
    "\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
# Marks that a writer may leave out: accents, and the vowels of Hebrew and Arabic.
_OPTIONAL_MARKS = "".join(
    chr(code)
    for codes in (
        range(0x300, 0x370),
        (*range(0x591, 0x5BE), 0x5BF, 0x5C1, 0x5C2, 0x5C4, 0x5C5, 0x5C7),
        (*range(0x610, 0x61B), 0x640, *range(0x64B, 0x660), 0x670),
    )
    for code in codes
)
# The vowel signs of the Indic scripts are part of the spelling.
_MARKS = _OPTIONAL_MARKS + "\u0900-\u0963\u0981-\u0dff"
_SEPARATING_DOT = lazy(r"(?<!\d)\.|\.(?!\d)")
_CLITIC = lazy(r"['’](?:s|ll|re|ve|d|m)$", re.IGNORECASE)
_SUBWORD = lazy(r"[^-_.'’+#]+(?:['’][tT]\b)?")
_HUMP = lazy(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# The commonest compound chunks, which are taken apart without looking for each token's place.
_JOINED = lazy(rb"(?=.{1,40}$)[A-Z]?[a-z]+(?:[-_][A-Z]?[a-z]+)+")
_POSSESSIVE = lazy(rb"[A-Z]?[a-z]+'s")
_DOTTED = lazy(rb"(?=.{1,200}$)[A-Za-z]+(?:_[A-Za-z]+)*(?:\.[A-Za-z]+(?:_[A-Za-z]+)*)+")
_HUMPED_OR_MEASURE = lazy(rb".[A-Z]|^\d+[a-z]")
# Only these are parted from a number, since the letters that end a hash are no word.
_UNITS = "ns|us|ms|s|sec|min|h|d|[kmgt]i?b|[kmg]bps|[kmg]?hz|fps|rps|qps|px|pt|r?em|[mck]?m|[mk]g"
_MEASURE = rf"(?ai)(\d+)({_UNITS})"
_THOUSANDS_COMMA = r",(?<=[0-9],)(?=[0-9]{3}(?![0-9]))"
_THOUSANDS_IN_TEXT = lazy(_THOUSANDS_COMMA)
_THOUSANDS_IN_BYTES = lazy(_THOUSANDS_COMMA.encode())
_UNACCENTED = dict.fromkeys(map(ord, _OPTIONAL_MARKS)) | {
    ord(letter): plain for letter, plain in zip("øłđıæœ", [*"oldi", "ae", "oe"], strict=True)
}
_BASES = {
    form: forms[0] for forms in map(str.split, ENGLISH_IRREGULAR.split(",")) for form in forms[1:]
}
# All bytes but those that can begin a CJK character. Typographic quotes begin with E2.
_NO_CJK_LEAD = bytes([*range(0xE0), 0xE2])
_PLAIN_WORDS = lazy(r"((?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_](?:[A-Z]?[a-z]+|[A-Z]+))*)\.*")
_SPACED = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_'+#.-" else 32
    for byte in range(256)
)


class Token(NamedTuple):
    """A term, with the span of text that it came from."""

    term: str
    start: int
    end: int
    #: Spans other tokens: an identifier taken whole, or two CJK characters.
    joined: bool = False


@cache
def unspaced() -> re.Pattern[str]:
    """Matches a CJK run. Compiling these ranges takes milliseconds, which ASCII never needs."""
    return re.compile(f"[{_UNSPACED}]+")


@cache
def _words(ascii_only: bool) -> re.Pattern[str]:
    letters = "[A-Za-z0-9]+" if ascii_only else r"(?:[^\W_]+|[" + _MARKS + "]+)++"
    return re.compile(f"{letters}(?:(?:['’.-]|_+){letters})*(?:\\+\\+|#(?![A-Za-z0-9]))?")


def fold(text: str) -> str:
    """Drop case, accents and optional vowel marks."""
    if text.isascii():
        return text.lower()
    # The short i is a letter of its own, by which the Russian stemmer knows many endings.
    parted = normalized("NFKD", text).casefold().replace("и\u0306", "й")
    return normalized("NFC", parted.translate(_UNACCENTED))


def stem(word: str) -> str:
    """The term for a folded word."""
    word = word[:MAX_TERM_CHARS]
    if word in STOPS:
        # Stop words stay unstemmed, so that a term can be looked up in ``STOPS`` as it is.
        return word
    language = "english" if word.isascii() else _language_of(word[-1])
    return stem_in(_BASES.get(word, word), language)


STOPS = frozenset(ENGLISH_STOP_WORDS.split())


def _plain(word: str) -> str:
    return fold(word).replace("'", "").replace("’", "")


def _humps(subword: str) -> list[str]:
    """The parts of ``maxPool``, or of ``350ms``."""
    if len(subword) > MAX_TERM_CHARS:
        return [subword]
    measure = re.fullmatch(_MEASURE, subword) if subword[0].isdigit() else None
    return list(measure.groups()) if measure else _HUMP.split(subword)


def _identifier(word: str, at: int) -> Iterator[Token]:
    """The parts of a word such as ``maxPool_size``, and the wholes that they form."""
    subwords = list(_SUBWORD.finditer(word))
    for subword in subwords:
        start, text = at + subword.start(), subword[0]
        humps = _humps(text)
        if len(humps) > 1:
            yield Token(stem(_plain(text)), start, start + len(text), True)
        for hump in humps:
            yield Token(stem(_plain(hump)), start, start + len(hump))
            start += len(hump)
    if word.endswith(("+", "#")):
        yield Token(fold(word)[:MAX_TERM_CHARS], at, at + len(word), True)
    elif "." in word:
        yield Token(fold(word).removeprefix("v")[:MAX_TERM_CHARS], at, at + len(word), True)
    elif len(subwords) > 1:
        whole = _plain("".join(subword[0] for subword in subwords))
        yield Token(stem(whole), at, at + len(word), True)


def _ngrams(run: str, at: int) -> Iterator[Token]:
    """Each character of a CJK run, and each pair of neighbours."""
    end = at + len(run)
    run = normalized("NFKC", run)
    for place, character in enumerate(run):
        start = min(at + place, end - 1)
        yield Token(character, start, start + 1)
        if place + 1 < len(run):
            yield Token(run[place : place + 2], start, min(start + 2, end), True)


def tokens(text: str) -> list[Token]:
    """Every token of a text, in order."""
    found: list[Token] = []
    text = _THOUSANDS_IN_TEXT.sub("_", text)
    if not text.isascii():
        for run in unspaced().finditer(text):
            found += _ngrams(run[0], run.start())
        text = without_cjk(text)
    mixed = bool(found)
    for match in _words(text.isascii()).finditer(text):
        at = match.start()
        # A dot joins digits (v2.10.1) and parts anything else (pool.py).
        for word in _SEPARATING_DOT.split(_CLITIC.sub("", match[0])):
            found += (token for token in _identifier(word, at) if token.term)
            at += len(word) + 1
    return sorted(found, key=lambda token: token.start) if mixed else found


def may_hold_cjk(text: str) -> bool:
    """A quick test, which spares most texts the search for CJK runs."""
    return not text.isascii() and bool(
        text.encode("utf-8", "replace").translate(None, _NO_CJK_LEAD)
    )


def without_cjk(text: str) -> str:
    """Blank the CJK runs, keeping every offset."""
    return unspaced().sub(lambda run: " " * len(run[0]), text)


def spaced(data: bytes) -> bytes:
    """Turn the bytes that no word holds into spaces, so that ``split`` does most of the tokenizing.

    The comma of ``25,000`` becomes an underscore, which makes the number one word with parts.
    """
    return _THOUSANDS_IN_BYTES.sub(b"_", data).translate(_SPACED)


def chunks(text: str) -> list[bytes]:
    """Split quickly where no token can span. Each distinct chunk is then analysed once."""
    return spaced(text.encode("utf-8", "replace")).split()


def shingles(text: str) -> list[bytes]:
    """Pieces by which two texts are compared: words, and for CJK pairs of characters."""
    if not may_hold_cjk(text):
        return chunks(text)
    runs = unspaced().findall(text)
    pairs = [run[at : at + 2].encode() for run in runs for at in range(len(run))]
    return chunks(without_cjk(text)) + pairs


def chunk_terms(chunk: bytes) -> tuple[str, ...]:
    """The terms of one of the pieces that ``chunks`` gives."""
    chunk = chunk.strip(b".-_'")
    if chunk.isalnum() and not _HUMPED_OR_MEASURE.search(chunk):
        return (stem(chunk.decode().lower()),)
    if _POSSESSIVE.fullmatch(chunk):
        return (stem(chunk[:-2].decode().lower()),)
    if _JOINED.fullmatch(chunk):
        words = chunk.decode().lower().replace("-", "_").split("_")
        return (*map(stem, words), stem("".join(words)))
    if _DOTTED.fullmatch(chunk):
        return tuple([term for word in chunk.split(b".") for term in short_chunk_terms(word)])
    return tuple([token.term for token in tokens(chunk.decode())])


#: For chunks that are likely to come again, and too short to make the cache large.
short_chunk_terms = lru_cache(maxsize=100_000)(chunk_terms)


def any_chunk_terms(chunk: bytes) -> tuple[str, ...]:
    return short_chunk_terms(chunk) if len(chunk) <= MAX_TERM_CHARS else chunk_terms(chunk)


@lru_cache(maxsize=50_000)
def word_tokens(chunk: str) -> tuple[Token, ...]:
    """``tokens`` for a short chunk that is likely to come again."""
    plain = _PLAIN_WORDS.fullmatch(chunk)
    if not plain:
        return tuple(tokens(chunk))
    # Most chunks are a word without humps, or a few joined, and need none of the other rules.
    words, found, at = plain[1].lower().replace("_", "-").split("-"), [], 0
    for word in words:
        found.append(Token(stem(word), at, at + len(word)))
        at += len(word) + 1
    if len(words) > 1:
        found.append(Token(stem("".join(words)), 0, at - 1, True))
    return tuple(found)


def beginnings(term: str) -> list[str]:
    """Every word that gives this term holds one of these, once it is lower-cased and unjoined."""
    # Stemming changes only a word's end, and may add one of these letters.
    kept = term[:-1] if len(term) > 1 and term[-1] in "eily" else term
    return [
        kept[:4].replace("-", "").replace("_", "").replace("'", ""),
        *_irregular_forms().get(term, ()),
    ]


@cache
def _irregular_forms() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for form in (*_BASES, "dying", "lying", "tying", "vying"):
        found.setdefault(stem(form), []).append(form)
    return found


def is_cjk(term: str) -> bool:
    return not term.isascii() and unspaced().match(term) is not None


def wording(text: str) -> list[str]:
    """The folded, unstemmed words (and single CJK characters) by which phrases are compared."""
    text = fold(text)
    if not text.isascii():
        text = unspaced().sub(lambda run: f" {' '.join(run[0])} ", text).replace("’", "'")
    return _phrase_word(text.isascii()).findall(text.replace("n't", "nt"))


@cache
def _phrase_word(ascii_only: bool) -> re.Pattern[str]:
    letters = "[a-z0-9]+" if ascii_only else rf"(?:[^\W_]|[{_MARKS}\u0e01-\u0eff\u1780-\u17d3])+"
    return re.compile(letters + r"(?:\+\+|#\B)?")


#: A word must give the same term wherever it stands, so its script alone chooses its stemmer. The
#: keys are the first words of the letters' Unicode names.
_BY_SCRIPT = {
    "ARABIC": "arabic",
    "ARMENIAN": "armenian",
    "CYRILLIC": "russian",
    "DEVANAGARI": "hindi",
    "GREEK": "greek",
    "TAMIL": "tamil",
}


class _Stemmers(threading.local):
    """Each thread's own stemmers, since one keeps the word that it is working on."""

    def __init__(self) -> None:
        self.by_language: dict[str, Callable[[str], str]] = {}


_stemmers = _Stemmers()


def stem_in(word: str, language: str) -> str:
    """The stem of a lower-case word. It is never empty, unless the word is."""
    made = _stemmers.by_language
    if language not in made:
        # With PyStemmer installed this is its stemmer, in C. Its cache is slower than stemming.
        stemmer = snowballstemmer.stemmer(language)
        stemmer.maxCacheSize = 0
        made[language] = stemmer.stemWord
    return made[language](word) or word


@lru_cache(maxsize=1024)
def _language_of(letter: str) -> str:
    """The language whose stemmer is used for the words that end in a letter."""
    return _BY_SCRIPT.get(unicodedata.name(letter, "").partition(" ")[0], "english")
