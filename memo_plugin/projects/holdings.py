"""How much is remembered of some folders. Listing a project and relinking it count alike."""

from collections import Counter
from collections.abc import Collection

from pyroaring import BitMap

from memo_plugin.documents import library
from memo_plugin.notes.notebook import Notebook
from memo_plugin.results import Result
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import project_set
from memo_plugin.viewpoint import Viewpoint


class Held(Result):
    """What a search may show: nothing that is forgotten, replaced or expired. Global notes are
    no project's."""

    sessions: int
    notes: int
    documents: int | None = None


def sessions_by_path(view: Viewpoint, reader: Reader) -> dict[str, BitMap]:
    visible = reader.visible()
    found = {path: reader.members(project_set(path)) & visible for path in reader.projects()}
    return {path: own for path, own in found.items() if own and not view.excludes(path)}


class Holdings:
    """Counts the whole home once, by the paths of its projects."""

    def __init__(self, view: Viewpoint, reader: Reader, notebook: Notebook) -> None:
        self._sessions = sessions_by_path(view, reader)
        self._notes = Counter(note.project for note in notebook.read().current(None, view.now))
        self._documents = Counter(one.project for one in library.shown(reader, None, view.now))

    @property
    def global_notes(self) -> int:
        return self._notes[None]

    def of(self, paths: Collection[str]) -> Held:
        sessions = BitMap().union(*(self._sessions.get(path, BitMap()) for path in paths))
        notes = sum(self._notes[path] for path in paths)
        return Held(len(sessions), notes, sum(self._documents[path] for path in paths) or None)
