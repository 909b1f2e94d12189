"""What an agent is told after a command has failed: how the same error was mended before."""

from collections.abc import Iterator

from memo_plugin.actions import fixes
from memo_plugin.actions.timeline import Timeline
from memo_plugin.reminders.text import Row, clipped
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store.action_table import StoredAction
from memo_plugin.text import failures, shell
from memo_plugin.text.commands import runs_memo
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import day

#: Nobody asked, so a hint needs a closer match than a search does.
_CLOSE = 0.7
_MOST_TRIED = 10


def rows(among: ProjectSessions, command: str, output: str) -> Iterator[Row]:
    if runs_memo(command) or not shell.steps(command):
        return
    pasted = sanitize(failures.window(output), among.view.settings.redact_patterns)
    with among.reading() as (reader, sessions):
        own = among.own(reader)

        def allows(action: StoredAction) -> bool:
            remembered = own and action.session == own.number and action.time > (own.compacted or 0)
            return action.session in sessions and not remembered

        for match in fixes.failures_like(reader, pasted, allows)[:_MOST_TRIED]:
            session = reader.numbered([match.action.session])[match.action.session]
            timeline = Timeline(reader, session)
            fix = fixes.fix_of(timeline, match.action)
            if match.score < _CLOSE or not fix or not (fix.commands or fix.files):
                continue
            by = f" by your colleague {clipped(session.member, 64)}" if session.member else ""
            met = f"This error was met{by} on {day(match.action.time)}"
            said = [f"{met}: {clipped(match.lines[0], 200)}"]
            said.append(f"`{clipped(match.action.text, 120)}` then passed, after:")
            said += [f"- Running {clipped(one, 140)}" for one in fix.commands[-3:]]
            if fix.files:
                said.append(f"- Editing {clipped(', '.join(fix.files), 240)}")
            seq = timeline.message_at(match.action).seq
            said.append(f"memo_read has it: sessionId {clipped(session.id, 80)}, seq {seq}.")
            yield Row("\n".join(said), f"fix {session.id} {fix.passed.key.hex()}")
            return
