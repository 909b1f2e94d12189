"""The built-in hosts as a plugin. It is apart from them, so that a hook need not load pluggy."""

from importlib import import_module

from memo_plugin import hosts
from memo_plugin.hookspecs import Host, Source, hookimpl

_MODULES = [import_module(f"{hosts.__name__}.{name}") for name in hosts.BUILT_IN]


@hookimpl
def memo_sources() -> list[Source]:
    return [module.SOURCE for module in _MODULES]


@hookimpl
def memo_hosts() -> list[Host]:
    return [module.HOST for module in _MODULES]
