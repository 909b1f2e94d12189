"""Searches the notes. A replaced note's wording still counts, and leads to its successor."""

from collections.abc import Iterable
from dataclasses import replace

from memo_plugin.model import Json
from memo_plugin.notes import words
from memo_plugin.notes.log import Note
from memo_plugin.notes.trails import Notes
from memo_plugin.rank import query
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Ranking
from memo_plugin.recall import note_views, replies
from memo_plugin.recall.context import Context
from memo_plugin.recall.search.question import Findings, Question


def search(context: Context, question: Question) -> Findings:
    notes = context.notebook.read()
    standing = _standing(notes, question, context.now)
    if standing and question.asked:
        corpus = words.corpus(notes, (notes.by_id[name] for name in standing))
        corpus.known_elsewhere = question.spelled_right
        ranking, warnings = _ranking(context, corpus, question.text, notes)
        # Each replaced note may take a place that then goes to its successor.
        replaced = len(standing) - len({note.id for note in standing.values()})
        hits = ranking.groups(question.limit + replaced)
        if not hits and ranking.query.required and query.has_loose_words(question.text):
            # In a pasted line the quotes are part of the text, and require nothing.
            return search(context, replace(question, text=query.unquoted(question.text)))
        best = [standing[notes.all[hit.docs[0]].id] for hit in hits]
        found = Findings.ranked(_shown(context, notes, question, best), ranking, warnings)
    else:
        newest = sorted(standing.values(), key=lambda note: note.time)[::-1]
        found = Findings.listed(_shown(context, notes, question, newest))
    replies.warn(found.caveats, *context.notebook.warnings())
    return found


def _ranking(
    context: Context, corpus: Corpus, text: str, notes: Notes
) -> tuple[Ranking, list[str]]:
    """The ranking that the settings ask for, and warnings for the reply."""
    if context.settings.meaning:
        from memo_plugin.recall.search import meaning

        return meaning.of_notes(context, corpus, text, notes)
    return Ranking(corpus, text, context.caller.now, context.settings.disabled_signals), []


def _standing(notes: Notes, question: Question, now: int) -> dict[str, Note]:
    """For each note in scope, by its id, the note that now stands for it."""
    scope, tags = question.scope, set(map(str.casefold, question.tags))
    return {
        note.id: current
        for note in notes.shown(scope.project)
        if (scope.until is None or note.time <= scope.until)
        and (current := notes.standing(note, scope.until))
        and not notes.is_expired(current, min(now, scope.until or now))
        and (scope.project is None or scope.project.sees(current.project))
        and (not tags or not tags.isdisjoint(map(str.casefold, current.tags)))
        and (scope.since is None or current.time >= scope.since)
    }


def _shown(context: Context, notes: Notes, question: Question, found: Iterable[Note]) -> list[Json]:
    distinct = list({note.id: note for note in found}.values())[: question.limit]
    everywhere = question.scope.project is None
    return [note_views.shown(context, notes, note, project=everywhere) for note in distinct]
