"""Hiding a note, a session or a document from every reply, and bringing it back."""

from memo_plugin.documents import library
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.store import documents
from memo_plugin.store.documents import Document
from memo_plugin.store.reader import Reader
from memo_plugin.store.records import Session
from memo_plugin.store.writer import Writer


def set_hidden(writer: Writer, session: Session, hidden: bool) -> None:
    """A session's subagents go with it."""
    for member in writer.family(session):
        member.hidden = hidden
        writer.save(member)


def find_document(context: Context, reader: Reader, name: str, scope: str) -> Document:
    """The document that a caller means by an id or its start, if the caller may see it."""
    shown = library.shown(reader, context.scope(scope).project, context.now)
    found = [one for one in shown if one.id.startswith(name)]
    if len(found) > 1:
        raise MemoError(f"`documentId`: several documents begin with {name!r}. Give more of it.")
    if not found:
        raise MemoError(
            f"`documentId`: there is no document {name[:80]!r} here. It may be hidden, expired "
            'or of another project. memo_search with kind "documents" lists them.'
        )
    return found[0]


def set_document_hidden(context: Context, name: str, hidden: bool) -> None:
    with context.history.archive.writing() as writer:
        if document := documents.named(writer, name):
            document.hidden = hidden
            documents.save(writer, document)


def identify(context: Context, name: str) -> Json:
    """The argument that an id of any kind belongs in. Hidden things count."""
    note = context.notebook.read().by_id.get(name)
    if note and not note.erased:
        return {"noteId": name}
    with context.history.archive.reading(veiled=False) as reader:
        if reader.named(name):
            return {"sessionId": name}
        if documents.named(reader, name):
            return {"documentId": name}
    raise MemoError(
        f"No note or session has the id {name[:80]!r}. Nor has a document. "
        "`memo search` and `memo notes` show ids."
    )


def restore(context: Context, name: str) -> None:
    argument = identify(context, name)
    if "documentId" in argument:
        set_document_hidden(context, name, False)
        return
    if "noteId" in argument:
        from memo_plugin.recall.vault import keeper

        if context.notebook.read().by_id[name].hidden:
            context.notebook.record({"show": name}, context.now)
            keeper.keep(context)
        return
    with context.history.archive.writing() as writer:
        if session := writer.named(name):
            set_hidden(writer, session, False)
