"""The queue of what needs a person's judgement."""

from typing import Annotated

from msgspec import Meta

from memo_plugin.doors.page.backend import ALL, Actions, Backend, Body
from memo_plugin.doors.page.views.notes import card
from memo_plugin.model import Json
from memo_plugin.recall import note_views, project_list
from memo_plugin.recall.vault import keeper
from memo_plugin.upkeep import note_subjects, review
from memo_plugin.upkeep.review.queue import KINDS


class Queue(Body):
    limit: Annotated[int, Meta(ge=1)] = 20


class Settle(Body):
    id: str
    action: str
    text: str = ""
    note_id: str | None = None


def _projects(backend: Backend, chosen: str) -> list[str]:
    if chosen != ALL:
        return [chosen or backend.here]
    known = (entry.paths[0] for entry in project_list.entries(backend.context()))
    return list(dict.fromkeys([backend.here, *known]))


def queue(backend: Backend, body: Queue) -> Json:
    """An item of the global notes is in every project's queue, and is listed once."""
    contexts = {path: backend.context(path) for path in _projects(backend, body.project)}
    found: dict[str, Json] = {}
    for path, context in contexts.items():
        for item in review.items(context)["items"]:
            found.setdefault(item["id"], item | {"project": path})
    items = sorted(found.values(), key=lambda item: KINDS.index(item["kind"]))[: body.limit]
    for item in items:
        context = contexts[item["project"]]
        item["notes"] = [card(context, one) for one in note_views.with_uses(context, item["notes"])]
    return {"items": items, "total": len(found), "warnings": backend.context().notebook.warnings()}


def settle(backend: Backend, body: Settle) -> Json:
    context = backend.context(body.project)
    reply = review.act(context, body.id, body.action, text=body.text, note_id=body.note_id)
    keeper.keep(context)
    if "note" in reply:
        reply["untied"] = note_subjects.untied(context, reply["note"]["id"])
    return reply


ACTIONS: Actions = {
    "review": (Queue, queue),
    "settle": (Settle, settle),
}
