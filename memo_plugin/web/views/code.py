"""The impact of a change, a file with where its lines came from, and a commit."""

import os
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from memo_plugin.actions import origins
from memo_plugin.code.paths import is_test_file
from memo_plugin.context import Context
from memo_plugin.impact import annotated, browsing, past
from memo_plugin.model import Json
from memo_plugin.sessions import quotes
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import WORDING, Actions, Backend, Body
from memo_plugin.web.views.search import mark_session

if TYPE_CHECKING:
    from memo_plugin.impact import results
    from memo_plugin.impact.assessment import Request

_PLACES, _FURTHER_PLACES = 100, 500
_Sessions = Annotated[int, Meta(ge=1, le=1000)]


class Code(Body):
    symbol: str = ""
    path: str = ""
    diff: str = ""
    #: How far tests are sought. The tree shows the callers of callers.
    depth: Annotated[int, Meta(ge=1, le=5)] = 1

    def request(self) -> "Request":
        from memo_plugin.impact.assessment import Request

        return Request(self.symbol, self.path, self.diff, depth=self.depth)


class Impact(Code):
    sessions: _Sessions = 25


class Places(Code):
    #: For each list that is wanted, how many of it the page has.
    offsets: dict[str, Annotated[int, Meta(ge=0)]] = {}


def impact(backend: Backend, body: Impact) -> Json:
    from memo_plugin.impact.assessment import assess

    context = backend.context(body.project)
    found = _direct(assess(context, body.request(), body.sessions))
    for name, items in found.lists().items():
        if name != "notes":
            del items[_PLACES:]
    reply: Json = as_json(found, WORDING)
    for hit in reply["history"]:
        hit["marked"] = markup.snippet(hit["snippet"], hit["role"], body.symbol)
    _mark_notes(reply)
    _mark_places(context, reply)
    return reply | {"isFile": os.path.isfile(os.path.join(context.root, body.path))}


def places(backend: Backend, body: Places) -> Json:
    """More of some lists, without the notes and history that the page has already."""
    from memo_plugin.impact.assessment import of_code

    context = backend.context(body.project)
    found = _direct(of_code(context.checkout, body.request()))
    lists = found.lists()
    reply: Json = {
        name: as_json(lists.get(name, [])[offset : offset + _FURTHER_PLACES])
        for name, offset in body.offsets.items()
    }
    _mark_places(context, reply)
    return reply | {"counts": dict.fromkeys(body.offsets, 0) | found.counts}


def _direct(found: "results.Impact") -> "results.Impact":
    for name, users in (("callers", found.callers), ("possible", found.possible)):
        users[:] = [one for one in users if one.depth == 1]
        found.counts[name] = len(users)
    return found


def _mark_places(context: Context, reply: Json) -> None:
    """A diff speaks of places of the past, and the page links only to those of today."""
    for name in ("summary", "files", "definitions"):
        for place in reply.get(name, ()):
            if now := place.pop("now", None):
                place.update({"then": place["path"], "cell": None} | now)
            if not os.path.isfile(os.path.join(context.root, place["path"])):
                place["gone"] = True
    for name in ("definitions", "callers", "possible"):
        for place in reply.get(name, ()):
            place["inTest"] = is_test_file(place["path"])


def _quote(context: Context, hits: list[SessionHit], shown: list[Json]) -> None:
    """Gives each hit's JSON the passages that its card draws, as a search does."""
    for hit, messages in zip(shown, as_json(quotes.quoted(context.sessions, hits)), strict=True):
        mark_session(hit, messages, "")


def _mark_notes(reply: Json) -> Json:
    for note in reply["notes"]:
        note["body"] = markup.typed(note["text"])
    return reply


class File(Body):
    path: str = ""


class Line(File):
    line: int = 1


class Story(File):
    limit: _Sessions = 20


def find(backend: Backend, body: File) -> browsing.Found:
    return browsing.find(backend.context(body.project).checkout, body.path)


def file(backend: Backend, body: File) -> Json:
    opened = annotated.File(backend.context(body.project), body.path)
    return {"path": opened.path, "lines": markup.source_lines(opened.text(), opened.path)}


def runs(backend: Backend, body: File) -> annotated.Runs:
    return annotated.File(backend.context(body.project), body.path).origins()


def why(backend: Backend, body: Line) -> Json:
    context = backend.context(body.project)
    found = origins.of_line(context.sessions, annotated.File(context, body.path).path, body.line)
    origin: Json = as_json(found)
    _quote(context, found.sessions, origin["sessions"])
    return origin | {"hedges": found.hedges}


def around(backend: Backend, body: Line) -> Json:
    """Apart from the line's origin, since this waits for the code's index."""
    from memo_plugin.impact.assessment import around_line

    context = backend.context(body.project)
    symbol, notes = around_line(context, browsing.showable(context.checkout, body.path), body.line)
    return _mark_notes(as_json({"symbol": symbol, "notes": notes}, WORDING))


def story(backend: Backend, body: Story) -> Json:
    context = backend.context(body.project)
    told = past.of_file(context, body.path, body.limit)
    reply = _mark_notes(as_json(told, WORDING))
    _quote(context, told.sessions, reply["sessions"])
    return reply


class Commit(Body):
    id: str = ""


def commit(backend: Backend, body: Commit) -> Json:
    context = backend.context(body.project)
    told = past.of_commit(context, body.id)
    reply = _mark_notes(as_json(told, WORDING))
    _quote(context, told.origin.sessions, reply["origin"]["sessions"])
    return reply | {"body": markup.typed(reply.get("message", ""))}


ACTIONS: Actions = {
    "impact": (Impact, impact),
    "places": (Places, places),
    "find-file": (File, find),
    "file": (File, file),
    "file-origins": (File, runs),
    "file-story": (Story, story),
    "line-origin": (Line, why),
    "line-notes": (Line, around),
    "commit": (Commit, commit),
}
