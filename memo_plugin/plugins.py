"""Loading plugins. A broken one is named and skipped."""

from collections.abc import Collection
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, TypeVar

import pluggy

from memo_plugin import hookspecs
from memo_plugin.model import Caller, Host, Language, Source, Tool
from memo_plugin.startup import GROUP, may_have_plugins

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

    from memo_plugin.notes.log import Note

# By hook, so that a process imports only what it uses.
_BUILT_IN = {
    "memo_tools": "tools.plugin",
    "memo_sources": "hosts.plugin",
    "memo_languages": "code.languages.builtin",
    "memo_hosts": "hosts.plugin",
}
_Record = TypeVar("_Record", Tool, Source, Host, Language)


class Plugins:
    """The built-in plugins and the installed ones. Each hook is asked when first needed."""

    def __init__(self, disabled: Collection[str] = ()) -> None:
        self.problems: list[str] = []
        self._manager = pluggy.PluginManager(GROUP)
        self._manager.add_hookspecs(hookspecs)
        for entry in _installed():
            if entry.name not in disabled and not self._manager.has_plugin(entry.name):
                self._load(entry)

    def _load(self, entry: "EntryPoint") -> None:
        try:
            self._manager.register(entry.load(), entry.name)
            self._manager.check_pending()
        except (Exception, SystemExit) as error:
            if self._manager.has_plugin(entry.name):
                self._manager.unregister(name=entry.name)
            self._skip(entry.name, f"{type(error).__name__}: {error}")

    def _skip(self, plugin: str, why: str) -> None:
        problem = f"The plugin {plugin} was skipped ({why:.200}). Mend or uninstall it"
        if problem not in self.problems:
            self.problems.append(problem)

    def _collect(self, hook: str, kind: type[_Record]) -> dict[str, _Record]:
        module = import_module(f"{GROUP}.{_BUILT_IN[hook]}")
        if not self._manager.is_registered(module):
            self._manager.register(module)
        found: dict[str, _Record] = {}
        offers = getattr(self._manager.hook, hook).get_hookimpls()
        # One at a time, so that a failure has a name. Built-ins come first, to be replaced.
        taken: set[str] = set()
        for offer in sorted(offers, key=lambda offer: not _is_built_in(offer)):
            try:
                records = list(offer.function() or ())
                for record in records:
                    _check(record, kind, taken)
            except Exception as error:
                self._skip(offer.plugin_name, f"{hook}: {type(error).__name__}: {error}")
            else:
                if not _is_built_in(offer):
                    taken.update(record.name for record in records)
                found.update({record.name: record for record in records})
        return found

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return self._collect("memo_tools", Tool)

    @cached_property
    def sources(self) -> dict[str, Source]:
        return self._collect("memo_sources", Source)

    @cached_property
    def languages(self) -> dict[str, Language]:
        return self._collect("memo_languages", Language)

    @cached_property
    def hosts(self) -> dict[str, Host]:
        return self._collect("memo_hosts", Host)

    def refusal(self, note: "Note", caller: Caller) -> str | None:
        """Why some plugin will not have a note saved, if one will not."""
        given = {"text": note.text, "kind": note.kind, "tags": note.tags, "about": note.about}
        arguments = given | {"caller": caller}
        for offer in self._manager.hook.memo_refuse_note.get_hookimpls():
            try:
                reason = offer.function(*(arguments[name] for name in offer.argnames))
            except Exception as error:
                # Its message may quote the note.
                self._skip(offer.plugin_name, f"memo_refuse_note: {type(error).__name__}")
                continue
            if reason:
                return f"The plugin {offer.plugin_name} refused the note: {reason!s:.500}"
        return None


def _installed() -> Collection["EntryPoint"]:
    if not may_have_plugins():
        return ()
    from importlib import metadata

    return metadata.entry_points(group=GROUP)


def _is_built_in(offer: pluggy.HookImpl) -> bool:
    return offer.plugin_name.startswith(f"{GROUP}.")


def _check(record: object, kind: type[_Record], taken: Collection[str]) -> None:
    if not isinstance(record, kind):
        raise TypeError(f"it returned a {type(record).__name__}, not a {kind.__name__}")
    if record.name in taken:
        raise ValueError(f"the name {record.name} is taken")
    if isinstance(record, Tool) and not hasattr(record.arguments, "__struct_fields__"):
        raise TypeError(f"the arguments of {record.name} are not a msgspec.Struct")
