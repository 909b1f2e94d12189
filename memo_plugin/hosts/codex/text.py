"""Takes the words and the commands out of Codex's wrappings."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec

from memo_plugin.hosts.readers.fields import RECALL_TAG, WRAPPER_TAG, string, without_tags
from memo_plugin.text.commands import command_text

_INJECTED = (
    rf"{RECALL_TAG}|{WRAPPER_TAG}|user_instructions|user_shell_command|turn_aborted|codex_delegation"
    r"|subagent_notification|hook_prompt|user_action|oai-mem-citation|recommended_plugins"
    r"|external_codex_apps_open_page|(?:environment|ide|app|in-app-browser|goal|codex\w*)[_-]context"
    r"|skill(?=>\s*<name>)|heartbeat(?=>\s*<)"
)
#: Any other context of an editor's is known by the heading that follows it.
_CONTEXT = r"[\w-]+[_-]context"
_NOTICES = ("# AGENTS.md instructions", "<permissions instructions>")
_REQUEST = r"(?m)^## My request(?: for Codex)?:"
#: A comment that the person typed on a diff or a page. It runs to the next heading.
_COMMENT = r"(?ms)^Comment:[ \t]*\n?(.*?)(?=^#{1,2} |\Z)"
_COMMENTED = r"(?ms)^# (?:Diff|Browser) comments:\n(.*?)(?=^# [^\n]{1,80}:$|\Z)"
_ANNOTATIONS = r"(?s)<response-annotations>(.*?)</response-annotations>"
_SUMMARY_START = r"\AAnother language model started to solve this problem[^\n]*"
#: How the app and the terminal begin a prompt that is the plan which the person approved.
PLAN_LEADS = ("PLEASE IMPLEMENT THIS PLAN:\n", "A previous agent produced the plan below")
#: Marks where a copy of a rollout, made for sharing, has had a long text cut.
CUT = "[...]"


def parts(content: Any) -> list[str]:
    if isinstance(content, str):
        return [content]
    kinds = ("input_text", "output_text", "text", "Text")
    return [part["text"] for part in content if part["type"] in kinds]


def is_context(part: str) -> bool:
    """Whether a part of what the model saw as a prompt is the host's.

    That is always wrapped. An element of one word, such as ``<goal>``, is a person's.
    """
    part = part.strip()
    wrapped = part.startswith("<") and part.endswith(">")
    return part.startswith(_NOTICES) or (wrapped and not re.match(r"<[A-Za-z]+>.", part, re.S))


def typed(text: str) -> str:
    """Editors put their open files and attachments before the request."""
    text = without_tags(text, _INJECTED)
    if request := re.search(_REQUEST, text):
        text = (
            f"{without_tags(text[: request.start()], _CONTEXT)}\n{text[request.start() :]}".strip()
        )
    if text.startswith(("# ", "## My request", "## Referenced ")):
        preamble, *asked = re.split(_REQUEST, text, maxsplit=1)
        if asked:
            parts = (part.strip() for part in (*_comments(preamble), *asked))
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
    return without_tags(text, "oai-mem-citation")


def summary(text: str) -> str:
    return without_tags(re.sub(_SUMMARY_START, "", text), _INJECTED)


def command(arguments: Any) -> str:
    """What is kept as a shell call's message."""
    whole = script(arguments)
    return "" if whole.lstrip().startswith("apply_patch") else command_text(whole)


def script(arguments: Any) -> str:
    """A shell call's whole command, from its arguments as an object or as JSON."""
    given = decoded(arguments)
    match given.get("cmd") or given.get("command"):
        case str(whole) | [_, "-c" | "-lc" | "-Command", str(whole)]:
            return whole
        case [*words] if all(isinstance(word, str) for word in words):
            return shlex.join(words)
    return ""  # the model's slip, which the host refused to run


def folder(value: Any) -> str | None:
    """An event's folder, which newer versions give as a URL."""
    name = string(value)
    if name and name.startswith("file:///"):
        return re.sub(r"^/(?=[A-Za-z]:)", "", unquote(name.removeprefix("file://")))
    return name


def decoded(value: Any) -> dict[str, Any]:
    """An object, or one in JSON, which may have been cut inside a string."""
    if isinstance(value, str):
        for attempt in _mendings(value):
            with suppress(msgspec.DecodeError, RecursionError):
                return msgspec.json.decode(attempt, type=dict)
    return value if isinstance(value, dict) else {}


def _mendings(text: str) -> Iterator[str]:
    yield text
    head, cut, tail = text.rpartition(CUT)
    if not cut:
        return
    # The cut may have split an escape on either side, or a pair of them.
    head = head.rstrip()
    head = head[:-16] + re.sub(r"(?:\\+(?:u[0-9a-fA-F]{0,4})?)+$", "", head[-16:])
    for rest in (tail.lstrip(), tail.lstrip()[1:], '"}', '"]}', "}"):
        yield f"{head}{CUT}{rest}"
