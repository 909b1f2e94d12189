"""The DeepSeek Harness. ``patches/bridge.mjs`` is what runs inside it."""

from memo_plugin.hosts.dsh import install, logs
from memo_plugin.hosts.readers.fields import epoch, string
from memo_plugin.hosts.readers.tails import Turn, following
from memo_plugin.model import Detector, Dialect, Host, Json, Source


def _follow_turn(turn: Turn, row: Json) -> None:
    """For when the host reaches Memo over MCP, and not through the bridge."""
    time = epoch(row.get("time")) or 0
    match row.get("type"), row.get("data"):
        case "tool/call", {"callId": str(call), "name": str(name), "arguments": arguments}:
            turn.call(call, name, arguments, time)
        case "tool/result", (
            {"message": {"toolCallId": str(call)}}
            | {"message": {"content": [{"toolCallId": str(call)}, *_]}}  # before format 4
        ):
            turn.answer(call)
        case "session", _:
            turn.tail.cwd = string(row.get("cwd"))
        case "working-directory/change", {"cwd": str(folder)}:
            turn.tail.cwd = folder
        case "turn/end", _:
            turn.end(time)


SOURCE = Source(
    name="dsh",
    folder=logs.FOLDER,
    variable="DSH_HOME",
    notes="memo/notes.jsonl",
    version=4,
    logs=logs.logs,
    read=logs.read,
    detector=Detector(tail=following(_follow_turn)),
)
HOST = Host(
    name="dsh",
    title="DeepSeek Harness",
    present=install.present,
    install=install.install,
    uninstall=install.uninstall,
    clients=("dsh", "deepseek"),
    # The bridge asks, and goes on if nobody can answer.
    dialect=Dialect(can_ask=lambda event: event.get("can_ask") is True),
)
