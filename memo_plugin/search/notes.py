"""Searches the notes. A replaced note's wording still counts, and leads to its successor."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from memo_plugin.context import Context
from memo_plugin.notes import words
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.views import NoteView
from memo_plugin.rank.corpus import Mask
from memo_plugin.rank.ranking import rank
from memo_plugin.search.question import Findings, Question


def search(context: Context, question: Question) -> Findings[NoteView]:
    if question.offset:
        return Findings([])
    notes = context.notebook.read()
    wanted, standing = _standing(notes, question, context.now)
    if wanted.any() and question.asked:
        corpus = words.corpus(notes, wanted)
        # Each replaced note may take a place that then goes to its successor.
        distinct = np.zeros(notes.size, bool)
        distinct[standing[wanted]] = True
        replaced = int(np.count_nonzero(wanted) - np.count_nonzero(distinct))
        options, warnings = (
            replace(question.options(context), limit=question.limit + replaced),
            list[str](),
        )
        if context.settings.meaning:
            from memo_plugin.search import meaning

            models, warnings = meaning.of_notes(notes, context.settings, corpus)
            options = replace(options, models=models)
        ranking = rank(corpus, question.text, options)
        best = [standing[hit.doc] for hit in ranking.hits]
        found = Findings.ranked(_shown(context, notes, question, best), ranking, warnings)
    else:
        places = standing[wanted]
        newest = places[np.argsort(words.table_of(notes).time[places], kind="stable")[::-1]]
        found = Findings.listed(_shown(context, notes, question, newest))
    found.caveats.warn(*context.notebook.warnings())
    return found


def _tags(note: Note) -> set[str]:
    return set(map(str.casefold, note.tags))


def _standing(notes: Notes, question: Question, now: int) -> tuple[Mask, NDArray[np.intp]]:
    """By place: which notes are in scope, and the place of the one that now stands for each."""
    scope, rows = question.scope, words.table_of(notes)
    wanted, standing = rows.seen_from(scope.project), rows.last.astype(np.intp)
    fit = wanted & (rows.expires > min(now, scope.until or now))
    if scope.since is not None:
        fit &= rows.time >= scope.since
    if question.tags:
        tagged = np.zeros(notes.size, bool)
        for tag in question.tags:
            tagged[notes.generation.having(_tags, tag.casefold(), notes.size)] = True
        fit &= tagged
    if scope.until is not None:
        wanted &= rows.time <= scope.until
        for at in np.flatnonzero(wanted & (rows.time[standing] > scope.until)).tolist():
            if then := notes.standing(notes.at(at), scope.until):
                standing[at] = notes.place(then)
            else:
                wanted[at] = False
    return wanted & fit.take(standing), standing


def _shown(
    context: Context, notes: Notes, question: Question, places: Iterable[int]
) -> list[NoteView]:
    distinct: dict[int, Note] = {}
    for at in places:
        if len(distinct) == question.limit:
            break
        distinct[at] = notes.at(at)
    return context.notes.shown(distinct.values(), notes, project=question.everywhere)
