"""Gathers what bears on a task. Whatever cannot be had becomes a warning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import asdict, replace

from memo_plugin.code.checkout import caveats_of
from memo_plugin.code.search.excerpts import Excerpt
from memo_plugin.code.search.units import MAX_BODY_CHARS
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.context import Context
from memo_plugin.errors import Argument, Cancelled, Invalid, MemoError, TooLarge
from memo_plugin.notes.applying import Target, applying_to
from memo_plugin.notes.views import NoteView, ProjectNotes
from memo_plugin.rank.confidence import Confidence
from memo_plugin.rank.query import unquoted
from memo_plugin.results import Caveats, Location
from memo_plugin.search.combined import add_drift, search
from memo_plugin.search.documents import DocumentHit
from memo_plugin.search.packing import packed
from memo_plugin.search.question import MAX_QUERY_CHARS, Question
from memo_plugin.search.task.change import Change, edited_by, likely
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.text.redact import sanitize

_HITS = 8
#: How many sessions are shown, if the search is sure of them and if it is not.
_SESSIONS, _DOUBTFUL_SESSIONS = 4, 2
#: A note on a file further down the list is too unlikely to apply.
_NOTED_FILES = 6
#: The body of a file further down is not worth its room.
_FULL_FILES = 6
#: The kinds of note that bind come first.
_PRECEDENCE = {"constraint": 0, "decision": 1, "rejected": 1}


class Source(Location, kw_only=True):
    level: Literal["full", "signature"]
    text: str


@dataclass
class Gathered:
    """Each list has the likeliest first."""

    notes: list[NoteView]
    sessions: list[SessionHit]
    documents: list[DocumentHit]
    #: Each definition in the forms that it may be shown in, the fullest first.
    code: list[list[Source]]
    tests: list[Location]
    #: How far the change reaches.
    size: str
    #: In the sessions, if there are any.
    confidence: Confidence | None
    caveats: Caveats


def gather(context: Context, task: str) -> Gathered:
    if not task.strip():
        raise Invalid(Argument("task"), " is empty.", hint="Say in a sentence what you will do.")
    if len(task) > MAX_QUERY_CHARS:
        raise TooLarge(
            Argument("task"),
            f" is over {MAX_QUERY_CHARS:,} characters.",
            hint="Give the part that matters.",
        )
    # Quotes in a task require nothing.
    question = Question(unquoted(task), context.sessions.scope(), _HITS)
    found, caveats = (
        search(context, question, count_elsewhere=True, with_repository=False),
        Caveats(),
    )
    add_drift(context, question, found)
    caveats.absorb(found)
    hits = (found.sessions or [])[
        : _SESSIONS if found.confidence == "strong" else _DOUBTFUL_SESSIONS
    ]
    change, sources, tests = Change(), [], []
    if tree := _tree(context, caveats):
        change = likely(tree, task, edited_by(context.history, hits))
        sources = [_forms(tree, one, at < _FULL_FILES) for at, one in enumerate(change.code)]
        tests = [_location(tree, excerpt) for excerpt in change.tests]
    return Gathered(
        notes=_notes(context.notes, found.notes, change.code[:_NOTED_FILES]),
        sessions=[
            replace(hit, time=None) for hit in packed(hits, 0, lambda _: 1, keep=len(hits)).sessions
        ],
        documents=found.documents or [],
        code=sources,
        tests=tests,
        size=change.size,
        confidence=found.confidence if hits else None,
        caveats=caveats,
    )


def _tree(context: Context, caveats: Caveats) -> Tree | None:
    try:
        tree = context.checkout.tree()
    except Cancelled:
        raise
    except MemoError as error:
        caveats.warn(error.notice)
        return None
    # Nearly every project has some binary files, and they do not bear on a task.
    caveats.absorb(caveats_of(tree, skipped=False))
    return tree


def _notes(
    notes: ProjectNotes, matching: list[NoteView], likely: Sequence[Excerpt]
) -> list[NoteView]:
    """The current notes that match the task's words, or apply to the code that it will change."""
    current = {note.id for note in notes.current()}
    found = {view.id: view for view in matching if view.id in current}
    for excerpt in likely:
        target = Target([excerpt.path], [excerpt.symbol] if excerpt.symbol else [], whole=True)
        fresh = [note for note in applying_to(notes, target) if note.id not in found]
        found |= {view.id: view for view in notes.shown(fresh)}
    return sorted(found.values(), key=lambda view: _PRECEDENCE.get(view.kind, 2))


def _location(tree: Tree, excerpt: Excerpt) -> Location:
    path = sanitize(excerpt.path, tree.cache.patterns)
    return Location.at(path, tree.place(excerpt.path, excerpt.line), excerpt.symbol)


def _forms(tree: Tree, excerpt: Excerpt, likely: bool) -> list[Source]:
    place = asdict(_location(tree, excerpt))
    full = Source(**place, level="full", text=excerpt.body)
    if len(excerpt.body) <= len(excerpt.signature):
        return [full]
    short = Source(**place, level="signature", text=excerpt.signature)
    # A body that was cut must not pass for a whole one.
    return [full, short] if likely and len(excerpt.body) < MAX_BODY_CHARS else [short]
