"""``memo ui``."""

import signal
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing, nullcontext, suppress

from memo_plugin.app import Engine
from memo_plugin.cli import calls, terminal


def declare_ui(parser: ArgumentParser) -> None:
    add_options(parser)


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--port", type=_port, metavar="N", help="on 127.0.0.1 (default: 7463, or any free one)")
    add("--no-open", action="store_true", help="print the address without opening a browser")


def _port(argument: str) -> int:
    if not argument.isdecimal() or int(argument) > 65535:
        raise ArgumentTypeError(f"{argument!r} is no port. Give a number from 0 to 65535")
    return int(argument)


def run_ui(args: Namespace) -> int:
    """See and correct what is remembered, on a page that only this machine can open."""
    with calls.engine_for(args) as engine:
        return serve(engine, args, cwd=calls.person().cwd, sync=True)


def serve(engine: Engine, args: Namespace, *, cwd: str, sync: bool) -> int:
    """Serve the page until interrupted. ``sync`` reads the hosts' logs meanwhile."""
    from memo_plugin.web.backend import Backend
    from memo_plugin.web.opening import opened
    from memo_plugin.web.server import Server

    # Being terminated unwinds like Ctrl+C, so that a caller's temporary home is removed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with closing(Backend(engine, cwd, sync=sync)) as backend, suppress(KeyboardInterrupt):
        server = Server(backend, args.port)
        if args.json:
            terminal.print_json({"address": server.address})
        else:
            print(f"Memo is at {server.address}\nPress Ctrl+C to stop.")
        sys.stdout.flush()
        with nullcontext() if args.no_open else opened(server.address):
            server.run()
    return 0
