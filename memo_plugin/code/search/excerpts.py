"""The part of a file that bears most on a task, whole and as a signature."""

from collections.abc import Mapping
from typing import NamedTuple

from memo_plugin.code.search import units
from memo_plugin.code.search.units import Unit
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.text import terms

_SIGNATURE_CHARS, _SIGNATURE_LINES = 160, 8
#: A file without symbols or sections is shown by so many lines.
_WINDOW_LINES = 20
#: A word in a name says more than one in the body, and a variable is seldom what changes.
_NAME_WEIGHT, _VALUE_WEIGHT = 1.5, 0.6
#: The length at which a body's words count for half, since a long text holds any word by chance.
_HALVING_CHARS = 4000


class Excerpt(NamedTuple):
    """A symbol, a section or some lines of a file. Its texts are redacted."""

    path: str
    line: int
    #: Empty for mere lines.
    symbol: str
    signature: str
    body: str


def terms_of(text: str) -> set[str]:
    return {term for chunk in set(terms.chunks(text)) for term in terms.chunk_terms(chunk)}


def weight_in(text: str, weights: Mapping[str, float]) -> float:
    return sum(weights[term] for term in sorted(terms_of(text) & weights.keys()))


def best(tree: Tree, path: str, weights: Mapping[str, float]) -> Excerpt:
    def score(unit: Unit) -> float:
        body = weight_in(unit.body[: units.MAX_BODY_CHARS], weights)
        total = _NAME_WEIGHT * weight_in(unit.title, weights)
        total += body / (1 + len(unit.body) / _HALVING_CHARS)
        return total * (_VALUE_WEIGHT if unit.kind in units.VALUES else 1)

    found = units.units(tree, path)
    if not found:
        return _lines(tree, path, weights)
    unit = max(found, key=lambda one: (score(one), one.kind not in units.VALUES))
    body, symbol = _body(tree, unit), unit.shown_title(tree)
    if unit.kind == units.SECTION:
        return Excerpt(path, unit.line, symbol, _cut(body.partition("\n")[0]), body)
    return Excerpt(path, unit.line, symbol, _signature(body, symbol.rpartition(".")[2]), body)


def _body(tree: Tree, unit: Unit) -> str:
    """A unit lacks the definitions within it, which a reader needs."""
    facts = tree.facts(unit.path)
    for found in facts.definitions if facts else ():
        if (found.line, found.qualified) == (unit.line, unit.title):
            unit = unit._replace(body=units.between(tree, unit.path, found.start, found.end))
            break
    return unit.shown_body(tree).replace("\r\n", "\n")


def _signature(body: str, name: str) -> str:
    """From the line that names a symbol to where its brackets close."""
    lines = [line.strip() for line in body.split("\n")]
    code = (at for at, line in enumerate(lines) if not line.startswith(("#", "/", "*", "@")))
    start = next((at for at in code if name in lines[at]), 0)
    signature = ""
    for line in lines[start : start + _SIGNATURE_LINES]:
        signature = f"{signature} {line}".strip()
        if signature.count("(") <= signature.count(")"):
            break
    return _cut(signature)


def _lines(tree: Tree, path: str, weights: Mapping[str, float]) -> Excerpt:
    whole = units.whole(tree, path)
    lines = [line.rstrip() for line in whole.shown_body(tree).split("\n")]
    at = max(range(len(lines)), key=lambda at: weight_in(lines[at], weights))
    # Redaction may have joined lines, so the number is taken from the file itself.
    original = [line.rstrip() for line in whole.body.split("\n")]
    number = original.index(lines[at], at) if lines[at] in original[at:] else at
    body = "\n".join(lines[at : at + _WINDOW_LINES]).rstrip()
    return Excerpt(path, number + 1, "", _cut(lines[at].strip()), body)


def _cut(text: str) -> str:
    return text if len(text) <= _SIGNATURE_CHARS else f"{text[:_SIGNATURE_CHARS]}…"
