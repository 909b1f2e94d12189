"""``memo_forget``. It only hides; erasing is for a person."""

from typing import Annotated, Literal

from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.formats.arguments import described
from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Json, Tool
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context


class Forget(Struct, rename="camel", kw_only=True):
    note_id: str | None = None
    session_id: str | None = None
    scope: Annotated[Literal["project", "all"], described("Which projects")] = "project"


def forget(context: Context, arguments: Forget) -> Json:
    scope = context.scope(arguments.scope)
    if arguments.note_id and not arguments.session_id:
        notes = context.notebook.read()
        note = note_views.find(context, notes, "noteId", arguments.note_id, scope.project)
        context.notebook.record({"hide": note.id}, context.now)
    elif arguments.session_id and not arguments.note_id:
        with context.history.archive.writing() as writer:
            for session in writer.family(scope.find(writer, arguments.session_id)):
                session.hidden = True
                writer.save(session)
    else:
        raise MemoError("memo_forget needs either `noteId` or `sessionId`.")
    return {"ok": True}


def identify(context: Context, name: str) -> Json:
    """The argument that an id of either kind belongs in. Hidden things count."""
    note = context.notebook.read().by_id.get(name)
    if note and not note.erased:
        return {"noteId": name}
    with context.history.archive.reading() as reader:
        if reader.named(name):
            return {"sessionId": name}
    raise MemoError(
        f"No note or session has the id {name[:80]!r}. `memo search` and `memo notes` show ids."
    )


def restore(context: Context, name: str) -> None:
    if "noteId" in identify(context, name):
        if context.notebook.read().by_id[name].hidden:
            context.notebook.record({"show": name}, context.now)
        return
    with context.history.archive.writing() as writer:
        for named in writer.sessions("id = ?", name):
            for session in writer.family(named):
                session.hidden = False
                writer.save(session)


_TOOL = Tool(
    name="memo_forget",
    description="Hide a wrong or unwanted note or session from every search. The user can undo it.",
    arguments=Forget,
    run=forget,
    read_only=False,
    destructive=True,
    open_world=False,
)


@hookimpl
def memo_tools() -> list[Tool]:
    return [_TOOL]
