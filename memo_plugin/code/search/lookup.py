"""Finds symbols and Markdown sections by words."""

import re
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from memo_plugin.code.checkout import CodeHit
from memo_plugin.code.paths import is_test_file
from memo_plugin.code.search.units import VALUES, Unit
from memo_plugin.code.search.word_index import Subject, WordIndex, body_of
from memo_plugin.code.worktree import entries
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Damaged
from memo_plugin.rank.ranking import Options, rank
from memo_plugin.rank.reading import Passage
from memo_plugin.text.matches import passage
from memo_plugin.text.redact import sanitize

_IDENTIFIER = re.compile(r"`?([\w$#]+(?:(?:\.|::)[\w$#]+)*)(?:\(\))?`?")
#: The support of an exact name, which leaves no doubt.
_CERTAIN = 2.0


@dataclass
class Found:
    """The result of a search of the code and its Markdown."""

    hits: list[CodeHit]
    support: float
    corrections: dict[str, str]


class _Side(NamedTuple):
    """What was found in the code, or in the prose: units, best first, with their snippets."""

    found: dict[Unit, str]
    support: float
    corrections: dict[str, str]


def search(tree: Tree, query: str, options: Options, snippet_chars: int) -> Found:
    """Code and prose have their own statistics, so their scores do not compare. They take turns."""
    limit = options.limit
    code = _side(tree, "symbols", query, options, snippet_chars)
    prose = _side(tree, "prose", query, options, snippet_chars)
    if exact := _named(tree, query, limit):
        found = {unit: passage(unit.shown_body(tree), 0, 0, snippet_chars) for unit in exact}
        found |= {unit: snippet for unit, snippet in code.found.items() if unit not in found}
        code = _Side(found, max(_CERTAIN, code.support), {})
    sides = [code, prose] if exact or code.support >= prose.support else [prose, code]
    turns = filter(None, chain(*zip_longest(*(side.found.items() for side in sides))))
    hits = [_hit(tree, unit, text) for unit, text in list(turns)[:limit]]
    # A word that the better side holds as typed was not misspelled.
    return Found(hits, max(code.support, prose.support), sides[0].corrections)


def _hit(tree: Tree, unit: Unit, snippet: str) -> CodeHit:
    where, clean = tree.place(unit.path, unit.line), sanitize(snippet, tree.cache.patterns)
    return CodeHit.at(unit.path, where, unit.shown_title(tree), kind=unit.kind, snippet=clean)


def _side(tree: Tree, subject: Subject, query: str, options: Options, chars: int) -> _Side:
    try:
        return _ranked(WordIndex.of(tree, subject), query, options, chars)
    except Damaged:
        return _ranked(WordIndex.of(tree, subject, rebuild=True), query, options, chars)


def _ranked(index: WordIndex, query: str, options: Options, chars: int) -> _Side:
    corpus = index.corpus()
    if not corpus.size:
        return _Side({}, 0.0, {})
    ranking = rank(corpus, query, options)
    ranked = [(index.unit(hit.group), body_of(hit.group)) for hit in ranking.hits]
    found = {unit: ranking.snippet(Passage(doc, 0, None), chars) for unit, doc in ranked if unit}
    return _Side(found, ranking.support, ranking.query.corrections if found else {})


def _named(tree: Tree, query: str, limit: int) -> list[Unit]:
    """The definitions of a query that is one name. Stems and stop words would blur it."""
    identifier = _IDENTIFIER.fullmatch(query.strip())
    if not identifier:
        return []
    name, index = identifier[1].replace("::", "."), WordIndex.of(tree, "symbols")
    paths = [p for p in tree.defining(name.rpartition(".")[2]) if not entries.holds_secrets(p)]
    found: list[Unit] = []
    for path in sorted(paths, key=is_test_file):
        found += (unit for unit in index.units(path) if f".{unit.title}".endswith(f".{name}"))
        if len(found) >= 4 * limit:
            break
    found.sort(key=lambda u: (is_test_file(u.path), u.kind in VALUES, u.title != name))
    return found[:limit]
