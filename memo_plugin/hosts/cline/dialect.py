"""Translates the events of Cline's hooks, which run around every tool, and their answers."""

import json
from typing import Any

from memo_plugin.hosts.cline import tools


def event(moment: str, sent: dict[str, Any]) -> dict[str, Any]:
    told = {
        "session_id": (sent.get("sessionContext") or {}).get("rootSessionId") or sent.get("taskId"),
        "cwd": next(iter(sent.get("workspaceRoots") or ()), None),
    }
    if sent.get("parent_agent_id"):
        told["agent_id"] = sent.get("agent_id")
    match sent.get("tool_call") or sent.get("tool_result"):
        case {"name": "editor", "input": {"path": path} as given} if moment == "edit":
            # An insertion replaces nothing, whereas a missing old text means the whole file.
            old = given.get("old_text") or ("" if given.get("insert_line") else None)
            edit = {"file_path": path, "old_string": old, "new_string": given.get("new_text")}
            return told | {"tool_input": edit}
        case {"name": "apply_patch", "input": given} if moment == "edit":
            return told | {"tool_input": {"patch": tools.patch(given)}}
        case {"name": "run_commands", "input": given, "output": output}:
            for command, one in zip(tools.commands(given), tools.outcomes(output), strict=False):
                if one.exit:
                    failed = {"tool_input": {"command": command}, "error": one.output}
                    return told | failed | {"tool_name": "Bash"}
    return told


def answer(moment: str, sent: dict[str, Any], text: str) -> str:
    return json.dumps({"contextModification": text})
