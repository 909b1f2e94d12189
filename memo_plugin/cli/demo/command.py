"""``memo demo``."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from memo_plugin.app import Engine
from memo_plugin.cli import calls, code, parsing, rendering, search, ui
from memo_plugin.cli.demo import shop
from memo_plugin.cli.terminal import line, paint
from memo_plugin.model import Caller, Json
from memo_plugin.text.plural import count

QUERY = "why did we pick Postgres?"
SUGGESTIONS = ("parseAmount", "how do I deploy to staging", "缓存", '"idempotency key"')


def declare_demo(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("query", nargs="*", type=parsing.text, metavar="QUERY", help=f"default: {QUERY}")
    add(
        "-n",
        "--limit",
        type=int,
        default=3,
        metavar="N",
        help="at most this many hits (default: 3)",
    )
    add("--ui", action="store_true", help="show it in a browser instead")
    ui.add_options(parser)


def run_demo(args: Namespace) -> int:
    """Search the history of a made-up shop in a temporary home. Your own logs are not read."""
    query = parsing.phrase(args.query) or QUERY
    with TemporaryDirectory(prefix="memo-demo-") as folder, Engine(Path(folder, "home")) as engine:
        caller = calls.person(str(Path(folder, "shop")))
        shop.fill(engine, caller)
        if args.ui:
            _tally(engine, caller)
            return ui.serve(engine, args, cwd=caller.cwd, sync=False)
        reply = engine.call("memo_search", {"query": query, "limit": args.limit}, caller)
        return calls.show(
            args, reply, lambda reply: _view(engine, caller, reply, query), paged=False
        )


def _tally(engine: Engine, caller: Caller) -> None:
    """Some searches for the visitor to judge."""
    engine.home.switch("tally", True)
    for query in (*SUGGESTIONS, QUERY):
        engine.call("memo_search", {"query": query}, caller)


def _tour(engine: Engine, caller: Caller) -> None:
    """What is remembered of the work, beside what was said."""
    print(f"Have we hit this before? {paint(f'memo search {shop.ERROR!r}', 'bold')}\n")
    (hit,) = engine.call("memo_search", {"query": shop.ERROR, "limit": 1}, caller)["sessions"]
    print("\n".join(rendering.session_hit(hit, "")))
    print(f"\nWhy is this line here? {paint(f'memo why {shop.PATH}:{shop.LINE}', 'bold')}\n")
    code.why_view(engine.call("memo_impact", {"path": shop.PATH, "line": shop.LINE}, caller))
    print()


def _view(engine: Engine, caller: Caller, reply: Json, query: str) -> None:
    stats = engine.call("memo_stats", {}, caller)
    size = f"{count(stats['sessions'], 'session')} and {count(stats['notes'], 'note')}"
    print(f"Searching {size} of a made-up shop for: {paint(line(query), 'bold')}\n")
    search.results(reply, query)
    print()
    if query == QUERY:
        _tour(engine, caller)
    for suggestion in SUGGESTIONS:
        quoted = f"'{suggestion}'" if '"' in suggestion else suggestion
        print(paint(f"Try: memo demo {quoted}", "dim"))
    print(paint("To see it in a browser: memo demo --ui", "dim"))
    print(paint("To search your own sessions: memo setup", "dim"))
