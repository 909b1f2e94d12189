"""The projects that a home knows, each with all of its paths."""

import os
from dataclasses import dataclass, field

from pyroaring import BitMap

from memo_plugin.notes import table
from memo_plugin.notes.notebook import Notebook
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store import repositories
from memo_plugin.store.records import project_set


@dataclass
class Entry:
    """One project. The first of its paths is one that exists, if any does."""

    paths: list[str] = field(default_factory=list)
    sessions: BitMap = field(default_factory=BitMap)
    notes: int = 0

    @property
    def gone(self) -> bool:
        return not os.path.isdir(self.paths[0])


def entries(own: ProjectSessions, notebook: Notebook) -> list[Entry]:
    """Those with a visible session or any note, the one with the most sessions first."""
    here, found = own.view.project, dict[str, Entry]()
    registry = repositories.read(own.view.home)

    def entry(path: str) -> Entry:
        one = found.setdefault(here.identity if path in here else registry.identity(path), Entry())
        if path not in one.paths:
            one.paths.append(path)
        return one

    with own.history.archive.reading() as reader:
        visible = reader.visible()
        for path in reader.projects():
            sessions = reader.members(project_set(path)) & visible
            if sessions and not own.view.excludes(path):
                entry(path).sessions |= sessions
    for path, count in table.counts(notebook.read()).items():
        entry(path).notes += count
    for one in found.values():
        if one.paths[0] in here and here.path not in one.paths:
            one.paths.append(here.path)
        one.paths.sort(key=lambda path: (path != here.path, not os.path.isdir(path), path))
    return sorted(found.values(), key=lambda one: (-len(one.sessions), one.paths))
