"""Roo Code, and the older Kilo Code extension, which has its format."""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.roo.logs import SOURCE

    return [SOURCE]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.roo.install import HOST

    return [HOST]
