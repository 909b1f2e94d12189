"""The list of documents, and one of them to read."""

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json
from memo_plugin.upkeep import document_list

_PARTS = 10


class Document(Body):
    id: str
    part: int = 1
    query: str = ""
    #: Give a Markdown file as it was written.
    raw: bool = False


def documents(backend: Backend, body: Body) -> Json:
    return {"documents": document_list.listed(backend.context(body.project), body.scope)}


def document(backend: Backend, body: Document) -> Json:
    reply = document_list.opened(backend.context(), body.id, body.part, _PARTS)
    reply["markdown"] = (reply["path"] or "").lower().endswith((".md", ".markdown"))
    render = markup.markdown if reply["markdown"] and not body.raw else markup.typed
    for part in reply["content"]:
        part["body"] = render(part.pop("text").strip("\n"), body.query)
    return reply | {"sheet": _PARTS}


ACTIONS: Actions = {"documents": (Body, documents), "document": (Document, document)}
