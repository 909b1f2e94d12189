"""Records the SDK's answers to the opening requests: ``python tests/sdk_opening.py``."""

import json
import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from memo_plugin.mcp.opening import RECORDING

VERSIONS = (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS)
CLIENT = {"name": "test", "version": "1"}
#: The server with nothing in front of the SDK. Each line of input is a whole connection's messages.
_SDK_ALONE = """
import json, sys
import anyio
from mcp import types
from mcp.shared.message import SessionMessage
from memo_plugin.app import Engine
from memo_plugin.mcp import process

async def connect(server, messages):
    send, incoming = anyio.create_memory_object_stream(9)
    outgoing, receive = anyio.create_memory_object_stream(9)
    replies = []
    async with anyio.create_task_group() as group, send:
        group.start_soon(server.run, incoming, outgoing, server.create_initialization_options())
        for message in messages:
            await send.send(SessionMessage(types.jsonrpc_message_adapter.validate_python(message)))
            if "id" in message:
                reply = (await receive.receive()).message
                replies.append(json.loads(reply.model_dump_json(by_alias=True, exclude_unset=True)))
    return replies

process.set_up_logs()
server = process.open_endpoint(Engine(), None).server
for line in sys.stdin:
    print(json.dumps(anyio.run(connect, server, json.loads(line))), flush=True)
process.leave()
"""


def request(method, params, id=0):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def opening(version, capabilities=None, client=CLIENT):
    """The messages with which a client opens. Each request uses the same id again."""
    said = {"protocolVersion": version, "clientInfo": client}
    if version in MODERN_PROTOCOL_VERSIONS:
        said["clientCapabilities"] = capabilities or {}
        params = {"_meta": {f"io.modelcontextprotocol/{key}": said[key] for key in said}}
        first = [request("server/discover", params)]
    else:
        params = {}
        first = [request("initialize", said | {"capabilities": capabilities or {}})]
        first.append({"jsonrpc": "2.0", "method": "notifications/initialized"})
    return [*first, request("tools/list", params), request("prompts/list", params)]


def stalled(folder):
    """A value of ``PYTHONPATH`` with which importing the SDK or numpy takes a minute, and fails."""
    (site := folder / "stalled").mkdir()
    for name in ("mcp", "mcp_types", "anyio", "numpy"):
        (site / f"{name}.py").write_text("import time\ntime.sleep(60)\nraise SystemExit(1)\n")
    return str(site)


def sdk_replies(connections):
    with TemporaryDirectory() as user:
        done = subprocess.run(
            [sys.executable, "-c", _SDK_ALONE],
            input="".join(json.dumps(messages) + "\n" for messages in connections).encode(),
            env={"PATH": os.environ["PATH"], "HOME": user, "MEMO_HOME": f"{user}/memo"},
            stdout=subprocess.PIPE,
            check=True,
            timeout=120,
        )
    return [json.loads(line) for line in done.stdout.splitlines()]


def recording():
    """Each result is on one line, since it is sent as it stands."""
    connections = [opening(version) for version in VERSIONS]
    parts = []
    for version, sent, replies in zip(VERSIONS, connections, sdk_replies(connections), strict=True):
        methods = [message["method"] for message in sent if "id" in message]
        results = (json.dumps(reply["result"], separators=(",", ":")) for reply in replies)
        rows = [f'    "{name}": {result}' for name, result in zip(methods, results, strict=True)]
        parts.append(f'  "{version}": {{\n' + ",\n".join(rows) + "\n  }")
    return "{\n" + ",\n".join(parts) + "\n}\n"


if __name__ == "__main__":
    RECORDING.write_text(recording(), "utf-8", newline="\n")
