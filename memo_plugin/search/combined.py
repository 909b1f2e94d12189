"""A search over every kind of memory.

``search`` cuts nothing to size, writes no log, and runs git only once HEAD has moved, so it may be
called for every keystroke. What costs more is for the caller to add: ``add_drift``, the feedback
log, notes' uses.
"""

import os
from collections import ChainMap
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
from pyroaring import FrozenBitMap

from memo_plugin import git
from memo_plugin.code.checkout import CodeHit
from memo_plugin.code.search import writing_index
from memo_plugin.context import Context
from memo_plugin.errors import Hint, Notice
from memo_plugin.landed import index as landed_index
from memo_plugin.landed.verdicts import HOOK_SECONDS, PATIENT_SECONDS, Verdicts
from memo_plugin.notes.views import NoteView
from memo_plugin.projects import listing
from memo_plugin.rank.confidence import Confidence, grade
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranking import Ranked, rank
from memo_plugin.results import Caveats
from memo_plugin.search import (
    code,
    commands,
    documents,
    latest,
    notes,
    repository,
    sessions,
    standing,
)
from memo_plugin.search.commands import CommandHit
from memo_plugin.search.documents import DocumentHit
from memo_plugin.search.kinds import Kind
from memo_plugin.search.question import Findings, Question
from memo_plugin.search.repository import CommitHit, WritingHit
from memo_plugin.sessions.corpus import corpus_of
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.sessions.scope import own_session
from memo_plugin.text import terms
from memo_plugin.text.plural import count

_Searcher = Callable[[Context, Question], Findings[Any]]
#: For each kind of search, the searchers to ask, by the field of the results that each fills.
_SEARCHERS: dict[Kind, dict[str, _Searcher]] = {
    "history": {
        "sessions": sessions.search,
        "notes": notes.search,
        "documents": documents.beside_sessions,
        "repository": repository.search,
    },
    "code": {"code": code.search, "notes": notes.search},
    "commands": {"commands": commands.search, "notes": notes.search},
    "documents": {"documents": documents.search, "notes": notes.search},
}


class Results(Caveats, kw_only=True):
    """A kind that was not searched is ``None``."""

    sessions: list[SessionHit] | None = None
    commits: list[CommitHit] | None = None
    code: list[CodeHit] | None = None
    commands: list[CommandHit] | None = None
    notes: list[NoteView]
    documents: list[DocumentHit] | None = None
    limit: int
    #: In a listing, how many hits all its pages have.
    total: int | None = None
    confidence: Confidence
    corrections: dict[str, str] = {}
    #: How many sessions of other projects match better.
    elsewhere: int | None = None
    #: The search's id in the feedback log, once it is recorded there.
    search_id: str | None = None
    #: The fields that a reply opens with, because they answer best. No reply shows this one.
    leading: list[str] = []

    def set_writings(self, writings: list[WritingHit]) -> None:
        self.commits = [one for one in writings if isinstance(one, CommitHit)] or None
        self.code = [one for one in writings if isinstance(one, CodeHit)] or None


def search(
    context: Context,
    question: Question,
    *,
    count_elsewhere: bool = False,
    with_repository: bool = True,
) -> Results:
    question = question.understood().dated(context.caller.now)
    searchers = dict(_SEARCHERS[question.kind])
    if not with_repository:
        searchers.pop("repository", None)
    parts = _ask_each(context, question, searchers)
    is_history = question.kind == "history"
    # Notes that come with a search of code or commands say nothing of whether those were found.
    judged = list(parts.values()) if is_history else [parts[question.kind]]
    support, anything = max(one.support for one in judged), any(one.hits for one in judged)
    hits: dict[str, Any] = {name: parts[name].hits for name in parts.keys() - {"repository"}}
    results = Results(
        **hits,
        limit=question.limit,
        total=judged[0].total,
        confidence=grade(support, anything),
        corrections=dict(ChainMap(*(found.corrections for found in judged))),
    )
    for found in parts.values():
        results.absorb(found.caveats)
    results.warn(*context.history.news_for_reader())
    if is_history:
        results.documents = results.documents or None
        if '"' not in question.text:  # a quoted phrase stays at the head of its hit
            latest.put_first(results.sessions or [], question.text)
        if "repository" in parts:
            _add_writings(results, parts["repository"], parts["sessions"].support)
        is_answered = anything and (results.confidence == "strong" or not question.asked)
        if count_elsewhere and not (is_answered or question.offset):
            results.elsewhere, notices = _elsewhere(context, question, support if anything else -1)
            results.warn(*notices)
    return results


def prepare(context: Context) -> None:
    """Index the caller's repository now, so that the next search need not."""
    if context.sessions.exist("project"):
        landed_index.current(context, PATIENT_SECONDS)
        with suppress(git.GitError):  # a search says so
            writing_index.opened(context)


def _add_writings(results: Results, found: Findings[WritingHit], others: float) -> None:
    """``others`` is the support of the sessions."""
    if repository.is_worth_room(found, others):
        results.set_writings(found.hits)
    if repository.leads(found, others):
        fields = ("commits" if isinstance(one, CommitHit) else "code" for one in found.hits)
        results.leading = list(dict.fromkeys(fields))


def add_drift(context: Context, question: Question, results: Results) -> None:
    """Check the first hits against the code. A listing, or one session's messages, have none."""
    if results.sessions and not question.session_id and question.understood().asked:
        with context.history.archive.reading() as reader:
            standing.add_drift(reader, Verdicts(context, reader, HOOK_SECONDS), results.sessions)


def _ask_each(
    context: Context, question: Question, searchers: dict[str, _Searcher]
) -> dict[str, Findings[Any]]:
    """Typos are judged against everything in scope, although each searcher sees only its part.

    So one that corrected a word which another holds is asked again.
    """
    parts, asked = {}, {}
    for name, find in searchers.items():
        parts[name], asked[name] = find(context, question), question
        if name == "sessions":
            question = sessions.question_for_others(question, parts[name].hits)
    held = frozenset[str]().union(*(found.held for found in parts.values()))
    for name, find in searchers.items():
        if any(terms.stem(word.lower()) in held for word in parts[name].corrections):
            again = find(context, replace(asked[name], spelled_right=held))
            again.caveats.absorb(parts[name].caveats)  # some warnings are given only once
            parts[name] = again
    return parts


#: A session of another project matches if it holds this share of what the best of them holds.
_MATCHING = 0.7
#: Sessions that hold a quoted phrase are counted up to this number.
_COUNTED = 50


def _elsewhere(
    context: Context, question: Question, support: float
) -> tuple[int | None, list[Notice]]:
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
        corpus = corpus_of(
            replace(everywhere, among=FrozenBitMap(others)), reader, snapshot, own, context.caller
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
