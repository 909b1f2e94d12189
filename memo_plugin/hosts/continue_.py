"""Continue, whose command line and editor extensions keep a session in ``sessions/<id>.json``.

A session has no times, and does not record what it was forked from.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import takewhile
from operator import eq
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memo_plugin.errors import MemoError
from memo_plugin.hosts.config.client import SERVER_NAME, Client
from memo_plugin.hosts.config.yaml import Yaml
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import (
    blocks,
    dig,
    first_string,
    string,
    text_of,
    without_tags,
)
from memo_plugin.hosts.readers.folders import chosen, log_of, once_per_sync
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import LASTING, Call, Detector, Json, Log, Origin, Source, Tail, Transcript

_LIST = "sessions.json"

_UNTITLED = ("Untitled Session", "New Session")
_SHELLS = ("Bash", "run_terminal_command")
_EDITORS = ("Edit", "MultiEdit", "Write", "create_new_file", "edit_existing_file", "multi_edit")
_STATUS = r"Error \(exit code (-?\d+)\): ?|Command failed with exit code (-?\d+)"

#: Of the older sessions that open with the same words, this many of the newest are compared.
_CANDIDATES = 20


def _logs(folder: Path) -> list[Log]:
    found = []
    for name in os.listdir(folder / "sessions"):
        is_session = name.endswith(".json") and name != _LIST and not name.startswith(".")
        if is_session and (log := log_of(folder / "sessions" / name, name)):
            log.session = name.removesuffix(".json")
            found.append(log)
    return found


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    path, stored = log.path, load_json(log.path)
    created = _began(path)
    conversation = Conversation(path.stem, cwd=_workspace(stored), created=created)
    if not isinstance(dig(stored, "history"), list):
        conversation.unknown("the session")
        yield conversation.transcript(log, cursor)
        return
    if (title := string(stored.get("title"))) not in _UNTITLED:
        conversation.title = title
    items, lasting = blocks(stored["history"]), cursor.setdefault(LASTING, {})
    if len(items) < len(stored["history"]):
        conversation.unknown("a message")
    marks = _marks(items)
    if marks and "origin" not in lasting:
        lasting["origin"] = _origin(path, marks)
    origin, copies = lasting.get("origin") or (None, 0)
    if origin:
        conversation.origins.append(Origin(session=origin))
    if items and _is_summary(items[0]):
        conversation.shortened = True
        conversation.created = _restarted(lasting, len(_text(items[0]))) or created
        copies = copies if conversation.created == created else 0
    lasting["read"] = log.modified
    for at, item in enumerate(items):
        conversation.copied = at < copies
        # The command line says this itself, in order to go on after a compaction.
        if not (at and _is_summary(items[at - 1]) and _text(item) == "continue"):
            _follow(conversation, item, marks[at] if marks else None)
    read = conversation.transcript(log, cursor, blank=True)
    read.created = created
    summaries = (one.time for one in reversed(read.messages) if one.role == "summary")
    read.compacted = next(summaries, None)
    for action in read.actions:
        action.mark = action.id
    yield read


def _is_summary(item: Json) -> bool:
    """The command line compacts by putting such an item in place of the whole history."""
    return item.get("conversationSummary") == _text(item)


def _restarted(lasting: Json, length: int) -> int | None:
    """A time after all that was read before this summary, so that those messages stay stored."""
    if lasting.get("summary", [None])[0] != length:
        since = lasting["read"] + 1 if "read" in lasting else None
        origin = lasting.get("origin")
        lasting.clear()  # the earlier readings dated messages that the log no longer has
        lasting.update(summary=[length, since], origin=origin)
    restarted: int | None = lasting["summary"][1]
    return restarted


def _workspace(stored: object) -> str | None:
    """The editors give a URI."""
    folder = string(dig(stored, "workspaceDirectory"))
    return _local(folder) if folder else None


def _local(place: str) -> str:
    if "://" not in place:
        return place
    return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(urlsplit(place).path))


def _follow(conversation: Conversation, item: Json, mark: str | None) -> None:
    role, text = _role(item), _text(item)
    # An id made from the text alone might be that of a message from before the compaction.
    id = mark if conversation.shortened else None
    if role == "user":
        typed = without_tags(text, "context(?= )|system-reminder")
        conversation.said("user", typed, id=id, mark=mark)
    elif role == "assistant" and not _is_summary(item):
        conversation.said("assistant", without_tags(text, "think"), id=id, mark=mark)
    elif role not in ("assistant", "system", "tool", "thinking"):
        conversation.unknown("a message")
    for call in _calls(item):
        _use(conversation, call)
    if summary := string(item.get("conversationSummary")):
        conversation.said("summary", summary, mark=mark and f"{mark} summary")


def _name(call: Json) -> str:
    return str(dig(call, "toolCall", "function", "name")).removeprefix("builtin_")


def _use(conversation: Conversation, call: Json) -> None:
    id, name, given = str(call.get("toolCallId")), _name(call), call.get("parsedArgs")
    if not isinstance(given, dict):
        return
    if name in _SHELLS and (command := string(given.get("command"))):
        _command(conversation, id, command, call)
    elif name in (*_EDITORS, "single_find_and_replace") and call.get("status") == "done":
        path = _local(first_string(given, "file_path", "filepath"))
        for number, edit in enumerate(blocks(given.get("edits") or [given]) if path else ()):
            new = first_string(edit, "new_string", "content", "contents", "changes")
            conversation.edited(
                f"{id} {number}", path, old=first_string(edit, "old_string"), new=new
            )


def _command(conversation: Conversation, id: str, command: str, call: Json) -> None:
    if call.get("status") not in ("done", "errored"):
        conversation.began(id, command)
        return
    parts = blocks(call.get("output"))
    output = "\n".join(first_string(part, "content") for part in parts)
    reported = " ".join(first_string(part, "status") for part in parts)
    # The command line calls a command done, whatever its status, unless it wrote to stderr.
    status = 0 if reported == "Command completed" else None
    if call["status"] == "errored" and (found := re.search(_STATUS, output[:200])):
        status, output = int(found[1] or found[2]), output[found.end() :]
    elif found := re.match(_STATUS, reported):
        status = int(found[1] or found[2])
    conversation.ran(id, command, exit=status, output=output)


def _tail(log: Log, now: int) -> Tail:
    """The calls of the last reply that have no result yet."""
    found = Tail()
    with suppress(MemoError):  # it is being rewritten
        stored = load_json(log.path) if log.path else None
        found.cwd = _workspace(stored)
        items = blocks(dig(stored, "history"))
        last = next((one for one in reversed(items) if _role(one) != "tool"), {})
        if _role(last) == "assistant" and not _calls(last):
            found.settled = log.modified
        for call in _calls(last):
            if call.get("status") in ("generated", "calling"):
                id, arguments = str(call.get("toolCallId")), call.get("parsedArgs")
                found.waiting[id] = Call(
                    id=id, name=_name(call), arguments=arguments, time=log.modified
                )
    return found


def _role(item: Json) -> object:
    return dig(item.get("message"), "role")


def _text(item: Json) -> str:
    return text_of(dig(item, "message", "content"))


def _calls(item: Json) -> list[Json]:
    """Older versions allowed one call in a message."""
    return blocks(item.get("toolCallStates") or [item.get("toolCallState")])


def _marks(items: list[Json]) -> list[str]:
    """For each item, a digest of the conversation up to it, which only a copy shares.

    Unrelated sessions often open with one prompt, so its digest takes in the first reply. There
    are none until that has come.
    """
    from memo_plugin.text.redact import PRIVATE, redact  # too slow for a hook that is idle

    digest, found, private = blake2b(digest_size=16), [], False
    for item in items:
        # No digest may take in a secret, nor a reply that could repeat a private span.
        text = redact(_text(item))
        text, private = str(len(text)) if private else text, private or PRIVATE in text
        said = _role(item), text, [call.get("toolCallId") for call in _calls(item)]
        digest.update(ascii(said).encode())
        found.append(digest.hexdigest())
    reply = next((at for at, item in enumerate(items) if _role(item) == "assistant"), None)
    if reply is None:
        return []
    return [f"{found[reply]} {at}" for at in range(reply)] + found[reply:]


class _Sessions:
    """What ``sessions.json`` lists, the oldest first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        #: Each session's position, and when it began.
        self.listed: dict[str, tuple[int, str]] = {}
        with suppress(FileNotFoundError):
            for at, entry in enumerate(blocks(load_json(folder / "sessions.json"))):
                name, created = str(entry.get("sessionId")), str(entry.get("dateCreated"))
                self.listed.setdefault(name, (at, created))

    @cached_property
    def _by_opening(self) -> dict[int | None, list[str]]:
        found: dict[int | None, list[str]] = {}
        for name in (name for name in self.listed if Path(name).name == name):
            found.setdefault(_opening(self._folder / f"{name}.json"), []).append(name)
        return found

    def candidates(self, path: Path) -> list[Path]:
        """The last sessions before this one that open as it does."""
        alike = self._by_opening.get(_opening(path), [])
        end = len(alike)
        if own := self.listed.get(path.stem):
            end = bisect_left(alike, own, key=self.listed.__getitem__)
        return [path.with_name(f"{name}.json") for name in alike[max(0, end - _CANDIDATES) : end]]


def _began(path: Path) -> int | None:
    _, created = once_per_sync(_Sessions, path.parent).listed.get(path.stem, (0, ""))
    return int(created) if created.isdecimal() and len(created) < 15 else None


def _origin(path: Path, own: list[str]) -> tuple[str, int] | None:
    """The older session that shares the most items with this one, and how many."""
    best = None
    for other in once_per_sync(_Sessions, path.parent).candidates(path):
        with suppress(OSError, MemoError):
            theirs = _marks(blocks(dig(load_json(other), "history")))
            shared = sum(takewhile(bool, map(eq, own, theirs)))
            if shared > (best[1] if best else 0):
                best = other.stem, shared
    return best


def _opening(path: Path) -> int | None:
    try:
        return _opening_at(path, path.stat().st_mtime_ns)
    except OSError:
        return None


@lru_cache(maxsize=16384)
def _opening_at(path: Path, modified: int) -> int:
    """A hash of the history's first bytes, which spares parsing every other session."""
    with path.open("rb") as file:
        return hash(file.read(8192).partition(b'"history"')[2][:160])


def _folder() -> Path:
    return chosen("CONTINUE_GLOBAL_DIR") or Path.home() / ".continue"


def _files() -> list[Path]:
    """A new ``config.yaml`` would hide the user's ``config.json``, or the default models."""
    main, own = _folder() / "config.yaml", _folder() / "mcpServers" / "memo.yaml"
    return [main if main.exists() and not own.exists() else own]


SOURCE = Source(
    name="continue",
    folder="~/.continue",
    variable="CONTINUE_GLOBAL_DIR",
    logs=_logs,
    read=_read,
    version=2,
    # --resume takes no id, so a fork is the only way to go on with a given session.
    resume=("cn", "--fork", "{id}"),
    detector=Detector(tail=_tail),
)


HOST = Client(
    name="continue",
    title="Continue",
    signs=lambda: [_folder()],
    files=_files,
    format=Yaml,
    shape=list,
    fresh={"name": SERVER_NAME},
    advice=("Continue offers Memo's tools in agent mode only.",),
).host("continue-cli-client", "continue-client")
