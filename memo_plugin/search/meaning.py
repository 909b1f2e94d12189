"""Loads the models for a search by meaning, and does without any that fails."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from memo_plugin.index import vectors
from memo_plugin.notes.generation import Derived
from memo_plugin.notes.trails import Notes
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.encoders import loading
from memo_plugin.rank.encoders.model_files import Unusable
from memo_plugin.sessions.history import History
from memo_plugin.settings import Settings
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

        return [_of_notes.at(notes.lineage, notes.size, make)]

    return _load(settings, stored)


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
