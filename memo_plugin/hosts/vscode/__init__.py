"""VS Code's chat."""

from memo_plugin.hookspecs import Host, Source, hookimpl


@hookimpl
def memo_sources() -> list[Source]:
    from memo_plugin.hosts.vscode.logs import SOURCE

    return [SOURCE]


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.vscode.install import HOST

    return [HOST]
