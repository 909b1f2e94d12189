"""The installer of any host that starts ``memo mcp``. A host's module only describes its files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from memo_plugin.errors import Refused
from memo_plugin.hosts.config.draft import Draft, may_hold_memo
from memo_plugin.hosts.config.hooks import HookFile
from memo_plugin.hosts.config.jsonc import Jsonc
from memo_plugin.hosts.config.splice import Config, maps_in
from memo_plugin.model import Dialect, Host, Json, Plan, Setup

SERVER_NAME = "memo"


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
    dialect: Dialect | None = None
    advice: tuple[str, ...] = ()

    def host(self, *clients: str) -> Host:
        """The record for plugins. ``clients`` are names besides the host's own."""
        return Host(
            name=self.name,
            title=self.title,
            present=self.present,
            install=self.install,
            uninstall=self.uninstall,
            clients=(self.name, *clients),
            dialect=self.dialect,
        )

    def present(self) -> bool:
        return installed([*self.signs(), *self.files()], self.program)

    def install(self, setup: Setup) -> Plan:
        draft, entry = Draft(setup.home, self.name), self.spelling(server_entry(setup, self.name))
        for path in self.files():
            with draft.editing(path, self.format, "register Memo's MCP server") as config:
                add_server(config, self.section, self.shape, entry, self.fresh)
        advice = self._set_hooks(draft, setup)
        if edits := draft.edits():
            advice = [f"After the change, restart {self.title}.", *self.advice, *advice]
        return Plan(edits=edits, advice=advice)

    def uninstall(self, setup: Setup) -> Plan:
        draft = Draft(setup.home, self.name)
        for path in filter(may_hold_memo, self.files()):
            with draft.editing(path, self.format, "remove Memo's MCP server") as config:
                remove_server(config, self.section)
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


def installed(signs: list[Path], program: str | None) -> bool:
    """Whether any of these paths exists, or this program is on the ``PATH``."""
    import shutil  # slow to import

    return any(path.exists() for path in signs) or bool(program and shutil.which(program))


def server_entry(setup: Setup, host: str) -> Json:
    # -P, so that a project's own modules cannot stand in for Memo's.
    words = ["-P", "-m", "memo_plugin", "mcp", "--home", str(setup.home), "--host", host]
    return {"command": setup.python, "args": words}


def add_server(config: Config, section: str, kind: type, entry: Json, fresh: Json) -> None:
    """Add the entry, or bring it up to date. ``fresh`` holds the keys that only a new one gets."""
    servers = config.section((section,), kind)
    named = _named(servers)
    if not all(_is_memos(servers[key]) for key in named):
        raise Refused(
            f'{config.path} has a server named "{SERVER_NAME}" that `memo setup` did not write, '
            "and was left alone.",
            culprit=config.path,
            hint="Rename or remove that server, and try again.",
        )
    if not named:
        config.put((section, len(servers) if kind is list else SERVER_NAME), fresh | entry)
    for key in named:
        config.update((section, key), entry)


def remove_server(config: Config, section: str) -> None:
    servers = config.get((section,))
    for key in reversed(_named(servers)):
        if _is_memos(servers[key]):
            config.remove((section, key))


def _named(servers: Any) -> list[str | int]:
    if isinstance(servers, dict):
        return [SERVER_NAME] if SERVER_NAME in servers else []
    return [at for at, entry in maps_in(servers) if entry.get("name") == SERVER_NAME]


def _is_memos(entry: Any) -> bool:
    """Hosts keep the words under other names, and some nest them."""
    if isinstance(entry, dict):
        return any(map(_is_memos, entry.values()))
    return isinstance(entry, list) and "memo_plugin" in entry and "mcp" in entry
