"""A session as a person reads it: its messages, with each action beside the one it belongs to."""

from bisect import bisect_right
from collections import defaultdict
from typing import Literal, NamedTuple

from memo_plugin.actions import digest, fixes
from memo_plugin.actions.timeline import Timeline
from memo_plugin.results import Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import FixView
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.records import Session, Stored

_TELLING_CHARS = 500


class Run(Result):
    """How a command ended."""

    status: Literal["passed", "failed", "unknown"]
    exit: int | None
    failure: str
    #: The part of ``failure`` that says why.
    telling: str
    fix: FixView | None = None


class Edited(Result):
    path: str
    times: int


class Beside(Result):
    """What goes with one message: how its command ended, and the edits that followed it."""

    run: Run | None = None
    edits: list[Edited] = []


class Sheet(NamedTuple):
    """Some consecutive messages of a session."""

    session: Session
    seqs: range
    messages: list[Stored]
    beside: dict[int, Beside]


def sheet(sessions: ProjectSessions, session_id: str, first: int, count: int) -> Sheet:
    with sessions.opened(session_id, "all") as (reader, session):
        first = min(first, session.next_seq - 1)
        seqs = range(first, min(first + count, session.next_seq))
        messages = list(reader.messages(session.number, first, seqs.stop - 1))
        return Sheet(session, seqs, messages, _beside(Timeline(reader, session), seqs))


def heading(sessions: ProjectSessions, session_id: str) -> tuple[Session, digest.Digest]:
    with sessions.opened(session_id, "all") as (reader, session):
        return session, digest.digest(reader, Timeline(reader, session))


def extent(sessions: ProjectSessions, session_id: str) -> tuple[Session, int]:
    """A session and the number of its actions, to learn cheaply that it has grown."""
    with sessions.opened(session_id, "all") as (reader, session):
        return session, len(Timeline(reader, session).actions)


def _beside(timeline: Timeline, seqs: range) -> dict[int, Beside]:
    found: dict[int, Beside] = defaultdict(Beside)
    runs = _runs(timeline)
    seq_of = {action.number: seq for seq, action in runs.items()}
    for seq, action in runs.items():
        if seq in seqs:
            found[seq].run = _run(timeline, action, seq_of)
    messages = timeline.messages
    for action in timeline.of_kind(Kind.EDIT) if messages else ():
        before = bisect_right(messages, action.time, key=lambda one: one.time) - 1
        if (seq := messages[max(0, before)].seq) in seqs:
            edits = found[seq].edits
            path = timeline.relative(action.text) or action.text
            if edits and edits[-1].path == path:
                edits[-1].times += 1
            else:
                edits.append(Edited(path, 1))
    return dict(found)


def _runs(timeline: Timeline) -> dict[int, StoredAction]:
    """Each command by the seq of its own message. Parallel commands share a time."""
    waiting: dict[int, list[StoredAction]] = defaultdict(list)
    for action in timeline.of_kind(Kind.COMMAND):
        waiting[action.time].append(action)
    runs: dict[int, StoredAction] = {}
    for message in timeline.messages:
        if message.kind.role == "command":
            own = [action for action in waiting[message.time] if action.text == message.text]
            if own:
                runs[message.seq] = own[0]
                waiting[message.time].remove(own[0])
    return runs


def _run(timeline: Timeline, action: StoredAction, seq_of: dict[int, int]) -> Run:
    failed, said = action.failed, digest.error(action, _TELLING_CHARS).text
    run = Run(
        "failed" if failed else "passed" if action.passed else "unknown",
        action.exit,
        action.failure,
        said,
    )
    if failed and (fix := fixes.fix_of(timeline, action)):
        run.fix = fixes.shown(timeline, fix)
        run.fix.seq = seq_of.get(fix.passed.number, run.fix.seq)
    return run
