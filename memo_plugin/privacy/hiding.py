"""Hiding a note, a session or a document from every reply, and bringing it back."""

from typing import Literal

from memo_plugin.context import Context
from memo_plugin.errors import Hint, NotFound, Refused
from memo_plugin.sessions.ingest import deletions
from memo_plugin.store import documents

Kind = Literal["note", "session", "document"]


def identify(context: Context, name: str) -> Kind:
    """What an id is the id of. Hidden things count."""
    note = context.notebook.read().by_id.get(name)
    if note and not note.erased:
        return "note"
    with context.history.archive.reading(filtered=False) as reader:
        if reader.named(name):
            return "session"
        if documents.named(reader, name):
            return "document"
    raise NotFound(
        f"No note or session has the id {name[:80]!r}. Nor has a document.",
        culprit=name,
        hint=Hint.SEARCH_FOR_ID,
    )


def hide(context: Context, kind: Kind, name: str, scope: str) -> None:
    """Only what the caller can see may be hidden."""
    if kind == "note":
        name = context.notes.find(name, scope).id
    elif kind == "session":
        with context.sessions.opened(name, scope) as (_, session):
            name = session.id
    else:
        with context.history.archive.reading() as reader:
            name = context.documents.find(reader, name, scope).id
    _set_hidden(context, kind, name, True)


def restore(context: Context, name: str) -> None:
    """Undo a hiding, also that of a session whose log was deleted."""
    kind = identify(context, name)
    _refuse_if_unseen(context, kind, name)
    _set_hidden(context, kind, name, False)


def _refuse_if_unseen(context: Context, kind: Kind, name: str) -> None:
    """Refuse what something else would go on hiding."""
    with context.history.archive.reading() as reader:
        if kind == "note":
            note = context.notebook.read().by_id[name]
            excluded = context.excludes(note.project, note.folder)
        elif document := documents.named(reader, name):
            if document.has_expired(context.now):
                raise Refused(f"{name} has expired.", culprit=name, hint="Add it again.")
            excluded = context.excludes(document.project, document.folder, document.path)
        else:
            session = reader.named(name)
            excluded = not (session and session.messages)
    if excluded:
        raise Refused(
            f"{name} stays hidden, since it comes from an excluded folder.",
            culprit=name,
            hint=f"Take that folder out of excluded_projects in {context.home.config}.",
        )


def _set_hidden(context: Context, kind: Kind, name: str, hidden: bool) -> None:
    if kind == "note":
        if context.notebook.read().by_id[name].hidden != hidden:
            context.note_writer.set_hidden(name, hidden)
        return
    with context.history.archive.writing() as writer:
        if kind == "document" and (document := documents.named(writer, name)):
            document.hidden = hidden
            documents.save(writer, document)
        elif kind == "session" and (session := writer.named(name)):
            for member in writer.family(session):  # its subagents go with it
                member.hidden = hidden
                writer.save(member)
                if member.vanished and not hidden:
                    deletions.keep(writer, member)
