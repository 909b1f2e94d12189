"""Kimi Code, and its forerunner Kimi CLI.

Each hook imports what it returns, so that a search never loads an installer.
"""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.kimi.logs import CLI_SOURCE, SOURCE

    return [SOURCE, CLI_SOURCE]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.kimi.install import CLI_HOST, HOST

    return [HOST, CLI_HOST]
