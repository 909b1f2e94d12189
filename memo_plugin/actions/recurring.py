"""The errors that session after session runs into."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from memo_plugin.store import action_table
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import failures
from memo_plugin.text.patterns import lazy

#: The words of an error's line, without its folders, numbers and hashes.
Words = tuple[str, ...]
#: The host and the key of a session, or of the one that started it.
Owner = tuple[str, str]

_DAY_MS = 86_400_000
#: Sessions of one afternoon share a broken build. An error that returns does so on other days.
_FEWEST_SESSIONS, _FEWEST_DAYS = 3, 3
#: An error that these last days of work have not seen is taken to be cured.
_RECENT_DAYS = 30
#: The cause comes first in a failure, and the later lines follow from it.
_CAUSES = 3
_FEWEST_WORDS = 2
#: The label that a task runner puts before each line, as in ``[lint]``.
_LABEL = lazy(r"^\s*\[[\w:.-]+\]\s*")
#: Logging, advice, stack frames, and merge conflicts, which belong to the branches of one day.
_NOISE = lazy(
    r"\b(?:INFO|DEBUG|WARN|PASS|RUN)\b|^(?:hint|note|help|warning):|^(?:at |File \"|Traceback )"
    r"|^Error Trace:|^panic\(|(?i:\bmerge conflict|\bfix conflicts)"
)
#: A compiler or a linter gives a line and a column, and needs no word such as "error".
_DIAGNOSTIC = lazy(r"\.\w{1,5}:\d+(?::\d+|: \d)")
#: A line of only these says that something failed, and not what.
_VERDICT = lazy(
    "err|errors?|fail|failed|failures?|fatal|task|build|setup|tests?|exit|exited|status|code|command"
    "|with|too|many|passed|skipped|in|npm|make|expected|actual"
)


class Recurring(NamedTuple):
    """An error, the line that last stated it, and the failures that had it, oldest first."""

    words: Words
    line: str
    actions: list[StoredAction]
    sessions: list[Owner]
    days: int


def find(
    reader: Reader, sessions: Iterable[int], settled: Callable[[Words, list[Owner]], bool]
) -> list[Recurring]:
    """The most frequent first. ``settled`` errors are left out, along with their failures."""
    commands = action_table.of_kind(reader, Kind.COMMAND, sessions)
    groups: dict[Words, list[StoredAction]] = {}
    lines: dict[Words, str] = {}
    for action in commands:
        for words, line in _causes(action.failure).items():
            groups.setdefault(words, []).append(action)
            lines[words] = line
    owners = _owners(reader, {action.session for actions in groups.values() for action in actions})

    def owning(actions: list[StoredAction]) -> list[Owner]:
        return list(dict.fromkeys(owners[action.session] for action in actions))

    # A failure counts for one error only, or each line of one output would be listed.
    left_out = (actions for words, actions in groups.items() if settled(words, owning(actions)))
    taken = {action.number for actions in left_out for action in actions}
    found = []
    for words in sorted(groups, key=lambda words: -_days(groups[words])):
        actions = [action for action in groups[words] if action.number not in taken]
        had, days = owning(actions), _days(actions)
        if len(had) < _FEWEST_SESSIONS or days < _FEWEST_DAYS:
            continue
        taken.update(action.number for action in actions)
        if actions[-1].time >= commands[-1].time - _RECENT_DAYS * _DAY_MS:
            found.append(Recurring(words, lines[words], actions, had, days))
    return sorted(found, key=lambda one: (-one.days, -len(one.sessions)))


def latest_errors(reader: Reader, sessions: Iterable[int]) -> Iterator[str]:
    """The line that states each failure of some sessions, the newest first."""
    for action in reversed(action_table.of_kind(reader, Kind.COMMAND, sessions)):
        yield from islice(_causes(action.failure).values(), 1)


def _days(actions: list[StoredAction]) -> int:
    return len({action.time // _DAY_MS for action in actions})


def _owners(reader: Reader, numbers: set[int]) -> dict[int, Owner]:
    """A subagent counts as the session that started it."""
    found = reader.numbered(numbers).items()
    return {number: (one.source, one.parent or one.key) for number, one in found}


def _causes(failure: str) -> dict[Words, str]:
    found: dict[Words, str] = {}
    for words, line in _statements(failure):
        found.setdefault(words, line)
        if len(found) == _CAUSES:
            break
    return found


def _statements(failure: str) -> Iterator[tuple[Words, str]]:
    for row in failure.split("\n"):
        line = _LABEL.sub("", row).strip()
        if not failures.is_salient(line) or _NOISE.search(line):
            continue
        words, files = failures.shape(line)
        is_diagnostic = _DIAGNOSTIC.search(line)
        states_error = is_diagnostic or failures.is_salient(" ".join(words))
        # One long word is enough: it is a name, such as that of a test.
        own = {word for word in words if not _VERDICT.fullmatch(word)}
        if states_error and (len(own) >= _FEWEST_WORDS or any(len(word) > 12 for word in own)):
            # A linter's rule is the same in every file, but two missing files are two errors.
            yield (words if is_diagnostic else (*words, *sorted(files))), line
