"""``memo_read`` of a note: those that it replaced and that replaced it, and its neighbours."""

from collections.abc import Iterator
from itertools import accumulate

from memo_plugin.model import Json
from memo_plugin.notes.views import LinkView, NoteView, ProjectNotes
from memo_plugin.results import Caveats
from memo_plugin.tools.replies import Paging, shrinking


class _Trail(Caveats, kw_only=True):
    trail: list[NoteView]
    related: list[NoteView]
    links: list[LinkView] = []
    next: Json | None = None


def drafts(own: ProjectNotes, note_id: str, paging: Paging) -> Iterator[_Trail]:
    asked, project = own.find(note_id, paging.scope), own.view.project_in(paging.scope)
    notes = own.notebook.read()
    whole, seen = notes.trail(asked), {note.id for note in notes.shown(project)}
    trail = own.with_uses(
        own.shown([note for note in whole if note.id in seen][paging.offset :], notes)
    )
    related = [note for note in notes.related(whole, project) if note.id in seen]
    views, links = (
        trail + [one.brief() for one in own.shown(related, notes)],
        own.linked(asked, notes, seen),
    )
    fitting = sum(chars <= paging.chars for chars in accumulate(len(one.text) for one in views))
    least = min(1, len(trail))
    for count in shrinking(max(fitting, least), least):
        page = _Trail(trail=trail[:count], related=views[len(trail) : count], links=links)
        if count < len(trail):
            page.next = paging.next(noteId=note_id, offset=paging.offset + count)
        elif count < len(views):
            page.warn(f"{len(views) - count} more related notes did not fit")
        yield page
