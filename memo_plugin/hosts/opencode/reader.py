"""Turns a session's messages and parts into what was said and done."""

import re

from msgspec.structs import replace

from memo_plugin.hosts.opencode.stores import Record, Session, time_of
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import RECALL_TAG, absolute, mapping, string, without_tags
from memo_plugin.model import (
    TIMES,
    Action,
    Call,
    Json,
    Log,
    Message,
    Origin,
    Role,
    Tail,
    Transcript,
)

#: What a session is called until the model has named it.
_UNTITLED = r"(New|Child) session - \d{4}-\d\d-\d\dT"
#: What hosts and Memo's plugin add to a prompt or to a command's output.
_ADDED = f"{RECALL_TAG}|system-reminder|environment_details|bash_metadata|shell_metadata"


def transcript(session: Session, log: Log, cursor: Json) -> Transcript:
    title = None if re.match(_UNTITLED, session.title or "") else session.title
    talk = Conversation(
        session.id,
        cwd=session.directory,
        created=session.created,
        title=title,
        parent=session.parent,
    )
    talk.origins = [Origin(session=elder) for elder in session.elders]
    records = _standing(session)
    if session.records and not records:
        # A reading without messages replaces nothing, so what is stored can only be flagged.
        talk.rewound = [(0, TIMES[-1])]
    for record in records:
        _tell(talk, record)
    talk.compacted = _compacted(records)
    return _share(talk.transcript(log, cursor, blank=True), session)


def _tell(talk: Conversation, record: Record) -> None:
    info, created = record.info, record.created
    if info.get("role") not in ("user", "assistant") or not created:
        talk.unknown("a message")
        return
    talk.copied = created < (talk.created or 0)
    talk.cwd = string(mapping(info.get("path")).get("cwd")) or talk.cwd
    for part in record.parts:
        match part:
            case {"synthetic": True} | {"ignored": True}:
                pass
            case {"type": "text", "text": str(text), "id": str(id)}:
                if info["role"] == "user":
                    talk.said("user", without_tags(text, _ADDED), created, id=id)
                else:
                    role: Role = "summary" if info.get("summary") is True else "assistant"
                    talk.said(role, text, time_of(part, "start") or created, id=id)
            case {"type": "tool", "tool": str(tool), "state": dict(state), "id": str(id)}:
                _call(talk, id, tool, state, time_of(state, "start") or created)
            case {"type": str(kind)} if kind not in ("text", "tool"):
                pass  # reasoning, attachments and the host's bookkeeping
            case _:
                talk.unknown("a part of a message")


def _call(talk: Conversation, id: str, tool: str, state: Json, time: int) -> None:
    given, details = mapping(state.get("input")), mapping(state.get("metadata"))
    completed, ended = state.get("status") == "completed", time_of(state, "end")
    path = string(given.get("filePath") or given.get("path"))
    if tool == "bash" and (command := string(given.get("command"))):
        home = talk.cwd
        talk.cwd = absolute(string(given.get("workdir")) or ".", home) or home
        if completed:
            output = without_tags(string(state.get("output")) or "", _ADDED)
            status = details["exit"] if isinstance(details.get("exit"), int) else None
            talk.ran(id, command, time, exit=status, output=output, ended=ended)
        else:
            talk.began(id, command, time)
        talk.cwd = home
    elif not completed:
        return
    elif tool in ("edit", "write") and path:
        new = string(given.get("newString") or given.get("content"))
        talk.edited(id, path, time, old=string(given.get("oldString")) or "", new=new or "")
    elif tool in ("apply_patch", "patch"):
        talk.patched(id, string(given.get("patchText")) or "", time)
    elif tool == "question" and isinstance(answers := details.get("answers"), list):
        chosen = (", ".join(map(str, one)) for one in answers if isinstance(one, list))
        talk.said("user", "\n".join(chosen), ended or time, id=id, activity=True)


def _compacted(records: list[Record]) -> int | None:
    """The request for a summary may name a recent message from which on the context is kept."""
    times = {string(record.info.get("id")): record.created for record in records}
    compacted = kept = None
    for record in records:
        for part in record.parts:
            if part.get("type") == "compaction":
                kept = times.get(string(part.get("tail_start_id")))
        if record.info.get("summary") is True and record.created and not record.info.get("error"):
            compacted = (kept or record.created) - 1
    return compacted


def _standing(session: Session) -> list[Record]:
    """Undone messages can be redone, and the host deletes them only at the next prompt."""
    for at, record in enumerate(session.records):
        if session.revert and record.info.get("id") == session.revert.get("messageID"):
            ids, first = [part.get("id") for part in record.parts], session.revert.get("partID")
            kept = [Record(record.info, record.parts[: ids.index(first)])] if first in ids else []
            return session.records[:at] + kept
    return session.records


def _share(whole: Transcript, session: Session) -> Transcript:
    """Mark each entry so that a copy of it is known, and leave to a fork's elders what they hold.

    A copy has new ids, but keeps its time and its place in its message.
    """
    held = set[int]().union(*session.elders.values())
    places = {
        string(part.get("id")): (record.created, at)
        for record in session.records
        for at, part in enumerate(record.parts)
    }

    def is_own(entry: Message | Action) -> bool:
        # A command's message and each file of a patch add a word to their part's id.
        id = (entry.id or "").removeprefix("command ")
        created, at = places.get(id) or places[id.rpartition(" ")[0]]
        kind = entry.role if isinstance(entry, Message) else entry.kind
        entry.mark = f"{kind} {created} {at} {entry.time}"
        if isinstance(entry, Message) and entry.role == "user":
            # Subagents that start together are given their tasks in the same millisecond.
            entry.mark += f" {len(entry.text)}"
        return not (entry.copied and created in held)

    owned = [(message, is_own(message)) for message in whole.messages]
    messages = [message for message, own in owned if own]
    return replace(
        whole,
        messages=messages,
        copies=[message for message, own in owned if not own],
        actions=list(filter(is_own, whole.actions)),
        blank=not messages and not whole.problems,
    )


def tail(session: Session) -> Tail:
    found = Tail(cwd=session.directory)
    for record in session.records:
        if record.info.get("finish") == "stop" or record.info.get("error"):
            found.settled, found.waiting = time_of(record.info, "completed") or found.settled, {}
        for part in record.parts:
            match part:
                case {"id": str(id), "tool": str(name), "state": {"status": "pending" | "running"}}:
                    time = time_of(part["state"], "start") or record.created or 0
                    given = part["state"].get("input")
                    found.waiting[id] = Call(id=id, name=name, arguments=given, time=time)
    return found
