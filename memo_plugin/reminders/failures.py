"""What an agent is told after a command has failed: how the same error was mended before."""

from collections.abc import Iterator

from memo_plugin.actions import hints
from memo_plugin.reminders.text import Row, clipped
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store.action_table import StoredAction
from memo_plugin.text import failures, shell
from memo_plugin.text.commands import runs_memo
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import day


def rows(among: ProjectSessions, command: str, output: str) -> Iterator[Row]:
    if runs_memo(command) or not shell.steps(command):
        return
    pasted = sanitize(failures.window(output), among.view.settings.redact_patterns)
    with among.reading() as (reader, sessions):
        own = among.own(reader)

        def allows(action: StoredAction) -> bool:
            remembered = own and action.session == own.number and action.time > (own.compacted or 0)
            return action.session in sessions and not remembered

        if hint := hints.find(reader, command, pasted, allows):
            yield _row(hint)


def _row(hint: hints.Hint) -> Row:
    timeline, match, fix = hint
    session = timeline.session
    by = f" by your colleague {clipped(session.member, 64)}" if session.member else ""
    said = [f"This error was met{by} on {day(match.action.time)}: {clipped(match.lines[0], 200)}"]
    said.append(f"`{clipped(match.action.text, 120)}` then passed, after:")
    if fix.commands[-1:] == [fix.passed.text] and not fix.files:
        said[-1] = f"`{clipped(match.action.text, 120)}` failed, and what worked was:"
    said += [f"- Running {clipped(one, 140)}" for one in fix.commands[-3:]]
    if fix.files:
        said.append(f"- Editing {clipped(', '.join(fix.files), 240)}")
    seq = timeline.message_at(match.action).seq
    said.append(f"memo_read has it: sessionId {clipped(session.id, 80)}, seq {seq}.")
    return Row("\n".join(said), f"fix {session.id} {fix.passed.key.hex()}")
