"""Registers Memo with Kimi Code and with Kimi CLI."""

import re
import sys
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import Draft
from memo_plugin.hosts.config.splice import Config, Keys, add_lines, cut_lines
from memo_plugin.hosts.config.toml import Toml
from memo_plugin.hosts.readers.folders import chosen
from memo_plugin.model import Setup

#: A hook's header, the blank line above it and the lines of its keys.
_TABLE = re.compile(
    r"(?m)^(?:\r?\n)?[ \t]*\[\[ *hooks *\]\].*\n?(?:(?:[ \t]*(?:#.*)?\r?\n)*[ \t]*\w+ *=.*\n?)*"
)


def _folder() -> Path:
    return chosen("KIMI_CODE_HOME") or Path.home() / ".kimi-code"


def _cli_folder() -> Path:
    return chosen("KIMI_SHARE_DIR") or Path.home() / ".kimi"


class _HookList(Toml):
    """Adds and cuts whole items of ``hooks``, which is ``[[hooks]]`` tables or an inline list."""

    def _insert(self, keys: Keys, value: Any) -> str:
        if len(keys) > 2:
            return super()._insert(keys, value)
        hook = value[0] if isinstance(value, list) else value
        document = tomlkit.parse(self.text)
        if isinstance(listed := document.get("hooks"), Array):
            table = tomlkit.inline_table()
            table.update(hook)
            listed.append(table)
            return document.as_string()
        lines = ["[[hooks]]", *tomlkit.dumps(hook).removesuffix("\n").split("\n")]
        lines = ["", *lines] if self.text else lines
        return add_lines(self.text, len(self.text), lines, self.newline)

    def _cut(self, keys: Keys) -> str:
        document, at = tomlkit.parse(self.text), int(keys[1])
        if isinstance(listed := document.get("hooks"), Array):
            del listed[at]
            return document.as_string()
        tables = list(_TABLE.finditer(self.text))
        # An unchanged text is refused as an edit that cannot be made safely.
        return cut_lines(self.text, *tables[at].span()) if at < len(tables) else self.text


class _Hooks:
    advice = (
        "Kimi Code lets a hook add text only to a prompt. So Memo gives its brief with the first "
        "prompt, and no warning before an edit or hint after a failure.",
    )

    @staticmethod
    def file() -> Path:
        return _folder() / "config.toml"

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        words = entries.hook_words(setup, "start", host)
        command = entries.hook_command(words, sys.platform, takes_args=False)["command"]
        with draft.editing(self.file(), _HookList, "register Memo's hook") as config:
            count, found = len(config.section(("hooks",), list)), _memos(config)
            for at in found:
                config.put(("hooks", at, "command"), command)
            if setup.hooks and not found:
                hook = {"event": "UserPromptSubmit", "command": command}
                config.put(("hooks", count), hook | {"timeout": entries.HOOK_SECONDS})

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), _HookList, "remove Memo's hook") as config:
            for at in reversed(_memos(config)):
                config.remove(("hooks", at))


def _memos(config: Config) -> list[int]:
    hooks = config.section(("hooks",), list)
    return [at for at, hook in enumerate(hooks) if entries.HOOK_MODULE in str(hook)]


# Both programs are called kimi, so only a folder tells which of them is installed.
HOST = Client(
    name="kimi",
    title="Kimi Code",
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "mcp.json"],
    hooks=_Hooks(),
).host("kimi-code")

CLI_HOST = Client(
    name="kimi-cli",
    title="Kimi CLI",
    signs=lambda: [_cli_folder()],
    files=lambda: [_cli_folder() / "mcp.json"],
).host()
