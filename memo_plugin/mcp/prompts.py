"""The MCP prompts, which put the host's own model to work."""

from collections.abc import Callable

from memo_plugin.app import explained
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.mcp.declarations import PROMPTS
from memo_plugin.model import Caller, Json
from memo_plugin.service import Service
from memo_plugin.store import counts

_BEHIND = "\nThe logs are still being read, so the newest messages or sessions may be missing."


def text(
    service: Service,
    name: str,
    arguments: Json,
    caller: Callable[[], Caller],
    cancelled: Callable[[], bool],
) -> str:
    from memo_plugin.reminders import distilling, learning  # most servers are asked for neither

    declared = {prompt["name"]: prompt for prompt in PROMPTS}
    if name not in declared:
        names = " and ".join(declared)
        raise NotFound(f"There is no prompt {name[:80]!r}.", hint=f"There are {names}.")
    known = [one["name"] for one in declared[name].get("arguments", ())]
    if unknown := sorted(arguments.keys() - known):
        taken = f"only `{'`, `'.join(known)}`" if known else "no arguments"
        raise Invalid(f"{name} takes {taken}, not {unknown[0][:80]!r}.", culprit=name)
    if not all(isinstance(value, str) for value in arguments.values()):
        raise Invalid(f"The arguments of {name} must be strings.", culprit=name)
    level = service.catch_up(cancelled) and not service.sync.failure
    with explained():
        context = service.engine.context(caller())
        if name == "learn":
            prompt = learning.prompt(context)
        else:
            prompt = distilling.prompt(context, arguments.get("sessionId", "").strip())
    prompt += "" if level else _BEHIND
    counts.add_served(context.home, f"{name} prompt", len(prompt))
    return prompt
