"""The queue of what to review, and the rules that are proposed."""

from itertools import chain, zip_longest
from typing import Annotated, Literal

from msgspec import Meta

from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.notes import rules
from memo_plugin.notes.review.items import Dismissals
from memo_plugin.notes.review.queue import KINDS, ItemView, Queue, act
from memo_plugin.tools.replies import as_json
from memo_plugin.web.backend import ALL, Actions, Backend, Body
from memo_plugin.web.views.notes import Named, card


class Listing(Body):
    limit: Annotated[int, Meta(ge=1)] = 20


class Settle(Named):
    action: str
    text: str = ""
    note_id: str | None = None


class SettleRule(Named):
    action: Literal["keep", "replace", "dismiss"]
    text: str = ""


def _contexts(backend: Backend, chosen: str) -> dict[str, Context]:
    paths = [backend.here, *backend.projects()] if chosen == ALL else [chosen or backend.here]
    return {path: backend.context(path) for path in dict.fromkeys(paths)}


def queue(backend: Backend, body: Listing) -> Json:
    """An item of the global notes is in every project's queue, and is listed once."""
    contexts = _contexts(backend, body.project)
    found: dict[str, tuple[ItemView, str]] = {}
    for path, context in contexts.items():
        for item in Queue(context.notes, context.sessions).items().items:
            found.setdefault(item.id, (item, path))
    ordered = sorted(found.values(), key=lambda row: KINDS.index(row[0].kind))
    items = []
    for item, path in ordered[: body.limit]:
        notes = contexts[path].notes
        cards = [card(notes, one) for one in notes.with_uses(item.notes)]
        items.append(as_json(item) | {"project": path, "notes": cards})
    return {"items": items, "total": len(found), "warnings": backend.context().notebook.warnings()}


def settle(backend: Backend, body: Settle) -> Json:
    context = backend.context(body.project)
    done = act(context.note_writer, body.id, body.action, text=body.text, note_id=body.note_id)
    reply: Json = as_json(done, context.wording)
    return reply


def proposals(backend: Backend, body: Listing) -> Json:
    """Of several projects, the likeliest of each come first."""
    lists, total = [], 0
    for path, context in _contexts(backend, body.project).items():
        found = rules.propose(context.notes, context.sessions, body.limit)
        lists.append([as_json(one) | {"project": path} for one in found.rules])
        total += found.total
    items = list(filter(None, chain.from_iterable(zip_longest(*lists))))
    return {"items": items[: body.limit], "total": total}


def settle_rule(backend: Backend, body: SettleRule) -> Json:
    context = backend.context(body.project)
    proposal = rules.find(context.notes, context.sessions, body.id)
    if body.action == "dismiss":
        rules.dismiss(context.notes, proposal)
        return {"ok": True}
    reply: Json = as_json(rules.keep(context.note_writer, proposal, body.text), context.wording)
    return reply


def undismiss(backend: Backend, body: Named) -> Json:
    Dismissals(backend.engine.home).remove(body.id)
    return {"ok": True}


ACTIONS: Actions = {
    "review": (Listing, queue),
    "settle": (Settle, settle),
    "rules": (Listing, proposals),
    "settle-rule": (SettleRule, settle_rule),
    "undismiss": (Named, undismiss),
}
