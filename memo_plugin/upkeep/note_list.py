"""Listing notes, without the size limits of a tool's reply."""

from memo_plugin.model import Json
from memo_plugin.notes.log import listed
from memo_plugin.recall import note_views
from memo_plugin.recall.context import Context


def _shares(wanted: str | list[str] | None, held: list[str]) -> bool:
    names = set(map(str.casefold, listed(wanted)))
    return not names or not names.isdisjoint(map(str.casefold, held))


def notes(
    context: Context,
    *,
    scope: str = "project",
    kind: str | None = None,
    tags: str | list[str] | None = None,
    about: str | list[str] | None = None,
    replaced: bool = False,
    hidden: bool = False,
) -> list[Json]:
    """The current notes, newest first. ``replaced`` adds those and the expired, ``hidden`` those."""
    book, project = context.notebook.read(), context.scope(scope).project
    chosen = [
        note
        for note in book.all
        if not note.erased
        and not book.is_veiled(note)
        and (project is None or project.sees(note.project))
        and (hidden or not note.hidden)
        and (replaced or note.hidden or not book.successor(note))
        and (replaced or note.hidden or not book.is_expired(note, context.now))
        and kind in (None, note.kind)
        and _shares(tags, note.tags)
        and _shares(about, note.about)
    ]
    chosen.sort(key=lambda note: note.time)
    views = [note_views.shown(context, book, note, project=True) for note in reversed(chosen)]
    return note_views.with_uses(context, views)
