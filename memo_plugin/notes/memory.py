"""Notes as a kind of memory: erased, redacted and exported like the others."""

from collections.abc import Iterator, Sequence
from typing import Annotated

import msgspec

from memo_plugin import files
from memo_plugin.model import Json
from memo_plugin.notes import log
from memo_plugin.notes.log import Note
from memo_plugin.notes.notebook import Notebook
from memo_plugin.notes.uses import Use
from memo_plugin.settings import Settings
from memo_plugin.store.memory import Erasure, Item, Memory, Plan, Restorer, Selection
from memo_plugin.store.withheld import Withheld

_DAY_MS = 86_400_000


class _Exported(Note, tag="note", kw_only=True):
    #: How often it was returned to a caller, and on which day last.
    uses: Annotated[int, msgspec.Meta(ge=0)] = 0
    used: Annotated[int, msgspec.Meta(ge=0)] = 0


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
        uses = self._notebook.uses.read()
        for note in notes:
            count, last = uses.get(note.id, (0, 0))
            yield _Exported(**msgspec.structs.asdict(note), uses=count, used=last - last % _DAY_MS)

    def restorer(self, settings: Settings) -> Restorer:
        return _Restorer(self._notebook, settings)


class _Restorer:
    records: tuple[type[msgspec.Struct], ...] = (_Exported,)

    def __init__(self, notebook: Notebook, settings: Settings) -> None:
        self._notebook, self._settings = notebook, settings
        self._notes: list[Note] = []
        self._uses: dict[str, Use] = {}

    def take(self, record: _Exported) -> None:
        if not (self._notebook.read().is_excluded(record) or self._notebook.has_renamed(record)):
            self._notes.append(
                Note(**{name: getattr(record, name) for name in Note.__struct_fields__})
            )
            if record.uses:
                self._uses[record.id] = Use(record.uses, record.used)

    def finish(self) -> Json:
        notebook = self._notebook
        added = notebook.merge(self._notes, self._settings.redact_patterns)
        here = {name: one for name, one in notebook.read().by_id.items() if not one.erased}
        for note in self._notes:
            if note.hidden and note.id in here and not here[note.id].hidden:
                notebook.record({"hide": note.id}, files.now())
        notebook.uses.merge({name: use for name, use in self._uses.items() if name in here})
        return {"notes": added}
