"""Cline."""

from memo_plugin.hookspecs import Host, hookimpl


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.cline.install import HOST

    return [HOST]
