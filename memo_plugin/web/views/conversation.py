"""One session, a page of messages at a time."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from memo_plugin.actions import reading
from memo_plugin.landed import verdicts
from memo_plugin.model import Json
from memo_plugin.store.records import Session, Stored
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import Actions, Backend, Body

#: A pasted log would otherwise bury the conversation around it.
_FOLDED_CHARS = 6000
_Seq = Annotated[int, Meta(ge=0, le=2**31)]


class Named(Body):
    session_id: str


class Conversation(Named):
    first: _Seq = 0
    count: Annotated[int, Meta(ge=1, le=200)] = 40
    query: str = ""
    #: This message is given whole, however long.
    whole: int | None = None


def conversation(backend: Backend, body: Conversation) -> Json:
    """Unlike ``memo_read``, it pages both ways, and by messages instead of characters."""
    sheet = reading.sheet(backend.context().sessions, body.session_id, body.first, body.count)
    session, first, end, beside = (
        sheet.session,
        sheet.seqs.start,
        sheet.seqs.stop,
        as_json(sheet.beside),
    )
    return session.credit | {
        "title": session.label,
        "host": session.source,
        "subagent": bool(session.parent),
        "project": session.project,
        "time": session.created,
        "count": session.messages,
        "first": first,
        "next": end if end < session.next_seq else None,
        "end": end,
        "messages": [
            _message(session, one, body, beside.get(one.seq, {})) for one in sheet.messages
        ],
    }


def _message(session: Session, message: Stored, body: Conversation, beside: Json) -> Json:
    role = message.kind.role
    text = message.text if message.seq == body.whole else message.text[:_FOLDED_CHARS]
    if role == "command":
        nodes = [markup.code(text, "bash", body.query)]
    elif role in markup.AGENT_ROLES or session.retells(message.kind):
        nodes = markup.markdown(text, body.query)
    else:
        nodes = markup.typed(text, body.query)
    # The message that a link names may have been found by any line of its output.
    if message.seq == body.whole and (run := beside.get("run")):
        run["marked"] = markup.failure(run["failure"], body.query)
    shown = {"seq": message.seq, "role": role, "time": message.time, "body": nodes, "text": text}
    return shown | beside | {"more": len(message.text) - len(text), "rewound": message.rewound}


def session_digest(backend: Backend, body: Named) -> Json:
    """What heads the conversation. Its files open in the project ``filesIn``, if that is here."""
    context = backend.context()
    session, digest = reading.heading(context.sessions, body.session_id)
    resumes = context.sessions.resume_commands(context.plugins.sources, [session.id])
    is_here = session.project and any(path in context.project for path in session.projects)
    folder = backend.here if is_here else session.project
    files_in = folder if folder and Path(folder).is_dir() else None
    if files_in and not is_here:  # its work landed in its own repository, or not at all
        context = backend.engine.context(replace(context.caller, cwd=files_in))
    digest.landed = verdicts.of_one(context.sessions, session)
    return {
        **as_json(digest),
        "outcome": markup.snippet(digest.outcome, "assistant", "") if digest.outcome else [],
        "resume": resumes.get(session.id),
        "filesIn": files_in,
    }


def session_size(backend: Backend, body: Named) -> Json:
    """Cheap enough to ask again and again, to learn that an open session has grown."""
    session, done = reading.extent(backend.context().sessions, body.session_id)
    return {"count": session.messages, "end": session.next_seq, "actions": done}


ACTIONS: Actions = {
    "conversation": (Conversation, conversation),
    "session-digest": (Named, session_digest),
    "session-size": (Named, session_size),
}
