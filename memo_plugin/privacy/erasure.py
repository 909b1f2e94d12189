"""Erasing for good, whole things or their secrets.

An erasure is a plan: the person is shown it, and the same value is carried out. It is recorded
first, so that a crash delays it but cannot undo it.
"""

import os

from memo_plugin import files
from memo_plugin.code.search.writing_index import WritingsMemory
from memo_plugin.code.worktree.workspace import CodeMemory
from memo_plugin.context import Context
from memo_plugin.documents.memory import DocumentMemory
from memo_plugin.errors import Hint, NotFound
from memo_plugin.model import Json
from memo_plugin.notes.memory import NoteMemory
from memo_plugin.notes.review.items import Dismissals
from memo_plugin.privacy import hiding
from memo_plugin.search.feedback_log import FeedbackLog, FeedbackMemory
from memo_plugin.sessions.memory import SessionMemory
from memo_plugin.store import edits, projects, repositories, withheld
from memo_plugin.store.counts import clear_served
from memo_plugin.store.memory import Erasure, Item, Memory, Plan, Selection
from memo_plugin.store.withheld import fingerprint


def memories(context: Context) -> list[Memory]:
    """Code must know which documents go, and the others need the names of the sessions."""
    return [
        Dismissals(context.home),
        FeedbackMemory(FeedbackLog(context.home)),
        context.vault,
        DocumentMemory(context.library),
        WritingsMemory(context.home),
        CodeMemory(context.workspaces()),
        NoteMemory(context.notebook, context.settings.redact_patterns),
        SessionMemory(context.history),
    ]


def items(context: Context, selection: Selection) -> dict[str, list[Item]]:
    """What would go, by the noun for each kind."""
    return {
        memory.noun: found
        for memory in reversed(memories(context))
        if memory.noun and ((found := memory.items(selection)) or not memory.optional)
    }


def plan(context: Context, selection: Selection) -> Plan:
    return Plan(selection, max(context.now, files.now()), items(context, selection))


def select_one(context: Context, name: str) -> Plan:
    hiding.identify(context, name)
    return plan(context, Selection(id=name))


def select_project(context: Context, folder: str) -> Plan:
    """The project in all of its clones."""
    with context.history.archive.reading(filtered=False) as reader:
        known = {*reader.projects(), *(note.project for note in context.notebook.read().all)}
        edited = {
            os.path.dirname(path) for paths in edits.by_session(reader).values() for path in paths
        }
    # A clone may be known only by the files that a session edited there from elsewhere.
    known |= set(map(projects.project, edited))
    known |= {document.project for document in context.library.everything()}
    registry = repositories.read(context.home)
    # A folder that is not there would resolve to any repository above it, so it is only its name.
    around = [projects.project(folder)] if os.path.isdir(folder) else []
    for path in dict.fromkeys([projects.resolved(folder), *around]):
        project = repositories.Project(path, registry)
        if clones := {one for one in known if one and one in project}:
            found = plan(context, Selection(projects=tuple(sorted({path, *clones}))))
            if any(found.items.values()):
                return found
    raise NotFound(f"Nothing is remembered of {folder}.", culprit=folder, hint=Hint.LIST_PROJECTS)


def select_excluded(context: Context) -> Plan:
    excluded = context.exclusion
    found = plan(context, Selection(excluded=excluded)) if excluded else None
    if not (found and any(found.items.values())):
        raise NotFound(f"Nothing is stored from the excluded_projects of {context.home.config}.")
    return found


def select_everything(context: Context) -> Plan:
    return plan(context, Selection())


def erase(context: Context, plan: Plan) -> None:
    selection = plan.selection
    # With the archive's lock, so that no batch slips in between the last look and the record.
    with context.history.archive.writing(), withheld.changing(context.home) as record:
        for memory in memories(context):
            memory.tombstone(plan, record)
        registry = repositories.read(context.home)
        for path in selection.projects:
            for name in (fingerprint(path), registry.identity(path)):
                record.projects[name] = max(plan.time, record.projects.get(name, 0))
        if selection.everything:
            record.purged = max(plan.time, record.purged)
        record.unfinished = True
    finish(context, selection)
    if selection.everything:
        clear_served(context.home)


def finish(context: Context, selection: Selection | None = None) -> None:
    """Carry out what is recorded as erased, and leave no trace of it in any file."""
    if not (selection or withheld.read(context.home).unfinished):
        return
    with files.locked(context.home.locks / "erase.lock"):
        record = withheld.read(context.home)
        with context.history.archive.reading(filtered=False) as reader:
            whole = [*record.doomed, *(cut.session for cut in record.cuts if cut.whole)]
            erasure = Erasure(record, list(reader.numbered(whole).values()), selection)
        for memory in memories(context):
            memory.erase(erasure)
        with withheld.changing(context.home) as latest:
            # Another process may have tombstoned more meanwhile, and then finishes that itself.
            if latest == record:
                latest.cuts, latest.doomed, latest.doomed_code = [], [], []
                latest.unfinished = False


def redact_again(context: Context) -> Json:
    """Returns how many things of each kind changed."""
    counts: Json = {}
    for memory in reversed(memories(context)):
        counts |= memory.redact(context.settings.redact_patterns)
    finish(context)
    return counts
