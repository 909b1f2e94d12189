"""Searches the documents. Their parts are ranked among themselves, apart from the sessions."""

from bisect import bisect_right
from contextlib import suppress
from dataclasses import replace

import numpy as np

from memo_plugin.context import Context
from memo_plugin.documents import library
from memo_plugin.errors import Busy
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranking import rank
from memo_plugin.rank.weights import STRONG
from memo_plugin.results import Result
from memo_plugin.search.question import Findings, Question
from memo_plugin.store import documents
from memo_plugin.store.archive import Reader
from memo_plugin.store.documents import Document, Part
from memo_plugin.text.matches import passage

#: Beside sessions, documents get this many hits, if the best has this much support.
_FEW, _WORTH_ROOM = 3, STRONG / 2
#: There, a hit that scores this much less than the first is left out.
_FAR_BEHIND = 4.0


class DocumentHit(Result, kw_only=True):
    document_id: str
    title: str
    part: int
    page: int | None = None
    heading: str | None = None
    project: str | None = None
    snippet: str
    why: dict[str, float] | None = None


def search(context: Context, question: Question) -> Findings[DocumentHit]:
    """For a search that asks for documents. Without words, it lists the newest."""
    found = _search(context, question, float("inf"))
    found.caveats.warn(*context.doubts)
    if is_about_sessions(question):
        found.caveats.warn("Documents have no session, host, branch, edits or tags")
    return found


def beside_sessions(context: Context, question: Question) -> Findings[DocumentHit]:
    """For an ordinary search: the few hits that are worth their room."""
    if not question.asked or question.offset or is_about_sessions(question):
        return Findings([])
    found = _search(context, replace(question, limit=min(question.limit, _FEW)), _FAR_BEHIND)
    return (
        found
        if found.support >= _WORTH_ROOM
        else Findings([], caveats=found.caveats, held=found.held)
    )


def is_about_sessions(question: Question) -> bool:
    scope = question.scope
    narrowed = question.session_id or question.tags or scope.host or scope.branch or scope.role
    return bool(narrowed) or scope.among is not None


def _search(context: Context, question: Question, behind: float) -> Findings[DocumentHit]:
    with context.history.archive.reading() as reader:
        if not documents.end(reader):
            return Findings([])
    return context.library.index.mending(lambda: _find(context, question, behind))


def _find(context: Context, question: Question, behind: float) -> Findings[DocumentHit]:
    with suppress(Busy, OSError):  # the reply admits what is lacking
        context.library.catch_up(seconds=0.2)
    scope = question.scope
    with context.history.archive.reading() as reader:
        shown = [
            one
            for one in library.shown(reader, scope.project, context.now)
            if (scope.since or 0) <= one.time and (scope.until is None or one.time <= scope.until)
        ]
        if not shown:
            return Findings([])
        if question.asked:
            return _ranked(context, question, reader, shown, behind)
        hits = []
        for document in sorted(shown, key=lambda one: one.time)[::-1][question.offset :][
            : question.limit
        ]:
            [part] = documents.parts(reader, document, 0, 1)
            snippet = passage(part.text, 0, 0, question.line_chars)
            hits.append(_hit(question, document, 0, part, snippet))
        return Findings.listed(hits, len(shown))


def _ranked(
    context: Context, question: Question, reader: Reader, shown: list[Document], behind: float
) -> Findings[DocumentHit]:
    def located(number: int) -> tuple[Document, int, Part]:
        document = shown[bisect_right(shown, number, key=lambda one: one.first) - 1]
        at = number - document.first
        return document, at, documents.parts(reader, document, at, 1)[0]

    snapshot = context.library.snapshot(reader)
    allowed = np.zeros(len(snapshot.filled), bool)
    for document in shown:
        allowed[document.first + 1 : document.first + 1 + document.size] = True
    corpus = Corpus(snapshot, lambda number: library.searchable(*located(number)), allowed)
    options, warnings = question.options(context), list[str]()
    if context.settings.meaning:
        from memo_plugin.search import meaning

        models, warnings = meaning.of_documents(context.library, context.settings, corpus)
        options = replace(options, models=models)
    ranking = rank(corpus, question.text, options)
    best = ranking.hits
    hits = []
    for one in best:
        if one.phrase or one.score >= best[0].score - behind:
            snippet = ranking.snippet(one.passages[0].passage, question.snippet_chars)
            hits.append(_hit(question, *located(one.doc), snippet))
            if question.explain:
                hits[-1].why = ranking.shares(one)
    if snapshot.end < shown[-1].first + shown[-1].size:
        warnings.append("Some documents are not indexed yet. `memo sync` finishes it")
    return Findings.ranked(hits, ranking, warnings)


def _hit(question: Question, document: Document, at: int, part: Part, snippet: str) -> DocumentHit:
    return DocumentHit(
        document_id=document.id,
        title=document.title,
        part=at + 1,
        page=part.page or None,
        heading=part.heading or None,
        project=document.project if question.everywhere else None,
        snippet=snippet,
    )
