"""Memo's entries in a host's configuration: its MCP server and its hooks."""

import re
import shlex
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

from memo_plugin.errors import MemoError
from memo_plugin.hosts.config.splice import Config, Keys
from memo_plugin.model import Json, Setup

NAME = "memo"
HOOK_MODULE = "memo_plugin.hosts.hook"
HOOK_SECONDS = 10


class Hook(NamedTuple):
    """When a host runs one of the hook door's jobs."""

    job: str
    event: str
    matcher: str


START = Hook("start", "SessionStart", "startup|resume|clear|compact")


def server(setup: Setup, host: str) -> Json:
    # -P, so that a project's own modules cannot stand in for Memo's.
    words = ["-P", "-m", "memo_plugin", "mcp", "--home", str(setup.home), "--host", host]
    return {"command": setup.python, "args": words}


def add_server(config: Config, section: str, kind: type, entry: Json, fresh: Json) -> None:
    """Add the entry, or bring it up to date. ``fresh`` holds the keys that only a new one gets."""
    servers = config.section((section,), kind)
    named = _named(servers)
    if not all(_is_memos(servers[key]) for key in named):
        raise MemoError(
            f'{config.path} has a server named "{NAME}" that `memo setup` did not write, and was '
            "left alone. Rename or remove that server, and try again."
        )
    if not named:
        config.put((section, len(servers) if kind is list else NAME), fresh | entry)
    for key in named:
        _update(config, (section, key), entry)


def remove_server(config: Config, section: str) -> None:
    servers = config.get((section,))
    for key in reversed(_named(servers)):
        if _is_memos(servers[key]):
            config.remove((section, key))


def set_hooks(
    config: Config,
    setup: Setup,
    host: str,
    hooks: Sequence[Hook],
    *,
    takes_args: bool = False,
    timeout: int = HOOK_SECONDS,
) -> None:
    """Bring Memo's hooks up to date, and add the missing ones if they were asked for."""
    for job, event, matcher in hooks:
        command = hook_command(hook_words(setup, job, host), sys.platform, takes_args=takes_args)
        found = _hooks(config, event)
        if sum(hook.event == event for hook in hooks) > 1:
            # Jobs that share an event must not take each other's entry for their own.
            runs_job = re.compile(rf"{HOOK_MODULE}\W+{job}\b")
            found = [keys for keys in found if runs_job.search(str(config.get(keys)))]
        for keys in found:
            _update(config, keys, command)
        if setup.hooks and not found:
            hook = {"type": "command", **command, "timeout": timeout}
            group = {"matcher": matcher, "hooks": [hook]}
            config.put(("hooks", event, len(config.section(("hooks", event), list))), group)


def remove_hooks(config: Config, hooks: Sequence[Hook]) -> None:
    for hook in reversed(hooks):
        for keys in reversed(_hooks(config, hook.event)):
            alone = len(config.get(keys[:-1])) == 1
            config.remove(keys[:-2] if alone else keys)


def hook_words(setup: Setup, job: str, host: str) -> list[str]:
    return [setup.python, "-P", "-m", HOOK_MODULE, job, str(setup.home), host]


def hook_command(words: list[str], platform: str, *, takes_args: bool) -> Json:
    if platform != "win32":
        return {"command": shlex.join(words)}
    if takes_args:
        # The shell may be Git Bash or PowerShell, which quote differently. With args there is none.
        return {"command": words[0], "args": words[1:]}
    # The host uses PowerShell, or cmd where it knows no shell. Bare words suit both.
    if all(re.fullmatch(r"[\w.:\\/-]+", word) for word in words):
        return {"command": " ".join(words)}
    quoted = ("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in words)
    return {"command": " ".join(["&", *quoted])}


def _update(config: Config, keys: Keys, fields: Json) -> None:
    """Field by field, so that what the user has added to the entry stays."""
    for name, value in fields.items():
        config.put((*keys, name), value)


def _named(servers: Any) -> list[str | int]:
    if isinstance(servers, dict):
        return [NAME] if NAME in servers else []
    return [at for at, entry in _maps(servers) if entry.get("name") == NAME]


def _is_memos(entry: Any) -> bool:
    """Hosts keep the words under other names, and some nest them."""
    if isinstance(entry, dict):
        return any(map(_is_memos, entry.values()))
    return isinstance(entry, list) and "memo_plugin" in entry and "mcp" in entry


def _hooks(config: Config, event: str) -> list[Keys]:
    return [
        ("hooks", event, outer, "hooks", inner)
        for outer, group in _maps(config.get(("hooks", event)))
        for inner, hook in _maps(group.get("hooks"))
        if HOOK_MODULE in f"{hook.get('command')} {hook.get('args')}"
    ]


def _maps(items: Any) -> list[tuple[int, Json]]:
    listed = items if isinstance(items, list) else []
    return [(at, item) for at, item in enumerate(listed) if isinstance(item, dict)]
