"""The installer of any host that starts ``memo mcp``. A host's package only describes its files."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from memo_plugin.hosts.config import entries
from memo_plugin.hosts.config.draft import Draft, may_hold_memo
from memo_plugin.hosts.config.jsonc import Jsonc
from memo_plugin.hosts.config.splice import Config
from memo_plugin.model import Host, Json, Plan, Setup


class HookFile(Protocol):
    """This is the file in which a host keeps its hooks, whatever its layout."""

    @property
    def file(self) -> Callable[[], Path]: ...

    @property
    def advice(self) -> tuple[str, ...]: ...

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        """Bring Memo's hooks up to date, and add the missing ones if ``setup.hooks`` is set."""

    def remove(self, draft: Draft) -> None: ...


class Hooks(Struct, kw_only=True):
    """A host's hooks, in the layout of Claude Code's settings."""

    file: Callable[[], Path]
    #: Matches the names of the host's tools that edit files.
    edit_tools: str
    #: The event that follows a failed shell command, and what matches the names of its shells.
    failure_event: str
    shell_tools: str
    edit_event: str = "PreToolUse"
    start: entries.Hook = entries.START
    #: In the host's own unit.
    timeout: int = entries.HOOK_SECONDS
    #: Said when the hooks were written or changed.
    advice: tuple[str, ...] = ()
    #: Whether the host can run a command's ``args`` without a shell.
    takes_args: bool = False

    @property
    def jobs(self) -> list[entries.Hook]:
        return [
            self.start,
            entries.Hook("edit", self.edit_event, self.edit_tools),
            entries.Hook("failed", self.failure_event, self.shell_tools),
        ]

    def write(self, draft: Draft, setup: Setup, host: str) -> None:
        with draft.editing(self.file(), Jsonc, "register Memo's hooks") as config:
            entries.set_hooks(
                config, setup, host, self.jobs, takes_args=self.takes_args, timeout=self.timeout
            )

    def remove(self, draft: Draft) -> None:
        with draft.editing(self.file(), Jsonc, "remove Memo's hooks") as config:
            entries.remove_hooks(config, self.jobs)


class Client(Struct, kw_only=True):
    """A host that lists its MCP servers in configuration files."""

    name: str
    title: str
    #: Any of these paths, or this program on the ``PATH``, shows that the host is installed.
    signs: Callable[[], list[Path]]
    program: str | None = None
    #: The files that list its servers, and the section that does so.
    files: Callable[[], list[Path]]
    format: type[Config] = Jsonc
    section: str = "mcpServers"
    shape: type = dict
    #: What a new entry holds besides the command.
    fresh: Json = {}
    #: Turns ``command`` and ``args`` into the fields that the host has for them.
    spelling: Callable[[Json], Json] = dict
    hooks: HookFile | None = None
    advice: tuple[str, ...] = ()

    def host(self, *clients: str) -> Host:
        """The record for ``memo_hosts``. ``clients`` are names besides the host's own."""
        return Host(
            name=self.name,
            title=self.title,
            present=self.present,
            install=self.install,
            uninstall=self.uninstall,
            clients=(self.name, *clients),
        )

    def present(self) -> bool:
        found = any(path.exists() for path in [*self.signs(), *self.files()])
        return found or bool(self.program and shutil.which(self.program))

    def install(self, setup: Setup) -> Plan:
        draft, entry = Draft(setup.home, self.name), self.spelling(entries.server(setup, self.name))
        for path in self.files():
            with draft.editing(path, self.format, "register Memo's MCP server") as config:
                entries.add_server(config, self.section, self.shape, entry, self.fresh)
        advice = self._set_hooks(draft, setup)
        if edits := draft.edits():
            advice = [f"After the change, restart {self.title}.", *self.advice, *advice]
        return Plan(edits=edits, advice=advice)

    def uninstall(self, setup: Setup) -> Plan:
        draft = Draft(setup.home, self.name)
        for path in filter(may_hold_memo, self.files()):
            with draft.editing(path, self.format, "remove Memo's MCP server") as config:
                entries.remove_server(config, self.section)
        self._remove_hooks(draft)
        return Plan(edits=draft.edits())

    def _set_hooks(self, draft: Draft, setup: Setup) -> list[str]:
        if self.hooks is None:
            lack = f"Memo has no hooks for {self.title}, so it recalls only when the agent asks."
            return [lack] if setup.hooks else []
        path = self.hooks.file()
        if setup.hooks is False:
            self._remove_hooks(draft)
        elif setup.hooks or may_hold_memo(path):
            self.hooks.write(draft, setup, self.name)
            return list(self.hooks.advice) if draft.changes(path) else []
        return []

    def _remove_hooks(self, draft: Draft) -> None:
        if self.hooks and may_hold_memo(self.hooks.file()):
            self.hooks.remove(draft)
