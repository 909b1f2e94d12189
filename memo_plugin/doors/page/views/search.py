"""The search view."""

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json

_SNIPPET_CHARS = 280


class Search(Body):
    query: str = ""
    host: str = ""
    since: str = ""
    until: str = ""
    limit: int = 10
    #: The person has finished asking, so the search counts in the tally.
    commit: bool = False


def search(backend: Backend, body: Search) -> Json:
    arguments: Json = {name: getattr(body, name) for name in ("query", "host", "since", "until")}
    arguments |= {"limit": body.limit, "scope": body.scope}
    arguments |= {"explain": True, "snippetChars": _SNIPPET_CHARS}
    reply = backend.call("memo_search", arguments, body.project, tallied=body.commit)
    reply["words"] = words = " ".join([body.query, *reply.get("corrections", {}).values()]).strip()
    for hit in reply["sessions"]:
        for event in (hit, *hit.get("events", ())):
            event["marked"] = markup.snippet(event["snippet"], event["role"], words)
    for note in reply["notes"]:
        note["body"] = markup.markdown(note["text"], words)
    return reply


ACTIONS: Actions = {
    "search": (Search, search),
}
