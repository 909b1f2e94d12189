"""``memo_forget``. It only hides; erasing is for a person."""

from typing import Annotated, Literal

from msgspec import Struct

from memo_plugin.arguments import described
from memo_plugin.context import Context
from memo_plugin.errors import Invalid
from memo_plugin.model import Json, Tool
from memo_plugin.privacy import hiding


class Forget(Struct, rename="camel", kw_only=True):
    note_id: str | None = None
    session_id: str | None = None
    document_id: str | None = None
    scope: Annotated[Literal["project", "all"], described("Which projects")] = "project"


def forget(context: Context, arguments: Forget) -> Json:
    ids: dict[hiding.Kind, str | None] = {
        "note": arguments.note_id,
        "session": arguments.session_id,
        "document": arguments.document_id,
    }
    given = [(kind, name) for kind, name in ids.items() if name]
    if len(given) != 1:
        raise Invalid("memo_forget needs either `noteId` or `sessionId` or `documentId`.")
    hiding.hide(context, *given[0], arguments.scope)
    return {"ok": True}


TOOL = Tool(
    name="memo_forget",
    description="Hide a wrong or unwanted note, session or document. The user can undo it.",
    arguments=Forget,
    run=forget,
    read_only=False,
    destructive=True,
    open_world=False,
)
