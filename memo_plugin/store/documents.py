"""Documents and their parts, which are stored redacted.

Each part has a number that is never used again, and a document's parts have numbers in a row.
So their index is "every number below this one", less those that no document has any more.
"""

from collections.abc import Sequence

import msgspec
from pyroaring import BitMap

from memo_plugin.store import projects
from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.moves import Move


class Document(msgspec.Struct, gc=False):
    """A row of the ``documents`` table."""

    id: str
    project: str
    #: Where it was added from.
    folder: str
    #: The file that it was read from. Text that was handed over has none.
    path: str | None
    title: str
    time: int
    expires: int | None = None
    hidden: bool = False
    #: A hash of its redacted title and parts, and the version of the rules that redacted them.
    digest: str = ""
    redaction: int = 0
    #: The number of its first part, and how many it has.
    first: int = 0
    size: int = 0

    def has_expired(self, now: int) -> bool:
        return self.expires is not None and self.expires <= now

    def lies_in(self, folders: projects.Folders) -> bool:
        return folders.holds(self.project, self.folder, self.path)


class Part(msgspec.Struct, gc=False, omit_defaults=True):
    """A passage that is found and read as one."""

    text: str
    heading: str | None = None
    page: int | None = None
    #: Whether it goes on with the page or section of the part before it.
    continues: bool = False
    #: What it needs to be read alone, if it was cut from a table or a code block: the header or
    #: the fence before it, and the fence after it. They are no part of the document's text.
    opening: str = ""
    closing: str = ""

    @property
    def shown(self) -> str:
        return self.opening + self.text + self.closing


def everything(reader: Reader) -> list[Document]:
    """Oldest first, and without those that the visibility filter hides."""
    rows = reader.execute("SELECT * FROM documents ORDER BY first")
    found = (Document(*row) for row in rows.fetchall())
    return [one for one in found if not one.lies_in(reader.visibility.excluded)]


def named(reader: Reader, name: str) -> Document | None:
    return next((one for one in everything(reader) if one.id == name), None)


def length(reader: Reader, document: Document) -> int:
    """How many characters its parts hold."""
    rows = reader.execute(
        "SELECT total(length(text)) FROM parts WHERE number >= ? AND number < ?",
        (document.first, document.first + document.size),
    )
    return int(rows.fetchone()[0])


def outline(reader: Reader, document: Document) -> list[tuple[int, str | None, int | None]]:
    """Where each section or page begins, counted from 0, with its heading and its page."""
    rows = reader.execute(
        "SELECT number, heading, page FROM parts "
        "WHERE number >= ? AND number < ? AND NOT continues ORDER BY number",
        (document.first, document.first + document.size),
    )
    return [(number - document.first, heading, page) for number, heading, page in rows]


def parts(reader: Reader, document: Document, start: int = 0, most: int = -1) -> list[Part]:
    """``start`` counts from the document's first part, which is 0."""
    rows = reader.execute(
        "SELECT text, heading, page, continues, opening, closing FROM parts "
        "WHERE number >= ? AND number < ? ORDER BY number LIMIT ?",
        (document.first + start, document.first + document.size, most),
    )
    return [
        Part(text, heading, page, bool(continues), opening, closing)
        for text, heading, page, continues, opening, closing in rows
    ]


def end(reader: Reader) -> int:
    """The number that the next part will get."""
    return int(reader.meta("next part") or 0)


def dead(reader: Reader) -> BitMap:
    numbers = BitMap(range(end(reader)))
    for first, size in reader.execute("SELECT first, size FROM documents"):
        numbers.remove_range(first, first + size)
    return numbers


def save(writer: Writer, document: Document) -> None:
    values = msgspec.structs.astuple(document)
    writer.execute(f"REPLACE INTO documents VALUES (?{', ?' * (len(values) - 1)})", values)


def add(writer: Writer, document: Document, content: Sequence[Part]) -> None:
    document.first, document.size = end(writer), len(content)
    for number, part in enumerate(content, document.first):
        row = (number, *msgspec.structs.astuple(part))
        writer.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    writer.set_meta("next part", document.first + document.size)
    save(writer, document)


def remove(writer: Writer, document: Document) -> None:
    span = (document.first, document.first + document.size)
    writer.execute("DELETE FROM parts WHERE number >= ? AND number < ?", span)
    writer.execute("DELETE FROM documents WHERE id = ?", (document.id,))
    writer.set_meta("document traces", 1)


def has_traces(reader: Reader) -> bool:
    """Whether a removed document may linger in free pages or in the index."""
    return reader.meta("document traces") is not None


def clear_traces(writer: Writer) -> None:
    writer.set_meta("document traces", None)


def follow(writer: Writer, move: Move) -> None:
    for document in everything(writer):
        if move.covers(document.project):
            document.project = projects.project(move.applied(document.project))
        document.folder = move.applied(document.folder)
        document.path = document.path and move.applied(document.path)
        save(writer, document)
