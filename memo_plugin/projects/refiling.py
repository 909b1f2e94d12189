"""Mends what an older Memo filed under a folder whose ``.git`` is no repository."""

import os

from msgspec.structs import replace

from memo_plugin.notes.notebook import Notebook
from memo_plugin.sessions.history import History
from memo_plugin.store import documents, projects
from memo_plugin.store.records import Place, Session, project_set


def refile(history: History, notebook: Notebook) -> None:
    """Each session, note and document goes to the project of the folder that it came from."""
    notes = notebook.read().all
    with history.archive.reading(filtered=False) as reader:
        added = documents.everything(reader)
        paths = {
            *reader.projects(),
            *(one.project for one in notes),
            *(one.project for one in added),
        }
        hollow = set(filter(_has_empty_git, filter(None, paths)))
        numbers = {one for path in hollow for one in reader.members(project_set(path))}
        numbers = {
            one.number
            for one in reader.numbered(numbers).values()
            if _refiled(one, hollow) != one.places
        }
    misfiled = {one.id for one in added if _project(one.project, one.folder, hollow) != one.project}
    if numbers or misfiled:
        with history.archive.writing() as writer:
            for session in writer.numbered(numbers).values():
                session.places = _refiled(session, hollow)
                session.keep_places(range(len(session.places)))
                writer.save(session)
            for document in documents.everything(writer):
                if document.id in misfiled:
                    document.project = projects.project(document.folder)
                    documents.save(writer, document)
    homes = ((one, _project(one.project, one.folder, hollow)) for one in notes if one.project)
    if moved := [replace(note, project=path) for note, path in homes if path != note.project]:
        notebook.put(moved)


def _has_empty_git(path: str) -> bool:
    return os.path.exists(os.path.join(path, ".git")) and not projects.is_repository(path)


def _project(path: str | None, folder: str | None, hollow: set[str]) -> str | None:
    return projects.project(folder or path) if path and path in hollow else path


def _refiled(session: Session, hollow: set[str]) -> list[Place]:
    found: list[Place] = []
    for place in session.places:
        if place.project in hollow:
            path = projects.project(place.folder)
            # Outside git, a session that goes into a subfolder is still in its own project.
            earlier = (one.project for one in found if one.folder and not projects.git_folder(path))
            path = next((one for one in earlier if projects.within([one], path)), path)
            place = replace(place, project=path)
        found.append(place)
    return found
