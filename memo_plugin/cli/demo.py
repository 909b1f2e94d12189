"""Search the history of a made-up shop in a temporary home. Your own logs are not read."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from memo_plugin.app import Engine
from memo_plugin.cli import calls, parsing, search
from memo_plugin.cli.terminal import count, line, paint
from memo_plugin.model import Caller, Json

HISTORY = Path(__file__).with_name("demo.jsonl")
QUERY = "why did we pick Postgres?"
SUGGESTIONS = ("parseAmount", "how do I deploy to staging", "缓存", '"idempotency key"')
NOTES = {
    "The ledger stays on Postgres: refunds need serializable transactions.": "db,decision",
    "Staging deploys go through the release job, never from a laptop.": "deploy",
    "Money is an integer number of minor units. No floats.": "convention",
    "商品缓存十分钟过期，改价时主动清除。": "cache",
}


def declare(parser: ArgumentParser) -> None:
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


def run(args: Namespace) -> int:
    query = parsing.phrase(args.query) or QUERY
    with TemporaryDirectory(prefix="memo-demo-") as folder, Engine(Path(folder, "home")) as engine:
        caller = calls.person(folder)
        sessions = fill(engine, caller)
        reply = engine.call("memo_search", {"query": query, "limit": args.limit}, caller)
    return calls.show(args, reply, lambda reply: _view(reply, query, sessions))


def fill(engine: Engine, caller: Caller) -> int:
    """Store the history and the notes, and return the number of sessions."""
    for text, tags in NOTES.items():
        engine.call("memo_remember", {"text": text, "tags": tags}, caller)
    return int(engine.import_sessions(HISTORY)["sessions"])


def _view(reply: Json, query: str, sessions: int) -> None:
    size = f"{count(sessions, 'session')} and {count(len(NOTES), 'note')}"
    print(f"Searching {size} of a made-up shop for: {paint(line(query), 'bold')}\n")
    search.results(reply, query)
    print()
    for suggestion in SUGGESTIONS:
        quoted = f"'{suggestion}'" if '"' in suggestion else suggestion
        print(paint(f"Try: memo demo {quoted}", "dim"))
    print(paint("To search your own sessions: memo setup", "dim"))
