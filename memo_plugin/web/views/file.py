"""A file's source, and where its lines came from. The source comes first, since it is quicker."""

from memo_plugin.actions import origins
from memo_plugin.impact import annotated
from memo_plugin.model import Json
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup, source
from memo_plugin.web.backend import Actions, Backend, Body


class File(Body):
    path: str = ""


class Line(File):
    line: int = 1


def _file(backend: Backend, body: File) -> annotated.File:
    return annotated.File(backend.context(body.project), body.path)


def file(backend: Backend, body: File) -> Json:
    opened = _file(backend, body)
    return {"path": opened.path, "lines": source.lines(opened.text(), opened.path)}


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
    "file": (File, file),
    "file-origins": (File, runs),
    "line-origin": (Line, why),
}
