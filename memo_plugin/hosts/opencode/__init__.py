"""OpenCode."""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.opencode.logs import source

    return [source("opencode")]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.opencode.install import client

    return [client("opencode", "OpenCode").host()]
