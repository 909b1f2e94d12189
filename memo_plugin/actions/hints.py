"""The fix of an earlier failure that a new one repeats.

Nobody asks for a hint, so it needs the very error, where a search takes a like one.
"""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from memo_plugin.actions import alike, fixes
from memo_plugin.actions.timeline import Timeline
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import causes, failures, shell
from memo_plugin.text.invocations import invocation

_MOST_TRIED = 10


class Hint(NamedTuple):
    timeline: Timeline
    match: alike.Match
    fix: fixes.Fix


def find(
    reader: Reader, command: str, output: str, allows: Callable[[StoredAction], bool]
) -> Hint | None:
    now, programs = causes.cause(failures.salient_lines(output)), _programs(command)

    def is_repeated(match: alike.Match) -> bool:
        same_program = not programs.isdisjoint(_programs(match.action.text))
        return causes.is_same(now, causes.cause(match.action.failure), same_program=same_program)

    found = alike.failures_like(reader, "\n".join(now.lines), allows)
    for match in islice(filter(is_repeated, found), _MOST_TRIED):
        timeline = Timeline(reader, reader.numbered([match.action.session])[match.action.session])
        fix = fixes.fix_of(timeline, match.action)
        if fix and (fix.commands or fix.files):
            return Hint(timeline, match, fix)
    return None


def _programs(command: str) -> set[tuple[str, str]]:
    calls = (invocation(part) for part in shell.parts(command) if not part.only_looks)
    return {(call.program, call.task) for call in calls}
