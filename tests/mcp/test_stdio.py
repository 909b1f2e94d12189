"""The protocol over standard input and output, with the SDK's client and on the wire."""

import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types
from mcp_types.methods import serialize_server_result
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from memo_plugin.mcp.connection import HANDSHAKE_VERSIONS, STATELESS_VERSIONS
from memo_plugin.model import MAX_LINE_BYTES
from memo_plugin.startup import may_have_plugins
from tests.helpers import stalled
from tests.mcp.test_server import SERVER, TOOLS, plugin  # noqa: F401

VERSIONS = (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS)


def request(method, params=None, id=0):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params or {}}


def hello(version):
    client = {"name": "test", "version": "1"}
    said = {"protocolVersion": version, "capabilities": {}, "clientInfo": client}
    return request("initialize", said)


def stateless(method, version="2026-07-28", **params):
    said = {"protocolVersion": version, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in said.items()}
    return request(method, params | {"_meta": meta})


HELLO, LIST, PING = hello("2025-06-18"), request("tools/list"), request("ping", id="last")
INITIALIZED = {"jsonrpc": "2.0", "method": "notifications/initialized"}


def lines(messages):
    return "".join((one if isinstance(one, str) else json.dumps(one)) + "\n" for one in messages)


@contextmanager
def server(**env):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(SERVER, env=os.environ | env, text=True, **pipes) as process:

        def ask(*messages, replies=None):
            print(lines(messages), end="", file=process.stdin, flush=True)
            count = replies or sum("id" in one for one in messages)
            return [json.loads(process.stdout.readline()) for _ in range(count)]

        try:
            yield ask
        finally:
            process.kill()


def test_the_versions_are_those_of_the_sdk():
    assert HANDSHAKE_VERSIONS == HANDSHAKE_PROTOCOL_VERSIONS
    assert STATELESS_VERSIONS == MODERN_PROTOCOL_VERSIONS


@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize("version", VERSIONS)
def test_the_sdk_client_at_each_version(version, monkeypatch, load, tmp_path):
    monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    (project := tmp_path / "shop").mkdir()
    load(cwd=project, here=["Which store?", "Postgres, because it has transactions."])
    command = StdioServerParameters(
        command=SERVER[0], args=SERVER[1:], env=dict(os.environ), cwd=tmp_path
    )

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=project.as_uri())])

    async def appears(name):
        while not Path(tmp_path, name).exists():
            await anyio.sleep(0.01)

    async def use(client):
        assert client.protocol_version == version
        assert "memo_search" in client.instructions
        assert {tool.name for tool in (await client.list_tools()).tools} > TOOLS | {"shout"}
        assert [one.name for one in (await client.list_prompts()).prompts] == ["distill", "learn"]
        prompt = await client.get_prompt("distill", {"sessionId": "here"})
        assert "it has transactions" in prompt.messages[0].content.text
        with pytest.raises(MCPError, match="no tool 'nothing'") as unknown:
            await client.call_tool("nothing")
        assert unknown.value.code == types.INVALID_PARAMS
        assert (await client.call_tool("crash")).is_error
        async with anyio.create_task_group() as beside:
            beside.start_soon(client.call_tool, "linger")
            await appears("began")
            shouted = (await client.call_tool("shout")).structured_content
            assert shouted == {"cwd": str(project), "host": "cursor"}
            if version in HANDSHAKE_VERSIONS:
                await client.session.send_ping()
            beside.cancel_scope.cancel()
        await appears("cancelled")

    async def talk():
        mode = "legacy" if version in HANDSHAKE_VERSIONS else "auto"
        who = types.Implementation(name="cursor", version="1")
        with anyio.fail_after(120):
            async with Client(
                command, mode=mode, client_info=who, list_roots_callback=list_roots
            ) as client:
                await use(client)

    anyio.run(talk)


def test_stateless_results_have_the_fields_that_the_sdk_would_send(load):
    load(cwd=Path.cwd(), here=["Which store?", "Postgres."])
    asked = [stateless(name) for name in ("server/discover", "tools/list", "prompts/list")]
    asked += [stateless("tools/call", name="memo_stats"), stateless("prompts/get", name="distill")]
    with server() as ask:
        for one in asked:
            result = ask(one)[0]["result"]
            assert result["resultType"] == "complete"
            assert serialize_server_result(one["method"], "2026-07-28", result) == result


def test_an_unknown_version_is_answered_with_the_known_ones():
    with server() as ask:
        probe, opened = ask(stateless("server/discover", "2099-01-01"), hello("2099-01-01"))
    assert probe["error"]["code"] == -32022
    assert probe["error"]["data"] == {"supported": ["2026-07-28"], "requested": "2099-01-01"}
    assert opened["result"]["protocolVersion"] == "2025-11-25"


def test_each_bad_message_gets_its_error_and_the_server_goes_on():
    cases = [
        (LIST, 0, -32602),
        (request("initialize"), 0, -32602),
        (HELLO, 0, None),
        ("not json", None, -32700),
        ('{"id": 1, "method": "ping"', None, -32700),
        ("[" * 100_000, None, -32700),
        ("[]", None, -32600),
        ("7", None, -32600),
        ("null", None, -32600),
        ({"id": 3}, 3, -32600),
        (PING | {"id": None}, None, -32600),
        (PING | {"id": True}, None, -32600),
        (PING | {"method": 5}, "last", -32600),
        (PING | {"params": [1]}, "last", -32600),
        (PING | {"params": None}, "last", None),
        (request("ping", {"pad": "x" * MAX_LINE_BYTES}), None, -32600),
        (request("resources/list", id="é"), "é", -32601),
        (request("tools/call"), 0, -32602),
        (request("tools/call", {"name": "memo_stats", "arguments": []}), 0, -32602),
        (request("tools/call", {"name": "half an emoji \ud83d"}), 0, -32602),
        (request("prompts/get", {"name": "distill", "arguments": {"sessionId": 1}}), 0, -32602),
    ]
    with server() as ask:
        replies = [ask(message, replies=1)[0] for message, *_ in cases]
    found = [(reply["id"], reply.get("error", {}).get("code")) for reply in replies]
    assert found == [case[1:] for case in cases]


def test_notifications_stray_answers_and_blank_lines_get_no_reply():
    cancel = {"method": "notifications/cancelled", "params": {"requestId": [1]}}
    answers = [{"id": 9, "result": {}}, {"id": None, "error": {"code": -32700}}]
    with server() as ask:
        (reply,) = ask("", "\r", cancel, {"method": "x"}, *answers, [INITIALIZED], PING, replies=1)
    assert reply == {"jsonrpc": "2.0", "id": "last", "result": {}}


def test_a_batch_is_answered_as_one():
    stats = request("tools/call", {"name": "memo_stats"}, id="stats")
    with server() as ask:
        _, batch = ask(hello("2025-03-26"), [INITIALIZED, stats, 1, PING], replies=2)
    replies = {reply["id"]: reply for reply in batch}
    assert len(batch) == 3 and replies[None]["error"]["code"] == -32600
    assert replies["stats"]["result"]["structuredContent"]["sessions"] == 0
    assert replies["last"]["result"] == {}


def test_many_calls_at_once_each_get_their_own_reply():
    texts = {id: f"Queue {id!r} is durable" for n in range(30) for id in (n, str(n))}
    calls = [
        request("tools/call", {"name": "memo_remember", "arguments": {"text": text}}, id)
        for id, text in texts.items()
    ]
    with server() as ask:
        _, *replies = ask(HELLO, *calls)
    assert {
        one["id"]: one["result"]["structuredContent"]["note"]["text"] for one in replies
    } == texts


def test_what_was_answered_is_written_though_the_input_has_ended():
    given = lines([HELLO, INITIALIZED, LIST])
    done = subprocess.run(SERVER, input=given, capture_output=True, text=True, timeout=60)
    assert done.returncode == 0
    assert len(json.loads(done.stdout.splitlines()[1])["result"]["tools"]) == len(TOOLS)


@pytest.mark.usefixtures("plugin")
def test_the_opening_needs_neither_the_sdk_nor_numpy_even_with_a_plugin(tmp_path):
    path = stalled(tmp_path, "mcp", "mcp_types", "anyio", "numpy"), os.environ["PYTHONPATH"]
    with server(PYTHONPATH=os.pathsep.join(path)) as ask:
        opened, tools, prompts = ask(HELLO, INITIALIZED, LIST, request("prompts/list"))
    assert {tool["name"] for tool in tools["result"]["tools"]} > TOOLS | {"shout"}
    assert opened["result"]["serverInfo"]["name"] == "memo"
    assert prompts["result"]["prompts"][0]["name"] == "distill"


@pytest.mark.usefixtures("plugin")
def test_initialize_does_not_wait_for_a_plugin(tmp_path):
    path = stalled(tmp_path, "noisy"), os.environ["PYTHONPATH"]
    with server(PYTHONPATH=os.pathsep.join(path)) as ask:
        opened, pong = ask(HELLO, INITIALIZED, PING)
    assert opened["result"]["serverInfo"]["name"] == "memo" and pong["result"] == {}


def test_a_call_needs_no_sdk(tmp_path):
    with server(PYTHONPATH=stalled(tmp_path, "mcp", "mcp_types", "anyio", "pydantic")) as ask:
        _, called = ask(HELLO, request("tools/call", {"name": "memo_search"}))
    assert called["result"]["structuredContent"]["sessions"] == []


@pytest.mark.parametrize("text", ["ranker = ", "colour = 1", "disabled_signals = 3"])
def test_broken_settings_are_reported_before_any_answer(text, home):
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.toml").write_text(text)
    done = subprocess.run(SERVER, input=lines([HELLO]), capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert "config.toml is not valid" in done.stderr


def test_a_newer_archive_is_reported_before_any_answer(home):
    home.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(home / "archive.db")) as archive:
        archive.execute("PRAGMA user_version = 999")
    done = subprocess.run(SERVER, input=lines([HELLO]), capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    assert "written by a newer Memo" in done.stderr


def test_the_list_follows_a_plugin_that_is_installed_and_then_disabled(tmp_path, home):
    def names():
        with server(PYTHONPATH=str(site)) as ask:
            return [tool["name"] for tool in ask(HELLO, INITIALIZED, LIST)[1]["result"]["tools"]]

    (info := (site := tmp_path / "site") / "extra-1.0.dist-info").mkdir(parents=True)
    own = names()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: extra\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[memo_plugin]\nextra = extra\n")
    (site / "extra.py").write_text(
        "import msgspec\n"
        "from memo_plugin.hookspecs import Tool, hookimpl\n"
        "@hookimpl\n"
        "def memo_tools():\n"
        "    nothing = msgspec.defstruct('Nothing', [])\n"
        "    return [Tool(name='extra', description='A test.', arguments=nothing, run=print)]\n"
    )
    assert names() == [*own, "extra"]
    (home / "config.toml").write_text("disabled_plugins = ['extra']")
    assert names() == own


@pytest.mark.parametrize("folder", ["a-1.dist-info", "a.egg-info", "EGG-INFO"])
def test_a_plugin_is_noticed_however_it_is_installed(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(tmp_path / "missing"), str(tmp_path)])
    (file := tmp_path / folder / "entry_points.txt").parent.mkdir()
    file.write_text("[console_scripts]\nmemo = memo_plugin.cli:main\n")
    seen = [may_have_plugins()]
    file.write_text("[memo_plugin]\na = a\n")
    seen.append(may_have_plugins())
    zipfile.ZipFile(tmp_path / "a.zip", "w").close()
    sys.path[:] = [str(tmp_path / "a.zip")]
    seen.append(may_have_plugins())
    assert seen == [False, True, True]


def test_a_search_without_plugins_does_not_load_the_reader_of_entry_points():
    words = [sys.executable, "-X", "importtime", "-m", "memo_plugin", "search", "ledger"]
    imported = subprocess.run(words, capture_output=True, text=True, timeout=60).stderr
    assert "memo_plugin.plugins" in imported
    assert "importlib.metadata" not in imported
