"""Keeping a project's memory when its folder moves."""

import os

from msgspec.structs import replace

from memo_plugin.errors import Hint, Invalid, NotFound, Refused
from memo_plugin.notes.saving import NoteWriter
from memo_plugin.projects import listing
from memo_plugin.projects.holdings import Held, Holdings
from memo_plugin.store import action_table, documents, edits, moves, projects
from memo_plugin.store.records import Place


def relink(note_writer: NoteWriter, old: str, new: str) -> Held:
    """What is forgotten or outdated moves too, though it is not counted."""
    return _relink(note_writer, [old], new)


def relink_project(note_writer: NoteWriter, path: str, new: str) -> Held:
    """Relinks each clone of the project at ``path``."""
    entries = listing.entries(note_writer.sessions, note_writer.notes.notebook)
    clones = next((one.paths for one in entries if path in one.paths), [path])
    return _relink(note_writer, clones, new)


def _relink(note_writer: NoteWriter, olds: list[str], new: str) -> Held:
    view, notebook = note_writer.notes.view, note_writer.notes.notebook
    target = projects.resolved(new)
    if not os.path.isdir(target):
        raise NotFound(
            f"{new} is not a folder.", culprit=new, hint="Move the project first, then relink it."
        )
    if view.excludes(target):
        raise Refused(
            f"{new} is excluded, so all that moved there would be hidden.",
            culprit=new,
            hint="Take it out of excluded_projects first.",
        )
    # Inner folders first, since relinking a folder takes along those within it.
    sources = sorted(set(map(projects.resolved, olds)) - {target}, reverse=True)
    if not sources:
        raise Invalid(
            f"{olds[0]} and {new} are the same folder.",
            culprit=olds[0],
            hint="Give the old path first.",
        )
    with note_writer.sessions.history.archive.reading() as reader:
        holdings = Holdings(view, reader, notebook)
    made = (_make(note_writer, moves.Move(old, target, view.now)) for old in sources)
    if not (moved := set[str]().union(*made)):
        raise NotFound(
            f"Nothing is remembered of {olds[0]}.", culprit=olds[0], hint=Hint.LIST_PROJECTS
        )
    return holdings.of(moved)


def _make(note_writer: NoteWriter, move: moves.Move) -> set[str]:
    """Returns the old paths of the projects that moved."""
    notes = [note for note in note_writer.notes.notebook.read().all if move.covers(note.project)]
    with note_writer.sessions.history.archive.writing() as writer:
        sessions = [one for one in writer.sessions() if any(map(move.covers, one.projects))]
        added = {one.project for one in documents.everything(writer) if move.covers(one.project)}
        if not (sessions or notes or added):
            return set()
        documents.follow(writer, move)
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
    return {*moved, *added}


def _moved(place: Place, move: moves.Move, moved: dict[str, str]) -> Place:
    roots = tuple(_moved(root, move, moved) for root in place.roots)
    if place.project not in moved:
        return replace(place, roots=roots)
    # What the old folder said of its repository must not outvote the person.
    return Place(move.applied(place.folder), moved[place.project], place.branch, roots=roots)
