"""Translates the events and answers of Cursor's hooks."""

import json
import os
from typing import Any


def event(moment: str, sent: dict[str, Any]) -> dict[str, Any]:
    # A user's hooks run in Cursor's own folder, so the process's says nothing.
    roots = sent.get("workspace_roots") or [None]
    return {
        "session_id": sent.get("conversation_id") or sent.get("session_id"),
        "cwd": sent.get("cwd") or os.environ.get("CURSOR_PROJECT_DIR") or roots[0],
        "tool_name": "Bash" if sent.get("tool_name") == "Shell" else None,
        "tool_input": sent.get("tool_input"),
        "error": sent.get("error_message"),
        "is_interrupt": sent.get("is_interrupt") or sent.get("failure_type") == "permission_denied",
    }


def answer(moment: str, sent: dict[str, Any], text: str) -> str:
    return json.dumps({"additional_context": text})
