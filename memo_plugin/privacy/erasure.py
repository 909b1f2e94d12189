"""Erasing for good, whole things or their secrets.

An erasure is recorded first, so that a crash delays it but cannot undo it.
"""

from memo_plugin import files
from memo_plugin.context import Context
from memo_plugin.errors import Hint, NotFound
from memo_plugin.model import Json
from memo_plugin.privacy import hiding
from memo_plugin.store import projects, repositories, withheld
from memo_plugin.store.counts import clear_served
from memo_plugin.store.memory import Erasure, Item, Memory, Selection
from memo_plugin.store.withheld import fingerprint


def memories(context: Context) -> list[Memory]:
    """Code must know which documents go, and the others need the names of the sessions."""
    # Every sync imports this module, and few have anything to erase.
    from memo_plugin.code.worktree.workspace import CodeMemory
    from memo_plugin.documents.memory import DocumentMemory
    from memo_plugin.notes.memory import NoteMemory
    from memo_plugin.notes.review.items import Dismissals
    from memo_plugin.search.feedback_log import FeedbackLog, FeedbackMemory
    from memo_plugin.sessions.memory import SessionMemory

    return [
        Dismissals(context.home),
        FeedbackMemory(FeedbackLog(context.home)),
        context.vault,
        DocumentMemory(context.library),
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


def select_one(context: Context, name: str) -> Selection:
    hiding.identify(context, name)
    return Selection(id=name)


def select_project(context: Context, folder: str) -> Selection:
    """The project in all of its clones."""
    with context.history.archive.reading(filtered=False) as reader:
        known = {*reader.projects(), *(note.project for note in context.notebook.read().all)}
    known |= {document.project for document in context.library.everything()}
    registry = repositories.read(context.home)
    # By its own name first: a deleted project would now resolve to any repository above it.
    for path in (projects.resolved(folder), projects.project(folder)):
        project = repositories.Project(path, registry)
        selection = Selection(
            projects=tuple(sorted({path, *(one for one in known if one and one in project)}))
        )
        if any(items(context, selection).values()):
            return selection
    raise NotFound(f"Nothing is remembered of {folder}.", culprit=folder, hint=Hint.LIST_PROJECTS)


def select_excluded(context: Context) -> Selection:
    selection = Selection(excluded=context.exclusion)
    if not (selection.excluded and any(items(context, selection).values())):
        raise NotFound(f"Nothing is stored from the excluded_projects of {context.home.config}.")
    return selection


def select_everything(context: Context) -> Selection:
    return Selection()


def erase(context: Context, selection: Selection) -> None:
    # With the archive's lock, so that no batch slips in between the last look and the record.
    with context.history.archive.writing(), withheld.changing(context.home) as record:
        now = max(context.now, files.now())
        for memory in memories(context):
            memory.tombstone(selection, record, now)
        registry = repositories.read(context.home)
        for path in selection.projects:
            record.projects[fingerprint(path)] = record.projects[registry.identity(path)] = now
        if selection.everything:
            record.purged = now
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
            erasure = Erasure(record, list(reader.numbered(record.doomed).values()), selection)
        for memory in memories(context):
            memory.erase(erasure)
        with withheld.changing(context.home) as latest:
            # Another process may have tombstoned more meanwhile, and then finishes that itself.
            if latest == record:
                latest.doomed, latest.doomed_code, latest.unfinished = [], [], False


def redact_again(context: Context) -> Json:
    """Returns how many things of each kind changed."""
    counts: Json = {}
    for memory in reversed(memories(context)):
        counts |= memory.redact(context.settings.redact_patterns)
    finish(context)
    return counts
