"""Documents as a person looks through them: the hidden and the expired ones too."""

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.store import documents
from memo_plugin.store.documents import Document
from memo_plugin.store.reader import Reader


def listed(context: Context, scope: str) -> list[Json]:
    """Newest first."""
    project = context.scope(scope).project
    with context.history.archive.reading() as reader:
        kept = [one for one in _kept(context, reader) if project is None or one.project in project]
        return [_described(context, reader, one) for one in kept]


def opened(context: Context, name: str, part: int, count: int) -> Json:
    """A document in sheets of ``count`` parts: the sheet that holds ``part``, counted from 1.

    One that is hidden or expired is described, but its text is not given.
    """
    with context.history.archive.reading() as reader:
        document = next((one for one in _kept(context, reader) if one.id == name), None)
        if document is None:
            raise MemoError(f"No document has the id {name[:80]!r}. It may have been erased.")
        shown = _described(context, reader, document)
        if shown["hidden"] or shown["expired"]:
            return shown | {"content": [], "outline": []}
        start = (min(max(part, 1), document.size) - 1) // count * count
        content = enumerate(documents.parts(reader, document, start, count), start + 1)
        shown["content"] = [
            {"part": number, "heading": one.heading, "page": one.page, "text": one.text}
            for number, one in content
        ]
        shown["outline"] = [
            {"part": at + 1, "heading": heading, "page": page}
            for at, heading, page in documents.outline(reader, document)
            if heading or page
        ]
    return shown


def _kept(context: Context, reader: Reader) -> list[Document]:
    """Parked text that has expired is as good as gone, since the next sync deletes it."""
    kept = [
        one for one in documents.everything(reader) if one.path or not one.has_expired(context.now)
    ]
    return sorted(kept, key=lambda one: one.time)[::-1]


def _described(context: Context, reader: Reader, document: Document) -> Json:
    names = ("id", "title", "project", "path", "time", "expires")
    shown = {name: getattr(document, name) for name in names}
    shown |= {"parts": document.size, "characters": documents.length(reader, document)}
    return shown | {"hidden": bool(document.hidden), "expired": document.has_expired(context.now)}
