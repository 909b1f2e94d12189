"""What was done in a period, by project and branch, and what became of it."""

import os
from dataclasses import replace

import numpy as np
from msgspec import structs

from memo_plugin.actions.digest import digest
from memo_plugin.actions.timeline import Timeline
from memo_plugin.context import Context
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.landed.verdicts import Verdicts
from memo_plugin.rank.corpus import Corpus, Numbers
from memo_plugin.results import Caveats, Result
from memo_plugin.sessions import listing
from memo_plugin.sessions.corpus import corpus_of, during
from memo_plugin.sessions.hits import Landed
from memo_plugin.sessions.scope import Scope
from memo_plugin.store import projects
from memo_plugin.store.action_table import Kind
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Place, Session, Stored
from memo_plugin.text import times

#: In every time zone, a day begins on a quarter of an hour.
_QUARTER_MS = 900_000


class Committed(Result):
    subject: str
    #: The hash, if the session printed it.
    commit: str | None = None


class Work(Result, kw_only=True):
    """One session, with its subagents."""

    session_id: str
    title: str
    host: str
    date: str
    #: The times of its first and its last message in the period.
    began: int
    ended: int
    branch: str | None = None
    member: str | None = None
    #: Its commits in the period, in order, and how many files it edited.
    commits: list[Committed] = []
    files: int = 0
    #: These three are as of today, whatever the period.
    landed: Landed | None = None
    #: Some of its lines are in no commit of this branch yet, and may still get there.
    open: bool = False
    #: A command left failing after its last commit, unless its work landed or was given up.
    failing: str | None = None

    @property
    def state(self) -> str | None:
        """``open``, or else the status of ``landed``."""
        return "open" if self.open else self.landed.status if self.landed else None


class ProjectWork(Result, kw_only=True):
    project: str | None
    #: The branch that is checked out there, against which work is judged.
    checked_out: str | None = None
    #: The newest first.
    sessions: list[Work]


class Report(Caveats, kw_only=True):
    since: int | None
    until: int | None
    projects: list[ProjectWork]
    #: If there was no work: says so, and when the last was.
    idle: str | None = None


def report(context: Context, scope: Scope) -> Report:
    """A scope without a period gets today and the last day of work before it."""
    return context.history.index.mending(lambda: _report(context, scope))


def days_worked(context: Context, scope: Scope) -> list[str]:
    """The local dates on which anything was said, oldest first, whatever the scope's period."""

    def read() -> list[str]:
        with context.history.view() as (reader, snapshot):
            _, said = _said(_ever(scope, reader, snapshot))
        quarters = np.unique(said // _QUARTER_MS) * _QUARTER_MS
        return list(dict.fromkeys(map(times.day, quarters.tolist())))

    return context.history.index.mending(read)


def _ever(scope: Scope, reader: Reader, snapshot: Snapshot) -> Corpus:
    return corpus_of(replace(scope, since=None, until=None), reader, snapshot, None)


def _said(corpus: Corpus) -> tuple[Numbers, Numbers]:
    """The session and the time of each message."""
    columns, docs = corpus.snapshot.columns, corpus.snapshot.documents_of(corpus.allowed)
    docs = docs[columns.seq[docs] >= 0]
    return columns.group[docs], columns.time[docs]


def _beginnings(corpus: Corpus) -> dict[int, int]:
    sessions, said = _said(corpus)
    order = np.argsort(said)[::-1]
    return dict(zip(sessions[order].tolist(), said[order].tolist(), strict=True))


def _report(context: Context, scope: Scope) -> Report:
    with context.history.view() as (reader, snapshot):
        ever = _ever(scope, reader, snapshot)
        if scope.timeless:
            today = times.start_of_day(context.now)
            last = listing.last_messages(during(ever, None, today - 1))[:1]
            since = times.start_of_day(reader.message(last[0]).time) if last else today
            scope = replace(scope, since=since)
        then = during(ever, scope.since, scope.until)
        by_project: dict[str | None, dict[int, tuple[Session, Stored, Place | None]]] = {}
        began = _beginnings(then)
        for doc in listing.last_messages(then):
            number = snapshot.columns.group.item(doc)
            session, message = reader.numbered([number])[number], reader.message(doc)
            place, root = session.place(message.place), _root(reader, session)
            began[root.number] = min(began[number], began.get(root.number, began[number]))
            project = _project(context, scope, place.project if place else session.project)
            by_project.setdefault(project, {}).setdefault(root.number, (root, message, place))
        found = Report(since=scope.since, until=scope.until, projects=[])
        for project, sessions in by_project.items():
            verdicts = _verdicts(context, reader, project)
            work = [_work(reader, scope, verdicts, began[n], *one) for n, one in sessions.items()]
            branch = projects.branch(verdicts.view.root) if verdicts else None
            found.projects.append(ProjectWork(project=project, checked_out=branch, sessions=work))
        found.idle = listing.no_work(ever, scope.since, scope.until)
        found.absorb(context.caveats(reader, snapshot.end))
    return found


def _root(reader: Reader, session: Session) -> Session:
    """A subagent's work is that of the session which spawned it, if that can be shown."""
    seen = {session.key}
    while session.parent and session.parent not in seen:
        seen.add(session.parent)
        parent = reader.keyed(session.source, session.parent)
        if not (parent and parent.visible):
            break
        session = parent
    return session


def _project(context: Context, scope: Scope, path: str | None) -> str | None:
    """The clones of the caller's project go under one name."""
    is_callers = scope.project is not None or (path is not None and path in context.project)
    return context.project.path if is_callers else path


def _verdicts(context: Context, reader: Reader, project: str | None) -> Verdicts | None:
    if project == context.project.path:
        return Verdicts(context, reader)
    if not (project and os.path.isdir(project)):
        return None
    return Verdicts(replace(context, caller=structs.replace(context.caller, cwd=project)), reader)


def _work(
    reader: Reader,
    scope: Scope,
    verdicts: Verdicts | None,
    began: int,
    session: Session,
    last: Stored,
    place: Place | None,
) -> Work:
    timelines = [Timeline(reader, one) for one in reader.family(session) if one.visible]
    done = [
        action
        for timeline in timelines
        for action in timeline.actions
        if scope.holds(action.time)
        if not scope.branch or _branch(timeline.session.place(action.place)) == scope.branch
    ]
    commits = sorted((one for one in done if one.kind == Kind.COMMIT), key=lambda one: one.time)
    # An amended commit keeps its place, and has its last hash.
    hashes = {one.text: one.hash or None for one in commits}
    work = Work(
        session_id=session.id,
        title=session.label,
        host=session.source,
        date=times.day(last.time),
        began=began,
        ended=last.time,
        branch=_branch(place),
        member=session.member or None,
        commits=[Committed(*one) for one in hashes.items()],
        files=len({one.text for one in done if one.kind == Kind.EDIT}),
    )
    if verdicts and work.files:
        work.landed, work.open = verdicts.of(session), verdicts.is_in_progress(session)
    if work.open or not work.landed:
        ended = digest(reader, timelines[0])
        committed = max((one.seq for one in ended.commits), default=-1)
        failing = (one.command for one in ended.failures[::-1] if (one.seq or 0) > committed)
        work.failing = next(failing, None)
    return work


def _branch(place: Place | None) -> str | None:
    return (place and place.branch) or None
