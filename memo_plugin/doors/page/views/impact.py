"""The impact of a symbol, a file or a diff."""

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json

_PLACES = 100


class Impact(Body):
    symbol: str = ""
    path: str = ""
    diff: str = ""


def impact(backend: Backend, body: Impact) -> Json:
    arguments = {"symbol": body.symbol, "path": body.path, "diff": body.diff, "limit": _PLACES}
    reply = backend.call("memo_impact", arguments, body.project)
    for note in reply["notes"]:
        note["body"] = markup.markdown(note["text"])
    for hit in reply["history"]:
        hit["marked"] = markup.snippet(hit.get("snippet", ""), hit.get("role"), body.symbol)
    return reply


ACTIONS: Actions = {
    "impact": (Impact, impact),
}
