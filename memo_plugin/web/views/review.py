"""The queue of what needs a person's judgement."""

from typing import Annotated

from msgspec import Meta

from memo_plugin.model import Json
from memo_plugin.notes import anchoring
from memo_plugin.notes.review.acts import act
from memo_plugin.notes.review.queue import KINDS, ItemView, Queue
from memo_plugin.tools.replies import as_json
from memo_plugin.web.backend import ALL, Actions, Backend, Body
from memo_plugin.web.views.notes import card


class Listing(Body):
    limit: Annotated[int, Meta(ge=1)] = 20


class Settle(Body):
    id: str
    action: str
    text: str = ""
    note_id: str | None = None


def _projects(backend: Backend, chosen: str) -> list[str]:
    if chosen != ALL:
        return [chosen or backend.here]
    return list(dict.fromkeys([backend.here, *backend.projects()]))


def queue(backend: Backend, body: Listing) -> Json:
    """An item of the global notes is in every project's queue, and is listed once."""
    contexts = {path: backend.context(path) for path in _projects(backend, body.project)}
    found: dict[str, tuple[ItemView, str]] = {}
    for path, context in contexts.items():
        for item in Queue(context.notes, context.sessions).items().items:
            found.setdefault(item.id, (item, path))
    items = []
    for item, path in sorted(found.values(), key=lambda row: KINDS.index(row[0].kind))[
        : body.limit
    ]:
        notes = contexts[path].notes
        cards = [card(notes, one) for one in notes.with_uses(item.notes)]
        items.append(as_json(item) | {"project": path, "notes": cards})
    return {"items": items, "total": len(found), "warnings": backend.context().notebook.warnings()}


def settle(backend: Backend, body: Settle) -> Json:
    context = backend.context(body.project)
    done = act(context.note_writer, body.id, body.action, text=body.text, note_id=body.note_id)
    reply: Json = as_json(done, context.wording)
    if done.note:
        reply["untied"] = anchoring.untied(context.notebook.read(), done.note.id)
    return reply


ACTIONS: Actions = {
    "review": (Listing, queue),
    "settle": (Settle, settle),
}
