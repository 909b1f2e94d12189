"""Which later run of a session shows that a failed command had come right."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.records import Session
from memo_plugin.text import causes, shell, verdicts
from memo_plugin.text.invocations import PACKAGE_RUNNERS, TASK_RUNNERS, Invocation, invocation
from memo_plugin.text.patterns import lazy

#: A command is corrected at once. A like one that comes later has another purpose.
_CORRECTED_WITHIN = 3
_JAVASCRIPT = ("jest", "vitest", "mocha", "ava", "eslint", "oxlint")
#: The command never got to its work: it was in the wrong folder, or the shell or a filter refused.
_MISPLACED = lazy(
    r"(?i)\bcd:.*no such file|ENOENT.*package\.json|could not find `Cargo\.toml`|no makefile found"
    r"|go\.mod file not found|cannot find main module|not a git repository|no POM in this|MSB1003"
    r"|could not locate Gemfile|NO_IMPORTER_MANIFEST|fatal: pathspec|no matches found: "
    r"|\b(?:grep|rg|head|tail): (?:unrecognized|invalid|illegal) option"
)
_GIT_REFUSED = lazy(r"(?m)^(?:fatal: |error: (?:failed to push|pathspec)|nothing to commit)")
#: The command itself was wrong.
_MISSPELLED = lazy(
    r"(?i)not found|not recognized|no such file|unknown|unrecognized|unexpected argument|invalid"
    r"|missing script|no rule to make|not defined|did you mean|no module named|permission denied"
)


class Step(NamedTuple):
    """A part of a command that does something, and the code that it ran on."""

    call: Invocation
    text: str
    #: The branch that was checked out, and the number of stashes that were set aside.
    tree: tuple[str, int]
    #: Whether it has passed if its command has.
    is_judged: bool


class Rerun(NamedTuple):
    """The position of the run that passed, and whether its own spelling is what changed."""

    at: int
    corrected: bool


class _Tree:
    """Follows ``git stash`` and ``git checkout``: a pass on other code says nothing of this."""

    def __init__(self, branch: str | None) -> None:
        self.branch = self._previous = ""
        self.stashes = 0
        #: A new branch holds the code of the one that it left, and so goes by its name.
        self._names = {branch: ""} if branch else {}

    def follow(self, call: Invocation) -> None:
        first = call.targets[0] if call.targets else ""
        if call.task == "stash" and first in ("pop", "apply"):
            self.stashes = max(0, self.stashes - 1)
        elif call.task == "stash" and first not in ("list", "show", "drop", "clear"):
            self.stashes += 1
        elif call.task in ("checkout", "switch") and not restores_files(call):
            if any(re.match(r"-[bBc]=", one) for one in call.settings):
                self._names[first] = self.branch
            else:
                goal = self._names.get(first, first) if first else self._previous
                self._previous, self.branch = self.branch, goal


def is_misplaced(failure: str) -> bool:
    """A run that got as far as its tests had started, whatever they print."""
    return bool(_MISPLACED.search(failure)) and not causes.cause(failure).tests


def restores_files(checkout: Invocation) -> bool:
    return any(re.search(r"\.[A-Za-z]*$|/$", target) for target in checkout.targets)


class Runs:
    """A session's commands. Those that passed are indexed, so that no failure scans them all."""

    def __init__(self, session: Session, actions: list[StoredAction]) -> None:
        self.actions = actions
        self.position = {action.number: at for at, action in enumerate(actions)}
        self.steps: list[list[Step]] = []
        self._passes: dict[tuple[object, ...], list[tuple[int, Invocation]]] = defaultdict(list)
        first = session.place(actions[0].place) if actions else None
        tree = _Tree(first.branch if first else None)
        for at, action in enumerate(actions):
            place = session.place(action.place)
            self.steps.append(list(_steps(action, place.folder if place else "", tree)))
            for call, _, state, _ in self._passed(at):
                for target, setting in product(_keys(call), ("", *call.settings)):
                    key = (
                        state,
                        call.folder,
                        call.program,
                        call.task,
                        target,
                        call.narrowing,
                        setting,
                    )
                    self._passes[key].append((at, call))

    def _passed(self, at: int) -> list[Step]:
        return [step for step in self.steps[at] if step.is_judged and self.actions[at].passed]

    def wanted(self, at: int) -> list[Step]:
        """The steps of a failed command that must pass: the checks that may have failed."""
        steps = self.steps[at]
        if len(steps) > 1 and _GIT_REFUSED.search(self.actions[at].failure):
            steps = [step for step in steps if step.call.program == "git"] or steps
        checks = [step for step in steps if step.call.is_check]
        others = [step for step in steps if (step.call.program, step.call.task) != ("git", "add")]
        return _blamed(checks, self.actions[at].failure) or checks or others or steps

    def rerun(self, at: int) -> Rerun | None:
        """The run by which all that had failed at this position had passed."""
        found = [self._next_pass(at, step) for step in self.wanted(at)]
        passes = [one for one in found if one]
        plain = max(passes) if passes and len(passes) == len(found) else None
        corrected = self._correction(at)
        if corrected is not None and (plain is None or corrected <= plain.at):
            return Rerun(corrected, corrected=True)
        return plain

    def _next_pass(self, after: int, failed: Step) -> Rerun | None:
        call, found = failed.call, []
        setting = min(call.settings, default="")
        narrowings = {call.narrowing, frozenset[str]()}
        for task, target, narrowing in product(_wider_tasks(call), _wider(call), narrowings):
            key = failed.tree, call.folder, *task, target, narrowing, setting
            passes = self._passes.get(key, [])
            for index in range(bisect_right(passes, after, key=lambda one: one[0]), len(passes)):
                at, later = passes[index]
                if _covers(later, call):
                    found.append(Rerun(at, not call.is_check and later.settings != call.settings))
                    break
        return min(found, default=None)

    def _correction(self, at: int) -> int | None:
        """A run straight after, with nothing edited, that differs in what was wrong."""
        failure, wanted = self.actions[at], self.wanted(at)
        following = range(at + 1, min(len(self.actions), at + 10 * _CORRECTED_WITHIN))
        doing = (one for one in following if self.steps[one] or self.actions[one].kind == Kind.EDIT)
        for later in islice(doing, _CORRECTED_WITHIN if wanted else 0):
            action = self.actions[later]
            if action.kind == Kind.EDIT:
                break
            if action.passed and action.text != failure.text:
                steps = self._passed(later)
                if any(_corrects(one, wanted[-1], failure.failure) for one in steps):
                    return later
        return None


def _steps(action: StoredAction, folder: str, tree: _Tree) -> Iterator[Step]:
    parts = shell.parts(action.text) if action.kind == Kind.COMMAND else ()
    doing = [part for part in parts if not part.only_looks and part.then != ")" and part.text]
    calls = list(map(invocation, doing))
    has_checks = any(call.is_check for call in calls)
    for part, call in zip(doing, calls, strict=True):
        is_judged = part.decides or (call.is_check if has_checks else part is doing[-1])
        call = call._replace(folder=shell.entered(folder.replace("\\", "/"), call.folder))
        yield Step(call, part.text, (tree.branch, tree.stashes), is_judged)
        if call.program == "git" and (call.task == "stash" or not action.failed):
            tree.follow(call)


def _blamed(checks: list[Step], failure: str) -> list[Step]:
    """Of several checks, those that a task runner names as failed, or the tests if some did."""
    if len(checks) < 2 or not failure:
        return []
    ends = (row for row in failure.split("\n") if verdicts.is_summary(verdicts.unlabelled(row)))
    named = set(re.findall(r"(?<=[\[ ])([\w-]+)(?::[\w:-]+)?\]", "\n".join(ends)))
    if found := [step for step in checks if step.call.task.partition(":")[0] in named]:
        return found
    return [step for step in checks if step.call.purpose == "test" and causes.cause(failure).tests]


def _keys(call: Invocation) -> tuple[str, ...]:
    return (call.targets or ("",)) if call.is_check else (" ".join(call.targets),)


def _wider(call: Invocation) -> list[str]:
    """The targets that would take in the first of these."""
    return _enclosing(call.targets[0] if call.targets else "") if call.is_check else [*_keys(call)]


def _enclosing(target: str) -> list[str]:
    names = target.split("/")
    return ["/".join(names[:count]) for count in range(len(names) + 1)]


def _wider_tasks(call: Invocation) -> Iterator[tuple[str, str]]:
    """People mend one test and then run them all, often by a task such as ``make test``."""
    yield call.program, call.task
    runners = {call.program}
    if call.program in TASK_RUNNERS | PACKAGE_RUNNERS:
        if call.task != call.purpose:
            return
    elif call.purpose == "build" and call.program in ("cargo", "dotnet", "swift", "mvn", "gradle"):
        yield call.program, "test"
    elif (call.program, call.task) == ("cargo", "check"):
        yield from (("cargo", "build"), ("cargo", "clippy"), ("cargo", "test"))
    elif call.purpose == "test" or call.program.endswith("lint"):
        runners = {*TASK_RUNNERS, *(PACKAGE_RUNNERS if call.program in _JAVASCRIPT else ())}
    if call.purpose in ("test", "lint"):
        yield from product(runners, (call.purpose + end for end in ("", ":ci", ":all")))


def _covers(later: Invocation, failed: Invocation) -> bool:
    if not failed.settings <= later.settings:
        return False
    if not (failed.is_check and later.targets):
        return True
    return all(not set(later.targets).isdisjoint(_enclosing(one)) for one in failed.targets)


def _corrects(later: Step, failed: Step, failure: str) -> bool:
    new, old = later.call, failed.call
    if later.tree != failed.tree or not new.narrowing <= old.narrowing:
        return False
    if new[1:] == old[1:] and is_misplaced(failure):
        return True
    if new.folder != old.folder:
        return False
    if new._replace(settings=old.settings) == old and new.settings > old.settings:
        return True
    # The error must blame a word that was then dropped, and the rest must be much the same.
    before, after = failed.text.split(), later.text.split()
    dropped, added = set(before) - set(after), set(after) - set(before)
    blaming = " ".join(line for line in failure.split("\n") if _MISSPELLED.search(line))
    named = set(re.findall(r"[\w./-]*\w", blaming))
    if not dropped:
        return new == old and before[0] in named and after[0] != before[0]
    blamed = any(word.strip("\"'").partition("=")[0] in named for word in dropped)
    is_alike = len(dropped) <= 2 and len(added) <= 2 and len(before) > len(dropped)
    is_alike &= new.program == old.program or (before[0] in dropped and before[-1] == after[-1])
    return blamed and is_alike and (new.purpose == old.purpose or old.purpose == "other")
