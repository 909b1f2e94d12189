"""What happened between a command's failure and its next success."""

from typing import NamedTuple

from memo_plugin.actions.timeline import Timeline
from memo_plugin.sessions.hits import FixView
from memo_plugin.store.actions import Deed, Kind
from memo_plugin.text import shell

_MOST_COMMANDS, _MOST_FILES = 5, 10


class Fix(NamedTuple):
    """The run that passed, and what was done before it."""

    passed: Deed
    commands: list[str]
    files: list[str]


def find(timeline: Timeline, failure: Deed) -> Fix | None:
    """``None`` unless the session later ran the same command, however piped, and it passed."""
    wanted = set(shell.steps(failure.text)) or {failure.text}
    between: list[Deed] = []
    for deed in timeline.deeds:
        if (deed.time, deed.number) <= (failure.time, failure.number):
            continue
        is_rerun = deed.kind == Kind.COMMAND and wanted <= {*shell.steps(deed.text), deed.text}
        if is_rerun and deed.passed:
            return Fix(
                deed, _commands(between, deed, wanted), timeline.files(between)[:_MOST_FILES]
            )
        if not is_rerun:
            between.append(deed)
    return None


def _commands(between: list[Deed], passed: Deed, failed: set[str]) -> list[str]:
    """Those that may have changed something. The run that passed may have brought its own."""
    done = [deed.text for deed in between if deed.kind == Kind.COMMAND and not deed.exit]
    found = [command for command in done if shell.steps(command)]
    if set(shell.steps(passed.text)) - failed:
        found.append(passed.text)
    return list(dict.fromkeys(found))[-_MOST_COMMANDS:]


def shown(timeline: Timeline, fix: Fix) -> FixView:
    return FixView(timeline.message_at(fix.passed).seq, fix.commands, fix.files)
