"""Searches the commands that sessions ran."""

from typing import TYPE_CHECKING

from memo_plugin.actions.timeline import Timeline
from memo_plugin.context import Context
from memo_plugin.results import Result
from memo_plugin.search.question import CERTAIN, Findings, Question
from memo_plugin.store import action_table
from memo_plugin.store.action_table import Kind
from memo_plugin.store.archive import Reader
from memo_plugin.text.times import day

if TYPE_CHECKING:
    from memo_plugin.actions.commands import Group


class CommandHit(Result):
    """A command, with its last run that passed, or else its last."""

    command: str
    runs: int
    passed: int
    session_id: str
    seq: int
    date: str
    member: str | None = None


def search(context: Context, question: Question) -> Findings[CommandHit]:
    from memo_plugin.actions import commands  # slow to import, and every search loads this module

    scope = question.scope
    with context.history.archive.reading() as reader:
        if question.session_id:
            sessions = [scope.find(reader, question.session_id).number]
        else:
            sessions = list(scope.sessions(reader))
        actions = action_table.of_kind(reader, Kind.COMMAND, sessions, scope.since or 0)
        actions = [
            action for action in actions if scope.until is None or action.time <= scope.until
        ]
        groups, whole = commands.ranked(commands.grouped(actions), question.text)
        page = groups[question.offset :][: question.limit]
        found = Findings([_shown(reader, group) for group in page])
        found.total = None if question.asked else len(groups)
        found.support = CERTAIN if whole and groups[0].passed else 0.0
        found.caveats = context.caveats(reader)
    if not context.settings.activity:
        found.caveats.warn("Commands' results are not kept, since `activity` is false")
    return found


def _shown(reader: Reader, group: "Group") -> CommandHit:
    action = group.example
    session = reader.numbered([action.session])[action.session]
    seq, counts = (
        Timeline(reader, session).message_at(action).seq,
        (len(group.runs), len(group.passed)),
    )
    return CommandHit(
        group.command, *counts, session.id, seq, day(action.time), session.member or None
    )
