"""Whether a host would put a hook's question to a person.

A host with nobody to ask refuses the edit instead, so a question is sent only where it is sure.
"""

import os
from typing import Any

#: How Claude Code names the ways of starting it that have a person in front of them.
_ATTENDED = ("cli", "claude-vscode", "claude-desktop")


def can_ask(host: str, event: dict[str, Any]) -> bool:
    if host == "claude-code":
        attended = os.environ.get("CLAUDE_CODE_ENTRYPOINT") in _ATTENDED
        return attended and event.get("permission_mode") not in (None, "dontAsk")
    # Memo's own bridge asks there, and goes on if nobody can answer.
    return host == "dsh" and event.get("can_ask") is True
