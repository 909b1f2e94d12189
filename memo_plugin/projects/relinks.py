"""Keeping a project's memory when its folder moves."""

import os

from msgspec.structs import replace

from memo_plugin.errors import Hint, Invalid, NotFound
from memo_plugin.notes.saving import NoteWriter
from memo_plugin.results import Result
from memo_plugin.store import action_table, documents, edits, moves, projects
from memo_plugin.store.records import Place


class Moved(Result):
    """How many things of each kind now belong to the new folder."""

    sessions: int
    notes: int
    documents: int | None = None


def relink(note_writer: NoteWriter, old: str, new: str) -> Moved:
    own = note_writer.notes
    move = moves.Move(projects.resolved(old), projects.resolved(new), own.view.now)
    if not os.path.isdir(move.new):
        raise NotFound(
            f"{new} is not a folder.", culprit=new, hint="Move the project first, then relink it."
        )
    if move.old == move.new:
        raise Invalid(
            f"{old} and {new} are the same folder.", culprit=old, hint="Give the old path first."
        )
    notes = [note for note in own.notebook.read().all if move.covers(note.project)]
    with note_writer.sessions.history.archive.writing() as writer:
        sessions = [one for one in writer.sessions() if any(map(move.covers, one.projects))]
        added = documents.follow(writer, move)
        if not (sessions or notes or added):
            raise NotFound(f"Nothing is remembered of {old}.", culprit=old, hint=Hint.LIST_PROJECTS)
        paths = {path for one in sessions for path in one.projects} | {one.project for one in notes}
        moved = {
            path: projects.project(move.applied(path))
            for path in paths
            if path and move.covers(path)
        }
        for session in sessions:
            session.places = [_moved(place, move, moved) for place in session.places]
            session.keep_places(range(len(session.places)))
            writer.save(session)
        edits.follow(writer, move)
        action_table.follow(writer, move)
        moves.record(writer, move)
    if notes:
        note_writer.follow(moved)
    return Moved(len(sessions), len(notes), added or None)


def _moved(place: Place, move: moves.Move, moved: dict[str, str]) -> Place:
    roots = tuple(_moved(root, move, moved) for root in place.roots)
    if place.project not in moved:
        return replace(place, roots=roots)
    # What the old folder said of its repository must not outvote the person.
    return Place(move.applied(place.folder), moved[place.project], place.branch, roots=roots)
