"""What a session changed between a failure and the run that showed it mended."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from memo_plugin.actions.reruns import Runs, Step, is_misplaced, restores_files
from memo_plugin.actions.timeline import Timeline
from memo_plugin.model import MAX_COMMAND_CHARS
from memo_plugin.sessions.hits import FixView
from memo_plugin.store.action_table import StoredAction
from memo_plugin.text import causes, shell
from memo_plugin.text.patterns import lazy

_MOST_COMMANDS, _MOST_FILES = 5, 10
#: Two stored commands of this length may differ in what was cut off.
_MAY_BE_CUT = MAX_COMMAND_CHARS - 50
#: What git does to the working tree. The rest of it records or publishes.
_GIT_CHANGES = {"pull", "merge", "rebase", "restore", "revert", "cherry-pick", "apply", "submodule"}
_GIT_CHANGES |= {"mv", "rm", "clean", "lfs", "config"}
#: What is never advised, since it cannot be taken back.
_PUBLISHES = lazy(r"(?:gh|glab) |.*\b(?:push|publish|deploy|release|upload)\b(?![-./])")
_CHANGES_FILES = lazy(r"(?:sed|perl) -\w*i|(?:mv|cp|rm|ln|mkdir|touch|chmod|chown|patch) ")
_WRITES = lazy(r"(?:cat|echo|printf)\b[^>]*>>? ?(\S+)")
#: The words by which tools and scripts say that they prepare what a check needs.
_PREPARES = lazy(
    r"(?:re|un)?install|add|remove|update|upgrade|sync|get|tidy|vendor|download|restore|ci|i|lock"
    r"|rebuild|clean|gen|generate|codegen|migrate"
    r"|makemigrations|seed|setup|bootstrap|configure|init"
    r"|reset|up|start|restart|kill|pkill|killall|source|use|trust|venv|createdb|link"
    r"|fuser|server|autoreconf"
)
_FORMATTING = lazy(
    r"(?i)\((?:gofmt|goimports)\)|(?:re|un|not |properly )format"
    r"|formatting|prettier|code style|Diff in "
)
_SCRATCH = lazy(r"(?:/private)?/tmp/[^/]*$|/dev/|.*/\.claude/(?:plans|projects)/")


class Fix(NamedTuple):
    """The run that passed, and what was changed before it."""

    passed: StoredAction
    commands: list[str]
    files: list[str]


def fix_of(timeline: Timeline, failure: StoredAction) -> Fix | None:
    """``None`` unless the same check later passed, in the same folder and on the same branch."""
    runs = timeline.runs
    start = runs.position[failure.number]
    if not (rerun := runs.rerun(start)):
        return None
    passed, wanted = runs.actions[rerun.at], runs.wanted(start)
    if not rerun.corrected and is_misplaced(failure.failure):
        return None  # it never ran, so what was changed meanwhile has no bearing
    decisive = _decisive(runs, start, rerun.at)
    files = _files(timeline, start, rerun.at)
    commands = list(_commands(runs, start, rerun.at, decisive, edited=bool(files)))
    if not commands and not _files(timeline, start, decisive[-1]):
        files = []  # the error had gone before any of them was edited
    if rerun.corrected:
        if not (correction := _correction(runs, rerun.at, failure)):
            return None
        commands = [*(one for one in commands if one not in correction), correction]
    # With nothing changed, only the very same run shows that the failure came and went.
    is_repeated = {one.call for one in wanted} <= {one.call for one in runs.steps[rerun.at]}
    if not (commands or files or (is_repeated and len(failure.text) < _MAY_BE_CUT)):
        return None
    return Fix(passed, list(dict.fromkeys(commands))[-_MOST_COMMANDS:], files[:_MOST_FILES])


def _files(timeline: Timeline, start: int, end: int) -> list[str]:
    """Those edited between two commands. The ones that the first one's failure names lead."""
    actions = timeline.actions
    between = actions[_past_heredocs(actions, start) : _past_heredocs(actions, end)]
    files = (path for path in timeline.files(between) if not _SCRATCH.match(path))
    return sorted(files, key=lambda path: path.rpartition("/")[2] not in actions[start].failure)


def _past_heredocs(actions: list[StoredAction], at: int) -> int:
    """The files that a command filled are stored as edits after it, with its time."""
    command = actions[at]
    while "<<" in command.text and at < len(actions) and actions[at].time == command.time:
        at += 1
    return at


def _correction(runs: Runs, at: int, failure: StoredAction) -> str:
    """The command that passed, or as much of it as may be advised."""
    if not any(map(_is_unadvisable, runs.steps[at])):
        return runs.actions[at].text
    first = shell.parts(runs.actions[at].text)[0]
    if first.words[:1] == ("cd",) and is_misplaced(failure.failure):
        return first.text
    return _joined([step for step in runs.steps[at] if step.call.is_check])


def _commands(runs: Runs, start: int, end: int, decisive: range, *, edited: bool) -> Iterator[str]:
    """The steps that may have mended the failure, without the others of their commands."""
    failure, wanted = runs.actions[start], runs.wanted(start)
    # What the failed command did itself, it did in vain.
    tried = {step.text for step in runs.steps[start]}
    for at in decisive:
        action, steps = runs.actions[at], runs.steps[at]
        if action.failed and not any(step.call.is_check for step in steps):
            continue
        if at == end:  # what follows the check came too late
            steps = steps[: steps.index(runs.wanted(end)[-1])]
        mending = [
            step
            for step in steps
            if step.text not in tried
            and step.tree == wanted[0].tree
            and (
                _may_mend(step, wanted, failure.failure, edited=edited)
                or (at == end and not edited and _is_brought(step))
            )
        ]
        if mending:
            yield action.text if mending == runs.steps[at] else _joined(mending)


def _decisive(runs: Runs, start: int, end: int) -> range:
    """From the last run that still had the error to the first that did not.

    Only a run with the same filters shows that an error has gone.
    """
    error = causes.cause(runs.actions[start].failure)
    calls = [step.call for step in runs.wanted(start)]
    first, last = start, end
    for at in range(start + 1, end):
        if runs.actions[at].failure and [step.call for step in runs.wanted(at)] == calls:
            now = causes.cause(runs.actions[at].failure)
            if causes.is_same(error, now, same_program=True):
                first, last = at, end
            elif _is_gone(error, now) and runs.actions[at].text == runs.actions[start].text:
                last = min(last, at)
    return range(first + 1, last + 1)


def _is_gone(error: causes.Cause, now: causes.Cause) -> bool:
    is_shared = error.tests & now.tests or set(error.errors) & set(now.errors)
    return bool(error.lines and now.lines and not is_shared)


def _may_mend(step: Step, wanted: list[Step], failure: str, *, edited: bool) -> bool:
    call = step.call
    if _is_unadvisable(step):
        return False
    # Beside edits, housekeeping counts only where it touches what the failure names.
    paths = [path for path in call.targets if not _SCRATCH.match(path)]
    bears = not edited or any(
        re.search(r"\w", one) and PurePath(one).name in failure for one in paths[-3:]
    )
    if call.program == "git":
        is_restored = call.task == "checkout" and restores_files(call)
        return bears and (call.task in _GIT_CHANGES or is_restored)
    if call.purpose == "format":
        is_lint = any(one.call.purpose == "lint" for one in wanted)
        return (is_lint and "fix" in step.text) or bool(_FORMATTING.search(failure))
    if call.is_check:
        # Tests may need what a build makes.
        return (
            call.purpose == "build"
            and not edited
            and all(one.call.purpose != "build" for one in wanted)
        )
    if written := _WRITES.match(step.text):
        return "<<" not in step.text and not _SCRATCH.match(written[1])  # a heredoc is an edit
    if _CHANGES_FILES.match(step.text):
        is_scratch = call.targets[-1:] != tuple(paths[-1:])
        return not is_scratch and (bears or call.program in ("sed", "perl", "mv"))
    names = " ".join(
        [call.program, call.task, *(one for one in call.targets[:2] if " " not in one)]
    )
    if step.text.startswith(("export ", "unset ")):
        return not edited
    if step.text in ("yarn", "bundle"):  # alone, they install
        return True
    return any(map(_PREPARES.fullmatch, re.findall(r"[a-z]+", names)))


def _is_brought(step: Step) -> bool:
    """Whether a step that the passing command put before its check may be why it passed."""
    is_routine = step.call.program == "git" and step.call.task in ("add", "stash", "fetch")
    return step.call.purpose == "other" and not (is_routine or _is_unadvisable(step))


def _is_unadvisable(step: Step) -> bool:
    if step.call.program == "git":
        return step.call.task in ("push", "commit") or bool(
            {"-f=", "--force=", "-D="} & step.call.settings
        )
    return bool(_PUBLISHES.match(step.text))


def _joined(steps: list[Step]) -> str:
    return " && ".join(step.text for step in steps)


def shown(timeline: Timeline, fix: Fix) -> FixView:
    return FixView(timeline.message_at(fix.passed).seq, fix.commands, fix.files)
