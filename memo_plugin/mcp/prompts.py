"""The prompts that a person can pick in the client."""

from collections.abc import Callable

from mcp import types

from memo_plugin.app import explained
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.model import Caller, Json
from memo_plugin.reminders import distilling
from memo_plugin.service import Service
from memo_plugin.store import served

DISTILL = types.Prompt(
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
_BEHIND = "\nThe logs are still being read, so the newest messages or sessions may be missing."


def answer(
    service: Service,
    name: str,
    arguments: Json,
    caller: Callable[[], Caller],
    cancelled: Callable[[], bool],
) -> types.GetPromptResult:
    if name != DISTILL.name:
        raise NotFound(
            f"There is no prompt {name[:80]!r}.", hint=f"The only one is {DISTILL.name}."
        )
    if unknown := sorted(arguments.keys() - {"sessionId"}):
        raise Invalid(
            f"{DISTILL.name} takes only `sessionId`, not {unknown[0][:80]!r}.", culprit=DISTILL.name
        )
    level = service.catch_up(cancelled) and not service.sync.failure
    with explained():
        context = service.engine.context(caller())
        text = distilling.prompt(context, arguments.get("sessionId", "").strip())
    text += "" if level else _BEHIND
    served.add(context.home, f"{DISTILL.name} prompt", len(text))
    content = types.TextContent(type="text", text=text)
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])
