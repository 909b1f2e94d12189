"""The data exports of ChatGPT and Claude.ai, be they a zip file, its folder or one JSON file."""

import codecs
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from memo_plugin.errors import Invalid, TooLarge
from memo_plugin.hosts.readers.fields import epoch, moment, string
from memo_plugin.hosts.readers.jsonl import mend
from memo_plugin.model import Json, Message, Progress, Role, Transcript

#: One conversation is held in memory at a time, so a larger one ends the import.
MAX_CONVERSATION_BYTES = 256 * 2**20
#: This much of a file's start shows what it is.
HEAD_BYTES = 2**20

_PART = re.compile(r"(?i)conversations(?:-\d+)?\.json")
_LIST = re.compile(r"\s*\[\s*\{")
_FIELD = re.compile(r'"(?:mapping|chat_messages)"\s*:')
_AGAIN = "Download the export again; what was imported from it stays, and will not be doubled."


def is_zip(head: bytes) -> bool:
    return head.startswith(b"PK\x03\x04")


def is_list(head: bytes) -> bool:
    """Whether a file's start is that of a list of conversations."""
    text = head.decode(json.detect_encoding(head), "replace")
    return bool(_LIST.match(text) and _FIELD.search(text))


def parts_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _PART.fullmatch(path.name))


def in_zip(path: Path, file: IO[bytes], progress: Progress | None) -> Iterator[Any]:
    if not file.seekable():
        raise Invalid("A zip file cannot be read from a pipe. Name the file itself.", culprit=path)
    try:
        with zipfile.ZipFile(file) as archive:
            parts = [one for one in archive.infolist() if _PART.fullmatch(Path(one.filename).name)]
            if not parts:
                raise Invalid(
                    f"{path} has no conversations.json. "
                    "Name a data export of ChatGPT or Claude.ai.",
                    culprit=path,
                )
            if any(part.flag_bits & 1 for part in parts):
                raise Invalid(f"{path} is encrypted. Unpack it, and name its folder.", culprit=path)
            for part in sorted(parts, key=lambda part: part.filename):
                with archive.open(part) as inner:
                    yield from in_list(path, inner, inner.peek(4), part.file_size, progress)  # type: ignore[attr-defined]
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise Invalid(
            f"{path} is a damaged or unfinished zip file. {_AGAIN}", culprit=path
        ) from None


def in_list(
    path: Path, file: IO[bytes], head: bytes, size: int, progress: Progress | None
) -> Iterator[Any]:
    import ijson

    stream = _Metered(
        path, codecs.EncodedFile(file, "utf-8", json.detect_encoding(head), "replace")
    )
    try:
        for conversation in ijson.items(stream, "item", use_float=True):
            stream.begun = stream.done
            if progress and size:
                progress(min(stream.done, size), size)
            yield conversation
    except (ijson.JSONError, UnicodeError):
        raise Invalid(
            f"{path} is cut short or damaged near byte {stream.done:,}. {_AGAIN}", culprit=path
        ) from None


class _Metered:
    """This counts the bytes that are read, so that no one conversation can fill the memory."""

    def __init__(self, path: Path, file: codecs.StreamRecoder) -> None:
        self._path, self._file = path, file
        self.done = self.begun = 0

    def read(self, count: int) -> bytes:
        data = bytearray(self._next(count) if count else b"")
        # An escaped pair of surrogates has twelve bytes, and must be seen whole to be left alone.
        while b"\\" in data[-12:] and (more := self._next(64)):
            data += more
        return mend(bytes(data))

    def _next(self, count: int) -> bytes:
        data = self._file.read(count)
        self.done += len(data)
        if self.done - self.begun > MAX_CONVERSATION_BYTES:
            most = MAX_CONVERSATION_BYTES // 2**20
            raise TooLarge(
                f"{self._path} has a conversation of over {most} MiB. Remove that one.",
                culprit=self._path,
            )
        return data


_ROLES: dict[str, Role] = {"user": "user", "human": "user", "assistant": "assistant"}
#: ChatGPT's page draws these as links to its sources.
_CITATION = re.compile(r"\ue200[^\ue201]{0,500}\ue201|【\d[^】†]{0,20}†[^】]{0,200}】")


def read(conversation: Json) -> tuple[str, Transcript]:
    """Its source and its transcript. A shape that is not known raises ``ValueError``."""
    try:
        if "mapping" in conversation:
            source, messages = "chatgpt", _chatgpt(conversation)
            name = conversation.get("conversation_id") or conversation["id"]
        else:
            source, messages, name = "claude-ai", _claude(conversation), conversation["uuid"]
        said = [message for message in messages if message.text.strip()]
    except (KeyError, TypeError, AttributeError):
        raise ValueError from None
    title = string(conversation.get("title") or conversation.get("name"))
    return source, Transcript(session=str(name), title=title, messages=said)


def _chatgpt(conversation: Json) -> Iterator[Message]:
    for node in _shown_branch(conversation):
        message = node.get("message") or {}
        role = _ROLES.get(message.get("author", {}).get("role"))
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        # Another recipient is a tool.
        if not role or hidden or message.get("recipient") not in (None, "all"):
            continue
        if message["content"]["content_type"] in ("text", "multimodal_text"):
            text = "\n".join(filter(None, map(_words, message["content"].get("parts") or ())))
            seconds = message.get("create_time") or conversation.get("create_time")
            time = epoch(seconds * 1000) if seconds else None
            yield Message(role=role, text=_CITATION.sub("", text), time=time, id=str(message["id"]))


def _shown_branch(conversation: Json) -> list[Json]:
    """Editing a prompt or asking again makes a branch. The person ended on this one."""
    nodes, branch = conversation["mapping"], {}
    name = conversation.get("current_node") or next(reversed(nodes), None)
    while name in nodes and name not in branch:
        branch[name] = nodes[name]
        name = nodes[name].get("parent")
    return list(reversed(branch.values()))


def _words(part: Any) -> str | None:
    """A part is text, a picture, or what was said aloud."""
    spoken = isinstance(part, dict) and part.get("content_type") == "audio_transcription"
    return string(part.get("text") if spoken else part)


def _claude(conversation: Json) -> Iterator[Message]:
    for message in conversation["chat_messages"]:
        if role := _ROLES.get(message["sender"]):
            # Where there are blocks, `text` also holds the reasoning and stand-ins for tools.
            blocks = message.get("content") or [{"type": "text", "text": message["text"]}]
            text = "\n\n".join(one["text"].strip() for one in blocks if one["type"] == "text")
            time = moment(message.get("created_at") or conversation.get("created_at"))
            yield Message(role=role, text=text, time=time, id=str(message["uuid"]))
