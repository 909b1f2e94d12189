"""Notes as a kind of memory: erased, redacted and exported like the others."""

from collections.abc import Iterator, Sequence

import msgspec

from memo_plugin.model import Json
from memo_plugin.notes import log
from memo_plugin.notes.log import Note
from memo_plugin.notes.notebook import Notebook
from memo_plugin.settings import Settings
from memo_plugin.store.memory import Erasure, Item, Memory, Plan, Restorer, Selection
from memo_plugin.store.withheld import Withheld


class _Exported(Note, tag="note", kw_only=True):
    pass


class NoteMemory(Memory):
    """The log of notes."""

    noun = "note"

    def __init__(self, notebook: Notebook, patterns: Sequence[str]) -> None:
        self._notebook, self._patterns = notebook, patterns

    def items(self, selection: Selection) -> list[Item]:
        excluded = selection.excluded
        return [
            Item(note.id, note.text)
            for note in self._notebook.read().all
            if not note.erased
            and (
                selection.everything
                or note.id == selection.id
                or note.project in selection.projects
                or excluded.holds(note.project, note.folder)
            )
        ]

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        record.notes |= plan.ids(self.noun)

    def erase(self, erasure: Erasure) -> None:
        if erasure.purge:
            self._notebook.clear(erasure.record.notes)
        self._notebook.erase(erasure.record.notes, erasure.covers)

    def redact(self, patterns: Sequence[str]) -> Json:
        return {"notes": self._notebook.redact(patterns)}

    def export(self, counts: Json) -> Iterator[msgspec.Struct]:
        book = self._notebook.read()
        notes = [log.redacted(one, self._patterns) for one in book.all if not book.is_excluded(one)]
        counts["notes"] = sum(not note.erased for note in notes)
        return (_Exported(**msgspec.structs.asdict(note)) for note in notes)

    def restorer(self, settings: Settings) -> Restorer:
        return _Restorer(self._notebook, settings)


class _Restorer:
    records: tuple[type[msgspec.Struct], ...] = (_Exported,)

    def __init__(self, notebook: Notebook, settings: Settings) -> None:
        self._notebook, self._settings = notebook, settings
        self._notes: list[Note] = []

    def take(self, record: _Exported) -> None:
        if not self._notebook.read().is_excluded(record):
            self._notes.append(Note(**msgspec.structs.asdict(record)))

    def finish(self) -> Json:
        return {"notes": self._notebook.merge(self._notes, self._settings.redact_patterns)}
