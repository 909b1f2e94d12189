"""Cursor."""

from memo_plugin.hookspecs import Host, hookimpl


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.cursor.install import HOST

    return [HOST]
