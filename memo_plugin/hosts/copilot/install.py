"""Registers Memo with Copilot CLI."""

import sys
from pathlib import Path

from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import Draft
from memo_plugin.hosts.config.jsonc import Jsonc
from memo_plugin.hosts.config.splice import Config, Keys
from memo_plugin.hosts.readers.folders import chosen
from memo_plugin.model import Setup

_JOBS = (
    entries.Hook("start", "sessionStart", ""),
    entries.Hook("edit", "preToolUse", "edit|create|apply_patch|str_replace_editor"),
    entries.Hook("failed", "postToolUse", "bash|powershell"),
)


def _home() -> Path:
    return chosen("COPILOT_HOME") or Path.home() / ".copilot"


class _Hooks:
    """Copilot CLI loads every file in its hooks folder, so Memo has one of its own."""

    advice = ()

    def file(self) -> Path:
        return _home() / "hooks" / "memo.json"

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        shell = "powershell" if sys.platform == "win32" else "bash"
        with draft.editing(self.file(), Jsonc, "register Memo's hooks") as config:
            config.put(("version",), 1)
            for job, event, matcher in _JOBS:
                words = entries.hook_words(setup, job, host)
                command = entries.hook_command(words, sys.platform, takes_args=False)["command"]
                # A failed hook can deny an edit, and would fail if Memo's Python were removed.
                command += "; exit 0"
                found = _memos(config, event)
                for keys in found:
                    config.put((*keys, shell), command)
                if setup.hooks and not found:
                    hook = {"type": "command", shell: command, "timeoutSec": entries.HOOK_SECONDS}
                    at = len(config.section(("hooks", event), list))
                    config.put(
                        ("hooks", event, at), hook | ({"matcher": matcher} if matcher else {})
                    )

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), Jsonc, "remove Memo's hooks") as config:
            for job in reversed(_JOBS):
                for keys in reversed(_memos(config, job.event)):
                    config.remove(keys)
            if config.trace.created and not config.get(("hooks",)):
                config.remove(("version",))


def _memos(config: Config, event: str) -> list[Keys]:
    hooks = config.get(("hooks", event))
    listed = enumerate(hooks if isinstance(hooks, list) else [])
    return [("hooks", event, at) for at, hook in listed if entries.HOOK_MODULE in str(hook)]


HOST = Client(
    name="copilot",
    title="GitHub Copilot CLI",
    signs=lambda: [_home()],
    program="copilot",
    files=lambda: [_home() / "mcp-config.json"],
    fresh={"type": "local", "tools": ["*"]},
    hooks=_Hooks(),
).host("copilot-cli", "github-copilot-developer")
