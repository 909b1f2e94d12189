"""What ``memo mcp`` answers before the SDK has loaded, against what the SDK answers."""

import io
import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing, contextmanager

import anyio
import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client, types
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from memo_plugin.mcp.opening import RECORDING, Opening
from memo_plugin.startup import may_have_plugins
from tests import sdk_opening
from tests.sdk_opening import CLIENT, VERSIONS, opening, request

SERVER = [sys.executable, "-P", "-m", "memo_plugin", "mcp"]
HELLO, INITIALIZED, LIST, _ = opening("2025-06-18")
DISCOVER, NEW_LIST, _ = opening("2026-07-28")
CAPABILITIES = {
    "roots": {"listChanged": True},
    "sampling": {"context": {}, "tools": {}},
    "elicitation": {"form": {"applyDefaults": True}, "url": {}},
    "experimental": {"a/b": {"on": True}},
    "extensions": {"io.modelcontextprotocol/ui": {"mimeTypes": ["text/html"]}},
}


def lines(messages):
    return "".join(json.dumps(message) + "\n" for message in messages)


def early(messages):
    """The early replies, and the messages that are left for the SDK."""
    door = Opening(io.StringIO(lines(messages)), replies := io.StringIO())
    door.start()
    door._thread.join()
    left = [json.loads(line) for line in iter(door.readline, "")]
    return [json.loads(line) for line in replies.getvalue().splitlines()], left


@contextmanager
def server(**env):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(SERVER, env=os.environ | env, text=True, **pipes) as process:

        def ask(*messages):
            print(lines(messages), end="", file=process.stdin, flush=True)
            return [json.loads(process.stdout.readline()) for one in messages if "id" in one]

        try:
            yield ask
        finally:
            process.kill()


def test_the_recording_is_current():
    current = RECORDING.read_text("utf-8") == sdk_opening.recording()
    assert current, "Run `python tests/sdk_opening.py`"


def test_early_answers_are_those_of_the_sdk():
    client = CLIENT | {"title": "Tést", "description": "", "websiteUrl": "no address"}
    connections = [opening(version, CAPABILITIES, client) for version in VERSIONS]
    connections.append([NEW_LIST, DISCOVER])
    progress = request("tools/list", {"_meta": {"progressToken": 0}}, id="é")
    connections.append([HELLO, INITIALIZED, progress])
    assert [early(messages)[0] for messages in connections] == sdk_opening.sdk_replies(connections)


@pytest.mark.parametrize(
    ("usual", "unusual"),
    [
        ([], LIST),
        ([], INITIALIZED),
        ([], [HELLO]),
        ([], HELLO | {"id": None}),
        ([], HELLO | {"id": True}),
        ([], HELLO | {"jsonrpc": "1.0"}),
        ([], request("initialize", {})),
        ([], request("initialize", HELLO["params"] | {"protocolVersion": "2026-07-28"})),
        ([], opening("2099-01-01")[0]),
        ([], opening("2025-06-18", {"roots": 1})[0]),
        ([], json.loads(json.dumps(NEW_LIST).replace("2026-07-28", "2025-06-18"))),
        ([HELLO], HELLO),
        ([HELLO], LIST),
        ([HELLO], NEW_LIST),
        ([HELLO, INITIALIZED], NEW_LIST),
        ([HELLO, INITIALIZED], request("tools/list", {"cursor": "2"})),
        ([HELLO, INITIALIZED], request("ping", {})),
        ([DISCOVER], HELLO),
        ([DISCOVER], INITIALIZED),
        ([DISCOVER], LIST),
    ],
)
def test_all_from_an_unusual_message_on_is_left_to_the_sdk(usual, unusual):
    replies, left = early([*usual, unusual, LIST])
    assert len(replies) == len(usual[:1])
    repeated = [first | {"id": "memo/repeated-opening"} for first in usual[:1]]
    assert left == [*repeated, *usual[1:], unusual, LIST]


def test_the_opening_needs_neither_the_sdk_nor_numpy(tmp_path):
    with server(PYTHONPATH=sdk_opening.stalled(tmp_path)) as ask:
        _, tools, prompts = ask(*opening("2025-11-25"))
    assert len(tools["result"]["tools"]) == 7
    assert prompts["result"]["prompts"][0]["name"] == "distill"


def test_the_sdk_keeps_to_the_version_that_was_opened_early():
    with server() as ask:
        _, refusal, listed = ask(DISCOVER, HELLO | {"id": 1}, NEW_LIST | {"id": 2})
    assert {refusal["id"], listed["id"]} == {1, 2}
    errors = [one["id"] for one in (refusal, listed) if "error" in one]
    assert errors == [1]


@pytest.mark.parametrize("version", VERSIONS)
def test_the_sdk_client_goes_on_to_call_a_tool(version, monkeypatch, memo, tmp_path):
    monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", version)
    command = StdioServerParameters(
        command=SERVER[0], args=SERVER[1:], env=dict(os.environ), cwd=tmp_path
    )
    client = types.Implementation(name="cursor", version="1")

    async def talk():
        async with (
            stdio_client(command, errlog=sys.__stderr__) as streams,
            ClientSession(*streams, client_info=client) as session,
        ):
            await (
                session.discover if version in MODERN_PROTOCOL_VERSIONS else session.initialize
            )()
            assert session.protocol_version == version
            assert len((await session.list_tools()).tools) == 7
            return await session.call_tool("memo_remember", {"text": "Refunds are queued"})

    assert not anyio.run(talk).is_error
    # Only the opening told the server the client's name.
    assert json.loads(memo._engine.home.notes.read_text())["host"] == "cursor"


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
