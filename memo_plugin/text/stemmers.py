"""Snowball's stemmers, and which of them a word's script calls for."""

import threading
import unicodedata
from collections.abc import Callable
from functools import lru_cache

import snowballstemmer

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


def stem(word: str, language: str) -> str:
    """The stem of a lower-case word. It is never empty, unless the word is."""
    made = _stemmers.by_language
    if language not in made:
        # With PyStemmer installed this is its stemmer, in C. Its cache is slower than stemming.
        stemmer = snowballstemmer.stemmer(language)
        stemmer.maxCacheSize = 0
        made[language] = stemmer.stemWord
    return made[language](word) or word


@lru_cache(maxsize=1024)
def language_of(letter: str) -> str:
    """The language whose stemmer is used for the words that end in a letter."""
    return _BY_SCRIPT.get(unicodedata.name(letter, "").partition(" ")[0], "english")
