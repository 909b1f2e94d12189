"""``memo mcp``. It imports little, since a client waits for its first answer."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from memo_plugin.cli import parsing
from memo_plugin.mcp.stdio import serve

#: The same at each start, since clients keep the URL in their configuration.
_PORT = 7464


def declare_mcp(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        metavar="NAME",
        help="the host that is calling, such as claude-code or codex (default: the client's name)",
    )
    add = parser.add_argument_group("over HTTP").add_argument
    add("--http", action="store_true", help="serve streamable HTTP, with a bearer token")
    add("--project", type=parsing.path, metavar="PATH", help="the one project (default: here)")
    add("--bind", metavar="ADDRESS", help="where to listen, without TLS (default: 127.0.0.1)")
    add("--port", type=int, metavar="N", help=f"0 picks a free one (default: {_PORT})")
    add(
        "--allow-host",
        action="append",
        metavar="NAME",
        help="a further name by which clients reach the server; may be repeated",
    )


def run_mcp(args: Namespace) -> int:
    """Serve Memo's tools to an MCP client over standard input and output. Hosts start it.

    With --http, serve one project to clients that cannot start a process.
    """
    if not args.http:
        for name in ("project", "bind", "port", "allow_host"):
            if getattr(args, name) is not None:
                args.misuse(f"--{name.replace('_', '-')} needs --http")
        serve(args.home, args.host)
    port = _PORT if args.port is None else args.port
    if not 0 <= port <= 65535:
        args.misuse(f"--port: {port} is no port. Give a number from 0 to 65535")

    from memo_plugin.mcp import http

    http.serve(
        args.home,
        args.host,
        project=args.project or Path.cwd(),
        bind="127.0.0.1" if args.bind is None else args.bind,
        port=port,
        allowed=args.allow_host or [],
        as_json=args.json,
    )
