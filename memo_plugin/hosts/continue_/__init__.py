"""Continue."""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.continue_.logs import SOURCE

    return [SOURCE]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.continue_.install import HOST

    return [HOST]
