"""Reads a session of Kimi CLI from ``wire.jsonl``, which compaction leaves whole."""

from collections.abc import Iterator
from contextlib import suppress
from hashlib import md5
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.hosts.kimi import rows, state
from memo_plugin.hosts.readers import folders
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import string, text_of
from memo_plugin.hosts.readers.jsonl import Lines, load_json
from memo_plugin.model import Json, Log, Origin, Transcript

#: How the title of a fork begins. Nothing else says that it is one.
_FORKED = ("Fork: ", "Undo: ")


def read(log: Log, cursor: Json) -> Iterator[Transcript]:
    assert log.path
    folder = log.path.parent
    talk = Conversation(log.key, cwd=_cwd(folder.parent), title=_title(folder))
    originals = list(_originals(folder)) if (talk.title or "").startswith(_FORKED) else []
    talk.origins = [Origin(session=one.name) for one in originals]
    copied = {time for one in originals for time in _times(one)}
    recognised = False
    for number, row in enumerate(talk.rows(log.path)):
        talk.copied = rows.time_of(row) in copied
        if row.get("type") == "metadata":
            recognised = True
            rows.check_version(talk, row)
        else:
            _take(talk, row, number)
    yield talk.transcript(log, cursor, blank=recognised)


def _take(talk: Conversation, row: Json, number: int) -> None:
    time = rows.time_of(row)
    # A fork copies whole lines, and their times are to the microsecond.
    mark = f"{row.get('timestamp')} {number}"
    match row.get("message"):
        case {"type": "TurnBegin" | "SteerInput", "payload": {"user_input": content}}:
            talk.said("user", rows.typed(content), time, mark=mark)
        case {"type": "ContentPart", "payload": part}:
            talk.said("assistant", text_of([part]), time, mark=mark)
        case {"type": "ToolCall", "payload": call}:
            rows.begin(talk, call, time)
        case {"payload": {"tool_call_id": str(call), "return_value": dict(result)}}:
            output = f"{text_of(result.get('output'))}\n{text_of(result.get('message'))}"
            rows.end(talk, call, output, time, failed=bool(result.get("is_error")))
        case {"type": "CompactionEnd"}:
            talk.compacted = time
        case {"type": str(kind)} if kind not in ("TurnBegin", "ContentPart", "ToolResult"):
            pass
        case _:
            talk.unknown("a message")


def _cwd(project: Path) -> str | None:
    """A project's folder is named by a hash of its path, and ``kimi.json`` lists the paths."""
    listing = project.parents[1] / "kimi.json"
    match load_json(listing) if listing.exists() else None:
        case {"work_dirs": list(known)}:
            for path in (string(one.get("path")) for one in known if isinstance(one, dict)):
                if path and md5(path.encode(), usedforsecurity=False).hexdigest() == project.name:
                    return path
    return None


def _title(folder: Path) -> str | None:
    try:
        return string(state.load(folder).get("custom_title"))
    except (FileNotFoundError, MemoError):
        return None


def _originals(fork: Path) -> Iterator[Path]:
    """The sessions that began at the very same moment, and are not themselves forks."""
    began = next(_times(fork), None)
    for other in map(Path, folders.entries(fork.parent)):
        same = began and next(_times(other), None) == began
        if same and not (_title(other) or "").startswith(_FORKED):
            yield other


def _times(folder: Path) -> Iterator[int]:
    with suppress(OSError), Lines(folder / "wire.jsonl") as lines:
        yield from filter(None, map(rows.time_of, lines))
