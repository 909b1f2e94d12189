"""The impact of a change, and a file's source with where its lines came from."""

import os
from typing import Annotated

from msgspec import Meta

from memo_plugin.actions import origins
from memo_plugin.impact import annotated
from memo_plugin.model import Json
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import Actions, Backend, Body

_PLACES, _FURTHER_PLACES = 100, 500


class Impact(Body):
    symbol: str = ""
    path: str = ""
    diff: str = ""


class Places(Impact):
    #: For each list that is wanted, how many of it the page has.
    offsets: dict[str, Annotated[int, Meta(ge=0)]] = {}


def impact(backend: Backend, body: Impact) -> Json:
    arguments = {"symbol": body.symbol, "path": body.path, "diff": body.diff, "limit": _PLACES}
    reply = backend.call("memo_impact", arguments, body.project)
    for note in reply["notes"]:
        note["body"] = markup.typed(note["text"])
    for hit in reply["history"]:
        hit["marked"] = markup.snippet(hit.get("snippet", ""), hit.get("role"), body.symbol)
    root = backend.context(body.project).root
    _mark_gone(root, reply)
    return reply | {"isFile": os.path.isfile(os.path.join(root, body.path))}


def places(backend: Backend, body: Places) -> Json:
    """More of some lists, without the notes and history that the page has already."""
    from memo_plugin.impact.assessment import Request, of_code

    context = backend.context(body.project)
    lists = of_code(context.checkout, Request(body.symbol, body.path, body.diff)).lists()
    reply: Json = {
        name: as_json(lists.get(name, [])[offset : offset + _FURTHER_PLACES])
        for name, offset in body.offsets.items()
    }
    _mark_gone(context.root, reply)
    del lists["notes"]
    return reply | {
        "counts": dict.fromkeys(body.offsets, 0) | {name: len(lists[name]) for name in lists}
    }


def _mark_gone(root: str, reply: Json) -> None:
    """A diff may speak of files that are no more, and the page must not link to those."""
    for name in ("summary", "files", "definitions"):
        for place in reply.get(name, ()):
            place["gone"] = not os.path.isfile(os.path.join(root, place["path"]))


class File(Body):
    path: str = ""


class Line(File):
    line: int = 1


def _file(backend: Backend, body: File) -> annotated.File:
    return annotated.File(backend.context(body.project), body.path)


def file(backend: Backend, body: File) -> Json:
    opened = _file(backend, body)
    return {"path": opened.path, "lines": markup.source_lines(opened.text(), opened.path)}


def runs(backend: Backend, body: File) -> annotated.Runs:
    return _file(backend, body).origins()


def why(backend: Backend, body: Line) -> Json:
    found = origins.of_line(
        backend.context(body.project).sessions, _file(backend, body).path, body.line
    )
    origin: Json = as_json(found)
    for hit in origin["sessions"]:
        hit["marked"] = markup.snippet(hit["snippet"], hit.get("role"), "")
    return origin | {"hedges": found.hedges}


ACTIONS: Actions = {
    "impact": (Impact, impact),
    "places": (Places, places),
    "file": (File, file),
    "file-origins": (File, runs),
    "line-origin": (Line, why),
}
