"""Reading a document, from one of its parts on."""

import re

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall import hiding, replies
from memo_plugin.recall.context import Context
from memo_plugin.store import documents
from memo_plugin.store.documents import Document
from memo_plugin.store.reader import Reader

_MOST_PARTS = 200
#: Room that is kept for `next`.
_SPARE = 200


def read_document(
    context: Context,
    name: str,
    scope: str,
    wanted: int | str | None,
    offset: int,
    room: int,
    chars: int | None,
) -> Json:
    """``room`` limits the text, and ``chars`` the whole reply."""
    with context.history.archive.reading() as reader:
        document = hiding.find_document(context, reader, name, scope)
        start = _place(reader, document, wanted)
        content = documents.parts(reader, document, start, _MOST_PARTS)
    reply: Json = {"documentId": document.id, "title": document.title}
    reply |= {"total": document.size, "parts": []}
    for number, part in enumerate(content, start + 1):
        labels = {"part": number, "page": part.page, "heading": part.heading}
        text = part.text[offset:]
        shown = {key: value for key, value in labels.items() if value} | {"text": text}
        reply["parts"].append(shown)
        if len(text) > room or not replies.fits(reply, chars, _SPARE):
            if number > start + 1:
                reply["parts"].pop()
                break
            shown["text"] = text = text[:room]
            while not replies.fits(reply, chars, _SPARE):  # escapes can make it much longer
                shown["text"] = text = text[: len(text) // 2]
            rest = {"documentId": document.id, "part": number, "offset": offset + len(text)}
            return reply | {"next": rest}
        room, offset = room - len(text), 0
    if (done := start + len(reply["parts"])) < document.size:
        reply["next"] = {"documentId": document.id, "part": done + 1}
    return reply


def _place(reader: Reader, document: Document, wanted: int | str | None) -> int:
    """Where a part lies, from 0. It is given by its number, its heading, or as ``page 3``."""
    said = " ".join(str("" if wanted is None else wanted).split()).casefold() or "1"
    if re.fullmatch(r"-?[0-9]{1,9}", said):
        number = int(said)
        if abs(number) <= document.size:
            return document.size + number if number < 0 else max(0, number - 1)
    else:
        content = documents.parts(reader, document)
        headings = [(part.heading or "").casefold() for part in content]
        for labels in ([f"page {part.page}" for part in content], headings):
            if said in labels:
                return labels.index(said)
        for at, heading in enumerate(headings):
            if said in heading:
                return at
    raise MemoError(
        f"memo_read: {document.id} has no `part` {wanted!r:.60}. Give a number from 1 to "
        f'{document.size}, a heading, or a page with text, as "page 3".'
    )
