"""The hosts that start ``memo mcp``, and the plans that register it with them."""

import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from msgspec import Struct

from memo_plugin.hookspecs import hookimpl
from memo_plugin.hosts.installers import entries, places
from memo_plugin.hosts.installers.config import Config
from memo_plugin.hosts.installers.draft import Draft, may_hold_memo
from memo_plugin.hosts.installers.jsonc import Jsonc
from memo_plugin.hosts.installers.toml import Toml
from memo_plugin.hosts.installers.yaml import Yaml
from memo_plugin.model import Host, Json, Plan, Setup


class Hooks(Struct, kw_only=True):
    file: Callable[[], Path]
    #: Matches the names of the host's tools that edit files.
    edit_tools: str
    #: Said when the hooks were written or changed.
    advice: tuple[str, ...] = ()


class Client(Struct, kw_only=True):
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
    hooks: Hooks | None = None
    advice: tuple[str, ...] = ()

    def present(self) -> bool:
        found = any(path.exists() for path in [*self.signs(), *self.files()])
        return found or bool(self.program and shutil.which(self.program))

    def install(self, setup: Setup) -> Plan:
        draft, entry = Draft(setup.home, self.name), entries.server(setup, self.name)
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
            with draft.editing(path, Jsonc, "register Memo's hooks") as config:
                entries.set_hooks(config, setup, self.name, self.hooks.edit_tools)
            return list(self.hooks.advice) if draft.changes(path) else []
        return []

    def _remove_hooks(self, draft: Draft) -> None:
        if self.hooks and may_hold_memo(path := self.hooks.file()):
            with draft.editing(path, Jsonc, "remove Memo's hooks") as config:
                entries.remove_hooks(config)


CLIENTS = [
    Client(
        name="claude-code",
        title="Claude Code",
        signs=lambda: [places.claude()],
        program="claude",
        files=places.claude_servers,
        fresh={"type": "stdio"},
        hooks=Hooks(
            file=lambda: places.claude() / "settings.json", edit_tools="Edit|MultiEdit|Write"
        ),
    ),
    Client(
        name="codex",
        title="Codex",
        signs=lambda: [places.codex()],
        program="codex",
        files=lambda: [places.codex() / "config.toml"],
        format=Toml,
        section="mcp_servers",
        hooks=Hooks(
            file=lambda: places.codex() / "hooks.json",
            edit_tools="apply_patch|Edit|Write",
            advice=("Codex runs a new or changed hook only once you trust it: type /hooks there.",),
        ),
        advice=(
            "Codex waits one second for its servers. If `codex exec` starts without Memo's tools, "
            "put `mcp_optional_startup_grace_ms = 5000` at the top of its config.toml.",
        ),
    ),
    Client(
        name="cursor",
        title="Cursor",
        signs=lambda: [places.cursor()],
        program="cursor",
        files=lambda: [places.cursor() / "mcp.json"],
    ),
    Client(
        name="vscode",
        title="VS Code",
        signs=places.vscode,
        program="code",
        files=lambda: [profile / "mcp.json" for profile in places.vscode()],
        section="servers",
        fresh={"type": "stdio"},
    ),
    Client(
        name="cline", title="Cline", signs=places.cline, program="cline", files=places.cline_servers
    ),
    Client(
        name="continue",
        title="Continue",
        signs=lambda: [places.continue_()],
        files=places.continue_servers,
        format=Yaml,
        shape=list,
        fresh={"name": entries.NAME},
        advice=("Continue offers Memo's tools in agent mode only.",),
    ),
]


@hookimpl
def memo_hosts() -> Iterable[Host]:
    return [
        Host(
            name=client.name,
            title=client.title,
            present=client.present,
            install=client.install,
            uninstall=client.uninstall,
        )
        for client in CLIENTS
    ]
