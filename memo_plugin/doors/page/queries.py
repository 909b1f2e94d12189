"""Searching, reading and the impact of code, as the page asks for them."""

from typing import Annotated

from msgspec import Meta

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Asked, Desk
from memo_plugin.model import Json
from memo_plugin.store.archive import ROLES, Stored

_SNIPPET_CHARS = 280
#: A pasted log would otherwise bury the conversation around it.
_FOLDED_CHARS = 6000
_PLACES = 100
_Seq = Annotated[int, Meta(ge=0, le=2**31)]


class Search(Asked):
    query: str = ""
    host: str = ""
    since: str = ""
    until: str = ""
    limit: int = 10
    #: The person has finished asking, so the search counts in the tally.
    commit: bool = False


class Conversation(Asked):
    session_id: str
    first: _Seq = 0
    count: Annotated[int, Meta(ge=1, le=200)] = 40
    query: str = ""
    #: This message is given whole, however long.
    whole: int | None = None


class Impact(Asked):
    symbol: str = ""
    path: str = ""
    diff: str = ""


def search(desk: Desk, asked: Search) -> Json:
    arguments: Json = {name: getattr(asked, name) for name in ("query", "host", "since", "until")}
    arguments |= {"limit": asked.limit, "scope": asked.scope}
    arguments |= {"explain": True, "snippetChars": _SNIPPET_CHARS}
    reply = desk.call("memo_search", arguments, asked.project, tallied=asked.commit)
    reply["words"] = words = " ".join([asked.query, *reply.get("corrections", {}).values()]).strip()
    for hit in reply["sessions"]:
        for event in (hit, *hit.get("events", ())):
            event["marked"] = markup.snippet(event["snippet"], event["role"], words)
    for note in reply["notes"]:
        note["body"] = markup.markdown(note["text"], words)
    return reply


def conversation(desk: Desk, asked: Conversation) -> Json:
    """Unlike ``memo_read``, it pages both ways, and by messages instead of characters."""
    context = desk.context()
    with context.history.archive.reading() as reader:
        session = context.scope("all").find(reader, asked.session_id)
        first = min(asked.first, session.next_seq - 1)
        end = min(first + asked.count, session.next_seq)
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
        "messages": [_message(message, asked) for message in messages],
    }


def _message(message: Stored, asked: Conversation) -> Json:
    role = ROLES[message.kind]
    text = message.text if message.seq == asked.whole else message.text[:_FOLDED_CHARS]
    if role == "command":
        body = [markup.code(text, "bash", asked.query)]
    else:
        body = markup.markdown(text, asked.query)
    shown = {"seq": message.seq, "role": role, "time": message.time, "body": body}
    return shown | {"more": len(message.text) - len(text)}


def impact(desk: Desk, asked: Impact) -> Json:
    arguments = {"symbol": asked.symbol, "path": asked.path, "diff": asked.diff, "limit": _PLACES}
    reply = desk.call("memo_impact", arguments, asked.project)
    for note in reply["notes"]:
        note["body"] = markup.markdown(note["text"])
    for hit in reply["history"]:
        hit["marked"] = markup.snippet(hit.get("snippet", ""), hit.get("role"), asked.symbol)
    return reply
