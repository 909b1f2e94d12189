"""Makes the ranking that uses the models, and does without any model that fails."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from memo_plugin.encoders import loading
from memo_plugin.encoders.model_files import Unusable
from memo_plugin.index import vectors
from memo_plugin.notes.lineage import Derived
from memo_plugin.notes.trails import Notes
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Ranking
from memo_plugin.recall.context import Context
from memo_plugin.text.plural import count

if TYPE_CHECKING:
    from memo_plugin.encoders.word_vectors import WordVectors

#: As with their words, the notes' vectors are kept in memory, and leave no copy to erase.
_of_notes: Derived[vectors.Rows] = Derived()


def of_sessions(context: Context, corpus: Corpus, question: str) -> tuple[Ranking, list[str]]:
    """The ranking, and warnings for the reply."""
    parts = context.history.vectors.parts(context.history.index.manifest().generation)
    ranking, warnings = _ranking(context, corpus, question, lambda _: [one.rows for one in parts])
    groups = corpus.snapshot.columns.group[vectors.end(parts) :]
    if not warnings and (lacking := int(np.count_nonzero(corpus.allowed[groups]))):
        warnings.append(
            f"{count(lacking, 'message')} can be found only by words until `memo sync` has run"
        )
    return ranking, warnings


def of_notes(
    context: Context, corpus: Corpus, question: str, notes: Notes
) -> tuple[Ranking, list[str]]:
    """The ranking, and warnings for the reply."""

    def stored(model: "WordVectors") -> list[vectors.Rows]:
        def make(done: int, old: vectors.Rows | None) -> vectors.Rows:
            start = 0 if old is None else done
            docs, found = model.of_passages(list(map(corpus.text, range(start, notes.size))))
            added = vectors.rows(docs + start, found)
            return added if old is None else np.concatenate([old, added])

        return [_of_notes.at(notes.lineage, notes.size, make)]

    return _ranking(context, corpus, question, stored)


def _ranking(
    context: Context,
    corpus: Corpus,
    question: str,
    stored: Callable[["WordVectors"], list[vectors.Rows]],
) -> tuple[Ranking, list[str]]:
    now, disabled = context.caller.now, context.settings.disabled_signals
    try:
        words = loading.word_vectors()
    except Unusable as error:
        return Ranking(corpus, question, now, disabled), [f"Searched by words alone. {error}"]
    # It imports the extra's libraries, which are now known to be there.
    from memo_plugin.rank.meaning.ranker import MeaningRanking, Models

    reader, warnings = None, []
    try:
        if "reread" not in disabled:
            reader = loading.cross_encoder(context.settings.models).score
    except Unusable as error:
        warnings.append(f"The hits were not reread. {error}")
    models = Models(words, stored(words), reader)
    return MeaningRanking(corpus, question, now, disabled, models=models), warnings
