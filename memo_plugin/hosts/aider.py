"""Aider, whose history is one Markdown file at the top of each working tree.

It holds many sessions, with no ids and no times but their starts. Aider has no MCP client and no
hooks, so setup can only say what works without them.
"""

import codecs
import os
import re
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby, takewhile
from pathlib import Path
from typing import Literal
from zlib import crc32

from msgspec import Struct
from msgspec.structs import replace

from memo_plugin.errors import Invalid
from memo_plugin.hosts.config.client import installed
from memo_plugin.hosts.readers import undated
from memo_plugin.hosts.readers.conversation import Conversation, outline
from memo_plugin.hosts.readers.folders import log_of
from memo_plugin.hosts.readers.jsonl import check_size
from memo_plugin.model import (
    LASTING,
    UNKNOWN_SHAPE,
    Action,
    Host,
    Json,
    Log,
    Message,
    Plan,
    Source,
    Transcript,
)

_NAME = ".aider.chat.history.md"

_START = r"(?m)^# aider chat started at (\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)[ \t]*$"
_SHELL = r"(?s)(?:!|/run\s|/test\s|/(?=git\s))\s*(.+)"
_COMMIT = r"Commit ([0-9a-f]{7,40}) (.+)"

_Author = Literal["person", "aider", "model"]

_BREAK = "  "
_OPENING = r"```|<(?:source|code|pre|codeblock|sourcecode)>"
_CLOSING = r"(?:`{3,}|</(?:source|code|pre|codeblock|sourcecode)>)\s*$"

_ADVICE = [
    "Aider has no MCP client and no hooks, so there is nothing to register.",
    "Memo reads .aider.chat.history.md in every project that it knows or is used in. "
    "To add another project, run `memo sync` there once.",
    "To recall in Aider, type `/run memo search WORDS` and add the output to the chat.",
]


class _Replacement(Struct):
    """One SEARCH/REPLACE block of a reply."""

    path: str
    old: str
    new: str


def _logs(path: Path) -> list[Log]:
    """This source's "folder" is the file itself, since that is what Aider's variable names."""
    os.stat(path)
    log = log_of(path, str(path))
    return [log] if log else []


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    """Only the last session that was read, and those after it, are read again."""
    assert log.path
    # A file that was moved elsewhere does not tell which project it is about.
    text, cwd = _text(log.path), str(log.path.parent) if log.path.name == _NAME else None
    starts = list(re.finditer(_START, text))
    offset, seen = cursor.get("offset", 0), cursor.get(LASTING, {})
    if _seal(text[:offset]) != cursor.get("seal"):
        offset = 0
    head = text[: starts[0].start()] if starts else text
    if not offset and (re.search("(?m)^#### ", head) if starts else head.strip()):
        problem = f"text that no `# aider chat started at` line opens {UNKNOWN_SHAPE}"
        yield Transcript(session="unopened", problems=[problem], cursor={LASTING: seen})
    names: set[str] = set()
    foreign = _brought(log.path)
    for start, following in zip(starts, [*starts[1:], None], strict=False):
        if start.start() < offset:
            continue
        lines = text[start.end() : following.start() if following else None].split("\n")
        del lines[_finished(lines) :]
        name, former = (_unused(one, names) for one in _names(start[1], lines))
        seen = undated.renamed(seen, former, name)
        talk = Conversation(name, cwd=cwd, created=_time(start[1]))
        if start[1] not in foreign:
            _tell(talk, lines)
        readings = {LASTING: dict(seen)}
        ended = _time(following[1]) if following else log.modified
        transcript = talk.transcript(replace(log, modified=ended), readings, blank=True)
        transcript.former = former
        if following:
            _date_early(transcript, ended)
        # A session that was over when first read gets the same times whenever it is read.
        if not following or len(readings[LASTING]) == len(seen):
            seen = readings[LASTING]
        transcript.cursor, transcript.foreign = {LASTING: seen}, start[1] in foreign
        if not following:
            transcript.cursor |= {"offset": start.start(), "seal": _seal(text[: start.start()])}
        if transcript.messages or transcript.foreign or not following:
            yield transcript


def _brought(path: Path) -> set[str]:
    """The starts of the sessions that git brought here."""
    from memo_plugin.hosts.readers import provenance  # it loads git's runner

    found = (re.match(_START, line.lstrip("\ufeff")) for line in provenance.brought_lines(path))
    return {start[1] for start in found if start}


def _text(path: Path) -> str:
    check_size(path.stat().st_size)
    with path.open("rb") as file:
        if file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
            raise Invalid("it is UTF-16, and must be saved as UTF-8", culprit=path)
    return path.read_text("utf-8-sig", "replace")


def _finished(lines: list[str]) -> int:
    """How many lines there are before a prompt or a notice that is still being written."""
    if not lines[-1] or lines[-1].endswith(_BREAK):
        return len(lines)
    if lines[-1].startswith("####"):
        return len(lines) - 1
    last = [*takewhile(lambda line: line and not line.endswith(_BREAK), reversed(lines))]
    return len(lines) - len(last) if last[-1].startswith(">") else len(lines)


def _seal(text: str) -> int:
    return crc32(text.encode())


def _time(local: str) -> int:
    return int(datetime.fromisoformat(local).timestamp() * 1000)


def _names(started: str, lines: list[str]) -> tuple[str, str]:
    """By its start and its lines up to the first prompt, which stay when a project is moved.

    The second is the former name, whose checksum would confirm a guess at a secret in that prompt.
    """
    first = next((at for at, line in enumerate(lines) if line.startswith("#### ")), 0)
    opening = "".join("".join(lines[: first + 1]).split())
    start = re.sub("[-:]", "", started).replace(" ", "-")
    return f"{start}-{outline(opening)}", f"{start}-{_seal(opening):08x}"


def _unused(name: str, taken: set[str]) -> str:
    while name in taken:
        name += "+"
    taken.add(name)
    return name


def _date_early(transcript: Transcript, ended: int) -> None:
    """The next session may have begun weeks later, so its start is a bound and a poor guess."""
    entries: list[Message | Action] = [*transcript.messages, *transcript.actions]
    late = [one for one in entries if one.between and one.between[1] == ended]
    for offset, entry in enumerate(sorted(late, key=lambda one: one.time or 0)):
        assert entry.between
        entry.time = min(entry.between[0] + offset, ended)


def _tell(talk: Conversation, lines: list[str]) -> None:
    reply: list[str] = []
    blocks: list[_Replacement] = []
    passages = list(_passages(lines))
    for number, (author, passage) in enumerate(passages):
        if author == "aider":
            for at, line in enumerate(passage):
                _notice(talk, f"{number}.{at}", line, blocks)
        elif author == "person":
            # In architect mode the plan is passed to the editing model, and logged as a prompt.
            if " ".join(passage).split() != " ".join(reply).split():
                _prompt(talk, str(number), "\n".join(passage), _is_answered(passages, number))
        elif any(line.strip() for line in passage):
            reply = passage
            prose, blocks = _split_reply(passage)
            talk.said("assistant", prose)


def _is_answered(passages: list[tuple[_Author, list[str]]], number: int) -> bool:
    later = (one for one, lines in passages[number + 1 :] if one != "aider" and any(lines))
    return next(later, None) == "model"


def _prompt(talk: Conversation, id: str, text: str, answered: bool) -> None:
    """``/ask`` and its like have no answer: Aider logs their question again as a prompt."""
    if shell := re.fullmatch(_SHELL, text):
        talk.ran(id, shell[1], exit=None)
    elif (answered or not text.startswith(("/", "!"))) and text != "<blank>":
        talk.said("user", text)


def _notice(talk: Conversation, id: str, line: str, blocks: list[_Replacement]) -> None:
    if line.startswith("Applied edit to "):
        path = line.removeprefix("Applied edit to ")
        own = [block for block in blocks if block.path == path] or [_Replacement(path, "", "")]
        for at, block in enumerate(own):
            talk.edited(f"{id}.{at}", path, old=block.old, new=block.new)
    elif line.startswith("Running "):
        talk.ran(id, line.removeprefix("Running "), exit=None)
    elif commit := re.fullmatch(_COMMIT, line):
        # Aider runs git itself, and reports the result in its own words. These are git's.
        talk.ran(id, "git commit", exit=0, output=f"[HEAD {commit[1]}] {commit[2]}")


def _passages(lines: list[str]) -> Iterator[tuple[_Author, list[str]]]:
    """Each run of lines by one author, without its prefixes.

    Aider puts ``#### `` before the person's lines and ``> `` before its own, and writes the model's
    as they are. The model uses those prefixes too, but only Aider ends such lines with two spaces.
    """
    intact = any(line.startswith(("#### ", "> ")) and line.endswith(_BREAK) for line in lines)
    authors = _by_breaks(lines) if intact else _by_fences(lines)
    for author, run in groupby(zip(authors, lines, strict=True), key=lambda pair: pair[0]):
        prefix = {"person": "####", "aider": ">"}.get(author)
        texts = (line for _, line in run)
        yield author, [_unprefixed(line, prefix) if prefix else line for line in texts]


def _unprefixed(line: str, prefix: str) -> str:
    return line.removeprefix(prefix).removeprefix(" ").rstrip()


def _by_breaks(lines: list[str]) -> Iterator[_Author]:
    """A notice of several lines has the prefix on its first, and the break on its last."""
    reaches_break = [False] * (len(lines) + 1)
    for at in reversed(range(len(lines))):
        reaches_break[at] = lines[at].endswith(_BREAK) or bool(lines[at] and reaches_break[at + 1])
    author: _Author = "model"
    unfinished = False
    for at, line in enumerate(lines):
        if line.startswith("####") and line[4:5] == " " and line.endswith(_BREAK):
            author = "person"
        elif unfinished or (line.startswith(">") and (author != "model" or reaches_break[at])):
            author = "aider"
        else:
            author = "model"
        unfinished = author == "aider" and not line.endswith(_BREAK)
        yield author


def _by_fences(lines: list[str]) -> Iterator[_Author]:
    """An editor has trimmed the lines, so every prefix outside of code is taken for Aider's."""
    fenced = False
    for line in lines:
        prefix = None if fenced else line.partition(" ")[0]
        yield "person" if prefix == "####" else "aider" if prefix == ">" else "model"
        fenced = not re.match(_CLOSING, line) if fenced else bool(re.match(_OPENING, line))


def _split_reply(lines: list[str]) -> tuple[str, list[_Replacement]]:
    """A reply's prose, and its edits, whose code other hosts keep in tool calls."""
    prose: list[str] = []
    found: list[_Replacement] = []
    start = divider = end = -1
    for at, line in enumerate(lines):
        if found and at == end + 1 and re.match(_CLOSING, line):
            continue
        prose.append(line)
        if re.fullmatch(r"<{5,9} SEARCH\s*", line):
            start, divider = at, -1
        elif start >= 0 > divider and re.fullmatch(r"={5,9}\s*", line):
            divider = at
        elif divider >= 0 and re.fullmatch(r">{5,9} REPLACE\s*", line):
            del prose[start - at - 1 :]
            path = _take_path(prose) or (found[-1].path if found else "")
            old, new = "\n".join(lines[start + 1 : divider]), "\n".join(lines[divider + 1 : at])
            found.append(_Replacement(path, old, new))
            start, divider, end = -1, -1, at
    return "\n".join(prose), found


def _take_path(prose: list[str]) -> str:
    """The file is named just before a block's fence, or just after. The fence is removed."""
    for at in range(max(0, len(prose) - 2), len(prose)):
        if re.match(_OPENING, prose[at]):
            del prose[at]
            break
    return prose[-1].strip("`*#: ") if prose else ""


SOURCE = Source(
    name="aider",
    folder=f"~/{_NAME}",
    variable="AIDER_CHAT_HISTORY_FILE",
    in_project=_NAME,
    logs=_logs,
    read=_read,
    version=2,
    # The file goes with a clone or a worktree, or by `git clean`, when nobody means to forget.
    expires=True,
    resume=("aider", "--restore-chat-history"),
)


HOST = Host(
    name="aider",
    title="Aider",
    present=lambda: installed([Path.home() / ".aider"], "aider"),
    install=lambda setup: Plan(advice=_ADVICE),
    uninstall=lambda setup: Plan(),
)
