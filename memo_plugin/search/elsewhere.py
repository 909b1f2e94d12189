"""Says so when a search finds little in this project and more in others."""

import os
from dataclasses import replace

import numpy as np
from pyroaring import FrozenBitMap

from memo_plugin.context import Context
from memo_plugin.errors import Hint, Notice
from memo_plugin.projects import listing
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranking import Ranked, rank
from memo_plugin.search.question import Question
from memo_plugin.sessions.scope import own_session
from memo_plugin.text.plural import count

#: A session of another project matches if it holds this share of what the best of them holds.
_MATCHING = 0.7
#: Sessions that hold a quoted phrase are counted up to this number.
_COUNTED = 50


def look(context: Context, question: Question, support: float) -> tuple[int | None, list[Notice]]:
    """How many sessions of other projects match, if they beat ``support``, and what to say."""
    if question.everywhere or question.session_id or not context.sees_all_projects:
        return None, []
    notices = []
    if matching := context.history.index.mending(lambda: _matching(context, question, support)):
        said = f"Other projects have {count(matching, 'matching session')}."
        notices.append(Notice(said, hint=Hint.WIDEN_SCOPE))
    if _may_have_moved(context):
        said = "Nothing is remembered of this folder, but of one that is gone."
        notices.append(Notice(said, hint=Hint.RELINK))
    return matching or None, notices


def _matching(context: Context, question: Question, support: float) -> int:
    everywhere = replace(question.scope, project=None)
    with context.history.view() as (reader, snapshot):
        others = everywhere.sessions(reader) - question.scope.sessions(reader)
        if not others:
            return 0
        own = own_session(reader, context.caller)
        corpus = replace(everywhere, among=FrozenBitMap(others)).corpus(
            reader, snapshot, own, context.caller
        )
        if not question.asked:
            return corpus.size
        ranking = rank(corpus, question.text, replace(question.options(context), limit=1))
        if ranking.query.required:
            ranking = rank(
                corpus, question.text, replace(question.options(context), limit=_COUNTED)
            )
        hits = ranking.hits
        if not hits or ranking.support <= support:
            return 0
        return len(hits) if ranking.query.required else _holding_most(corpus, ranking)


def _holding_most(corpus: Corpus, ranking: Ranked) -> int:
    held = np.zeros(len(corpus.allowed))
    for concept in ranking.query.concepts:
        held += concept.weight * corpus.postings(concept.term).present
    return int(np.count_nonzero(held >= _MATCHING * held.max()))


def _may_have_moved(context: Context) -> bool:
    entries = listing.entries(context.sessions, context.notebook)
    known = any(entry.paths[0] in context.project for entry in entries)
    return not known and os.path.isdir(context.caller.cwd) and any(entry.gone for entry in entries)
