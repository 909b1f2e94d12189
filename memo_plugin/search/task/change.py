"""The code that a task will likely change, its tests, and how far the change reaches."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.actions.timeline import Timeline
from memo_plugin.code.paths import is_test_file
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.occurrences import is_document, stem_of
from memo_plugin.code.search import excerpts
from memo_plugin.code.search.excerpts import Excerpt, terms_of
from memo_plugin.code.search.files import Matches, matches
from memo_plugin.code.worktree import entries
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.rank.bm25 import idf
from memo_plugin.sessions.history import History
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store import edits
from memo_plugin.text.terms import STOPS
from memo_plugin.text.unicode import from_utf8

#: What the best file by each signal earns.
WEIGHTS = {
    "named": 1.5,
    "text": 1.0,
    "path": 0.4,
    "sessions": 0.5,
    "commits": 0.3,
    "busy": 0.4,
    "imports": 0.1,
}
#: The imports to and from so many of the best files are followed, among so many candidates.
_LEADERS, _CANDIDATES = 3, 40
#: A name in more files than this points to none of them.
_MOST_HOMES = 3
_MOST_NAMES = 50
_WORD = re.compile(r"`?[\w./\\-]*\w[`(]?")
_LIKE_CODE = re.compile(r"[_`(]|[a-z][A-Z]|\w\.\w")

Scores = Mapping[str, float]


def ranked(tree: Tree, task: str, words: Matches, edited: Scores) -> dict[str, float]:
    """Paths with their scores, best first."""
    history = _latest_commits(tree.root)
    signals = {
        "named": _named(tree, task),
        "text": words.text,
        "path": words.path,
        "sessions": edited,
        "commits": _alike(history, task),
    }
    scores: dict[str, float] = defaultdict(float)

    def add(name: str, signal: Scores) -> None:
        usable = [p for p in signal if p in tree.entries and not entries.holds_secrets(p)]
        if top := max((signal[path] for path in usable), default=0):
            for path in usable:
                scores[path] += WEIGHTS[name] * signal[path] / top

    for name, signal in signals.items():
        add(name, signal)
    # Being busy is no sign of bearing on the task, so alone it names no file.
    add("busy", {path: much**0.5 for path, much in _busy(history).items() if path in scores})
    add("imports", _neighbours(tree, _best_first(scores)))
    return {path: scores[path] for path in _best_first(scores)}


def _best_first(scores: Scores) -> list[str]:
    return sorted(scores, key=lambda path: (-scores[path], path))


def _named(tree: Tree, task: str) -> Scores:
    """The files that the task names, or that define something which it spells as code."""
    scores: dict[str, float] = defaultdict(float)
    spelled = [word for word in _WORD.findall(task) if _LIKE_CODE.search(word)]
    for word in list(dict.fromkeys(spelled))[:_MOST_NAMES]:
        name = word.strip("`(").replace("\\", "/").removeprefix(f"{tree.root}/").removeprefix("./")
        homes = [path for path in tree.entries if f"/{path}".endswith(f"/{name}")]
        homes = homes or tree.defining(name.rpartition(".")[2])
        if len(homes) <= _MOST_HOMES:
            for path in homes:
                scores[path] += 1 / len(homes)
    return scores


def _neighbours(tree: Tree, paths: list[str]) -> Scores:
    """The files that the best ones import, and the candidates that import those."""
    analysis, leaders = Analysis.of(tree), paths[:_LEADERS]
    scores: dict[str, float] = defaultdict(float)
    for path in paths[:_CANDIDATES]:
        for imported, _ in analysis.imports(path):
            if path in leaders:
                scores[imported] += 1
            if imported in leaders:
                scores[path] += 1
    return scores


def edited_by(history: History, hits: list[SessionHit]) -> Scores:
    """The files that the sessions of some hits edited. The first hit counts most."""
    scores: dict[str, float] = defaultdict(float)
    with history.archive.reading() as reader:
        for place, hit in enumerate(hits, 1):
            if session := reader.named(hit.session_id):
                timeline, paths = (
                    Timeline(reader, session),
                    edits.of_session(reader, session.number),
                )
                for path in paths:
                    if relative := timeline.relative(path):
                        scores[relative] += 1 / place / len(paths) ** 0.5
    return scores


_COMMITS, _SECONDS = 1000, 3
#: After so many commits, a change counts for half as much as the latest.
_HALF_LIFE = 20


class _Commit(NamedTuple):
    """A commit, as the terms of its subject and the files that it changed."""

    terms: frozenset[str]
    paths: list[str]

    @property
    def focus(self) -> float:
        """A sweeping commit says little about each of its files."""
        return 1 / math.sqrt(len(self.paths))


def _latest_commits(root: str) -> list[_Commit]:
    """Newest first. Empty outside a repository, and before its first commit."""
    try:
        return _log(root, git.run(root, "rev-parse", "--verify", "HEAD").decode().strip())
    except git.GitError:
        return []


@lru_cache(4)
def _log(root: str, head: str) -> list[_Commit]:
    options = "--no-merges", "--no-renames", "--no-textconv", "--name-only", "-z"
    log = git.run(
        root, "log", f"-{_COMMITS}", *options, "--format=%x01%s", head, "--", seconds=_SECONDS
    )
    commits = []
    for record in from_utf8(log).split("\x01"):
        subject, *names = record.split("\0")
        if paths := [name.lstrip("\n") for name in names if name.strip()]:
            commits.append(_Commit(frozenset(terms_of(subject) - STOPS), paths))
    return commits


def _alike(commits: list[_Commit], task: str) -> dict[str, float]:
    """The files of the commits whose subjects share the task's words."""
    asked = terms_of(task)
    held = Counter(term for commit in commits for term in commit.terms & asked)
    scores: dict[str, float] = defaultdict(float)
    for commit in commits:
        if shared := sorted(commit.terms & asked):
            likeness = sum(idf(held[term], len(commits)) for term in shared)
            for path in commit.paths:
                scores[path] += likeness**2 * commit.focus
    return scores


def _busy(commits: list[_Commit]) -> dict[str, float]:
    """The files that have changed often, and lately."""
    scores: dict[str, float] = defaultdict(float)
    for age, commit in enumerate(commits):
        for path in commit.paths:
            scores[path] += commit.focus / (1 + age / _HALF_LIFE)
    return scores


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


def likely(tree: Tree, task: str, edited: Scores) -> Change:
    words = matches(tree, task)
    scores = ranked(tree, task, words, edited)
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
