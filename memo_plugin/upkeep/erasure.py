"""Erasing for good. It is recorded first, so that a crash delays it but cannot undo it."""

from memo_plugin import files
from memo_plugin.errors import MemoError
from memo_plugin.recall import hiding
from memo_plugin.recall.context import Context
from memo_plugin.store import projects, withheld
from memo_plugin.store.memory import Erasure, Item, Memory, Selection
from memo_plugin.store.withheld import fingerprint


def _memories(context: Context) -> list[Memory]:
    # Every sync imports this module, and few have anything to erase.
    from memo_plugin.recall.memories import memories

    return memories(context)


def items(context: Context, selection: Selection) -> dict[str, list[Item]]:
    """What would go, by the noun for each kind."""
    kinds = reversed(_memories(context))
    return {memory.noun: memory.items(selection) for memory in kinds if memory.noun}


def select_one(context: Context, name: str) -> Selection:
    hiding.identify(context, name)
    return Selection(id=name)


def select_project(context: Context, folder: str) -> Selection:
    # By its own name first: a deleted project would now resolve to any repository above it.
    for project in (projects.resolved(folder), projects.project(folder)):
        if any(items(context, Selection(project=project)).values()):
            return Selection(project=project)
    raise MemoError(f"Nothing is remembered of {folder}. `memo search --all` shows projects.")


def select_everything(context: Context) -> Selection:
    return Selection()


def erase(context: Context, selection: Selection) -> None:
    # With the archive's lock, so that no batch slips in between the last look and the record.
    with context.history.archive.writing(), withheld.changing(context.home) as record:
        now = max(context.now, files.now())
        for memory in _memories(context):
            memory.condemn(selection, record, now)
        if selection.project is not None:
            record.projects[fingerprint(selection.project)] = now
        elif selection.everything:
            record.purged = now
        record.unfinished = True
    finish(context, purge=selection.everything)


def finish(context: Context, *, purge: bool = False) -> None:
    """Carry out what is recorded as erased, and leave no trace of it in any file."""
    if not (purge or withheld.read(context.home).unfinished):
        return
    with files.locked(context.home.locks / "erase.lock"):
        record = withheld.read(context.home)
        with context.history.archive.reading() as reader:
            erasure = Erasure(record, list(reader.numbered(record.doomed).values()), purge)
        for memory in _memories(context):
            memory.erase(erasure)
        with withheld.changing(context.home) as latest:
            # Another process may have condemned more meanwhile, and then finishes that itself.
            if latest == record:
                latest.doomed, latest.doomed_code, latest.unfinished = [], [], False
