"""Hiding a note or a session from every reply, and bringing it back."""

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.recall.vault import keeper
from memo_plugin.store.records import Session
from memo_plugin.store.writer import Writer


def set_hidden(writer: Writer, session: Session, hidden: bool) -> None:
    """A session's subagents go with it."""
    for member in writer.family(session):
        member.hidden = hidden
        writer.save(member)


def identify(context: Context, name: str) -> Json:
    """The argument that an id of either kind belongs in. Hidden things count."""
    note = context.notebook.read().by_id.get(name)
    if note and not note.erased:
        return {"noteId": name}
    with context.history.archive.reading(veiled=False) as reader:
        if reader.named(name):
            return {"sessionId": name}
    raise MemoError(
        f"No note or session has the id {name[:80]!r}. `memo search` and `memo notes` show ids."
    )


def restore(context: Context, name: str) -> None:
    if "noteId" in identify(context, name):
        if context.notebook.read().by_id[name].hidden:
            context.notebook.record({"show": name}, context.now)
            keeper.keep(context)
        return
    with context.history.archive.writing() as writer:
        if session := writer.named(name):
            set_hidden(writer, session, False)
