"""Keeping a project's memory when its folder moves."""

import os

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.store import edits, moves, projects


def relink(context: Context, old: str, new: str) -> Json:
    move = moves.Move(projects.resolved(old), projects.resolved(new), context.now)
    if not os.path.isdir(move.new):
        raise MemoError(f"{new} is not a folder. Move the project first, then relink it.")
    if move.old == move.new:
        raise MemoError(f"{old} and {new} are the same folder. Give the old path first.")
    notes = [note for note in context.notebook.read().all if move.covers(note.project)]
    with context.history.archive.writing() as writer:
        sessions = [session for session in writer.sessions() if move.covers(session.project)]
        if not sessions and not notes:
            raise MemoError(f"Nothing is remembered of {old}. `memo search --all` shows projects.")
        places = {str(one.project) for one in sessions} | {str(note.project) for note in notes}
        moved = {place: projects.project(move.applied(place)) for place in places}
        for session in sessions:
            session.project = moved[str(session.project)]
            session.cwd = session.cwd and move.applied(session.cwd)
            writer.save(session)
        edits.follow(writer, move)
        moves.record(writer, move)
    if notes:
        context.notebook.record({"moved": moved}, context.now)
    return {"sessions": len(sessions), "notes": len(notes)}
