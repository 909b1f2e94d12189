"""Scores whole files by a task's words: in their text, and in their paths."""

from dataclasses import dataclass, field

import numpy as np

from memo_plugin.code.search.word_index import WordIndex
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Damaged
from memo_plugin.index.snapshot import DOCS, LENGTH
from memo_plugin.rank import bm25, query
from memo_plugin.rank.corpus import Corpus, Floats

#: How many files get a score.
_POOL = 200


@dataclass
class Matches:
    """These are the files that hold a task's words."""

    #: The weight of each term that the tree holds, and of those that may stand for it.
    weights: dict[str, float] = field(default_factory=dict)
    #: By path: BM25 of the text, and the weight of the words in the path.
    text: dict[str, float] = field(default_factory=dict)
    path: dict[str, float] = field(default_factory=dict)


def matches(tree: Tree, task: str) -> Matches:
    try:
        return _matches(WordIndex.of(tree, "files"), task)
    except Damaged:
        return _matches(WordIndex.of(tree, "files", rebuild=True), task)


def _matches(index: WordIndex, task: str) -> Matches:
    corpus, found = index.corpus(), Matches()
    if not corpus.size:
        return found
    scores = np.zeros(corpus.snapshot.end, np.float32)
    for concept in query.parse(query.unquoted(task), corpus).concepts:
        frequency = corpus.postings(concept.term).frequency
        weight = bm25.idf(frequency, corpus.size) * concept.emphasis
        best = np.zeros_like(scores)
        for term in (concept.term, *concept.near):
            own = bm25.idf(corpus.postings(term).frequency, corpus.size)
            found.weights[term] = weight if term == concept.term else query.NEAR * min(own, weight)
            best = np.maximum(best, _term_scores(corpus, term, found.weights[term]))
        scores += best
    # A file's two documents are its path and then its text.
    paths, texts = scores[0::2], scores[1::2]
    for at in np.argsort(-(paths + texts), kind="stable")[:_POOL].tolist():
        if paths[at] + texts[at] > 0:
            path = index.path(at + 1)
            found.path[path], found.text[path] = paths[at].item(), texts[at].item()
    return found


def _term_scores(corpus: Corpus, term: str, weight: float) -> Floats:
    """By document. A word counts once in a path, however long that is."""
    (docs, counts), columns = corpus.snapshot.documents(term), corpus.snapshot.columns
    average = bm25.average_length(corpus.totals[LENGTH], corpus.totals[DOCS] // 2)
    in_text = bm25.term_scores(counts.astype(np.float32), columns.length[docs], average, weight)
    scores = np.zeros(corpus.snapshot.end, np.float32)
    scores[docs] = np.where(docs % 2, in_text, weight) * corpus.allowed[columns.group[docs]]
    return scores
