"""``memo_forget``. It only hides; erasing is for a person."""

from typing import Annotated, Literal

from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.formats.arguments import described
from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Json, Tool
from memo_plugin.recall import hiding, note_views
from memo_plugin.recall.context import Context


class Forget(Struct, rename="camel", kw_only=True):
    """The arguments of the tool."""

    note_id: str | None = None
    session_id: str | None = None
    document_id: str | None = None
    scope: Annotated[Literal["project", "all"], described("Which projects")] = "project"


def forget(context: Context, arguments: Forget) -> Json:
    scope = context.scope(arguments.scope)
    if sum(map(bool, (arguments.note_id, arguments.session_id, arguments.document_id))) != 1:
        raise MemoError("memo_forget needs either `noteId` or `sessionId` or `documentId`.")
    if arguments.note_id:
        notes = context.notebook.read()
        note = note_views.find(context, notes, "noteId", arguments.note_id, scope.project)
        context.notebook.record({"hide": note.id}, context.now)
    elif arguments.session_id:
        with context.history.archive.reading() as reader:
            number = scope.find(reader, arguments.session_id).number
        with context.history.archive.writing() as writer:
            for session in writer.numbered([number]).values():
                hiding.set_hidden(writer, session, True)
    elif arguments.document_id:
        with context.history.archive.reading() as reader:
            document = hiding.find_document(context, reader, arguments.document_id, arguments.scope)
        hiding.set_document_hidden(context, document.id, True)
    return {"ok": True}


_TOOL = Tool(
    name="memo_forget",
    description="Hide a wrong or unwanted note, session or document. The user can undo it.",
    arguments=Forget,
    run=forget,
    read_only=False,
    destructive=True,
    open_world=False,
)


@hookimpl
def memo_tools() -> list[Tool]:
    return [_TOOL]
