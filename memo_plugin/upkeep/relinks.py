"""Keeping a project's memory when its folder moves."""

import os

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.store import actions, documents, edits, moves, projects
from memo_plugin.store.records import Place


def relink(context: Context, old: str, new: str) -> Json:
    move = moves.Move(projects.resolved(old), projects.resolved(new), context.now)
    if not os.path.isdir(move.new):
        raise MemoError(f"{new} is not a folder. Move the project first, then relink it.")
    if move.old == move.new:
        raise MemoError(f"{old} and {new} are the same folder. Give the old path first.")
    notes = [note for note in context.notebook.read().all if move.covers(note.project)]
    with context.history.archive.writing() as writer:
        sessions = [one for one in writer.sessions() if any(map(move.covers, one.projects))]
        added = documents.follow(writer, move)
        if not (sessions or notes or added):
            raise MemoError(f"Nothing is remembered of {old}. `memo projects` lists what is.")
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
        actions.follow(writer, move)
        moves.record(writer, move)
    if notes:
        context.notebook.record({"moved": moved}, context.now)
    return {"sessions": len(sessions), "notes": len(notes)} | (
        {"documents": added} if added else {}
    )


def _moved(place: Place, move: moves.Move, moved: dict[str, str]) -> Place:
    if place.project not in moved:
        return place
    # What the old folder said of its repository must not outvote the person.
    return Place(move.applied(place.folder), moved[place.project], place.branch)
