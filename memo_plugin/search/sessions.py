"""Searches the sessions."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from memo_plugin.actions import passages, verbatim
from memo_plugin.actions.timeline import Timeline
from memo_plugin.context import Context
from memo_plugin.errors import MemoError
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.landed.verdicts import SEARCH_SECONDS, Verdicts
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Hit
from memo_plugin.rank.ranking import Options, Ranked, rank
from memo_plugin.search import standing
from memo_plugin.search.question import CERTAIN, Findings, Question
from memo_plugin.sessions import listing, showing
from memo_plugin.sessions.corpus import corpus_of, during
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.sessions.scope import own_session
from memo_plugin.store import action_table
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text import failures, intents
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
        verdicts = Verdicts(context, reader, 0 if question.typing else SEARCH_SECONDS)
        found = _find(context, question, reader, snapshot, verdicts)
        if question.asked or not question.typing:
            standing.mark(reader, verdicts, found.hits)
        found.caveats.absorb(context.caveats(reader, snapshot.end))
    return found


def _find(
    context: Context, question: Question, reader: Reader, snapshot: Snapshot, verdicts: Verdicts
) -> Findings[SessionHit]:
    scope, offset = question.scope, question.offset
    named = scope.find(reader, question.session_id) if question.session_id else None
    timeless = replace(scope, since=None, until=None)
    if named:
        ever = corpus_of(timeless, reader, snapshot, None)
    else:
        caller = context.caller
        ever = corpus_of(timeless, reader, snapshot, own_session(reader, caller), caller)
    corpus = ever if scope.timeless else during(ever, scope.since, scope.until)
    if question.asked:
        deep = replace(question, limit=offset + question.limit)
        found = _matching(context, deep, reader, corpus, named, verdicts)
        found.hits = found.hits[offset:]
    else:
        found = _listed(question, reader, corpus.only([named.number]) if named else corpus)
    if not (found.hits or scope.timeless or named):
        found.caveats.warn(*filter(None, [listing.no_work(ever, scope.since, scope.until)]))
    return found


def _listed(question: Question, reader: Reader, corpus: Corpus) -> Findings[SessionHit]:
    offset, limit, chars = question.offset, question.limit, question.line_chars
    shown, total = listing.page(
        reader,
        corpus,
        offset,
        limit,
        chars,
        project=question.everywhere,
        counted=not question.typing,
    )
    return Findings.listed(shown, total)


def _matching(
    context: Context,
    question: Question,
    reader: Reader,
    corpus: Corpus,
    named: Session | None,
    verdicts: Verdicts,
) -> Findings[SessionHit]:
    found = _ranked(context, question, reader, corpus, named, verdicts)
    if repeated := _repeated(context, question, reader, corpus, named):
        ids = {hit.session_id for hit in repeated if not named}
        shown = [*repeated, *(hit for hit in found.hits if hit.session_id not in ids)]
        found = Findings(shown[: question.limit], CERTAIN, {}, found.caveats, found.held)
    return found


def _ranked(
    context: Context,
    question: Question,
    reader: Reader,
    corpus: Corpus,
    named: Session | None,
    verdicts: Verdicts,
) -> Findings[SessionHit]:
    limit, chars = question.limit, question.line_chars
    everywhere = question.everywhere
    options, warnings = _options(context, question, corpus)
    ranking = rank(corpus, question.text, replace(options, within=named.number if named else None))
    found = _latest_first(reader, corpus, ranking)[:limit] if question.resuming else ranking.hits
    is_doubtful = False
    if not (named or question.resuming or intents.asks_what_was_tried(question.text)):
        found, is_doubtful = standing.landed_first(reader, verdicts, found)
    shown = showing.ranked(reader, ranking, found, question.snippet_chars, project=everywhere)
    for hit, ranked in zip(shown, found, strict=True):
        if named or question.resuming:
            hit.worth = None  # these are in an order of their own
        if question.explain:
            hit.why = ranking.shares(ranked)
        if question.resuming and ranked in found[:_ENDED]:
            columns = corpus.snapshot.columns
            own = np.flatnonzero(columns.group == ranked.group)
            hit.outcome = listing.ending(reader, columns, own, chars)
    if ranking.query.periods and not (named or ranking.query.required):
        start, end, _ = ranking.query.periods[0]
        if question.scope.timeless and (idle := listing.no_work(corpus, start, end - 1)):
            warnings.append(idle)
        # "Which bug did we fix yesterday?" may share no word with its answer.
        if room := limit - len(shown):
            then = during(corpus, start, end - 1).without(hit.group for hit in found)
            shown += listing.recent(reader, then, room, chars, project=everywhere)
    findings = Findings.ranked(shown, ranking, warnings)
    if is_doubtful and not ranking.query.required:
        findings.support = min(findings.support, standing.DOUBTFUL)
    return findings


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


#: More of one error tell nothing new, and the conversations about it deserve room too.
_MOST_HITS = 5
_SHORTEST_ID = 8
#: A longer question, such as a pasted error, names a commit only in passing.
_HASH_QUESTION_WORDS = 8


def _repeated(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> list[SessionHit]:
    shown = []
    # An action is nobody's words, so a search for one role's has none.
    if not question.scope.role and action_table.exist(reader):
        shown = _by_hash(context, question, reader, corpus, named)
        ids = {hit.session_id for hit in shown}
        others = _by_action(context, question, reader, corpus, named)
        shown += [hit for hit in others if hit.session_id not in ids]
    return shown if named else _by_id(question, reader, corpus) + shown


def question_for_others(question: Question, found: list[SessionHit]) -> Question:
    """What is asked of the notes and documents, once the question is known to be an error.

    The folders in its paths say nothing of it, and would match every note about the project.
    """
    if found and found[0].matched == "error":
        return replace(question, text=failures.without_folders(question.text))
    return question


def _by_hash(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> list[SessionHit]:
    """The sessions that ``memo why`` gives for a commit that the question is about."""
    hashes = verbatim.hashes_in(question.text)
    if not hashes or len(question.text.split()) > _HASH_QUESTION_WORDS:
        return []
    from memo_plugin.actions import origins  # other searches need no git

    subject, links = origins.of_hash(context, reader, question.scope.sessions(reader), hashes[0])
    allows = _Visible(corpus, question, named)
    links = [link for link in links if (action := link.edit or link.commit) and allows(action)]
    found = origins.shown(
        reader, links, subject, question.snippet_chars, project=question.everywhere
    )
    return [
        structs.replace(hit, mode="phrase", matched="commit", basis=link.basis)
        for hit, link in zip(found, links, strict=False)
    ]


def _by_action(
    context: Context, question: Question, reader: Reader, corpus: Corpus, named: Session | None
) -> list[SessionHit]:
    chars, everywhere = question.line_chars, question.everywhere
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
        if not scope.holds(action.time):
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
    found = listing.recent(reader, only, 1, question.line_chars, project=question.everywhere)
    return [structs.replace(hit, mode="phrase", matched="id") for hit in found]
