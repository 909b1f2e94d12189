"""What every host's reader needs: shell commands, paths, and the text that hosts inject."""

import ntpath
import posixpath
import re
from typing import Any

from memo_plugin.model import MAX_COMMAND_CHARS

#: The element that holds the text of Memo's own hooks.
RECALL_TAG = "memo-recall"

_RUNS_MEMO = (
    r"(?:^|[;&|(`\n])\s*(?:\w+=\S*\s+)*"
    r"(?:(?:uvx|uv|pipx|sudo|env|exec|time|timeout)\s+(?:(?:run|tool|\d\w*|--from\s+\S+|-\S+)\s+){0,6})?"
    r"""["']?(?:\S*[/\\])?memo(?:\.exe)?["']?(?:\s|$)|\s-m\s+memo_plugin\b"""
)


def command_text(command: str) -> str:
    """What is kept of a shell command. Nothing if it runs Memo, or a query would find itself."""
    if re.search(_RUNS_MEMO, command[: 4 * MAX_COMMAND_CHARS]):
        return ""
    return _shorten(command.strip())


def _shorten(command: str) -> str:
    """Cut between words: redaction comes later, and would not recognise half a secret."""
    if len(command) <= MAX_COMMAND_CHARS:
        return command
    head = command[: MAX_COMMAND_CHARS + 1].partition("-----BEGIN")[0]
    while head and not head[-1].isspace():
        head = head[:-1]
    return head.rstrip()


def absolute(path: str, base: str | None) -> str | None:
    """Resolve by the rules of the system that wrote the log, which may not be this one."""
    paths = ntpath if ntpath.splitdrive(base or path)[0] else posixpath
    path = paths.normpath(paths.join(base or "", path))
    return path if paths.isabs(path) else None


def string(value: Any) -> str | None:
    return value if isinstance(value, str) and value else None


def without(text: str, tags: str) -> str:
    """Remove the elements whose names match ``tags``.

    Hosts begin them on a line of their own or right after another. A tag within a sentence, or
    one that is never closed, is a person's mention of it.
    """
    if "<" not in text:
        return text.strip()
    kept, at = [], 0
    unclosed = set()
    for found in re.finditer(rf"<({tags})(?: [^<>\n]{{0,500}})?>", text):
        start, name = found.start(), found[1]
        if start < at or name in unclosed:
            continue
        before = text[max(at, start - 80) : start].rstrip(" \t")
        if before and not before.endswith("\n"):
            continue
        if (end := text.find(f"</{name}>", start)) < 0:
            unclosed.add(name)
            continue
        kept.append(text[at:start])
        at = end + len(name) + 3
    return "".join([*kept, text[at:]]).strip()
