"""Searches the sessions."""

from dataclasses import replace

import numpy as np

from memo_plugin.context import Context
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.rank import confidence, query
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Hit
from memo_plugin.rank.ranking import Options, Ranked, rank
from memo_plugin.search import pasted
from memo_plugin.search.question import CERTAIN, Findings, Question
from memo_plugin.sessions import hits
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.sessions.scope import during, own_session
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text.terms import tokens

#: How many say how they ended, when asked where the work stopped. More would not fit a reply.
_ENDED = 3
#: The work on a topic is among so many hits: in those that have this share of the best score, and
#: in those whose title or branch names it.
_RESUMABLE, _ON_TOPIC = 12, 0.95


def search(context: Context, question: Question) -> Findings[SessionHit]:
    found = context.history.index.mending(lambda: _search(context, question))
    context.notes.flag_replaced(found.hits, everywhere=question.everywhere)
    return found


def _search(context: Context, question: Question) -> Findings[SessionHit]:
    with context.history.view() as (reader, snapshot):
        found = _find(context, question, reader, snapshot)
        found.caveats.absorb(context.caveats(reader, snapshot.end))
    return found


def _find(
    context: Context, question: Question, reader: Reader, snapshot: Snapshot
) -> Findings[SessionHit]:
    scope, limit, chars = question.scope, question.limit, question.snippet_chars
    everywhere = scope.project is None
    named = scope.find(reader, question.session_id) if question.session_id else None
    if named:
        corpus = scope.corpus(reader, snapshot, None)
    else:
        corpus = scope.corpus(reader, snapshot, own_session(reader, context.caller), context.caller)
    if not question.asked:
        corpus = corpus.only([named.number]) if named else corpus
        return Findings.listed(hits.recent(reader, corpus, limit, chars, project=everywhere))
    found = _ranked(context, question, reader, corpus, named)
    if repeated := pasted.find(context, question, reader, corpus, named):
        ids = {hit.session_id for hit in repeated if not named}
        hits_after = [hit for hit in found.hits if hit.session_id not in ids]
        found = Findings([*repeated, *hits_after][:limit], CERTAIN, {}, found.caveats, found.held)
    return found


def _ranked(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> Findings[SessionHit]:
    limit, chars = question.limit, question.snippet_chars
    everywhere = question.everywhere
    if question.resuming:
        parsed = query.parse(question.text, corpus, context.caller.now, question.spelled_right)
        if confidence.asks_only_when(parsed):
            start, end, _ = parsed.periods[0]
            then = during(corpus, start, end - 1)
            return Findings.listed(hits.recent(reader, then, limit, chars, project=everywhere))
    options, warnings = _options(context, question, corpus)
    ranking = rank(corpus, question.text, replace(options, within=named.number if named else None))
    found = _latest_first(reader, corpus, ranking)[:limit] if question.resuming else ranking.hits
    shown = hits.ranked(reader, ranking, found, chars, project=everywhere, events=not named)
    for hit, ranked in zip(shown, found, strict=True):
        if question.explain:
            hit.why = ranking.shares(ranked)
        if question.resuming and ranked in found[:_ENDED]:
            columns = corpus.snapshot.columns
            own = np.flatnonzero(columns.group == ranked.group)
            hit.outcome = hits.ending(reader, columns, own, chars)
    if ranking.query.periods and len(shown) < limit and not (named or ranking.query.required):
        # "What did we do yesterday?" shares no word with its answer.
        start, end, _ = ranking.query.periods[0]
        then = during(corpus, start, end - 1).without(hit.group for hit in found)
        shown += hits.recent(reader, then, limit - len(shown), chars, project=everywhere)
    return Findings.ranked(shown, ranking, warnings)


def _latest_first(reader: Reader, corpus: Corpus, ranking: Ranked) -> list[Hit]:
    """Work stopped in the last session on its topic, which need not be the fullest."""
    found = ranking.hits
    sessions = reader.numbered(hit.group for hit in found)
    best = max((hit.score for hit in found), default=0.0)
    topic = {concept.term for concept in ranking.query.concepts}

    def recency(hit: Hit) -> int:
        on_topic = hit.score >= _ON_TOPIC * best or _is_named_for(sessions[hit.group], topic)
        return int(corpus.snapshot.last[hit.group]) if on_topic else -1

    return sorted(found, key=recency, reverse=True)


def _is_named_for(session: Session, topic: set[str]) -> bool:
    names = " ".join([session.label, *(place.branch or "" for place in session.places)])
    return topic <= {token.term for token in tokens(names)}


def _options(context: Context, question: Question, corpus: Corpus) -> tuple[Options, list[str]]:
    """What the settings ask of the ranker, and warnings for the reply."""
    settings = context.settings
    limit = max(question.limit, _RESUMABLE) if question.resuming else question.limit
    options = replace(question.options(context), limit=limit, ranker=settings.ranker)
    if not (settings.meaning and settings.ranker == "default"):
        return options, []
    from memo_plugin.search import meaning

    models, warnings = meaning.of_sessions(context.history, settings, corpus)
    return replace(options, models=models), warnings
