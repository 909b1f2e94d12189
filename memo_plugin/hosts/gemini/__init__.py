"""Gemini CLI.

Each hook imports what it returns, so that a search never loads an installer.
"""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.gemini.logs import SOURCE

    return [SOURCE]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.gemini.install import HOST

    return [HOST]
