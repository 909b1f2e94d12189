"""Reading a document, from one of its parts on."""

import re
from collections.abc import Iterator
from itertools import accumulate

from msgspec.structs import replace

from memo_plugin.documents.access import ProjectDocuments
from memo_plugin.errors import NotFound
from memo_plugin.model import Json
from memo_plugin.results import Result
from memo_plugin.store import documents
from memo_plugin.store.archive import Reader
from memo_plugin.store.documents import Document
from memo_plugin.tools.replies import Paging, shrinking

_MOST_PARTS = 200


class _Part(Result, kw_only=True):
    part: int
    page: int | None = None
    heading: str | None = None
    text: str


class _Page(Result):
    document_id: str
    title: str
    total: int
    parts: list[_Part]
    next: Json | None = None


def drafts(
    own: ProjectDocuments, name: str, wanted: int | str | None, paging: Paging
) -> Iterator[_Page]:
    """Whole parts while any fits, and then ever less of the first."""
    with own.library.archive.reading() as reader:
        document = own.find(reader, name, paging.scope)
        start = _place(reader, document, wanted)
        parts = [
            _Part(part=at, page=one.page or None, heading=one.heading or None, text=one.shown)
            for at, one in enumerate(
                documents.parts(reader, document, start, _MOST_PARTS), start + 1
            )
        ]
    first = parts[0] = replace(parts[0], text=parts[0].text[paging.offset :])
    head = document.id, document.title, document.size
    fitting = sum(chars <= paging.chars for chars in accumulate(len(one.text) for one in parts))
    for count in shrinking(fitting) if fitting else ():
        more = paging.next(documentId=document.id, part=start + count + 1)
        yield _Page(*head, parts[:count], more if start + count < document.size else None)
    for chars in shrinking(min(paging.chars, len(first.text) - 1)):
        more = paging.next(documentId=document.id, part=first.part, offset=paging.offset + chars)
        yield _Page(*head, [replace(first, text=first.text[:chars])], more)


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
    raise NotFound(
        f"{document.id} has no part {wanted!r:.60}.",
        culprit="part",
        hint=f'Give a number from 1 to {document.size}, a heading, or a page as "page 3".',
    )
