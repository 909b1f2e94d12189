"""The list of documents, and one of them to read."""

from memo_plugin.model import Json
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import Actions, Backend, Body

_PARTS = 10


class Document(Body):
    id: str
    part: int = 1
    query: str = ""
    #: Give a Markdown file as it was written.
    raw: bool = False


def documents(backend: Backend, body: Body) -> Json:
    return {"documents": backend.context(body.project).documents.listed(body.scope)}


def document(backend: Backend, body: Document) -> Json:
    reply: Json = as_json(backend.context().documents.opened(body.id, body.part, _PARTS))
    reply["markdown"] = (reply["path"] or "").lower().endswith((".md", ".markdown"))
    render = markup.markdown if reply["markdown"] and not body.raw else markup.typed
    for part in reply["content"]:
        part["body"] = render(part.pop("text").strip("\n"), body.query)
    return reply | {"sheet": _PARTS}


ACTIONS: Actions = {"documents": (Body, documents), "document": (Document, document)}
