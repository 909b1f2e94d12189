"""Searches the sessions."""

from memo_plugin.errors import Damaged
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.rank import rankers
from memo_plugin.recall import note_views, replies
from memo_plugin.recall.context import Context
from memo_plugin.recall.search.question import Findings, Question
from memo_plugin.sessions import hits
from memo_plugin.sessions.scope import during, own_session
from memo_plugin.store.reader import Reader


def search(context: Context, question: Question) -> Findings:
    try:
        return _search(context, question)
    except Damaged as damage:
        context.history.discard(damage)
        return _search(context, question)


def _search(context: Context, question: Question) -> Findings:
    with context.history.view() as (reader, snapshot):
        found = _find(context, question, reader, snapshot)
        replies.admit(found.caveats, context, reader, snapshot.end)
    note_views.mark_replaced(context.notebook.read(), found.hits, question.scope.project)
    return found


def _find(context: Context, question: Question, reader: Reader, snapshot: Snapshot) -> Findings:
    scope, limit, chars = question.scope, question.limit, question.snippet_chars
    everywhere = scope.project is None
    named = scope.find(reader, question.session_id) if question.session_id else None
    if named:
        corpus = scope.corpus(reader, snapshot, None)
    else:
        corpus = scope.corpus(reader, snapshot, own_session(reader, context.caller), context.caller)
    if not question.asked:
        if named:
            corpus.allowed[: named.number] = corpus.allowed[named.number + 1 :] = False
        return Findings.listed(hits.recent(reader, corpus, limit, chars, project=everywhere))
    ranker = rankers.chosen(context.settings.ranker)
    ranking = ranker(corpus, question.text, context.caller.now, context.settings.disabled_signals)
    found = ranking.documents(named.number, limit) if named else ranking.groups(limit)
    shown = hits.ranked(reader, ranking, found, chars, project=everywhere, events=not named)
    if question.explain:
        for hit, ranked in zip(shown, found, strict=True):
            hit["why"] = ranking.shares(ranked)
    if ranking.query.periods and len(shown) < limit and not (named or ranking.query.required):
        # "What did we do yesterday?" shares no word with its answer.
        start, end, _ = ranking.query.periods[0]
        corpus.allowed[[hit.group for hit in found]] = False
        then = during(corpus, start, end - 1)
        shown += hits.recent(reader, then, limit - len(shown), chars, project=everywhere)
    return Findings.ranked(shown, ranking)
