"""GitHub Copilot CLI."""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.copilot.logs import SOURCE

    return [SOURCE]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.copilot.install import HOST

    return [HOST]
