"""Who depends on some code, directly or through others, and which tests get there."""

import re
from collections import deque
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import NamedTuple

from memo_plugin.code.languages.common import upwards
from memo_plugin.code.paths import is_test_file
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.meanings import Symbol
from memo_plugin.code.resolve.mentions import Use
from memo_plugin.code.resolve.occurrences import stem_of
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Cancelled

#: How much source the search for tests looks through beyond the direct users, counted in files
#: for each symbol that it visits. A core helper, or a method named ``get``, leads everywhere.
MOST_FILES = 200
#: A larger file counts as several.
_FILE_BYTES = 20_000
#: Behind a possible user the search soon reaches most of a project, and says ever less.
_DOUBTFUL_COST = 4
_MOST_HOMES = 50
#: The search for a file's tests may cost as much as that for so many of its symbols.
_MOST_BUDGETS = 10
_TEST_NAME = re.compile(r"(?i)test|benchmark|fuzz")
_BARREL = re.compile(r"(?:^|/)(?:index|__init__|mod|lib)\.\w+$")
#: Such a mention is text and no step of a run, so no test is reached through it.
_TEXTUAL = frozenset({"string", "comment"})

#: A symbol, or a whole file.
Node = Symbol | str


class Found(NamedTuple):
    """A use, and its distance from the code asked about. A direct use has depth 1."""

    use: Use
    depth: int


@dataclass
class Reach:
    """A reach lists the code and the tests that a change may affect."""

    callers: list[Found] = field(default_factory=list)
    possible: list[Found] = field(default_factory=list)
    #: Statements that only hand the symbol on to one of its users.
    reexports: list[Found] = field(default_factory=list)
    #: Their ``reason`` is that of the first doubtful step on the way.
    tests: list[Found] = field(default_factory=list)
    #: Up to which depth every test was found, if the search was cut short among callers.
    tests_cut_at: int | None = None
    #: It was cut short behind a possible user, where it soon reaches most of a project.
    doubtful_tests_cut: bool = False


def _distance(homes: list[str], test: str) -> tuple[bool, int]:
    """A test file is near code if it is named for it, and then by the folders between them."""
    name, folders = test.rpartition("/")[2].lower(), set(upwards(test))
    named = any(stem_of(home).lower() in name for home in homes)
    return not named, min((len(folders ^ set(upwards(home))) for home in homes), default=0)


def _nearness(distance: Callable[[str], tuple[bool, int]], test: Found) -> tuple[object, ...]:
    use = test.use
    return bool(use.reason), test.depth, distance(use.path), use.path, use.line


def _distinct(found: list[Found], known: Container[tuple[str, int]] = ()) -> list[Found]:
    """The first on each line, unless that line is known."""
    first = {(one.use.path, one.use.line): one for one in reversed(found)}
    return [one for place, one in first.items() if place not in known]


class Walk:
    """A walk follows uses outwards from some code, for one question."""

    def __init__(self, tree: Tree, cancelled: Callable[[], bool]) -> None:
        self._tree, self._analysis, self._cancelled = tree, Analysis.of(tree), cancelled
        self._uses = cache(self._look_up)

    def _look_up(self, node: Node) -> list[Use]:
        if self._cancelled():
            raise Cancelled("The call was cancelled.")
        if isinstance(node, str):
            return self._importers.get(node, [])
        return self._analysis.uses(node)

    @cached_property
    def _importers(self) -> dict[str, list[Use]]:
        """To a file, being imported is what being called is to a function."""
        found: dict[str, list[Use]] = {}
        for path in sorted(self._tree.paths):
            for target, line in self._analysis.imports(path):
                found.setdefault(target, []).append(Use(path, line, None))
        alone = self._analysis.is_imported_alone
        return {target: uses for target, uses in found.items() if alone(target)}

    def reach(
        self,
        start: Sequence[Node],
        depth: int,
        extra: Iterable[Use] = (),
        members: Sequence[Symbol] = (),
    ) -> Reach:
        """``extra`` are direct uses that the analysis of ``start`` would not give.

        Where ``start`` is files, ``members`` are the symbols in them.
        """
        by_file = any(isinstance(node, str) for node in start)
        inside = {node for node in start if isinstance(node, str)}
        direct = [use for node in start for use in self._uses(node) if use.path not in inside]
        direct += extra
        reach = Reach()
        self._users(reach, direct, set(start), depth, by_file)
        self._imports(reach, direct)
        self._tests(reach, direct, set(start), by_file, MOST_FILES * depth**3)
        if members:
            self._add_members(reach, members, inside, depth)
        for found in (reach.callers, reach.possible, reach.reexports):
            found.sort(key=self._precedence)
            if members:
                self._each_file_first(found)
        homes = sorted({node if isinstance(node, str) else node.path for node in start})
        reach.tests.sort(key=partial(_nearness, cache(partial(_distance, homes[:_MOST_HOMES]))))
        return reach

    def _add_members(
        self, reach: Reach, members: Sequence[Symbol], inside: set[str], depth: int
    ) -> None:
        """Whatever a symbol reaches, its file does. Uses within the file are a part of it."""
        own, direct = Reach(), [use for one in members for use in self._uses(one)]
        outside = [use for use in direct if use.path not in inside]
        self._users(own, outside, set(members), depth, by_file=False)
        self._imports(own, outside)
        own.possible += [Found(one.use._replace(reason="import"), 1) for one in own.reexports]
        budget = MOST_FILES * depth**3 * min(len(members), _MOST_BUDGETS)
        self._tests(own, direct, set(members), by_file=False, budget=budget)
        # An import stands for its file only if nothing there is known to use a symbol as nearly.
        nearest = {one.use.path: one.depth for one in reversed(own.callers)}
        idle = [one for one in reach.callers if nearest.get(one.use.path, depth + 1) > one.depth]
        reach.callers = _distinct([*own.callers, *idle])
        sure = {(one.use.path, one.use.line) for one in reach.callers}
        reach.possible = _distinct([*own.possible, *reach.possible], sure)
        # A test file is listed as a whole only if none of its tests is known to get there.
        tested = {one.use.path for one in own.tests if not one.use.reason}
        reach.tests = _distinct([*own.tests, *(t for t in reach.tests if t.use.path not in tested)])
        reach.tests_cut_at = own.tests_cut_at or reach.tests_cut_at
        reach.doubtful_tests_cut |= own.doubtful_tests_cut

    def _precedence(self, found: Found) -> tuple[int, bool, bool, str, int]:
        """What a cut list should keep: the nearest, and code before tests before prose."""
        use = found.use
        return found.depth, use.reason == "no grammar", self._in_test(use), use.path, use.line

    def _each_file_first(self, found: list[Found]) -> None:
        """A cut list should name many of a file's users, and not one of them many times."""
        first = {one.use.path: one for one in reversed(found)}
        found.sort(key=lambda one: (*self._precedence(one)[:3], first[one.use.path] is not one))

    def _users(
        self, reach: Reach, uses: list[Use], seen: set[Node], most: int, by_file: bool
    ) -> None:
        callers: dict[tuple[str, int], Found] = {}
        possible: dict[tuple[str, int], Found] = {}
        for depth in range(1, most + 1):
            ahead = []
            for use in uses:
                if use.importing:
                    continue
                place = use.path, use.line
                if use.reason is None and place in possible and possible[place].depth < depth:
                    continue  # a nearer doubt says more than a farther certainty
                group = possible if use.reason else callers
                group.setdefault(place, Found(use, depth))
                node = use.path if by_file else use.owner
                if use.reason is None and node is not None and node not in seen:
                    seen.add(node)
                    ahead.append(node)
            uses = [use for node in ahead for use in self._uses(node)] if depth < most else []
        reach.callers = list(callers.values())
        reach.possible = [found for place, found in possible.items() if place not in callers]

    def _imports(self, reach: Reach, direct: list[Use]) -> None:
        """An import is no call, but a file that only imports would still break on a rename."""
        using = {use.path for use in direct if not use.importing}
        idle = {use.path: use for use in reversed(direct) if use.path not in using}
        passed: set[str] = set()
        queue = list(using) if idle else []
        while queue:
            for path, _ in self._analysis.imports(queue.pop()):
                if path not in passed and (path in idle or _BARREL.search(path)):
                    passed.add(path)
                    queue.append(path)
        for path, use in idle.items():
            if path in passed:
                reach.reexports.append(Found(use._replace(reason=None), 1))
            else:
                reach.possible.append(Found(use._replace(reason="import"), 1))

    def _tests(
        self, reach: Reach, direct: list[Use], seen: set[Node], by_file: bool, budget: int
    ) -> None:
        """Certain ways first, so that a test is labelled only if no certain way leads to it."""
        certain: deque[tuple[Use, int]] = deque()
        doubtful: deque[tuple[Use, int]] = deque()
        tests: dict[object, Found] = {}
        if not self._has_tests:
            budget = 0

        def meet(uses: Iterable[Use], depth: int, doubt: str | None) -> None:
            for use in uses:
                if not use.importing and use.reason not in _TEXTUAL:
                    step = use._replace(reason=doubt) if doubt else use
                    (doubtful if step.reason else certain).append((step, depth))

        meet(direct, 1, None)
        while certain or doubtful:
            use, depth = (certain or doubtful).popleft()
            node = use.path if by_file else use.owner
            key, in_test = node or (use.path, use.line), self._in_test(use)
            if in_test and (node is None or self._is_test(node)):
                tests.setdefault(key, Found(use, depth))
            elif node is not None and node not in seen:
                seen.add(node)
                cost, onward = self._cost(node) if budget else 1, []
                cost *= _DOUBTFUL_COST if use.reason else 1
                if cost <= budget:
                    budget, onward = budget - cost, self._uses(node)
                elif self._has_tests and use.reason:
                    reach.doubtful_tests_cut = True
                elif self._has_tests:
                    reach.tests_cut_at = min(depth, reach.tests_cut_at or depth)
                meet(onward, depth + 1, use.reason)
                # What nothing calls in a test file is run by the framework, as a fixture is.
                if in_test and all(one.reason or one.importing for one in onward):
                    tests.setdefault(key, Found(use, depth))
        reach.tests = list(tests.values())

    def _cost(self, node: Node) -> int:
        if isinstance(node, str):
            return 0
        holder, _, name = self._analysis.definition(node).qualified.rpartition(".")
        # A constructor is called by the name of its class.
        names = (
            [name, holder.rpartition(".")[2]] if name.startswith(("__", "constructor")) else [name]
        )
        paths = [path for word in names if word for path in self._tree.mentioning(word)]
        sizes = (entry.state[0] for entry in map(self._tree.entries.get, paths) if entry)
        return max(1, len(paths), sum(sizes) // _FILE_BYTES)

    @cached_property
    def _has_tests(self) -> bool:
        memo = self._tree.memo
        if "tests" not in memo:
            memo["tests"] = any(p.endswith(".rs") or is_test_file(p) for p in self._tree.paths)
        return bool(memo["tests"])

    def _in_test(self, use: Use) -> bool:
        if is_test_file(use.path):
            return use.reason != "no grammar"
        if use.owner is None or not use.path.endswith(".rs"):
            return False
        # Rust keeps its unit tests beside the code.
        parts = self._analysis.definition(use.owner).qualified.split(".")
        return parts[-1].startswith("test_") or not {"test", "tests"}.isdisjoint(parts[:-1])

    def _is_test(self, node: Node) -> bool:
        if isinstance(node, str):
            return is_test_file(node.rpartition("/")[2])
        return bool(_TEST_NAME.match(self._analysis.definition(node).name))
