"""The MCP prompts, which put the host's own model to work."""

from collections.abc import Callable

from mcp import types

from memo_plugin.app import explained
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.model import Caller, Json
from memo_plugin.reminders import distilling, learning
from memo_plugin.service import Service
from memo_plugin.store import counts

_DISTILL = types.Prompt(
    name="distill",
    title="Distil a session into notes",
    description="Have the agent save a session's lasting decisions as notes, with their evidence.",
    arguments=[
        types.PromptArgument(
            name="sessionId",
            description="By default this session, or else the project's last",
            required=False,
        )
    ],
)
_LEARN = types.Prompt(
    name="learn",
    title="Learn your standing rules",
    description="Have the agent sift what you keep asking for, and save the rules that you choose.",
)
DECLARED = [_DISTILL, _LEARN]
_BEHIND = "\nThe logs are still being read, so the newest messages or sessions may be missing."


def answer(
    service: Service,
    name: str,
    arguments: Json,
    caller: Callable[[], Caller],
    cancelled: Callable[[], bool],
) -> types.GetPromptResult:
    prompt = next((one for one in DECLARED if one.name == name), None)
    if prompt is None:
        names = " and ".join(one.name for one in DECLARED)
        raise NotFound(f"There is no prompt {name[:80]!r}.", hint=f"There are {names}.")
    known = [one.name for one in prompt.arguments or ()]
    if unknown := sorted(arguments.keys() - known):
        taken = f"only `{'`, `'.join(known)}`" if known else "no arguments"
        raise Invalid(f"{name} takes {taken}, not {unknown[0][:80]!r}.", culprit=name)
    level = service.catch_up(cancelled) and not service.sync.failure
    with explained():
        context = service.engine.context(caller())
        if prompt is _LEARN:
            text = learning.prompt(context)
        else:
            text = distilling.prompt(context, arguments.get("sessionId", "").strip())
    text += "" if level else _BEHIND
    counts.add_served(context.home, f"{name} prompt", len(text))
    content = types.TextContent(type="text", text=text)
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])
