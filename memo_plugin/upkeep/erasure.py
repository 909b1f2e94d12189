"""Erasing for good. It is recorded first, so that a crash delays it but cannot undo it."""

from dataclasses import dataclass, field

from memo_plugin import files
from memo_plugin.errors import Damaged, MemoError
from memo_plugin.notes.log import Note
from memo_plugin.recall.context import Context
from memo_plugin.store import projects, withheld
from memo_plugin.store.archive import Session
from memo_plugin.store.withheld import FOREVER, fingerprint
from memo_plugin.tally.log import Search, Tally
from memo_plugin.tools import forget


@dataclass
class Erasure:
    sessions: list[Session] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    projects: list[str] = field(default_factory=list)
    everything: bool = False


def plan_one(context: Context, name: str) -> Erasure:
    if "noteId" in forget.identify(context, name):
        return Erasure(notes=[context.notebook.read().by_id[name]])
    with context.history.archive.reading() as reader:
        return Erasure(
            [one for named in reader.sessions("id = ?", name) for one in reader.family(named)]
        )


def _plan(context: Context, project: str | None) -> Erasure:
    notes = [note for note in context.notebook.read().all if not note.erased]
    with context.history.archive.reading() as reader:
        if project is None:
            return Erasure(reader.sessions(), notes, everything=True)
        sessions = reader.sessions("project = ?", project)
    return Erasure(sessions, [note for note in notes if note.project == project], [project])


def plan_project(context: Context, folder: str) -> Erasure:
    # By its own name first: a deleted project would now resolve to any repository above it.
    for project in (projects.resolved(folder), projects.project(folder)):
        erasure = _plan(context, project)
        if erasure.sessions or erasure.notes:
            return erasure
    raise MemoError(f"Nothing is remembered of {folder}. `memo search --all` shows projects.")


def plan_everything(context: Context) -> Erasure:
    return _plan(context, None)


def erase(context: Context, erasure: Erasure) -> None:
    sweeping = erasure.everything or bool(erasure.projects)
    # First, since the record names no folder by which a later process could do it.
    for project in [None] if erasure.everything else erasure.projects:
        context.workspaces().discard(project)
    # With the archive's lock, so that no batch slips in between the last look and the record.
    with context.history.archive.writing(), withheld.changing(context.home) as record:
        if sweeping:
            erasure = _plan(context, None if erasure.everything else erasure.projects[0])
        now = max(context.now, files.now())
        for session in erasure.sessions:
            name = fingerprint(session.source, session.key)
            # After a sweep, a session that is still open may go on being remembered.
            until = max(now, session.updated or 0) if sweeping else FOREVER
            record.sessions[name] = max(until, record.sessions.get(name, 0))
        record.projects |= {fingerprint(project): now for project in erasure.projects}
        record.purged = now if erasure.everything else record.purged
        record.notes |= {note.id for note in erasure.notes}
        record.doomed += [session.number for session in erasure.sessions]
        record.unfinished = True
    if erasure.everything:
        context.notebook.clear()
        Tally(context.home).rewrite(lambda search: None)
        with context.history.archive.writing() as writer:
            writer.execute("DELETE FROM logs")
            writer.execute("DELETE FROM meta WHERE key = 'moves' OR key GLOB 'import:*'")
    finish(context)


def finish(context: Context) -> None:
    """Carry out what is recorded as erased, and leave no trace of it in any file."""
    if not withheld.read(context.home).unfinished:
        return
    with files.locked(context.home.locks / "erase.lock"):
        record = withheld.read(context.home)
        with context.history.archive.writing() as writer:
            doomed = list(writer.numbered(record.doomed).values())
            _erase_searches(context, record, doomed)
            for session in doomed:
                writer.delete(session)
            writer.execute("DELETE FROM edits WHERE session NOT IN (SELECT number FROM sessions)")
        context.notebook.erase(record.notes)
        scrub(context)
        with withheld.changing(context.home) as latest:
            if (latest.doomed, latest.notes) == (record.doomed, record.notes):
                latest.doomed, latest.unfinished = [], False


def _erase_searches(context: Context, record: withheld.Withheld, sessions: list[Session]) -> None:
    """A question tells of what it found, and of the session that asked it."""
    names = {name for session in sessions for name in (session.id, session.key)}

    def kept(search: Search) -> Search | None:
        swept = max(record.purged, record.projects.get(fingerprint(search.project), 0))
        named = {search.session, search.right, search.arguments.get("sessionId")}
        named.update(name for name, _ in search.hits)
        untouched = names.isdisjoint(named) and record.notes.isdisjoint(search.notes)
        return search if untouched and search.time > swept else None

    Tally(context.home).rewrite(kept)


def scrub(context: Context) -> None:
    """Deleted text lingers in SQLite's free pages and journal, and as terms in the index."""
    history = context.history
    history.archive.database.scrub()
    try:
        history.index.purge(history.dead())
    except Damaged as damage:
        history.discard(damage)
    history.catch_up()
