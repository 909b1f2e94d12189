"""Searches the commit messages and the docs of the caller's repository, beside the sessions."""

from dataclasses import replace

import numpy as np

from memo_plugin import git
from memo_plugin.code.checkout import CodeHit
from memo_plugin.code.search import writing_index
from memo_plugin.code.search.writing import Writing
from memo_plugin.code.search.writing_index import Index
from memo_plugin.context import Context
from memo_plugin.errors import Damaged
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Hit
from memo_plugin.rank.ranking import Ranked, rank
from memo_plugin.rank.reading import Passage
from memo_plugin.rank.weights import STRONG
from memo_plugin.results import Result
from memo_plugin.search import documents
from memo_plugin.search.question import Findings, Question
from memo_plugin.sessions import showing
from memo_plugin.store import action_table
from memo_plugin.store.action_table import Kind
from memo_plugin.text import fingerprints
from memo_plugin.text.times import day

#: So many writings are offered for a reply, if the best has this much support.
_FEW, _WORTH_ROOM = 4, STRONG / 20
#: One that scores this much less than the first is not offered, nor is such a second passage.
_FAR_BEHIND = 3.0
#: A writing of up to this length is shown whole.
_SHORT_CHARS = 700
#: Docs touch on every topic of a project, so a match in them says less than one in a session.
_TELLING = 0.5
#: Writings are offered if they have this share of the sessions' support.
_SHARE_OF_OTHERS = 0.2
#: What each writing takes from the worth of the next, since a change is often told in several.
_CROWDING = 0.5
_HASH_CHARS = 10
#: A commit with a session's subject is that session's if it was authored within this time.
_SAME_COMMIT_MS = 600_000


class CommitHit(Result, kw_only=True):
    """A commit whose message bears on the question."""

    commit: str
    subject: str
    date: str
    #: Of the message below the subject.
    snippet: str
    #: The session that made it.
    session_id: str | None = None
    #: By this a reply's room is shared out. No reply shows it.
    worth: float | None = None


WritingHit = CommitHit | CodeHit


def search(context: Context, question: Question) -> Findings[WritingHit]:
    is_first_page = question.asked and not question.offset
    if not is_first_page or question.resuming or documents.is_about_sessions(question):
        return Findings([])
    try:
        try:
            return _search(context, question, writing_index.opened(context))
        except Damaged:
            return _search(context, question, writing_index.opened(context, rebuild=True))
    except git.GitError as error:
        found = Findings[WritingHit]([])
        if not isinstance(error, git.GitMissing):
            found.caveats.warn(f"The repository's commits and docs were not searched: {error}")
        return found


def _search(context: Context, question: Question, index: Index | None) -> Findings[WritingHit]:
    if not (index and index.writings):
        return Findings([])
    corpus = _corpus(index, question)
    if not corpus.size:
        return Findings([])
    ranking = rank(corpus, question.text, replace(question.options(context), limit=_FEW))
    shown: list[WritingHit] = []
    for one in ranking.hits[: question.limit] if _is_on_topic(ranking) else ():
        best = one.passages[0]
        if not best.fresh or (one.score < ranking.hits[0].score - _FAR_BEHIND and not one.phrase):
            continue
        writing = index.writings[one.group - 1]
        snippet = _snippet(ranking, one, writing, question.snippet_chars)
        if hit := _hit(context, question, writing, snippet):
            hit.worth = showing.worth(best.score - _CROWDING * len(shown), [snippet])
            shown.append(hit)
    if not shown:
        return Findings([], held=ranking.query.held)
    found = Findings.ranked(shown, ranking)
    found.support *= _TELLING
    return found


def is_worth_room(found: Findings[WritingHit], others: float) -> bool:
    """Beside hits with the support ``others``. Spare room is no reason to show a poor match."""
    return found.support / _TELLING >= _SHARE_OF_OTHERS * min(others, STRONG)


def leads(found: Findings[WritingHit], others: float) -> bool:
    """Whether the writings alone make a reply ``strong``, which says that its top answers."""
    return found.support >= STRONG > others


def _is_on_topic(ranking: Ranked) -> bool:
    """A score leaves out the words that a corpus lacks, so alone it flatters a small repository."""
    absent = [one for one in ranking.query.absent if not one.token.joined]
    return ranking.support >= _WORTH_ROOM and len(absent) <= len(ranking.query.concepts)


def _corpus(index: Index, question: Question) -> Corpus:
    """The docs are as they are now, so a search within a period has only commits."""
    since, until, times = question.scope.since, question.scope.until, index.snapshot.last
    if since is None and until is None:
        return Corpus(index.snapshot, index.text)
    allowed = (times >= max(1, since or 0)) & (times <= (np.inf if until is None else until))
    return Corpus(index.snapshot, index.text, allowed)


def _snippet(ranking: Ranked, hit: Hit, writing: Writing, chars: int | None) -> str:
    """A short text whole, or its best passages, without the title that the hit names anyway."""
    doc, best = 2 * hit.group - 1, hit.passages[0]
    spans = [Passage(doc, 0, None)]
    if len(writing.text) > _SHORT_CHARS:
        close = [one for one in hit.passages[:2] if one.score >= best.score - _FAR_BEHIND]
        own = [one.passage for one in close[: 1 if chars else 2] if one.passage.doc == doc]
        spans = sorted(own) or [Passage(doc, 0, _SHORT_CHARS)]
    if len(spans) == 2 and spans[0].end == spans[1].start:
        spans = [spans[0]._replace(end=spans[1].end)]
    first_line = writing.text.partition("\n")[0]
    if not spans[0].start and first_line.strip("# ") == writing.title:
        spans[0] = spans[0]._replace(start=len(first_line))
    return "\n…\n".join(filter(None, (ranking.snippet(span, chars) for span in spans)))


def _hit(context: Context, question: Question, one: Writing, snippet: str) -> WritingHit | None:
    """``None`` for the commit of a session that is hidden or excluded."""
    if one.path:
        return CodeHit(
            path=one.path, line=one.line, symbol=one.title, kind="section", snippet=snippet
        )
    hit = CommitHit(
        commit=one.name[:_HASH_CHARS], subject=one.title, date=day(one.time), snippet=snippet
    )
    with context.history.archive.reading(filtered=False) as reader:
        wanted = fingerprints.commit(one.name), fingerprints.subject(one.title)
        making = [
            action
            for action in action_table.with_fingerprints(reader, wanted)
            if action.kind == Kind.COMMIT
            and (
                (action.hash and one.name.startswith(action.hash))
                or (action.text == one.title and abs(action.time - one.time) <= _SAME_COMMIT_MS)
            )
        ]
    if not making:
        return hit
    with context.history.archive.reading() as reader:
        seen = action_table.numbered(reader, (action.number for action in making))
        visible, in_scope = reader.visible(), question.scope.sessions(reader)
        makers = [action.session for action in seen if action.session in visible]
        for number in [number for number in makers if number in in_scope][:1]:
            hit.session_id = reader.numbered([number])[number].id
    return hit if makers else None
