"""Static vectors: a passage's vector is the sum of its words', so it costs a look-up per word."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from memo_plugin.rank.encoders.model_files import ModelFiles
from memo_plugin.rank.encoders.tokenizer import Tokens
from memo_plugin.text import terms

Vectors = NDArray[np.float32]

DIMENSIONS = 256
#: A passage has this many words besides the stop words, which makes about 50 in all.
PASSAGE_WORDS = 28
#: A longer message is a paste, and only its start is read.
MAX_CHARS = 30_000
#: A text with fewer words, such as "ok", means too little to be worth a stored vector.
_FEWEST_WORDS = 2
_SPACED = bytes(byte if chr(byte).isalnum() else 32 for byte in range(256))
_WORD = re.compile(rb"[^ ]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")
# Long numbers, hashes and encoded data have many tokens and no meaning.
_NOISE = re.compile(r".{40}|(?=.*\d).{7}")
_UNREAD_LETTER = re.compile(r"[^\x00-\u024f\W\d]")
_LATIN_WORD = re.compile(r"[A-Za-z]{2,}")
#: How many sums are made at once. So few stay within the processor's cache.
_BLOCK = 32


class Word(NamedTuple):
    """A word that has a vector, and where it stands in its text."""

    text: bytes
    start: int
    end: int


def is_readable(text: str) -> bool:
    """Whether a text is mostly in Latin script. Both models know only English."""
    head = text[:2000]
    unread = 0 if head.isascii() else len(_UNREAD_LETTER.findall(head))
    return not unread or unread < len(_LATIN_WORD.findall(head))


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def _spaced(text: str) -> bytes:
    """The text with only letters and digits left. A character is one byte, so offsets hold."""
    return text[:MAX_CHARS].encode("latin-1", "replace").translate(_SPACED)


class WordVectors:
    """WordLlama's table of token vectors."""

    def __init__(self, files: ModelFiles) -> None:
        files.verify()
        self._tokenizer = Tokens(files)
        self._table = load_file(files.weights)["embedding.weight"].astype(np.float32)
        self._tokens = lru_cache(maxsize=100_000)(self._tokenize)

    def _tokenize(self, word: bytes) -> tuple[int, ...]:
        text = word.decode("latin-1")
        if len(text) < 2 or _NOISE.match(text):
            return ()
        parts = (part for part in _HUMP.sub(" ", text).lower().split() if part not in terms.STOPS)
        return tuple(chain.from_iterable(map(self._tokenizer.of, parts)))

    def words(self, text: str) -> list[Word]:
        """The words of a text that have a vector. Stop words have none."""
        found = _WORD.finditer(_spaced(text))
        return [Word(word[0], *word.span()) for word in found if self._tokens(word[0])]

    def of_words(self, words: Sequence[bytes]) -> Vectors:
        """A row for each word. A word of many tokens does not outweigh the others by as many."""
        tokens = list(map(self._tokens, words))
        sizes = np.array(list(map(len, tokens)), np.intp)
        # The last number is only there for the words without a token to point at.
        flat, starts = np.array([*chain.from_iterable(tokens), 0]), np.cumsum(sizes) - sizes
        vectors: Vectors = self._table[flat[starts]]
        vectors[sizes == 0] = 0
        for place in range(1, sizes.max(initial=0)):
            longer = np.flatnonzero(sizes > place)
            vectors[longer] += self._table[flat[starts[longer] + place]]
        vectors /= np.sqrt(np.maximum(sizes, 1), dtype=np.float32)[:, None]
        return vectors

    def of_passages(self, texts: Sequence[str]) -> tuple[NDArray[np.intp], Vectors]:
        """Cut texts into passages. Returns which text each is from, and its vector."""
        numbers: defaultdict[bytes, int] = defaultdict(count(1).__next__)
        split = [_spaced(text).split() if is_readable(text) else [] for text in texts]
        ids = np.fromiter(map(numbers.__getitem__, chain.from_iterable(split)), np.intp)
        owners = np.repeat(np.arange(len(texts)), list(map(len, split)))
        # Row 0 is zeros, and pads the passages that are short.
        table = self.of_words([b"", *numbers])
        meaningful = (table[:, 0] != 0)[ids]
        sources, passages = _cut(ids[meaningful], owners[meaningful])
        vectors = np.empty((len(passages), DIMENSIONS), np.float32)
        for at in range(0, len(passages), _BLOCK):
            table[passages[at : at + _BLOCK]].sum(axis=1, out=vectors[at : at + _BLOCK])
        return sources, vectors


def _cut(
    ids: NDArray[np.intp], owners: NDArray[np.intp]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Share each text's words evenly among its passages. Returns their texts, and their words."""
    sizes = np.bincount(owners)
    parts = np.where(sizes >= _FEWEST_WORDS, -(-sizes // PASSAGE_WORDS), 0)
    sources = np.repeat(np.arange(len(sizes)), parts)
    part = np.arange(len(sources)) - (np.cumsum(parts) - parts)[sources]
    offset, size, shares = (np.cumsum(sizes) - sizes)[sources], sizes[sources], parts[sources]
    first, end = offset + part * size // shares, offset + (part + 1) * size // shares
    places = first[:, None] + np.arange(PASSAGE_WORDS)
    return sources, np.where(places < end[:, None], ids.take(places, mode="clip"), 0)
