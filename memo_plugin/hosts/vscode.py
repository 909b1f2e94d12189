"""VS Code, which keeps a file for each chat, in the storage of the window that it was in."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import dig, epoch, string
from memo_plugin.hosts.readers.folders import editor_editions, editor_profiles, entries, log_of
from memo_plugin.hosts.readers.jsonl import Lines, load_json
from memo_plugin.hosts.readers.workspaces import path_of, window_roots
from memo_plugin.model import UNKNOWN_SHAPE, Json, Log, Origin, Source, Transcript

_INITIAL, _SET, _PUSH, _DELETE = range(4)

#: The members of ``ToolConfirmKind`` that mean a call was denied or skipped.
_REFUSED = (0, 5)
#: What is left of a code block whose content was shown as an edit.
_EMPTY_FENCE = r"(?m)^(`{3,})\w*\n\n*\1$"


def _logs(user: Path) -> list[Log]:
    os.stat(user)
    folders = [f"{one.path}/chatSessions" for one in entries(user / "workspaceStorage")]
    profiles = [str(user), *(one.path for one in entries(user / "profiles"))]
    folders += [f"{profile}/globalStorage/emptyWindowChatSessions" for profile in profiles]
    found: dict[str, Log] = {}
    for folder in folders:
        # The older .json may stay beside the .jsonl that took its place, which sorts after it.
        for entry in sorted(entries(folder), key=lambda one: one.name):
            session, suffix = os.path.splitext(entry.name)
            if suffix not in (".json", ".jsonl") or not (log := log_of(entry, session)):
                continue
            log.session = session
            # Saving a workspace copies its chats to the new one, where they go on.
            rival = found.get(session)
            if not rival or rival.modified <= log.modified or rival.path == Path(entry.path[:-1]):
                found[session] = log
    return list(found.values())


def _load(path: Path) -> tuple[Any, list[str]]:
    """A chat, saved whole in ``.json`` or as changes in ``.jsonl``, and what could not be read."""
    if path.suffix == ".json":
        return load_json(path), []
    state, problems = None, []
    with Lines(path) as lines:
        for row in lines:
            try:
                state = _changed(state, row)
            except (LookupError, TypeError, ValueError, AttributeError):
                problems = [f"a change {UNKNOWN_SHAPE}"]
    return state, lines.problems + problems


def _changed(state: Any, row: Json) -> Any:
    kind = row["kind"]
    if kind == _INITIAL:
        return row["v"]
    *steps, last = row["k"]
    holder = state
    for step in steps:
        holder = holder[step]
    if kind in (_SET, _DELETE):
        holder[last] = row.get("v")
    elif kind == _PUSH:
        items = holder[last] = (holder.get(last) if isinstance(last, str) else holder[last]) or []
        items[row.get("i", len(items)) :] = row.get("v") or []
    else:
        raise ValueError(kind)
    return state


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path and log.session
    chat, problems = _load(log.path)
    talk = Conversation(log.session)
    talk.held_in(window_roots(log.path.parent.parent))
    talk.problems += problems
    requests = dig(chat, "requests")
    if not isinstance(requests, list):
        if not problems and log.path.stat().st_size:
            talk.unknown("the chat")
        yield talk.transcript(log, cursor)
        return
    talk.created, talk.title = epoch(chat.get("creationDate")), string(chat.get("customTitle"))
    for number, request in enumerate(requests):
        if isinstance(request, dict):
            _request(talk, request, number)
        else:
            talk.unknown("a request")
    transcript = talk.transcript(log, cursor, blank=True)
    for action in transcript.actions:
        action.mark = action.id
    yield transcript


def _request(talk: Conversation, request: Json, number: int) -> None:
    message, time = request.get("message"), epoch(request.get("timestamp"))
    text = message if isinstance(message, str) else dig(message, "text")
    if not isinstance(text, str):
        talk.unknown("a request")
        return
    if request.get("shouldBeRemovedOnSend") == {"requestId": request.get("requestId")}:
        return  # the person has undone it
    ended = epoch(dig(request, "modelState", "completedAt"))
    # A fork gives its copies new ids, and times that count up from its own creation.
    # Only what the agent put in the result still tells which request was copied.
    talk.copied = bool(talk.created and time == ended == talk.created + number)
    mark = string(dig(request, "result", "metadata", "responseId"))
    if talk.copied:
        origin = string(dig(request, "result", "metadata", "sessionId"))
        if not (mark and origin):
            talk.title = None
            return  # nothing could tell whether its original was withheld
        talk.descend_from(Origin(session=origin))
    id = string(request.get("requestId")) or str(number)
    if not any(map(request.get, ("confirmation", "isSystemInitiated", "hiddenFromTranscript"))):
        talk.said("user", text, time, id=id, mark=mark and f"{mark} prompt")
    parts = request.get("response") or []
    if isinstance(parts, list):
        _response(talk, parts, id, mark, time, ended)
    else:
        talk.unknown("a response")


def _response(
    talk: Conversation,
    parts: list[Any],
    id: str,
    mark: str | None,
    began: int | None,
    ended: int | None,
) -> None:
    """The parts have no times. The last prose is dated by the end, and the rest by the start."""
    prose: list[str] = []

    def speak(name: str, time: int | None) -> None:
        text = re.sub(_EMPTY_FENCE, "", "".join(prose))
        talk.said("assistant", text, time, id=f"{id} {name}", mark=mark and f"{mark} {name}")
        prose.clear()

    for at, part in enumerate(parts):
        kind = dig(part, "kind")
        if kind == "toolInvocationSerialized":
            speak(str(at), began)
            _command(talk, part, f"{mark or id} {at}", began)
        elif kind == "textEditGroup":
            _edit(talk, part, f"{mark or id} {at}", began)
        else:
            prose.append(_prose(part))
    speak("answer", ended or began)


def _prose(part: Any) -> str:
    match part:
        case {"kind": "markdownContent" | "markdownVuln", "content": {"value": str(text)}}:
            return text
        case {"kind": "inlineReference", "inlineReference": target}:
            file = path_of(dig(target, "uri") or target) or ""
            name = string(part.get("name")) or string(dig(target, "name"))
            return name or re.split(r"[\\/]", file)[-1]
        case {"value": str(text)} if "kind" not in part:
            return text
    return ""


def _command(talk: Conversation, call: Json, id: str, time: int | None) -> None:
    terminal, confirmed = call.get("toolSpecificData"), call.get("isConfirmed")
    if dig(terminal, "kind") != "terminal":
        return
    if confirmed is False or dig(confirmed, "type") in _REFUSED:
        return
    line = dig(terminal, "commandLine")
    command = dig(line, "userEdited") or dig(line, "original") or dig(terminal, "command")
    if not isinstance(command, str):
        talk.unknown("a command")
        return
    status = dig(terminal, "terminalCommandState", "exitCode")
    started = epoch(dig(terminal, "terminalCommandState", "timestamp"))
    talk.ran(
        string(call.get("toolCallId")) or id,
        command,
        time if talk.copied else started or time,
        exit=status if isinstance(status, int) else None,
        output=string(dig(terminal, "terminalCommandOutput", "text")) or "",
    )


def _edit(talk: Conversation, group: Json, id: str, time: int | None) -> None:
    """An edit names a range and its new text, so the text that went is not known."""
    batches = group.get("edits")
    if (path := path_of(group.get("uri"))) and isinstance(batches, list):
        edits = (edit for batch in batches if isinstance(batch, list) for edit in batch)
        texts = (string(dig(edit, "text")) for edit in edits)
        talk.edited(id, path, time, new="\n".join(filter(None, texts)))


SOURCE = Source(
    name="vscode",
    folder="~/.vscode-server/data/User",
    more_folders=editor_editions,
    logs=_logs,
    read=_read,
    version=2,
    # It keeps only a workspace's latest chats.
    expires=True,
)


HOST = Client(
    name="vscode",
    title="VS Code",
    signs=editor_profiles,
    program="code",
    files=lambda: [profile / "mcp.json" for profile in editor_profiles()],
    section="servers",
    fresh={"type": "stdio"},
).host("visual-studio-code")
