"""Searches the sessions."""

from dataclasses import replace

from memo_plugin.errors import Damaged
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.rank import confidence, query, rankers
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Hit, Ranking
from memo_plugin.recall import drift, note_views, replies
from memo_plugin.recall.context import Context
from memo_plugin.recall.search import pasted
from memo_plugin.recall.search.question import CERTAIN, Findings, Question
from memo_plugin.sessions import hits
from memo_plugin.sessions.scope import during, own_session
from memo_plugin.store.reader import Reader
from memo_plugin.store.records import Session
from memo_plugin.text.terms import tokens

#: How many of the first hits are checked against the code.
_DRIFTING = 3
#: How many say how they ended, when asked where the work stopped. More would not fit a reply.
_ENDED = 3
#: The work on a topic is among so many hits: in those that have this share of the best score, and
#: in those whose title or branch names it.
_RESUMABLE, _ON_TOPIC = 12, 0.95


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
    corpus.known_elsewhere = question.spelled_right
    found = _ranked(context, question, reader, corpus, named)
    if repeated := pasted.find(context, question, reader, corpus, named):
        ids = {hit["sessionId"] for hit in repeated if not named}
        hits_after = [hit for hit in found.hits if hit["sessionId"] not in ids]
        found = Findings([*repeated, *hits_after][:limit], CERTAIN, {}, found.caveats, found.held)
    if not named:
        drift.mark(context, reader, found.hits[:_DRIFTING])
    return found


def _ranked(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> Findings:
    limit, chars = question.limit, question.snippet_chars
    everywhere = question.scope.project is None
    ranking, warnings = _ranking(context, corpus, question.text)
    if question.resuming and confidence.asks_only_when(ranking.query):
        start, end, _ = ranking.query.periods[0]
        then = during(corpus, start, end - 1)
        return Findings.listed(hits.recent(reader, then, limit, chars, project=everywhere))
    if named:
        found = ranking.documents(named.number, limit)
    elif question.resuming:
        found = _latest_first(reader, corpus, ranking, limit)
    else:
        found = ranking.groups(limit)
    if not found and ranking.query.required and query.has_loose_words(question.text):
        # In a pasted line the quotes are part of the text, and require nothing.
        loose = replace(question, text=query.unquoted(question.text))
        return _ranked(context, loose, reader, corpus, named)
    shown = hits.ranked(reader, ranking, found, chars, project=everywhere, events=not named)
    for hit, ranked in zip(shown, found, strict=True):
        if rankers.by_meaning_alone(ranked):
            hit["mode"] = "meaning"
        if question.explain:
            hit["why"] = ranking.shares(ranked)
        if question.resuming and ranked in found[:_ENDED]:
            hit |= hits.ending(reader, corpus, ranked.group, chars)
    if ranking.query.periods and len(shown) < limit and not (named or ranking.query.required):
        # "What did we do yesterday?" shares no word with its answer.
        start, end, _ = ranking.query.periods[0]
        then = during(corpus, start, end - 1)
        then.allowed[[hit.group for hit in found]] = False
        shown += hits.recent(reader, then, limit - len(shown), chars, project=everywhere)
    return Findings.ranked(shown, ranking, warnings)


def _latest_first(reader: Reader, corpus: Corpus, ranking: Ranking, limit: int) -> list[Hit]:
    """Work stopped in the last session on its topic, which need not be the fullest."""
    found = ranking.groups(max(limit, _RESUMABLE))
    sessions = reader.numbered(hit.group for hit in found)
    best = max((hit.score for hit in found), default=0.0)
    topic = {concept.term for concept in ranking.query.concepts}

    def recency(hit: Hit) -> int:
        on_topic = hit.score >= _ON_TOPIC * best or _is_named_for(sessions[hit.group], topic)
        return int(corpus.snapshot.last[hit.group]) if on_topic else -1

    return sorted(found, key=recency, reverse=True)[:limit]


def _is_named_for(session: Session, topic: set[str]) -> bool:
    names = " ".join([session.label, *(place.branch or "" for place in session.places)])
    return topic <= {token.term for token in tokens(names)}


def _ranking(context: Context, corpus: Corpus, text: str) -> tuple[Ranking, list[str]]:
    """The ranking that the settings ask for, and warnings for the reply."""
    settings = context.settings
    if settings.meaning and settings.ranker == "default":
        from memo_plugin.recall.search import meaning

        return meaning.of_sessions(context, corpus, text)
    ranker = rankers.chosen(settings.ranker)
    return ranker(corpus, text, context.caller.now, settings.disabled_signals), []
