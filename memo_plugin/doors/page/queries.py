"""Searching, reading and the impact of code, as the page asks for them."""

from typing import Annotated

from msgspec import Meta

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Backend, Body
from memo_plugin.model import Json
from memo_plugin.store.records import Stored

_SNIPPET_CHARS = 280
#: A pasted log would otherwise bury the conversation around it.
_FOLDED_CHARS = 6000
_PLACES = 100
_Seq = Annotated[int, Meta(ge=0, le=2**31)]


class Search(Body):
    query: str = ""
    host: str = ""
    since: str = ""
    until: str = ""
    limit: int = 10
    #: The person has finished asking, so the search counts in the tally.
    commit: bool = False


class Conversation(Body):
    session_id: str
    first: _Seq = 0
    count: Annotated[int, Meta(ge=1, le=200)] = 40
    query: str = ""
    #: This message is given whole, however long.
    whole: int | None = None


class Impact(Body):
    symbol: str = ""
    path: str = ""
    diff: str = ""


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


def conversation(backend: Backend, body: Conversation) -> Json:
    """Unlike ``memo_read``, it pages both ways, and by messages instead of characters."""
    context = backend.context()
    with context.history.archive.reading() as reader:
        session = context.scope("all").find(reader, body.session_id)
        first = min(body.first, session.next_seq - 1)
        end = min(first + body.count, session.next_seq)
        messages = list(reader.messages(session.number, first, end - 1))
    return {
        "title": session.label,
        "host": session.source,
        "subagent": bool(session.parent),
        "project": session.project,
        "time": session.created,
        "count": session.messages,
        "first": first,
        "next": end if end < session.next_seq else None,
        "messages": [_message(message, body) for message in messages],
    }


def _message(message: Stored, body: Conversation) -> Json:
    role = message.kind.role
    text = message.text if message.seq == body.whole else message.text[:_FOLDED_CHARS]
    if role == "command":
        nodes = [markup.code(text, "bash", body.query)]
    else:
        nodes = markup.markdown(text, body.query)
    shown = {"seq": message.seq, "role": role, "time": message.time, "body": nodes}
    return shown | {"more": len(message.text) - len(text)}


def impact(backend: Backend, body: Impact) -> Json:
    arguments = {"symbol": body.symbol, "path": body.path, "diff": body.diff, "limit": _PLACES}
    reply = backend.call("memo_impact", arguments, body.project)
    for note in reply["notes"]:
        note["body"] = markup.markdown(note["text"])
    for hit in reply["history"]:
        hit["marked"] = markup.snippet(hit.get("snippet", ""), hit.get("role"), body.symbol)
    return reply
