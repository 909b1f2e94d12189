"""The code that a task will likely change, its tests, and how far the change reaches."""

from dataclasses import dataclass, field

from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.occurrences import is_document, stem_of
from memo_plugin.code.resolve.reach import is_test_file
from memo_plugin.code.search import excerpts
from memo_plugin.code.search.excerpts import Excerpt
from memo_plugin.code.search.files import matches
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.search.task import files

_MOST_FILES, _MOST_TESTS = 14, 5
#: A file with less than this share of the best score is not worth its room.
_WEAK = 0.25
#: The change is taken to lie in the first few files that come this close to the best.
_CLOSE, _MOST_LEADERS = 0.75, 3
#: What a test earns for using the best file. Its own score is at most 1 beside that.
_USING = 0.6
#: The most files that a small and a medium change reach.
_SMALL, _MEDIUM = 3, 10


@dataclass
class Change:
    """A guess at what a task touches. Both lists have the likeliest first."""

    code: list[Excerpt] = field(default_factory=list)
    tests: list[Excerpt] = field(default_factory=list)
    size: str = "unknown"


def likely(tree: Tree, task: str, edited: files.Scores) -> Change:
    words = matches(tree, task)
    scores = files.ranked(tree, task, words, edited)
    sources = [path for path in scores if not is_test_file(path)][:_MOST_FILES]
    best = max(scores.values(), default=1)
    sources = [path for path in sources if scores[path] >= _WEAK * scores[sources[0]]]
    code = [excerpts.best(tree, path, words.weights) for path in sources]
    leaders = [one for one in code if scores[one.path] >= _CLOSE * scores[sources[0]]]
    del leaders[_MOST_LEADERS:]

    tests = {path: score / best for path, score in scores.items() if is_test_file(path)}
    reached = {leader.path for leader in leaders}
    for place, leader in enumerate(leaders, 1):
        users = _users(tree, leader)
        reached |= {path for path in users if not is_test_file(path)}
        for path in _tests_of(tree, leader.path, users):
            tests[path] = tests.get(path, 0) + _USING / place
    chosen = sorted((p for p in tests if tests[p] >= _WEAK), key=lambda p: (-tests[p], p))
    shown = [excerpts.best(tree, path, words.weights) for path in chosen[:_MOST_TESTS]]
    return Change(code, shown, _size(tree, leaders, len(reached)))


def _users(tree: Tree, excerpt: Excerpt) -> set[str]:
    """The files that surely use a symbol."""
    analysis = Analysis.of(tree)
    if not (excerpt.symbol and tree.facts(excerpt.path)):
        return set()
    symbols = analysis.find(excerpt.symbol, excerpt.path)
    return {use.path for one in symbols for use in analysis.uses(one) if use.reason is None}


def _tests_of(tree: Tree, path: str, users: set[str]) -> list[str]:
    """The test files that use a file's symbol, or are named for the file."""
    stem = stem_of(path).lower()
    names = {f"test_{stem}", f"{stem}_test", f"{stem}_spec", f"{stem}test", f"{stem}tests", stem}
    return [
        other
        for other in tree.entries
        if (other in users or other.rpartition("/")[2].partition(".")[0].lower() in names)
        and is_test_file(other)
        and tree.language(other)
    ]


def _size(tree: Tree, leaders: list[Excerpt], reached: int) -> str:
    """What cannot be seen may be large, so only a change that is seen whole is called less."""
    if reached > _MEDIUM:
        return "large"
    seen = all(is_document(one.path) or (one.symbol and tree.facts(one.path)) for one in leaders)
    if tree.indexing or not leaders or not seen:
        return "unknown"
    return "medium" if reached > _SMALL else "small"
