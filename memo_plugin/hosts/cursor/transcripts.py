"""Reads an agent transcript, which has no ids and no results, and times only in its prompts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from pathlib import Path

from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import record, records, string, without_tags
from memo_plugin.hosts.readers.folders import once_per_sync
from memo_plugin.hosts.readers.workspaces import workspace_roots
from memo_plugin.model import Json, Log, Transcript

_INJECTED = (
    "timestamp|attached_files|external_links|user_info|rules|git_status|system_reminder|"
    "open_and_recently_viewed_files|manually_attached_skills|image_files|additional_data|"
    "agent_transcripts|agent_skills|cursor_commands|hooks_context|system_notification"
)
#: How many folders of a path may have left nothing in its project's name.
_MOST_NAMELESS = 4
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_STAMP = (
    r"<timestamp>\w+, (\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)


def read(path: Path, log: Log, cursor: Json) -> Transcript:
    project = next(one.parent for one in path.parents if one.name == "agent-transcripts")
    parent = path.parent.parent.name if path.parent.name == "subagents" else None
    talk = Conversation(log.key, parent=parent)
    talk.cwd, talk.roots = once_per_sync(_folders, project)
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
    """What is within the query is the person's, whatever its tags."""
    for opening in re.finditer("<user_query>", text):
        query, closed, _ = text[opening.end() :].rpartition("</user_query>")
        # An attached file may hold the tag too, and then its element is still open.
        before = without_tags(text[: opening.start()], _INJECTED)
        if closed and not re.search(f"(?m)^<({_INJECTED})[ >]", before):
            return query
    return without_tags(text, _INJECTED)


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


def _folders(project: Path) -> tuple[str | None, list[str]]:
    """A transcript's ``cwd`` and ``roots``.

    Cursor names a project by its path, with dashes for all but ASCII's letters and digits. So the
    disk must tell, and several paths may fit.
    """
    drive, _, rest = project.name.partition("-")
    top, name = (f"{drive.upper()}:\\", rest) if os.name == "nt" else ("/", project.name)
    reached = list(_search(top, _dashed(name)))
    fitting = [path for path, left in reached if not left]
    if folders := [path for path in fitting if os.path.isdir(path)]:
        first, *others = folders
        is_repository = os.path.exists(os.path.join(first, ".git"))
        if all(is_repository and Path(other).is_relative_to(first) for other in others):
            return first, others
        return None, folders
    if fitting and (roots := workspace_roots(fitting[0])):
        return roots[0], roots[1:]
    # The folder is gone. These guesses place the chat nowhere, but an exclusion still holds.
    path, left = min(reached, key=lambda pair: len(pair[1]))
    return None, [os.path.join(path, left), os.path.join(path, *left.split("-"))]


def _dashed(name: str) -> str:
    return re.sub("[^A-Za-z0-9]+", "-", name).strip("-")


def _search(path: str, rest: str, nameless: int = _MOST_NAMELESS) -> Iterator[tuple[str, str]]:
    """Each path whose dashed name begins the wanted one, and what is left of that."""
    yield path, rest
    try:
        names = sorted(os.listdir(path))
    except OSError:
        return
    for name in names:
        part, inner = _dashed(name), os.path.join(path, name)
        if part and f"{rest}-".startswith(f"{part}-"):
            yield from _search(inner, rest[len(part) + 1 :], nameless)
        elif not part and nameless and os.path.isdir(inner):
            yield from _search(inner, rest, nameless - 1)
