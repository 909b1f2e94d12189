"""``memo_forget``. It only hides; erasing is for a person."""

from memo_plugin.context import Context
from memo_plugin.errors import Invalid
from memo_plugin.model import Json
from memo_plugin.privacy import hiding
from memo_plugin.tools.declarations import Forget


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
