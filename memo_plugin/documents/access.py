"""The documents as one caller finds and sees them."""

from memo_plugin.documents import library
from memo_plugin.errors import Hint, Invalid, NotFound
from memo_plugin.results import Result
from memo_plugin.store import documents
from memo_plugin.store.archive import Reader
from memo_plugin.store.documents import Document
from memo_plugin.viewpoint import Viewpoint


class PartView(Result):
    """A part of a document. They count from 1."""

    part: int
    heading: str | None
    page: int | None
    text: str | None = None


class DocumentView(Result, kw_only=True):
    """A document as a person looks through them, the hidden and the expired ones too."""

    id: str
    title: str
    project: str
    path: str | None
    time: int
    expires: int | None
    parts: int
    characters: int
    hidden: bool
    expired: bool
    #: Once it is opened: some of its parts, and all of those that begin a heading or a page.
    content: list[PartView] | None = None
    outline: list[PartView] | None = None


class ProjectDocuments:
    def __init__(self, view: Viewpoint, stored: library.Library) -> None:
        self.view, self.library = view, stored

    def find(self, reader: Reader, name: str, scope: str) -> Document:
        """The document that a caller means by an id or its start, if the caller may see it."""
        shown = library.shown(reader, self.view.project_in(scope), self.view.now)
        found = [one for one in shown if one.id.startswith(name)]
        if len(found) > 1:
            raise Invalid(
                f"Several documents begin with {name!r}.", culprit=name, hint="Give more of the id."
            )
        if not found:
            raise NotFound(
                f"There is no document {name[:80]!r} here. It may be hidden, expired or of another "
                "project.",
                culprit=name,
                hint=Hint.LIST_DOCUMENTS,
            )
        return found[0]

    def is_meant_by(self, name: str) -> bool:
        """Whether an id is a document's, or the start of one and of no session's."""
        with self.library.archive.reading() as reader:
            ids = [one.id for one in documents.everything(reader) if one.id.startswith(name)]
            return name in ids or bool(ids and not reader.beginning_with(name, 1))

    def listed(self, scope: str) -> list[DocumentView]:
        """Newest first."""
        project = self.view.project_in(scope)
        with self.library.archive.reading() as reader:
            kept = (one for one in self._kept(reader) if project is None or one.project in project)
            return [self._described(reader, one) for one in kept]

    def opened(self, name: str, part: int, count: int) -> DocumentView:
        """A document in sheets of ``count`` parts: the sheet that holds ``part``.

        One that is hidden or expired is described, but its text is not given.
        """
        with self.library.archive.reading() as reader:
            document = next((one for one in self._kept(reader) if one.id == name), None)
            if document is None:
                raise NotFound(
                    f"No document has the id {name[:80]!r}. It may have been erased.", culprit=name
                )
            shown = self._described(reader, document)
            shown.content, shown.outline = [], []
            if not (shown.hidden or shown.expired):
                start = (min(max(part, 1), document.size) - 1) // count * count
                content = enumerate(documents.parts(reader, document, start, count), start + 1)
                shown.content = [
                    PartView(at, one.heading, one.page, one.shown) for at, one in content
                ]
                shown.outline = [
                    PartView(at + 1, heading, page)
                    for at, heading, page in documents.outline(reader, document)
                    if heading or page
                ]
        return shown

    def _kept(self, reader: Reader) -> list[Document]:
        """Parked text that has expired is as good as gone, since the next sync deletes it."""
        now = self.view.now
        kept = [one for one in documents.everything(reader) if one.path or not one.has_expired(now)]
        return sorted(kept, key=lambda one: one.time)[::-1]

    def _described(self, reader: Reader, document: Document) -> DocumentView:
        return DocumentView(
            id=document.id,
            title=document.title,
            project=document.project,
            path=document.path,
            time=document.time,
            expires=document.expires,
            parts=document.size,
            characters=documents.length(reader, document),
            hidden=bool(document.hidden),
            expired=document.has_expired(self.view.now),
        )
