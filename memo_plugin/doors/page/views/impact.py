"""The impact of a symbol, a file or a diff."""

import os
from typing import Annotated

from msgspec import Meta

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.doors.page.wording import reworded
from memo_plugin.model import Json
from memo_plugin.tools.impact import arguments as tool

_PLACES, _FURTHER_PLACES = 100, 500


class Impact(Body):
    symbol: str = ""
    path: str = ""
    diff: str = ""


class Places(Impact):
    #: For each list that is wanted, how many of it the page has.
    offsets: dict[str, Annotated[int, Meta(ge=0)]] = {}  # noqa: RUF012


def impact(backend: Backend, body: Impact) -> Json:
    arguments = {"symbol": body.symbol, "path": body.path, "diff": body.diff, "limit": _PLACES}
    reply = backend.call("memo_impact", arguments, body.project)
    for note in reply["notes"]:
        note["body"] = markup.typed(note["text"])
    for hit in reply["history"]:
        hit["marked"] = markup.snippet(hit.get("snippet", ""), hit.get("role"), body.symbol)
    reply["hedges"] = [reworded(hedge) for hedge in reply["hedges"]]
    root = backend.context(body.project).root
    _mark_gone(root, reply)
    return reply | {"isFile": os.path.isfile(os.path.join(root, body.path))}


def places(backend: Backend, body: Places) -> Json:
    """More of some lists, without the notes and history that the page has already."""
    from memo_plugin.tools.impact.reply import whole_lists

    context = backend.context(body.project)
    lists = whole_lists(context, tool.Impact(symbol=body.symbol, path=body.path, diff=body.diff))
    reply: Json = {
        name: lists.get(name, [])[offset : offset + _FURTHER_PLACES]
        for name, offset in body.offsets.items()
    }
    _mark_gone(context.root, reply)
    return reply | {"counts": {name: len(items) for name, items in lists.items()}}


def _mark_gone(root: str, reply: Json) -> None:
    """A diff may speak of files that are no more, and the page must not link to those."""
    for name in ("summary", "files", "definitions"):
        for place in reply.get(name, ()):
            place["gone"] = not os.path.isfile(os.path.join(root, place["path"]))


ACTIONS: Actions = {
    "impact": (Impact, impact),
    "places": (Places, places),
}
