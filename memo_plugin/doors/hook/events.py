"""What hosts send to the hooks that run before an edit and after a shell command.

VS Code runs the first before every tool, and Codex the second after every command, so this imports
next to nothing.
"""

import json
import os
import re
from contextlib import suppress
from typing import Any

_SHELLS = ("Bash", "PowerShell", "bash", "pwsh")
_EDITING_VERBS = ("edit", "write", "replace", "patch", "create")
#: How Claude Code begins a failure's text, and how DSH ends it.
_STATUS = re.compile(r"\AExit code -?\d+\n?|^\[exit code: -?\d+\]\Z|^\[stderr\]\n", re.MULTILINE)
#: Codex logs a command's end just before it runs the hook, so this much of the log is enough.
_TAIL_BYTES = 256 * 1024


def may_edit(event: dict[str, Any]) -> bool:
    """VS Code runs Claude Code's hooks whatever their matchers, and its reads name a file too."""
    tool = str(event.get("tool_name") or "").lower()
    return not tool or any(verb in tool for verb in _EDITING_VERBS)


def failure(event: dict[str, Any]) -> tuple[str, str] | None:
    """The command and its output, unless the event shows a success or is of another tool."""
    given = event.get("tool_input")
    command = given.get("command") if isinstance(given, dict) else None
    if event.get("tool_name") not in _SHELLS or not isinstance(command, str):
        return None
    if isinstance(error := event.get("error"), str):
        return None if event.get("is_interrupt") else (command, _STATUS.sub("", error))
    # Codex sends the bare output. Claude Code sends an object, and only after a success.
    output = event.get("tool_response")
    if not isinstance(output, str) or _logged_status(event) == 0:
        return None
    return command, output


def _logged_status(event: dict[str, Any]) -> object:
    """Codex's event has no exit status, but its rollout may."""
    path, call = event.get("transcript_path"), event.get("tool_use_id")
    if not (isinstance(path, str) and isinstance(call, str) and os.path.isfile(path)):
        return None
    with suppress(OSError, ValueError), open(path, "rb") as file:
        file.seek(max(0, os.path.getsize(path) - _TAIL_BYTES))
        for line in reversed(file.read(_TAIL_BYTES).splitlines()):
            if call.encode() in line and b'"exit_code"' in line:
                match json.loads(line):
                    case {"payload": {"item": {"exit_code": status}} | {"exit_code": status}}:
                        return status
    return None
