"""Registers Memo with pi: its MCP server, and an extension that runs its hooks."""

import json
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.errors import MemoError
from memo_plugin.hosts.config import draft, entries
from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.readers.folders import chosen
from memo_plugin.model import Edit, Plan, Setup


def _folder() -> Path:
    return chosen("PI_CODING_AGENT_DIR") or Path.home() / ".pi" / "agent"


def _extension() -> Path:
    return _folder() / "extensions" / "memo.js"


_CLIENT = Client(
    name="pi",
    title="pi",
    # Not its program, since other programs have so short a name.
    signs=lambda: [_folder()],
    files=lambda: [_folder() / "mcp.json"],
    # Otherwise only the model's scripts can call the tools.
    fresh={"exposure": "direct"},
)


def _install(setup: Setup) -> Plan:
    plan = _CLIENT.install(replace(setup, hooks=None))
    wanted = draft.may_hold_memo(_extension()) if setup.hooks is None else setup.hooks
    edits = [*plan.edits, *(_add_hooks(setup) if wanted else _remove_hooks())]
    return Plan(edits=edits, advice=["After the change, restart pi."] if edits else [])


def _uninstall(setup: Setup) -> Plan:
    return Plan(edits=[*_CLIENT.uninstall(setup).edits, *_remove_hooks()])


def _add_hooks(setup: Setup) -> list[Edit]:
    path = _extension()
    old = draft.read(path)
    if old is not None and not draft.mentions_memo(old):
        raise MemoError(
            f"{path} is an extension that `memo setup` did not write, and was left alone. "
            "Rename it, and try again."
        )
    settings = {"python": setup.python, "home": str(setup.home), "seconds": entries.HOOK_SECONDS}
    template = Path(__file__).with_name("extension.js").read_text("utf-8")
    new = template.replace("SETTINGS", json.dumps(settings))
    return [] if new == old else [Edit(path=path, text=new, purpose="register Memo's hooks")]


def _remove_hooks() -> list[Edit]:
    removal = Edit(path=_extension(), text=None, purpose="remove Memo's hooks")
    return [removal] if draft.may_hold_memo(removal.path) else []


HOST = replace(_CLIENT.host(), install=_install, uninstall=_uninstall)
