"""What the commits up to HEAD say of where a task will lead."""

import math
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from memo_plugin import git
from memo_plugin.code.search.excerpts import terms_of
from memo_plugin.rank.bm25 import idf
from memo_plugin.text.terms import STOPS

_COMMITS, _SECONDS = 1000, 3
#: After so many commits, a change counts for half as much as the latest.
_HALF_LIFE = 20


class Commit(NamedTuple):
    """A commit, as the terms of its subject and the files that it changed."""

    terms: frozenset[str]
    paths: list[str]

    @property
    def focus(self) -> float:
        """A sweeping commit says little about each of its files."""
        return 1 / math.sqrt(len(self.paths))


def latest(root: str) -> list[Commit]:
    """Newest first. Empty outside a repository, and before its first commit."""
    try:
        return _log(root, git.run(root, "rev-parse", "--verify", "HEAD").decode().strip())
    except git.GitError:
        return []


@lru_cache(4)
def _log(root: str, head: str) -> list[Commit]:
    options = "--no-merges", "--no-renames", "--no-textconv", "--name-only", "-z"
    log = git.run(
        root, "log", f"-{_COMMITS}", *options, "--format=%x01%s", head, "--", seconds=_SECONDS
    )
    commits = []
    for record in log.decode("utf-8", "replace").split("\x01"):
        subject, *names = record.split("\0")
        if paths := [name.lstrip("\n") for name in names if name.strip()]:
            commits.append(Commit(frozenset(terms_of(subject) - STOPS), paths))
    return commits


def alike(commits: list[Commit], task: str) -> dict[str, float]:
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


def busy(commits: list[Commit]) -> dict[str, float]:
    """The files that have changed often, and lately."""
    scores: dict[str, float] = defaultdict(float)
    for age, commit in enumerate(commits):
        for path in commit.paths:
            scores[path] += commit.focus / (1 + age / _HALF_LIFE)
    return scores
