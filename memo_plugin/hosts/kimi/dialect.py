"""Kimi Code's hooks. Only the one that follows a prompt can add text, so it gives the brief."""

import glob
import json
import mmap
import os
from typing import Any

# The quotes within a logged text are escaped, so no text can pass for one of these rows.
_PROMPT = b'"type":"turn.prompt"'
_COMPACTION = b'"type":"context.apply_compaction"'
_CLEARING = b'"type":"context.clear"'


def event(moment: str, sent: dict[str, Any]) -> dict[str, Any] | None:
    """A start, if this prompt is the first of its session or since the context was emptied."""
    prompt, compaction, clearing = _last_rows(str(sent.get("session_id")))
    if prompt > max(compaction, clearing):
        return None
    return sent | {"source": "compact" if compaction > clearing else "startup"}


def answer(moment: str, sent: dict[str, Any], text: str) -> str:
    return json.dumps({"message": text})


def _last_rows(session: str) -> tuple[int, int, int]:
    """Where in the session's log each kind of row last stands, or -1."""
    root = os.path.expanduser(os.environ.get("KIMI_CODE_HOME") or "~/.kimi-code")
    pattern = f"{glob.escape(root)}/sessions/*/{glob.escape(session)}/agents/main/wire.jsonl"
    for path in filter(os.path.getsize, glob.glob(pattern)):
        with open(path, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as log:
            return log.rfind(_PROMPT), log.rfind(_COMPACTION), log.rfind(_CLEARING)
    return -1, -1, -1
