"""Search by meaning: switching it on, keeping its vectors, and doing without a model that fails."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from memo_plugin.context import Context
from memo_plugin.documents.library import Library
from memo_plugin.errors import Busy, Cancelled
from memo_plugin.index import vectors
from memo_plugin.model import Progress
from memo_plugin.notes.generation import Derived
from memo_plugin.notes.trails import Notes
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.encoders import loading, model_files
from memo_plugin.rank.encoders.model_files import Unusable
from memo_plugin.sessions.history import History
from memo_plugin.settings import Settings
from memo_plugin.store import documents
from memo_plugin.text.plural import count

if TYPE_CHECKING:
    from memo_plugin.rank.encoders.word_vectors import WordVectors
    from memo_plugin.rank.meaning.ranker import Models

#: The models that could be loaded, and warnings for the reply.
Loaded = tuple["Models | None", list[str]]
#: As with their words, the notes' vectors are kept in memory, and leave no copy to erase.
_of_notes: Derived[vectors.Rows] = Derived()


def of_sessions(history: History, settings: Settings, corpus: Corpus) -> Loaded:
    parts = history.vectors.parts(history.index.manifest().generation)
    models, warnings = _load(settings, lambda _: [one.rows for one in parts])
    groups = corpus.snapshot.columns.group[vectors.end(parts) :]
    if not warnings and (lacking := int(np.count_nonzero(corpus.allowed[groups]))):
        warnings.append(
            f"{count(lacking, 'message')} can be found only by words until `memo sync` has run"
        )
    return models, warnings


def of_notes(notes: Notes, settings: Settings, corpus: Corpus) -> Loaded:
    def stored(model: "WordVectors") -> list[vectors.Rows]:
        def make(done: int, old: vectors.Rows | None) -> vectors.Rows:
            start = 0 if old is None else done
            docs, found = model.of_passages(list(map(corpus.text, range(start, notes.size))))
            added = vectors.rows(docs + start, found)
            return added if old is None else np.concatenate([old, added])

        return [_of_notes.at(notes.generation, notes.size, make)]

    return _load(settings, stored)


def of_documents(library: Library, settings: Settings, corpus: Corpus) -> Loaded:
    """A document is searched as soon as it is added, so a search makes one batch of vectors."""
    generation = library.index.manifest().generation

    def stored(_: "WordVectors") -> list[vectors.Rows]:
        if vectors.end(library.vectors.parts(generation)) < corpus.snapshot.end:
            with suppress(Busy, OSError):  # the reply admits what is lacking
                library.vectors.append(generation, partial(_feed_documents, library))
        return [one.rows for one in library.vectors.parts(generation)]

    models, warnings = _load(settings, stored)
    groups = corpus.snapshot.columns.group[vectors.end(library.vectors.parts(generation)) :]
    if not warnings and corpus.allowed[groups].any():
        warnings.append("Some documents can be found only by words until `memo sync` has run")
    return models, warnings


def _load(settings: Settings, stored: Callable[["WordVectors"], list[vectors.Rows]]) -> Loaded:
    try:
        words = loading.word_vectors()
    except Unusable as error:
        return None, [f"Searched by words alone. {error}"]
    # It imports the extra's libraries, which are now known to be there.
    from memo_plugin.rank.meaning.ranker import Models

    reader, warnings = None, []
    try:
        if "reread" not in settings.disabled_signals:
            reader = loading.cross_encoder(settings.models).score
    except Unusable as error:
        warnings.append(f"The hits were not reread. {error}")
    return Models(words, stored(words), reader), warnings


#: How much text is embedded at once. It bounds memory, and how long the lock is held.
_BATCH_CHARS = 4_000_000


def embed(
    history: History,
    library: Library,
    progress: Progress | None = None,
    cancelled: Callable[[], bool] = lambda: False,
) -> list[str]:
    """Embed what the archive has gained, and return warnings. With no gain, no model is loaded."""
    with history.archive.reading() as reader:
        kinds: list[tuple[History | Library, int, vectors.Feed]] = [
            (history, reader.end(), partial(_feed, history)),
            (library, documents.end(reader), partial(_feed_documents, library)),
        ]
    for kind, total, feed in kinds:
        while total and (generation := kind.index.manifest().generation):
            done = vectors.end(kind.vectors.parts(generation))
            if done >= total:
                break
            if cancelled():
                raise Cancelled("The sync was cancelled.")
            if progress:
                progress(done, total)
            try:
                if not kind.vectors.append(generation, feed):
                    break
            except Unusable as error:
                return [f"No vectors were made. {error}"]
    return []


def _feed_documents(library: Library, start: int) -> tuple[int, vectors.Rows]:
    end, parts = library.batch(start)
    sources, embedded = loading.word_vectors().of_passages([one.text for one in parts])
    return end, vectors.rows(np.array([one.number for one in parts], np.intp)[sources], embedded)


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


def check(context: Context) -> None:
    """Load both models. Raises ``Unusable``, whose message has the mend."""
    loading.word_vectors()
    loading.cross_encoder(context.settings.models)


def download_folder(context: Context) -> Path | None:
    """Where the cross-encoder must be downloaded to, unless a sound copy is at hand."""
    loading.word_vectors()  # no download would make up for a missing extra
    try:
        loading.cross_encoder(context.settings.models)
    except Unusable:
        return model_files.folder(context.settings.models)
    return None


def switch_on(context: Context) -> None:
    """The next sync makes the vectors."""
    check(context)
    context.home.switch("meaning", True)


def switch_off(context: Context) -> None:
    """The vectors are deleted. The models stay, since other programs may share them."""
    context.home.switch("meaning", False)
    context.history.vectors.discard()
    context.library.vectors.discard()
