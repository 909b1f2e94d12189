"""Reads one of VS Code's chats."""

import re
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from memo_plugin.errors import MemoError
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import dig, epoch, string
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.hosts.vscode import state
from memo_plugin.model import Json, Log, Origin, Transcript

#: The members of ``ToolConfirmKind`` that mean a call was denied or skipped.
_REFUSED = (0, 5)
#: What is left of a code block whose content was shown as an edit.
_EMPTY_FENCE = re.compile(r"(?m)^(`{3,})\w*\n\n*\1$")


def read(log: Log, cursor: Json) -> Transcript:
    assert log.path and log.session
    chat, problems = state.load(log.path)
    talk = Conversation(log.session, cwd=_workspace(log.path))
    talk.problems += problems
    requests = dig(chat, "requests")
    if not isinstance(requests, list):
        if not problems and log.path.stat().st_size:
            talk.unknown("the chat")
        return talk.transcript(log, cursor)
    talk.created, talk.title = epoch(chat.get("creationDate")), string(chat.get("customTitle"))
    for number, request in enumerate(requests):
        if isinstance(request, dict):
            _request(talk, request, number)
        else:
            talk.unknown("a request")
    transcript = talk.transcript(log, cursor, blank=True)
    for action in transcript.actions:
        action.mark = action.id
    return transcript


def _path(uri: Any) -> str | None:
    """A URI is saved as text or as its parts. A remote one gives its path on that machine."""
    path = unquote(urlsplit(uri).path) if isinstance(uri, str) else string(dig(uri, "path"))
    if path and re.match(r"/[A-Za-z]:", path):
        return path[1:].replace("/", "\\")
    return path


def _workspace(log: Path) -> str | None:
    try:
        window = load_json(log.parent.parent / "workspace.json")
    except (OSError, MemoError):
        return None  # an empty window
    # A workspace of several folders is named by its file, which mostly lies in or above them.
    file = _path(dig(window, "workspace")) or ""
    beside = re.fullmatch(r"(.+)[\\/][^\\/]+\.code-workspace", file)
    return _path(dig(window, "folder")) or (beside[1] if beside else None)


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
        text = _EMPTY_FENCE.sub("", "".join(prose))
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
            file = _path(dig(target, "uri") or target) or ""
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
    if (path := _path(group.get("uri"))) and isinstance(batches, list):
        edits = (edit for batch in batches if isinstance(batch, list) for edit in batch)
        texts = (string(dig(edit, "text")) for edit in edits)
        talk.edited(id, path, time, new="\n".join(filter(None, texts)))
