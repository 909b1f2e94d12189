"""Registers Memo's server with the host, and its hooks as a JavaScript plugin."""

import json
from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import Draft, may_hold_memo
from memo_plugin.hosts.readers.folders import xdg_config
from memo_plugin.model import Setup


class Plugin(Struct):
    """The plugin is a file of Memo's own, which the host loads from its configuration folder."""

    file: Callable[[], Path]
    advice: tuple[str, ...] = ()

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        path = self.file()
        if path.exists() and not may_hold_memo(path):
            raise MemoError(
                f"{path} was not written by `memo setup`, and was left alone. "
                "Rename it and try again."
            )
        jobs = {job: entries.hook_words(setup, job, host) for job in ("start", "edit", "failed")}
        values = json.dumps({"commands": jobs, "timeout": entries.HOOK_SECONDS * 1000})
        text = Path(__file__).with_name("plugin.js").read_text("utf-8")
        draft.put(path, text.replace("__SETUP__", values), "register Memo's hooks")

    def remove(self, draft: Draft) -> None:
        draft.put(self.file(), None, "remove Memo's hooks")


def client(name: str, title: str) -> Client:
    def folder() -> Path:
        # The host uses this folder on macOS and Windows too, and reads it besides any other.
        return xdg_config() / name

    def files() -> list[Path]:
        """The host merges both files, so Memo stays in the one that has it."""
        both = [folder() / f"{name}.jsonc", folder() / f"{name}.json"]
        return list(filter(may_hold_memo, both)) or [next(filter(Path.exists, both), both[1])]

    return Client(
        name=name,
        title=title,
        signs=lambda: [folder()],
        program=name,
        files=files,
        section="mcp",
        fresh={"type": "local"},
        spelling=lambda entry: {"command": [entry["command"], *entry["args"]]},
        hooks=Plugin(lambda: folder() / "plugins" / "memo.js"),
    )
