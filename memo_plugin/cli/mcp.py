"""Serve Memo's tools to an MCP client over standard input and output. Hosts start it themselves."""

from argparse import ArgumentParser, Namespace

# Up here it is imported with the collector off. Codex waits only a second for a server's tools.
from memo_plugin.doors.mcp.process import serve


def declare(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--host",
        metavar="NAME",
        help="the host that is calling, such as claude-code or codex (default: the client's name)",
    )


def run(args: Namespace) -> int:
    serve(args.home, args.host)
