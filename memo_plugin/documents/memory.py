"""Documents as a kind of memory: erased, redacted and exported like the others."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec

from memo_plugin import files
from memo_plugin.documents import library, parts
from memo_plugin.documents.library import Library
from memo_plugin.model import Json
from memo_plugin.settings import Settings
from memo_plugin.store import documents, repositories, withheld
from memo_plugin.store.documents import Document, Part
from memo_plugin.store.exclusion import Exclusion
from memo_plugin.store.memory import Erasure, Item, Memory, Plan, Restorer, Selection
from memo_plugin.store.withheld import FOREVER, Withheld
from memo_plugin.text.plural import count

_Time = Annotated[int, msgspec.Meta(ge=0, le=253_402_300_799_999)]


class _Exported(msgspec.Struct, tag="document"):
    """One line holds a whole document, so that a cut export cannot restore half of one."""

    id: Annotated[str, msgspec.Meta(pattern="^d[0-9a-f]{10}$")]
    project: str
    folder: str
    path: str | None
    title: str
    time: _Time
    expires: _Time | None
    hidden: bool
    sections: list[Part]


class DocumentMemory(Memory):
    """The documents and their index."""

    noun = "document"
    optional = True

    def __init__(self, stored: Library) -> None:
        self._library = stored

    def items(self, selection: Selection) -> list[Item]:
        excluded = selection.excluded
        return [
            Item(one.id, one.title, count(one.size, "part"))
            for one in self._library.everything()
            if selection.everything
            or one.id == selection.id
            or one.project in selection.projects
            or one.lies_in(excluded)
        ]

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        record.documents |= plan.ids(self.noun)

    def erase(self, erasure: Erasure) -> None:
        self._library.remove(lambda one: one.id in erasure.record.documents)
        self._library.scrub()

    def redact(self, patterns: Sequence[str]) -> Json:
        changed = self._library.redact(self._library.everything(), patterns)
        self._library.scrub()
        return {"documents": changed} if changed else {}

    def export(self, counts: Json) -> Iterator[msgspec.Struct]:
        with self._library.archive.reading() as reader:
            for one in documents.everything(reader):
                if one.path is None and one.has_expired(files.now()):
                    continue
                counts["documents"] = counts.get("documents", 0) + 1
                sections = parts.rejoined(documents.parts(reader, one))
                place = one.project, one.folder, one.path
                yield _Exported(
                    one.id, *place, one.title, one.time, one.expires, bool(one.hidden), sections
                )

    def restorer(self, settings: Settings) -> Restorer:
        return _Restorer(self._library, settings)


class _Restorer:
    records: tuple[type[msgspec.Struct], ...] = (_Exported,)

    def __init__(self, stored: Library, settings: Settings) -> None:
        self._library, self._settings, self._added = stored, settings, 0

    def take(self, record: _Exported) -> None:
        if any(not 0 <= (one.page or 0) < FOREVER for one in record.sections):
            raise ValueError("a page's number is out of range")
        title, content = parts.prepared(
            record.title, record.sections, self._settings.redact_patterns, record.path
        )
        if not content:
            raise ValueError("a document has no text")
        place = record.project, record.folder, record.path
        new = Document(
            record.id, *place, title or "Untitled", record.time, record.expires, record.hidden
        )
        self._library.catch_up()
        with self._library.archive.writing() as writer:
            if self._is_withheld(new):
                return
            rivals = [
                one
                for one in documents.everything(writer)
                if one.id == new.id
                or (new.path and (one.project, one.path) == (new.project, new.path))
            ]
            if all(one.time < new.time for one in rivals):
                for rival in rivals:
                    new.hidden = new.hidden or rival.hidden
                    documents.remove(writer, rival)
                self._added += library.put(writer, new, content, None)
            elif new.hidden and (same := documents.named(writer, new.id)):
                same.hidden = True
                documents.save(writer, same)

    def _is_withheld(self, document: Document) -> bool:
        home = self._library.home
        record = withheld.read(home)
        registry, path = repositories.read(home), document.project
        swept = registry.erased_until(record.projects, path, registry.identity(path))
        erased_until = max(record.purged, swept)
        return (
            document.id in record.documents
            or document.time <= erased_until
            or record.paused_at(document.time)
            or document.lies_in(Exclusion(self._settings.excluded_projects, home))
        )

    def finish(self) -> Json:
        if not self._added:
            return {}
        self._library.catch_up()
        return {"documents": self._added}
