"""Keeps the sessions' vectors level with the archive."""

from collections.abc import Callable
from functools import partial

import numpy as np

from memo_plugin.errors import Cancelled
from memo_plugin.index import vectors
from memo_plugin.model import Progress
from memo_plugin.rank.encoders import loading
from memo_plugin.rank.encoders.model_files import Unusable
from memo_plugin.sessions.history import History

#: How much text is embedded at once. It bounds memory, and how long the lock is held.
_BATCH_CHARS = 4_000_000


def catch_up(
    history: History,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[str]:
    """Embed what the archive has gained, and return warnings. With no gain, no model is loaded."""
    with history.archive.reading() as reader:
        total = reader.end()
    while generation := history.index.manifest().generation:
        done = vectors.end(history.vectors.parts(generation))
        if done >= total:
            break
        if cancelled():
            raise Cancelled("The sync was cancelled.")
        if progress:
            progress(done, total)
        try:
            if not history.vectors.append(generation, partial(_feed, history)):
                break
        except Unusable as error:
            return [f"No vectors were made. {error}"]
    return []


def _feed(history: History, start: int) -> tuple[int, vectors.Rows]:
    model = loading.word_vectors()
    end, docs, texts = _batch(history, start)
    sources, embedded = model.of_passages(texts)
    return end, vectors.rows(np.array(docs, np.intp)[sources], embedded)


def _batch(history: History, start: int) -> tuple[int, list[int], list[str]]:
    """The next batch's end, its documents and their texts."""
    docs: list[int] = []
    texts: list[str] = []
    chars = 0
    with history.archive.reading() as reader:
        for first, _, messages in reader.blocks(start):
            if chars >= _BATCH_CHARS:
                return first, docs, texts
            docs += range(first, first + len(messages))
            texts += (message.text for message in messages)
            chars += sum(len(message.text) for message in messages)
        return reader.end(), docs, texts
