"""``memo mcp --http`` in its own process on loopback, with the SDK's client and Claude Code."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import asynccontextmanager, closing, contextmanager

import anyio
import httpx2
import pytest
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client

from bench import transcripts
from memo_plugin.errors import MemoError
from memo_plugin.mcp import http as mcp_http
from memo_plugin.mcp.http import MAX_BODY_BYTES, _warn_if_exposed
from memo_plugin.store.home import Home
from tests.cli_hosts import PROGRAMS, ClaudeCode
from tests.helpers import repository

SERVER = [sys.executable, "-P", "-m", "memo_plugin", "mcp", "--http", "--port=0"]
FACT = "We picked Postgres for the ledger."
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}}
HELLO |= {"clientInfo": {"name": "bare", "version": "1"}}
INITIALIZE = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO})


@contextmanager
def started(*words, stop=signal.SIGTERM):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*SERVER, *map(str, words)], **pipes) as process:
        try:
            yield process
            process.send_signal(stop)
            assert process.wait(30) == 0
            assert process.stderr.read() == ""
        finally:
            process.kill()


@contextmanager
def serving(*words):
    with started("--json", *words) as process:
        yield json.loads(process.stdout.readline())


@asynccontextmanager
async def connected(server, **options):
    headers = {"Authorization": f"Bearer {server['token']}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(server["url"], http_client=http), **options) as client,
    ):
        yield client


def test_two_clients_at_once_share_one_project_and_cannot_leave_it(tmp_path, load):
    project, other = repository(tmp_path / "café"), repository(tmp_path / "other")
    load(project, ours=[FACT, "Noted."])
    load(other, theirs=["The other ledger is on Postgres too.", "Noted."])

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=other.as_uri())])

    async def use(server):
        async with (
            connected(server, mode="legacy", list_roots_callback=roots) as old,
            connected(server, list_roots_callback=roots) as new,
        ):
            await old.call_tool("memo_remember", {"text": "The ledger is audited yearly"})
            async with anyio.create_task_group() as group:
                group.start_soon(check, old)
                group.start_soon(check, new)

    async def check(client):
        assert len((await client.list_tools()).tools) == 7
        reply = (await client.call_tool("memo_search", {"query": "ledger"})).structured_content
        assert [hit["sessionId"] for hit in reply["sessions"]] == ["ours"]
        assert "audited" in reply["notes"][0]["text"]
        for name, arguments, cause in [
            ("memo_search", {"query": "ledger", "scope": "all"}, "forbid"),
            ("memo_forget", {"sessionId": "theirs", "scope": "all"}, "forbid"),
            ("memo_read", {"sessionId": "theirs"}, "another project"),
        ]:
            refused = await client.call_tool(name, arguments)
            assert refused.is_error and cause in refused.content[0].text
        assert FACT in (await client.get_prompt("distill")).messages[0].content.text

    with serving("--project", project) as server:
        anyio.run(use, server)


def test_a_session_named_in_meta_does_not_move_the_project(tmp_path, search):
    project, other = repository(tmp_path / "shop"), repository(tmp_path / "other")
    transcripts.Codex("one", other).turn("hello")

    async def use(server):
        async with connected(server) as client:
            await client.call_tool("memo_remember", {"text": FACT}, meta={"threadId": "one"})

    with serving("--project", project, "--host=codex") as server:
        anyio.run(use, server)
    assert search("ledger", cwd=project)["notes"]
    assert not search("ledger", cwd=other)["notes"]


@pytest.mark.parametrize(
    ("address", "warned"), [("127.0.0.1", False), ("::1", False), ("0.0.0.0", True), ("::", True)]
)
def test_only_an_address_beyond_loopback_is_warned_of(address, warned, caplog):
    _warn_if_exposed(address)
    assert ("no TLS" in caplog.text) == warned


def test_each_refusal():
    with serving("--allow-host=Memo.Test") as server, httpx2.Client(trust_env=False) as http:

        def status(content=INITIALIZE, path="", **changed):
            headers = {"authorization": f"Bearer {server['token']}"}
            headers |= {"content-type": "application/json"}
            headers |= {"accept": "application/json, text/event-stream"} | changed
            headers = {name: value for name, value in headers.items() if value}
            return http.post(server["url"] + path, content=content, headers=headers).status_code

        assert server["url"].startswith("http://127.0.0.1:")
        assert status() == status(authorization=f"bearer {server['token']}") == 200
        for wrong in (None, "Bearer", "Bearer wrong", server["token"], b"Bearer \xe9"):
            assert status(authorization=wrong) == 401
        assert status(host="memo.test:8443", origin="https://memo.test:8443") == 200
        assert status(host="other.test") == status(host="localhost.other.test") == 421
        for origin in ("null", "http://other.test", "http://127.0.0.1:1"):
            assert status(origin=origin) == 403
        assert status(path="/more") == 404
        assert status("{") == 400
        full = INITIALIZE.encode().ljust(MAX_BODY_BYTES)
        assert status(full) == status(iter([full])) == 200
        assert status(full + b" ") == status(iter([full, b" "])) == 413


def test_ctrl_c_stops_it_and_the_token_is_not_printed(home):
    with started(stop=signal.SIGINT) as process:
        printed = "".join(process.stdout.readline() for _ in range(3))
    assert str(home / "http-token") in printed
    assert (home / "http-token").read_text().strip() not in printed


def test_the_token_is_private_and_lasts_unless_the_variable_gives_one(home, monkeypatch):
    made = mcp_http.load_token(Home(home))
    assert made.file.stat().st_mode & 0o777 == 0o600
    made.file.write_text(f"\ufeff{made.secret}\r\n", "utf-8")
    assert mcp_http.load_token(Home(home)) == made
    made.file.write_text("")
    with pytest.raises(MemoError, match="Delete it"):
        mcp_http.load_token(Home(home))
    monkeypatch.setenv(mcp_http.VARIABLE, "x" * 16)
    assert mcp_http.load_token(Home(home)) == ("x" * 16, None)
    assert mcp_http.VARIABLE not in os.environ
    monkeypatch.setenv(mcp_http.VARIABLE, "")
    with pytest.raises(MemoError, match=mcp_http.VARIABLE):
        mcp_http.load_token(Home(home))


def test_bad_options_and_a_busy_port_are_explained(cli):
    assert "needs --http" in cli("mcp", "--port=0", status=2).err
    assert "no port" in cli("mcp", "--http", "--port=70000", status=2).err
    assert "not a folder" in cli("mcp", "--http", "--project=gone", status=1).err
    assert "no host" in cli("mcp", "--http", "--allow-host=*", status=1).err
    with socket.create_server(("127.0.0.1", 0)) as busy:
        words = [*SERVER, f"--port={busy.getsockname()[1]}"]
        done = subprocess.run(words, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and "Cannot listen" in done.stderr


@pytest.mark.skipif(not PROGRAMS, reason="needs the hosts in $REAL_HOSTS; see .ci/run")
def test_claude_code_recalls_a_session_that_the_server_synced(tmp_path):
    project = repository(tmp_path / "shop")
    with closing(ClaudeCode(project)) as host, serving("--project", project) as server:
        told = host.turn(FACT, "Noted.")
        entry = {"type": "http", "url": server["url"]}
        entry["headers"] = {"Authorization": "Bearer ${MEMO_HTTP_TOKEN}"}
        (project / ".mcp.json").write_text(json.dumps({"mcpServers": {"memo": entry}}))
        host.env["MEMO_HTTP_TOKEN"] = server["token"]
        host.turn("Why Postgres?", ("mcp__memo__memo_search", {"query": "ledger postgres"}))
        assert [hit["sessionId"] for hit in host.replies()[0]["sessions"]] == [told]
