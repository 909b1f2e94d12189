"""The hits for a query that repeats an error, a line of code, a commit or a session's id."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from memo_plugin.actions import passages, verbatim
from memo_plugin.actions.timeline import Timeline
from memo_plugin.context import Context
from memo_plugin.errors import MemoError
from memo_plugin.rank.corpus import Corpus
from memo_plugin.search.question import Question
from memo_plugin.sessions import hits
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store import action_table
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text import failures

#: More of one error tell nothing new, and the conversations about it deserve room too.
_MOST_HITS = 5
_SHORTEST_ID = 8


def find(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> list[SessionHit]:
    shown = (
        _by_action(context, question, reader, corpus, named) if action_table.exist(reader) else []
    )
    return shown if named else _by_id(question, reader, corpus) + shown


def for_others(question: Question, found: list[SessionHit]) -> Question:
    """What is asked of the notes and documents, once the question is known to be an error.

    The folders in its paths say nothing of it, and would match every note about the project.
    """
    if found and found[0].matched == "error":
        return replace(question, text=failures.without_folders(question.text))
    return question


def _by_action(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> list[SessionHit]:
    chars, everywhere = question.snippet_chars, question.everywhere
    allows = _Visible(corpus, question, named)
    by_session: dict[int, list[verbatim.Match]] = {}
    for match in verbatim.find(reader, question.text, context.settings.redact_patterns, allows):
        by_session.setdefault(match.action.session, []).append(match)
    if not by_session:
        return []
    leading = list(by_session)[:_MOST_HITS]
    sessions, shown = reader.numbered(leading), []
    for number in leading:
        timeline, match = Timeline(reader, sessions[number]), by_session[number][0]
        shown.append(passages.of_match(timeline, match, question.text, chars, project=everywhere))
    # Where the same error was met several times, the session that got past it is the answer.
    scores = {
        hit.session_id: by_session[number][0].score
        for number, hit in zip(leading, shown, strict=True)
    }
    if shown and shown[0].matched == "error":
        shown.sort(key=lambda hit: (scores[hit.session_id], bool(hit.fix)), reverse=True)
    return shown


class _Visible:
    """Whether an action lies within what a search may see, as its session's messages do."""

    def __init__(self, corpus: Corpus, question: Question, named: Session | None) -> None:
        self._corpus, self._scope, self._named = corpus, question.scope, named
        self._ends: dict[int, float] = {}

    def __call__(self, action: StoredAction) -> bool:
        allowed, scope = self._corpus.allowed, self._scope
        if action.session >= len(allowed) or not allowed[action.session]:
            return False
        if self._named and action.session != self._named.number:
            return False
        if (scope.since or 0) > action.time or (
            scope.until is not None and action.time > scope.until
        ):
            return False
        return action.time <= self._end(action.session)

    def _end(self, session: int) -> float:
        """Of the caller's own session the corpus lacks the latest part, and so do its actions."""
        if session not in self._ends:
            snapshot = self._corpus.snapshot
            last = snapshot.columns.time[snapshot.columns.group == session].max()
            self._ends[session] = last if last < snapshot.last[session] else np.inf
        return self._ends[session]


def _by_id(question: Question, reader: Reader, corpus: Corpus) -> list[SessionHit]:
    text = question.text.strip()
    # A plain word that happens to begin an imported session's name is a word to search for.
    if len(text) < _SHORTEST_ID or len(text.split()) > 1 or text.isalpha():
        return []
    try:
        session = question.scope.find(reader, text)
    except MemoError:
        return []
    only = corpus.only([session.number])
    found = hits.recent(reader, only, 1, question.snippet_chars, project=question.everywhere)
    return [structs.replace(hit, mode="phrase", matched="id") for hit in found]
