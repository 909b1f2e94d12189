"""Cuts Chinese into words with jieba, which is imported only when there is some to cut.

Left to itself, jieba expands its whole dictionary in every process and caches the result in the
shared temporary folder. A question needs only the words that begin with its own characters, so
jieba is handed just those. It cuts the same way, and has no cache to write.
"""

import re
import threading
import warnings
from functools import cache, lru_cache
from io import BytesIO
from typing import Any

#: The sum of the counts in jieba's dictionary, by which it turns a count into a probability.
TOTAL_COUNT = 60_101_967
# The dictionary has a line for each word, and is sorted but for some late additions.
_LINES_OF_ONE_INITIAL = r"(.).*\n(?:\1.*\n)*+"
_importing = threading.Lock()


def cut(text: str) -> list[str]:
    """The words of a text, which together make up all of it."""
    tokenizer = _tokenizer()
    for character in set(text):
        tokenizer.FREQ.update(_counts(character))
    tokenizer.total, tokenizer.initialized = TOTAL_COUNT, True
    return list(tokenizer.cut(text))


def count(word: str) -> int:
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
