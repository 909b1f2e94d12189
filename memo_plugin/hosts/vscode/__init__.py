"""VS Code's chat."""

from memo_plugin.hookspecs import Host, hookimpl


@hookimpl
def memo_hosts() -> list[Host]:
    from memo_plugin.hosts.vscode.install import HOST

    return [HOST]
