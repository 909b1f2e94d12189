"""Takes the words, the commands and the edited files out of Codex's wrappings."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec

from memo_plugin.formats.commands import command_text
from memo_plugin.formats.fields import string
from memo_plugin.formats.injected import RECALL_TAG, without

_INJECTED = (
    rf"{RECALL_TAG}|environment_context|user_instructions|skill|user_shell_command|turn_aborted"
    r"|subagent_notification|hook_prompt|user_action|oai-mem-citation"
    r"|heartbeat|recommended_plugins|external_codex_apps_open_page|[\w-]+[_-]context"
)
_NOTICES = ("# AGENTS.md instructions", "<permissions instructions>")
_REQUEST = r"(?m)^## My request(?: for Codex)?:"
#: A comment that the person typed on a diff or a page. It runs to the next heading.
_COMMENT = r"(?ms)^Comment:[ \t]*\n?(.*?)(?=^#{1,2} |\Z)"
_COMMENTED = r"(?ms)^# (?:Diff|Browser) comments:\n(.*?)(?=^# [^\n]{1,80}:$|\Z)"
_ANNOTATIONS = r"(?s)<response-annotations>(.*?)</response-annotations>"
_SUMMARY_START = r"\AAnother language model started to solve this problem[^\n]*"
_PATCHED = "Success. Updated the following files:\n"


def parts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    kinds = ("input_text", "output_text", "text", "Text")
    return [part["text"] for part in content if part["type"] in kinds]


def is_context(part: str) -> bool:
    """Whether a part of what the model saw as a prompt is the host's. It is always wrapped."""
    part = part.strip()
    return part.startswith(_NOTICES) or (part.startswith("<") and part.endswith(">"))


def typed(text: str) -> str:
    """Editors put their open files and attachments before the request."""
    text = without(text, _INJECTED)
    if text.startswith(("# ", "## My request", "## Referenced ")):
        preamble, *request = re.split(_REQUEST, text, maxsplit=1)
        if request:
            parts = (part.strip() for part in (*_comments(preamble), *request))
            text = "\n\n".join(filter(None, parts))
    return "" if text.startswith(f"<{RECALL_TAG}>") else text


def _comments(preamble: str) -> Iterator[str]:
    """What the person typed into the app's context: on diffs, on pages and on earlier replies."""
    for section in re.findall(_COMMENTED, preamble):
        yield from re.findall(_COMMENT, section)
    if found := re.search(_ANNOTATIONS, preamble):
        with suppress(msgspec.DecodeError, RecursionError):
            for item in msgspec.json.decode(found[1], type=list[dict[str, Any]]):
                yield string(item.get("annotation") or item.get("comment")) or ""


def prose(text: str) -> str:
    return without(text, "oai-mem-citation")


def summary(text: str) -> str:
    return without(re.sub(_SUMMARY_START, "", text), _INJECTED)


def command(arguments: Any) -> str:
    """A shell call's command, from its arguments as an object or as JSON."""
    given = _decoded(arguments)
    match given.get("cmd") or given.get("command"):
        case str(script) | [_, "-c" | "-lc" | "-Command", str(script)]:
            pass
        case [*words] if all(isinstance(word, str) for word in words):
            script = shlex.join(words)
        case _:
            return ""  # the model's slip, which the host refused to run
    return "" if script.lstrip().startswith("apply_patch") else command_text(script)


def patched(output: Any) -> list[str]:
    """The files that a tool's output says a patch has changed."""
    if not isinstance(output, str) or _PATCHED[:-1] not in output[:300]:
        return []
    text = _decoded(output).get("output", output)
    before, _, listed = str(text).partition(_PATCHED)
    if before and not before.endswith("Output:\n"):
        return []
    return re.findall(r"(?m)^[AMD] (.+)\n", listed)


def _decoded(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        with suppress(msgspec.DecodeError, RecursionError):
            value = msgspec.json.decode(value)
    return value if isinstance(value, dict) else {}
