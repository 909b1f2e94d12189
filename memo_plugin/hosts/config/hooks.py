"""Memo's hooks in a host's configuration, in each layout that more than one host has."""

import re
import shlex
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from memo_plugin.errors import Refused
from memo_plugin.hosts.config.draft import Draft, may_hold_memo
from memo_plugin.hosts.config.jsonc import Jsonc
from memo_plugin.hosts.config.splice import Config, Keys, maps_in
from memo_plugin.model import Json, Setup

HOOK_MODULE = "memo_plugin.hosts.hook"
HOOK_SECONDS = 10


class Hook(NamedTuple):
    """When a host runs one of the jobs ``start``, ``edit`` and ``failed``."""

    job: str
    event: str
    matcher: str = ""


START = Hook("start", "SessionStart", "startup|resume|clear|compact")


class Launch(Struct, kw_only=True, frozen=True):
    """How a host starts a hook's command."""

    #: It may append the event as a here-document, which only the line's last command would get.
    appends_event: bool = False
    #: On Windows: with ``args`` and no shell, in PowerShell, or in either that or cmd.
    windows: Literal["args", "powershell", "either"] = "either"


_USUAL = Launch()
POWERSHELL = Launch(windows="powershell")


class HookFile(Protocol):
    """The file in which a host keeps its hooks, whatever its layout."""

    @property
    def file(self) -> Callable[[], Path]: ...

    @property
    def advice(self) -> tuple[str, ...]: ...

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        """Bring Memo's hooks up to date, and add the missing ones if ``setup.hooks`` is set."""

    def remove(self, draft: Draft) -> None: ...


class GroupedHooks(Struct, kw_only=True):
    """The layout of Claude Code's settings, where an event lists groups with a matcher each."""

    file: Callable[[], Path]
    #: Matches the names of the host's tools that edit files.
    edit_tools: str
    #: The event that follows a failed shell command, and what matches the names of its shells.
    failure_event: str
    shell_tools: str
    edit_event: str = "PreToolUse"
    start: Hook = START
    #: In the host's own unit.
    timeout: int = HOOK_SECONDS
    #: Said when the hooks were written or changed.
    advice: tuple[str, ...] = ()
    launch: Launch = _USUAL
    #: Where earlier releases registered the start job. Setup moves it from there.
    former_start: Hook | None = None

    @property
    def jobs(self) -> list[Hook]:
        return [
            self.start,
            Hook("edit", self.edit_event, self.edit_tools),
            Hook("failed", self.failure_event, self.shell_tools),
        ]

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        with draft.editing(self.file(), Jsonc, "register Memo's hooks") as config:
            put = partial(set_hooks, config, host=host, launch=self.launch, timeout=self.timeout)
            if self.former_start and _grouped(config, self.former_start.event):
                put(setup=replace(setup, hooks=True), hooks=[self.start])
                remove_hooks(config, [self.former_start])
            put(setup=setup, hooks=self.jobs)

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), Jsonc, "remove Memo's hooks") as config:
            remove_hooks(config, [*filter(None, [self.former_start]), *self.jobs])


class FlatHooks(Struct, kw_only=True):
    """A JSON file with a ``version``, where an event lists its commands with no groups."""

    file: Callable[[], Path]
    jobs: tuple[Hook, ...]
    #: Turns a command into the fields that the host has for it.
    spelling: Callable[[str], Json]
    #: What a new hook holds besides those and its matcher.
    fresh: Json
    launch: Launch = _USUAL
    advice: tuple[str, ...] = ()

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        with draft.editing(self.file(), Jsonc, "register Memo's hooks") as config:
            if setup.hooks and config.get(("version",)) is None:
                config.put(("version",), 1)
                config.trace.containers["version"] = None  # so that uninstalling takes it out
            for job, event, matcher in self.jobs:
                fields = self.spelling(hook_line(setup, job, host, self.launch))
                keys = ("hooks", event)
                count, found = len(config.section(keys, list)), memos_hooks(config, keys)
                for place in found:
                    config.update(place, fields)
                if setup.hooks and not found:
                    matching = {"matcher": matcher} if matcher else {}
                    config.put((*keys, count), fields | self.fresh | matching)

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), Jsonc, "remove Memo's hooks") as config:
            for hook in reversed(self.jobs):
                for place in reversed(memos_hooks(config, ("hooks", hook.event))):
                    config.remove(place)
            added = config.trace.created or "version" in config.trace.containers
            if added and not config.get(("hooks",)):
                config.remove(("version",))


class ScriptHooks(Struct, kw_only=True):
    """For a host that has no command hooks: a script of Memo's own, which it loads as a plugin."""

    file: Callable[[], Path]
    #: Given the setup and the host's name, the script's text.
    text: Callable[[Setup, str], str]
    advice: tuple[str, ...] = ()

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        path = self.file()
        if path.exists() and not may_hold_memo(path):
            problem = f"{path} is a script that `memo setup` did not write, and was left alone."
            raise Refused(problem, culprit=path, hint="Rename it and try again.")
        draft.put(path, self.text(setup, host), "register Memo's hooks")

    def remove(self, draft: Draft) -> None:
        draft.put(self.file(), None, "remove Memo's hooks")


def set_hooks(
    config: Config,
    setup: Setup,
    host: str,
    hooks: Sequence[Hook],
    *,
    launch: Launch = _USUAL,
    timeout: int = HOOK_SECONDS,
) -> None:
    """Bring Memo's hooks up to date, and add the missing ones if they were asked for."""
    for job, event, matcher in hooks:
        command = hook_command(hook_words(setup, job, host), sys.platform, launch)
        found = _grouped(config, event)
        if sum(hook.event == event for hook in hooks) > 1:
            # Jobs that share an event must not take each other's entry for their own.
            runs_job = re.compile(rf"{HOOK_MODULE}\W+{job}\b")
            found = [keys for keys in found if runs_job.search(str(config.get(keys)))]
        for keys in found:
            config.update(keys, command)
        if setup.hooks and not found:
            hook = {"type": "command", **command, "timeout": timeout}
            group = {"matcher": matcher, "hooks": [hook]}
            config.put(("hooks", event, len(config.section(("hooks", event), list))), group)


def remove_hooks(config: Config, hooks: Sequence[Hook]) -> None:
    for hook in reversed(hooks):
        for keys in reversed(_grouped(config, hook.event)):
            alone = len(config.get(keys[:-1])) == 1
            config.remove(keys[:-2] if alone else keys)


def hook_words(setup: Setup, job: str, host: str) -> list[str]:
    return [setup.python, "-P", "-m", HOOK_MODULE, job, str(setup.home), host]


def hook_command(words: list[str], platform: str, launch: Launch) -> Json:
    """A command that succeeds and prints nothing even when Memo's Python or its package is gone.

    Some hosts take a hook's failure for a refusal, and others show its errors at every tool call.
    """
    if platform != "win32":
        line = f"{shlex.join(words)} 2>/dev/null || true"
        # Not for every host, since some use the person's own shell, and fish may lack braces.
        return {"command": f"{{ {line}; }}" if launch.appends_event else line}
    if launch.windows == "args":
        # The shell may be Git Bash or PowerShell, which quote differently. With args there is none.
        return {"command": words[0], "args": words[1:]}
    if all(re.fullmatch(r"[\w.:\\/-]+", word) for word in words):
        line = " ".join(words)
        if launch.windows == "either":
            # Only bare words suit both shells. Each then fails with 1, which is no refusal.
            return {"command": line}
    else:
        quoted = ("'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'" for word in words)
        line = " ".join(["&", *quoted])
    # A trap covers what stands before it, and unlike `try` lets a host pipe into the line.
    return {"command": f"{line} 2>$null; exit 0; trap {{ continue }}"}


def hook_line(setup: Setup, job: str, host: str, launch: Launch = _USUAL) -> str:
    """A job as one line for the host's shell."""
    return str(hook_command(hook_words(setup, job, host), sys.platform, launch)["command"])


def from_vscode(sent: Json) -> Json:
    """An event of VS Code, which may run both Claude Code's hooks and Copilot CLI's.

    Under its own name its session is known, and is told each thing once.
    """
    return sent | {"acting_host": "vscode", "occasion": "start"}


def memos_hooks(config: Config, keys: Keys) -> list[Keys]:
    """Where Memo's hooks are in the list at these keys."""
    return [(*keys, at) for at, hook in maps_in(config.get(keys)) if HOOK_MODULE in str(hook)]


def _grouped(config: Config, event: str) -> list[Keys]:
    return [
        ("hooks", event, outer, "hooks", inner)
        for outer, group in maps_in(config.get(("hooks", event)))
        for inner, hook in maps_in(group.get("hooks"))
        if HOOK_MODULE in f"{hook.get('command')} {hook.get('args')}"
    ]
