"""Translates between Copilot CLI's hooks and Memo's."""

import json
import re
from contextlib import suppress
from typing import Any

#: Ends what a shell tool returns. The call counts as a success whatever the status is.
_STATUS = re.compile(r"\n?<(?:shellId: [^<>\n]* completed|exited) with exit code (-?\d+)>\s*\Z")


def ending(text: str) -> tuple[str, int | None]:
    """A shell tool's result as the command's output, and its exit status if it has ended."""
    found = _STATUS.search(text, max(0, len(text) - 200))
    return (text[: found.start()], int(found[1])) if found else (text, None)


def event(moment: str, sent: dict[str, Any]) -> dict[str, Any]:
    arguments = sent.get("toolArgs")
    if isinstance(arguments, str):
        with suppress(ValueError):  # a patch is plain text
            arguments = json.loads(arguments)
    if isinstance(arguments, dict) and "file_text" in arguments:
        arguments = arguments | {"content": arguments["file_text"]}
    told = sent | {"tool_input": arguments}
    if moment == "failed" and sent.get("toolName") in ("bash", "powershell"):
        output, status = ending(sent["toolResult"]["textResultForLlm"])
        if status:
            told |= {"tool_name": "Bash", "error": output}
    return told


def answer(moment: str, sent: dict[str, Any], text: str) -> str:
    return json.dumps({"additionalContext": text})
