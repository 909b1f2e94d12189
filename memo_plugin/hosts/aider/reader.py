"""Reads Aider's history, which holds many sessions and has no ids and no times but their starts."""

import codecs
import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from zlib import crc32

from msgspec.structs import replace

from memo_plugin.errors import Invalid
from memo_plugin.hosts.aider.markdown import Replacement, passages, split_reply
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.jsonl import check_size
from memo_plugin.model import LASTING, UNKNOWN_SHAPE, Action, Json, Log, Message, Transcript

_START = re.compile(r"(?m)^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)[ \t]*$")
_SHELL = re.compile(r"(?s)(?:!|/run\s|/test\s|/(?=git\s))\s*(.+)")
_COMMIT = re.compile(r"Commit ([0-9a-f]{7,40}) (.+)")


def read(log: Log, path: Path, cursor: Json, cwd: str | None) -> Iterator[Transcript]:
    """Only the last session that was read, and those after it, are read again."""
    text = _text(path)
    starts = list(_START.finditer(text))
    offset, seen = cursor.get("offset", 0), cursor.get(LASTING, {})
    if _seal(text[:offset]) != cursor.get("seal"):
        offset = 0
    head = text[: starts[0].start()] if starts else text
    if not offset and (re.search("(?m)^#### ", head) if starts else head.strip()):
        problem = f"text that no `# aider chat started at` line opens {UNKNOWN_SHAPE}"
        yield Transcript(session="unopened", problems=[problem], cursor={LASTING: seen})
    names: set[str] = set()
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        if start.start() < offset:
            continue
        lines = text[start.end() : following.start() if following else None].split("\n")
        if lines[-1].startswith("####") and not lines[-1].endswith("  "):
            lines.pop()  # it is still being written
        name = _name(start[1], lines)
        while name in names:
            name += "+"
        names.add(name)
        talk = Conversation(name, cwd=cwd, created=_time(start[1]))
        _tell(talk, lines)
        readings = {LASTING: dict(seen)}
        ended = _time(following[1]) if following else log.modified
        transcript = talk.transcript(replace(log, modified=ended), readings, blank=True)
        if following:
            _date_early(transcript, ended)
        # A session that was over when first read gets the same times whenever it is read.
        if not following or len(readings[LASTING]) == len(seen):
            seen = readings[LASTING]
        transcript.cursor = {LASTING: seen}
        if not following:
            transcript.cursor |= {"offset": start.start(), "seal": _seal(text[: start.start()])}
        if transcript.messages or not following:
            yield transcript


def _text(path: Path) -> str:
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise Invalid("it is UTF-16, and must be saved as UTF-8", culprit=path)
    return path.read_text("utf-8-sig", "replace")


def _seal(text: str) -> int:
    return crc32(text.encode())


def _time(local: str) -> int:
    return int(datetime.fromisoformat(local).timestamp() * 1000)


def _name(started: str, lines: list[str]) -> str:
    """By its start and its lines up to the first prompt, which stay when a project is moved."""
    first = next((at for at, line in enumerate(lines) if line.startswith("#### ")), 0)
    opening = "".join("".join(lines[: first + 1]).split())
    return f"{re.sub('[-:]', '', started).replace(' ', '-')}-{_seal(opening):08x}"


def _date_early(transcript: Transcript, ended: int) -> None:
    """The next session may have begun weeks later, so its start is a bound and a poor guess."""
    entries: list[Message | Action] = [*transcript.messages, *transcript.actions]
    late = [one for one in entries if one.between and one.between[1] == ended]
    for offset, entry in enumerate(sorted(late, key=lambda one: one.time or 0)):
        assert entry.between
        entry.time = min(entry.between[0] + offset, ended)


def _tell(talk: Conversation, lines: list[str]) -> None:
    reply: list[str] = []
    blocks: list[Replacement] = []
    for number, (author, passage) in enumerate(passages(lines)):
        if author == "aider":
            for at, line in enumerate(passage):
                _notice(talk, f"{number}.{at}", line, blocks)
        elif author == "person":
            # In architect mode the plan is passed to the editing model, and logged as a prompt.
            if " ".join(passage).split() != " ".join(reply).split():
                _prompt(talk, str(number), "\n".join(passage))
        elif any(line.strip() for line in passage):
            reply = passage
            prose, blocks = split_reply(passage)
            talk.said("assistant", prose)


def _prompt(talk: Conversation, id: str, text: str) -> None:
    """``/ask`` and its like are skipped too: Aider logs their question again as a prompt."""
    if shell := _SHELL.fullmatch(text):
        talk.ran(id, shell[1], exit=None)
    elif not text.startswith(("/", "!")) and text != "<blank>":
        talk.said("user", text)


def _notice(talk: Conversation, id: str, line: str, blocks: list[Replacement]) -> None:
    if line.startswith("Applied edit to "):
        path = line.removeprefix("Applied edit to ")
        own = [block for block in blocks if block.path == path] or [Replacement(path, "", "")]
        for at, block in enumerate(own):
            talk.edited(f"{id}.{at}", path, old=block.old, new=block.new)
    elif line.startswith("Running "):
        talk.ran(id, line.removeprefix("Running "), exit=None)
    elif commit := _COMMIT.fullmatch(line):
        # Aider runs git itself, and reports the result in its own words. These are git's.
        talk.ran(id, "git commit", exit=0, output=f"[HEAD {commit[1]}] {commit[2]}")
