"""One session, a page of messages at a time."""

from typing import Annotated

from msgspec import Meta

from memo_plugin.doors.page import markup
from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.model import Json
from memo_plugin.store.records import Stored

#: A pasted log would otherwise bury the conversation around it.
_FOLDED_CHARS = 6000
_Seq = Annotated[int, Meta(ge=0, le=2**31)]


class Conversation(Body):
    session_id: str
    first: _Seq = 0
    count: Annotated[int, Meta(ge=1, le=200)] = 40
    query: str = ""
    #: This message is given whole, however long.
    whole: int | None = None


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


ACTIONS: Actions = {
    "conversation": (Conversation, conversation),
}
