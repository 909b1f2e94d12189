"""A history of any size, made from a real one.

Each round copies the real sessions with their roles and sizes. It deals some of the sentences out
anew and respells some of the rare words, so topics survive while the vocabulary keeps growing.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, groupby, islice
from pathlib import Path
from random import Random
from string import ascii_lowercase

import numpy as np

from bench.recall.data import Session

_SENTENCE = re.compile(r"[^.!?\n]+[.!?\n]*|[.!?\n]+")
_WORD = re.compile(r"[A-Za-z]{4,}")
_DEALT_SHARE = 0.4
#: A word is rare up to this many uses.
_RARE = 5
_RESPELT_SHARE = 0.4
_SPAN = timedelta(days=3 * 365)


class _Deck:
    """Every sentence of the real history, in order."""

    def __init__(self, sessions: list[Session], seed: int) -> None:
        self._random, self._numbers = Random(seed), np.random.default_rng(seed)
        self._sentences: list[str] = []
        self.sizes: list[int] = []
        by_user: list[bool] = []
        for session in sessions:
            for role, text in session.messages:
                sentences = _SENTENCE.findall(text)
                self._sentences += sentences
                self.sizes.append(len(sentences))
                by_user += [role == "user"] * len(sentences)
        lengths = np.fromiter(map(len, self._sentences), np.int64)
        # Sentences trade places only within a role and a band of lengths, so lengths stay real.
        self._kinds = 2 * (4 * np.log2(lengths)).astype(np.int64) + by_user
        self._rare = _rare_words(self._sentences)

    def coin(self) -> str:
        return "".join(self._random.choices(ascii_lowercase, k=4))

    def deal(self) -> list[str]:
        sentences = self._sentences.copy()
        for word, places in self._rare.items():
            if self._random.random() < _RESPELT_SHARE:
                respelt = word[:-4] + self.coin() if len(word) > 6 else word[:3] + self.coin()
                for place in places:
                    sentences[place] = sentences[place].replace(word, respelt)
        order = np.arange(len(sentences))
        moved = order[self._numbers.random(len(order)) < _DEALT_SHARE]
        order[self._by_kind(moved)] = self._by_kind(self._numbers.permutation(moved))
        return np.array(sentences, object)[order].tolist()

    def _by_kind(self, places: np.ndarray) -> np.ndarray:
        return places[np.argsort(self._kinds[places], kind="stable")]


def _rare_words(sentences: list[str]) -> dict[str, list[int]]:
    uses: Counter[str] = Counter()
    places = defaultdict(list)
    for place, sentence in enumerate(sentences):
        words = _WORD.findall(sentence)
        uses.update(words)
        for word in words:
            if uses[word] <= _RARE:
                places[word].append(place)
    return {word: found for word, found in places.items() if uses[word] <= _RARE}


def generate(real: list[Session], messages: int, seed: int = 0) -> Iterator[Session]:
    """Sessions of ``messages`` distinct messages in all, over the years up to the last real one."""
    deck, seen = _Deck(real, seed), set[int]()
    start = max(session.time for session in real) - _SPAN
    for round_ in count():
        sentences, sizes = iter(deck.deal()), iter(deck.sizes)
        for model in real:
            time, said = start + _SPAN * (len(seen) / messages), []
            for role, _ in model.messages[: messages - len(seen)]:
                text = "".join(islice(sentences, next(sizes)))
                while hash(text) in seen or not text.strip():
                    text += " " + deck.coin()
                seen.add(hash(text))
                said.append((role, text))
            yield Session(f"{model.id}-{round_}", time.replace(microsecond=0), said)
            if len(seen) == messages:
                return


def read_import(path: Path) -> Iterator[Session]:
    """Stream a file that ``write_import`` wrote."""
    with path.open("rb") as file:
        rows = map(json.loads, file)
        for (name, time), said in groupby(rows, lambda row: (row["session"], row["time"])):
            messages = [(row["role"], row["text"]) for row in said]
            yield Session(name, datetime.fromisoformat(time), messages)
