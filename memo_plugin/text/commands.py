"""What is kept of a shell command that an agent ran."""

import re

from memo_plugin.model import MAX_COMMAND_CHARS

_RUNS_MEMO = (
    r"(?:^|[;&|(`\n])\s*(?:\w+=\S*\s+)*"
    r"(?:(?:uvx|uv|pipx|sudo|env|exec|time|timeout)\s+(?:(?:run|tool|\d\w*|--from\s+\S+|-\S+)\s+){0,6})?"
    r"""["']?(?:\S*[/\\])?memo(?:\.exe)?["']?(?:\s|$)|\s-m\s+memo_plugin\b"""
)


def command_text(command: str) -> str:
    """What is kept of a shell command. Nothing if it runs Memo, or a query would find itself."""
    return "" if runs_memo(command) else _shorten(command.strip())


def runs_memo(command: str) -> bool:
    start = command[: 4 * MAX_COMMAND_CHARS]
    return "memo" in start and re.search(_RUNS_MEMO, start) is not None


def _shorten(command: str) -> str:
    """Cut between words: redaction comes later, and would not recognise half a secret."""
    if len(command) <= MAX_COMMAND_CHARS:
        return command
    head = command[: MAX_COMMAND_CHARS + 1].partition("-----BEGIN")[0]
    while head and not head[-1].isspace():
        head = head[:-1]
    return head.rstrip()
