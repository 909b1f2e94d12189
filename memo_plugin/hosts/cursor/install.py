"""Registers Memo with Cursor."""

import sys
from pathlib import Path

from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import Draft
from memo_plugin.hosts.config.jsonc import Jsonc
from memo_plugin.hosts.config.splice import Config, Keys
from memo_plugin.model import Setup

#: Cursor documents no way to add context before an edit without refusing the edit.
_JOBS = (
    entries.Hook("start", "sessionStart", ""),
    entries.Hook("failed", "postToolUseFailure", "Shell"),
)


class _Hooks:
    """This is Cursor's ``hooks.json``, where an event lists its commands with no groups."""

    advice: tuple[str, ...] = ()

    def file(self) -> Path:
        return Path.home() / ".cursor" / "hooks.json"

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        with draft.editing(self.file(), Jsonc, "register Memo's hooks") as config:
            if setup.hooks and config.get(("version",)) is None:
                config.put(("version",), 1)
                config.trace.containers["version"] = None  # so that uninstalling takes it out
            for job, event, matcher in _JOBS:
                words = entries.hook_words(setup, job, host)
                hook = entries.hook_command(words, sys.platform, takes_args=False)
                found = _own(config, event)
                for keys in found:
                    config.put((*keys, "command"), hook["command"])
                if setup.hooks and not found:
                    hook["timeout"] = entries.HOOK_SECONDS
                    if matcher:
                        hook["matcher"] = matcher
                    config.put(("hooks", event, len(config.section(("hooks", event), list))), hook)

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), Jsonc, "remove Memo's hooks") as config:
            for hook in reversed(_JOBS):
                for keys in reversed(_own(config, hook.event)):
                    config.remove(keys)
            if "version" in config.trace.containers and not config.get(("hooks",)):
                config.remove(("version",))


def _own(config: Config, event: str) -> list[Keys]:
    return [
        ("hooks", event, at)
        for at, hook in enumerate(config.section(("hooks", event), list))
        if entries.HOOK_MODULE in str(hook)
    ]


HOST = Client(
    name="cursor",
    title="Cursor",
    signs=lambda: [Path.home() / ".cursor"],
    program="cursor",
    files=lambda: [Path.home() / ".cursor" / "mcp.json"],
    hooks=_Hooks(),
).host("cursor-vscode")
