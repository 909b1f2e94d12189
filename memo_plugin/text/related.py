"""Words that may stand for a query's word: synonyms, other forms, and what a typo meant."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from string import ascii_lowercase

from memo_plugin.text import terms
from memo_plugin.text.terms import fold, stem

_SYNONYMS = """
auth authentication authorization, db database, config configuration settings cfg,
repo repository, env environment, dir directory folder, doc documentation, dep dependency,
lib library, pkg package, func function fn, param parameter argument arg, var variable,
err error exception, msg message, req request, resp response, conn connection, ctx context,
init initialize, impl implementation, spec specification, perf performance, sync synchronize,
async asynchronous, prod production, dev development, app application, admin administrator,
k8s kubernetes, js javascript, ts typescript, py python, pg postgres postgresql psql,
mongo mongodb, regex regexp, tmp temp temporary, tx txn transaction, idx index, img image,
cert certificate, creds credentials, pwd password, login signin, delete remove,
choose pick select decide, bug defect, i18n internationalization, a11y accessibility
"""
_PREFIX = 5
_LONGEST_ENDING = 6
_SHORTEST_ROOT = 3


@cache
def _synonyms() -> dict[str, list[str]]:
    groups = [list(dict.fromkeys(map(stem, line.split()))) for line in _SYNONYMS.split(",")]
    return {term: [other for other in group if other != term] for group in groups for term in group}


def synonyms(term: str) -> list[str]:
    return _synonyms().get(term, [])


def form_prefix(term: str) -> str | None:
    """What the other forms of a term begin with, if it is a word that can have any."""
    return term[:_PREFIX] if len(term) >= _PREFIX and term.isascii() and term.isalpha() else None


def forms(term: str, candidates: Iterable[str]) -> list[str]:
    """Forms that the stemmer keeps apart, such as photo and photograph. The nearest come first."""
    found = []
    for other in candidates:
        if not other.startswith(term[: _PREFIX + 1]) and not term.startswith(other):
            continue
        if len(other) > len(term) + _LONGEST_ENDING or not other.isalpha():
            continue
        shared = _shared_prefix_length(term, other)
        shorter, longer = sorted((len(term) - shared, len(other) - shared))
        near = shorter == 0 or (shorter <= 2 and shared > _PREFIX)
        if near and 0 < longer <= _LONGEST_ENDING:
            found.append((shorter + longer, other))
    return [other for _, other in sorted(found)]


def inflections(word: str, language: str, beginning: Callable[[str], set[str]]) -> list[str]:
    """The terms with a word's stem in its own language. ``beginning`` lists those with a prefix.

    The index stems all Latin script as English, since one word does not show its language. That
    leaves most foreign endings in place, so the question's stemmer can still remove them.
    """
    root = fold(terms.stem_in(word.lower(), language))
    if len(root) < _SHORTEST_ROOT or not (root.isascii() and root.isalpha()):
        return []
    same = (term for term in beginning(root) if root in (term, terms.stem_in(term, language)))
    return sorted(same)


def _shared_prefix_length(one: str, other: str) -> int:
    for at, (letter, other_letter) in enumerate(zip(one, other, strict=False)):
        if letter != other_letter:
            return at
    return min(len(one), len(other))


def respellings(word: str) -> Iterator[str]:
    """The words one edit away. The first letter is kept, as it is seldom the wrong one."""
    for at in range(1, len(word) + 1):
        head, tail = word[:at], word[at:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
