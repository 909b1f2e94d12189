"""Reads an agent transcript, which has no ids and no results, and times only in its prompts."""

import os
import re
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import record, records, string, without_tags
from memo_plugin.model import Json, Log, Transcript

_INJECTED = (
    "timestamp|attached_files|external_links|user_info|rules|git_status|system_reminder|"
    "open_and_recently_viewed_files|manually_attached_skills|image_files|additional_data|"
    "agent_transcripts|agent_skills|cursor_commands|hooks_context|system_notification"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_STAMP = (
    r"<timestamp>\w+, (\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def read(path: Path, log: Log, cursor: Json) -> Transcript:
    project = next(one.parent for one in path.parents if one.name == "agent-transcripts")
    parent = path.parent.parent.name if path.parent.name == "subagents" else None
    talk = Conversation(log.key, cwd=folder_named(project.name), parent=parent)
    for number, row in enumerate(talk.rows(path)):
        _row(talk, row, number)
    return talk.transcript(log, cursor, blank=True)


def _row(talk: Conversation, row: Json, number: int) -> None:
    match row:
        case {"role": "user", "message": {"content": list(blocks)}}:
            text = "\n".join(string(block.get("text")) or "" for block in records(blocks))
            # A stamp is cut to the minute, so it could date a prompt to before a pause began.
            talk.created = talk.created or _stamp(text)
            talk.said("user", _typed(text))
        case {"role": "assistant", "message": {"content": list(blocks)}}:
            for at, block in enumerate(records(blocks)):
                if block.get("type") == "text":
                    text = string(block.get("text")) or ""
                    talk.said("assistant", re.sub(r"(?m)^\[REDACTED\]$", "", text))
                elif block.get("type") == "tool_use":
                    _call(talk, f"{number} {at}", block)
        case {"type": "turn_ended"} | {"role": "system" | "tool"}:
            pass
        case _:
            talk.unknown("a row")


def _typed(text: str) -> str:
    text = without_tags(text, _INJECTED)
    _, opened, rest = text.partition("<user_query>")
    query, closed, _ = rest.rpartition("</user_query>")
    return query if opened and closed else text


def _call(talk: Conversation, id: str, block: Json) -> None:
    """With no result to go by, an edit is taken to have succeeded."""
    match block.get("name"), block.get("input"):
        case "Shell", {"command": str(command)}:
            talk.ran(id, command, exit=None)
        case "Write", {"path": str(path), "contents": str(new)}:
            talk.edited(id, path, new=new)
        case "StrReplace", {"path": str(path), "old_string": str(old), "new_string": str(new)}:
            talk.edited(id, path, old=old, new=new)
        case "ApplyPatch", given:
            talk.patched(id, string(given) or string(record(given).get("patch")) or "")


def _stamp(text: str) -> int | None:
    if found := re.search(_STAMP, text):
        month, day, year, hour, minute, half, sign, hours, minutes = found.groups()
        offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
        with suppress(ValueError):
            date = int(year), _MONTHS.index(month) + 1, int(day)
            clock = int(hour) % 12 + (12 if half == "P" else 0), int(minute)
            zone = timezone(-offset if sign == "-" else offset)
            return int(datetime(*date, *clock, tzinfo=zone).timestamp() * 1000)
    return None


def folder_named(name: str) -> str | None:
    """Cursor names a project by its path with dashes for punctuation, so the disk must tell."""
    if os.name == "nt":
        drive, _, rest = name.partition("-")
        return _search(f"{drive.upper()}:\\", _dashed(rest))
    return _search("/", _dashed(name))


def _dashed(name: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-")


def _search(folder: str, rest: str) -> str | None:
    try:
        names = sorted(os.listdir(folder))
    except OSError:
        return None
    for name in names:
        part, path = _dashed(name), os.path.join(folder, name)
        if part and part == rest and os.path.isdir(path):
            return path
        if part and rest.startswith(f"{part}-") and (found := _search(path, rest[len(part) + 1 :])):
            return found
    return None
