"""``memo mcp`` in its own process, with the SDK's client, a bare one and the real DSH's."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import anyio
import pytest
from mcp import Client, MCPError, StdioServerParameters, types

from bench import transcripts
from bench.dsh_host import Dsh, Writer, gone, until
from memo_plugin.app import Engine
from memo_plugin.arguments import schema
from memo_plugin.hosts.readers import tails
from memo_plugin.mcp import folders
from memo_plugin.mcp.callers import Callers, Request
from memo_plugin.mcp.folders import Folder
from memo_plugin.model import Log
from memo_plugin.plugins import Plugins
from tests.helpers import git, repository

SERVER = [sys.executable, "-P", "-m", "memo_plugin", "mcp"]
TOOLS = {f"memo_{name}" for name in ("search", "read", "remember", "forget", "impact", "stats")}
TOOLS |= {"memo_context"}
FACT = "We picked Postgres for the ledger because it has serializable transactions."
QUESTION = "Why is the ledger on Postgres?"
ASKING = {"query": "ledger postgres"}
PLUGIN = """
import os, pathlib, time
from msgspec import Struct
from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Log, Source, Tool

print("noise at import")

class Nothing(Struct):
    pass

def shout(context, _):
    print("noise in a call")
    os.write(1, b"noise below Python")
    return {"cwd": context.caller.cwd, "host": context.caller.host}

def linger(context, _):
    pathlib.Path("began").touch()
    while not context.caller.cancelled():
        time.sleep(0.01)
    pathlib.Path("cancelled").touch()
    return {}

def crash(context, _):
    raise RuntimeError("private" + " words")

def endless(log, cursor):
    pathlib.Path("indexing").touch()
    while True:
        time.sleep(0.01)

@hookimpl
def memo_tools():
    return [
        Tool(name=run.__name__, description="A test.", arguments=Nothing, run=run)
        for run in (shout, linger, crash)
    ]

@hookimpl
def memo_sources():
    logs = [Log(key="endless", token="1")] if os.environ.get("ENDLESS") else []
    return [Source(name="slow", folder="~", logs=lambda _: logs, read=endless)]
"""


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "工作 区" / "café-app").mkdir(parents=True)
    return folder


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    (info := tmp_path / "site" / "noisy-1.0.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: noisy\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[memo_plugin]\nnoisy = noisy\n")
    (info.parent / "noisy.py").write_text(PLUGIN)
    monkeypatch.setenv("PYTHONPATH", str(info.parent), prepend=os.pathsep)


class Bare:
    """A client that shows the wire, and can misbehave. Every line that it reads must be JSON."""

    def __init__(self, process, name, capabilities):
        self.process, self.count, self.roots = process, 0, None
        client = {"name": name, "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": capabilities}
        self.ask("initialize", clientInfo=client, **hello)
        self.send(method="notifications/initialized")

    def send(self, **packet):
        line = json.dumps({"jsonrpc": "2.0"} | packet, ensure_ascii=False)
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()

    def ask(self, method, **params):
        self.count += 1
        self.send(id=self.count, method=method, params=params)
        while "method" in (packet := json.loads(self.process.stdout.readline())):
            if packet["method"] == "roots/list" and self.roots:
                self.send(id=packet["id"], **self.roots)
        assert packet["id"] == self.count
        return packet["result"]

    def call(self, name, meta=None, **arguments):
        result = self.ask("tools/call", name=name, arguments=arguments, _meta=meta or {})
        assert not result.get("isError"), result
        return result["structuredContent"]

    def found(self, meta=None, **arguments):
        reply = until(lambda: whole(self.call("memo_search", meta, **arguments)))
        return {hit["sessionId"] for hit in reply["sessions"]}


@contextmanager
def bare(*arguments, name="test", capabilities=None, **env):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*SERVER, *arguments], env=os.environ | env, **pipes) as process:
        try:
            yield Bare(process, name, capabilities or {})
        finally:
            process.kill()


def whole(reply):
    """On a busy machine the sync takes more than one call's wait."""
    return "indexing" not in reply and "being read" not in str(reply.get("warnings")) and reply


def ago(seconds):
    return int((time.time() - seconds) * 1000)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_sdk_client_lists_and_calls_the_tools_in_its_roots(mode, home, load, project, tmp_path):
    (project / "tax.py").write_text("def rate():\n    return 1\n\ndef total():\n    rate()\n")
    (other := tmp_path / "other").mkdir()
    load(cwd=project, here=[FACT])
    load(cwd=other, there=[FACT])
    offered = [project]

    async def list_roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=root.as_uri()) for root in offered])

    async def talk():
        line = [*SERVER[1:], "--home", str(home), "--host", "cursor"]
        env = dict(os.environ, MEMO_HOME=str(tmp_path / "unused"), CLAUDE_PROJECT_DIR=str(tmp_path))
        server = StdioServerParameters(command=SERVER[0], args=line, env=env)
        async with Client(server, mode=mode, list_roots_callback=list_roots) as client:

            async def call(name, **arguments):
                result = await client.call_tool(f"memo_{name}", arguments)
                assert not result.is_error, result.content
                assert json.loads(result.content[0].text) == result.structured_content
                return result.structured_content

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools.keys() == TOOLS
            with Engine(home) as engine:
                assert all(tools[name].input_schema == schema(engine.tools[name]) for name in TOOLS)
            hints = {name: tool.annotations for name, tool in tools.items()}
            writing = {name for name in TOOLS if not hints[name].read_only_hint}
            assert writing == {"memo_remember", "memo_forget"}
            assert [name for name in TOOLS if hints[name].destructive_hint] == ["memo_forget"]
            assert "memo_search" in client.instructions and len(client.instructions) < 2000

            assert [h["sessionId"] for h in (await call("search", **ASKING))["sessions"]] == [
                "here"
            ]
            assert (await call("read", sessionId="here", seq=0))["messages"][0]["text"] == FACT
            note = (await call("remember", text="发票保存十年"))["note"]
            assert (await call("stats"))["notes"] == 1
            assert (await call("forget", noteId=note["id"]))["ok"]
            assert (await call("impact", symbol="rate"))["callers"][0]["symbol"] == "total"

            refusal = await client.call_tool("memo_search", {"qeury": "x"})
            assert refusal.is_error and "Did you mean `query`?" in refusal.content[0].text
            with pytest.raises(MCPError, match=r"The tools are.*memo_stats"):
                await client.call_tool("memo_nothing")

            offered[:] = [other]
            assert (await call("search", **ASKING))["sessions"][0]["sessionId"] == "there"

    anyio.run(talk)


def test_a_client_that_refuses_or_never_gives_its_roots_gets_the_variable(plugin, project):
    with bare(capabilities={"roots": {}}, CLAUDE_PROJECT_DIR=str(project)) as client:
        for client.roots in ({"error": {"code": -32601, "message": "No"}}, {"result": {}}, None):
            assert client.call("shout")["cwd"] == str(project)
        client.roots = {"result": {"roots": [{"uri": project.parent.as_uri()}]}}
        until(lambda: client.call("shout")["cwd"] == str(project.parent))


def test_the_choice_among_roots(project, tmp_path, monkeypatch):
    def folder(*uris):
        return folders.offered(uris, ["CLAUDE_PROJECT_DIR"]).required()

    monkeypatch.chdir(project)
    first = (tmp_path / "first").as_uri()
    assert folder() == str(project)
    assert folder(first, project.parent.as_uri()) == str(project.parent)
    assert folder(first, (tmp_path / "second").as_uri()) == str(tmp_path / "first")
    assert folder("file:///D%3A/a%20b") == "D:\\a b"
    assert folder("file://server/share/app") == "\\\\server\\share\\app"


def test_a_plugin_that_prints_fails_or_is_cancelled_harms_no_other_call(plugin):
    with bare(name="codex-mcp-client") as client:
        listed = {tool["name"] for tool in client.ask("tools/list")["tools"]}
        assert listed == TOOLS | {"shout", "linger", "crash"}
        failure = client.ask("tools/call", name="crash")
        assert failure["isError"] and "RuntimeError" in failure["content"][0]["text"]
        client.send(id="slow", method="tools/call", params={"name": "linger"})
        until(Path("began").exists)
        client.send(method="notifications/cancelled", params={"requestId": "slow"})
        until(Path("cancelled").exists)
        client.process.stdin.write(b"private words\n")
        client.process.stdin.flush()
        assert json.loads(client.process.stdout.readline())["error"]["code"] == -32700
        assert client.call("shout") == {"cwd": os.getcwd(), "host": "codex"}
        client.process.stdin.close()
        assert client.process.stdout.read() == b""
        noise = client.process.stderr.read().decode()
    assert noise.count("noise") == 3 and "private words" not in noise


@pytest.mark.parametrize("state", ["idle", "indexing"])
@pytest.mark.parametrize("ending", ["closes", "is killed"])
def test_no_process_outlives_its_client(plugin, state, ending):
    with bare(ENDLESS="1" * (state == "indexing")) as client:
        if state == "indexing":
            until(Path("indexing").exists)
            assert not whole(client.call("memo_search", **ASKING))
            client.send(id="slow", method="tools/call", params={"name": "linger"})
        ends = [client.process.stdin]
        if ending == "is killed":
            # Another process takes over the client's ends of the pipes, and dies holding them.
            ends += [client.process.stdout, client.process.stderr]
            line = [sys.executable, "-c", "import time; time.sleep(60)"]
            holder = subprocess.Popen(line, stdout=ends[0], stdin=ends[1], stderr=ends[2])
        for end in ends:
            end.close()
        if ending == "is killed":
            assert client.process.poll() is None
            holder.kill()
            holder.wait()
        assert client.process.wait(30) == 0


def test_text_survives_a_windows_project_and_an_encoding_that_is_not_utf8(load):
    text = "账本用 Postgres，café ☕"
    load(cwd="D:\\工作 区\\café-app", here=[text])
    load(cwd="D:\\other", there=[text])
    with bare(capabilities={"roots": {}}, PYTHONIOENCODING="cp1252") as client:
        uri = "file:///D:/%E5%B7%A5%E4%BD%9C%20%E5%8C%BA/caf%C3%A9-app"
        client.roots = {"result": {"roots": [{"uri": uri}]}}
        assert client.call("memo_remember", text=text)["note"]["text"] == text
        reply = client.call("memo_search", query="账本")
    assert [(hit["sessionId"], hit["snippet"]) for hit in reply["sessions"]] == [("here", text)]
    assert reply["notes"][0]["text"] == text


def test_text_survives_an_ascii_locale(project):
    (project / "tax.py").write_text("def 税率():\n    return 'café'\n", "utf-8")
    env = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with bare(capabilities={"roots": {}}, **env) as client:
        client.roots = {"result": {"roots": [{"uri": project.as_uri()}]}}
        client.call("memo_remember", text="café 的缓存")
        assert client.call("memo_search", query="缓存")["notes"][0]["text"] == "café 的缓存"
        assert client.call("memo_impact", symbol="税率")["definitions"][0]["symbol"] == "税率"


@pytest.mark.parametrize(
    ("client", "host"),
    [
        ("claude-code", "claude-code"),
        ("codex-mcp-client", "codex"),
        ("cursor-vscode", "cursor"),
        ("Visual Studio Code - Insiders", "vscode"),
        ("Cline", "cline"),
        ("claude-ai", None),
        ("declined", None),
    ],
)
def test_a_client_name_tells_the_host(client, host, memo):
    assert Callers(memo._engine).host_of(client) == host


class DshTurn:
    """A session whose one turn is under way, until it is told to finish."""

    host = "dsh"

    def __init__(self, session, cwd, seconds):
        self.log = Writer(Path.home() / ".dsh", session, cwd, time=ago(seconds))
        self.log.event("turn/start", {"turn": 1}).user(QUESTION)
        self.log.event("session/title", {"title": QUESTION})
        self.say("Let me look up the ledger.")

    def say(self, text):
        self.log.event("assistant/message", {"message": {"content": text}}).flush()

    def call(self, arguments):
        call = {"callId": "c1", "name": "mcp__memo__memo_search"}
        self.log.event("tool/call", call | {"arguments": json.dumps(arguments)}).flush()

    def result(self):
        self.log.event("tool/result", {"message": {"toolCallId": "c1", "content": []}}).flush()

    def finish(self):
        self.say(FACT)
        self.log.event("turn/end", {"turn": 1}).flush()


class Rows:
    def begin(self, path, seconds):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.time = path, ago(seconds)

    def write(self, **row):
        self.time += 1
        row["timestamp"] = datetime.fromtimestamp(self.time / 1000, UTC).isoformat()
        with self.path.open("a") as file:
            print(json.dumps(row), file=file)


class ClaudeTurn(Rows):
    host = "claude-code"

    def __init__(self, session, cwd, seconds):
        self.begin(Path.home() / ".claude" / "projects" / "app" / f"{session}.jsonl", seconds)
        self.session, self.cwd = session, str(cwd)
        self.say("user", type="text", text=QUESTION)
        self.say("assistant", "tool_use", type="text", text="Let me look up the ledger.")

    def say(self, role, stop=None, **block):
        message = {"role": role, "content": [block], "stop_reason": stop}
        uuid = f"{self.session}-{self.time}"
        self.write(type=role, uuid=uuid, sessionId=self.session, cwd=self.cwd, message=message)

    def call(self, arguments):
        call = {"id": f"toolu_{self.session}", "name": "mcp__memo__memo_search", "input": arguments}
        self.say("assistant", "tool_use", type="tool_use", **call)

    def result(self):
        self.say("user", type="tool_result", tool_use_id=f"toolu_{self.session}", content="{}")

    def finish(self, stop="end_turn"):
        self.say("assistant", stop, type="text", text=FACT)


class CodexTurn(Rows):
    host = "codex"

    def __init__(self, session, cwd, seconds):
        folder = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
        name = f"rollout-2026-05-08T13-56-00-{session}.jsonl"
        self.begin(folder / "sessions" / "2026" / "05" / "08" / name, seconds)
        self.write(type="session_meta", payload={"id": session, "cwd": str(cwd), "source": "cli"})
        self.item(type="message", role="user", content=[{"type": "input_text", "text": QUESTION}])
        self.write(type="event_msg", payload={"type": "user_message", "message": QUESTION})
        self.say("Let me look up the ledger.", "commentary")

    def item(self, **payload):
        self.write(type="response_item", payload=payload)

    def say(self, text, phase):
        self.write(type="event_msg", payload={"type": "agent_message", "message": text})
        content = [{"type": "output_text", "text": text}]
        self.item(type="message", role="assistant", content=content, phase=phase)

    def call(self, arguments):
        call = {"call_id": "c1", "name": "mcp__memo__memo_search"}
        self.item(type="function_call", arguments=json.dumps(arguments), **call)

    def result(self):
        self.item(type="function_call_output", call_id="c1", output="{}")

    def finish(self):
        self.say(FACT, None)
        self.write(type="event_msg", payload={"type": "task_complete"})


@pytest.fixture
def ask(memo, home, project):
    """The door's search without its process: sync, work out the caller, and call."""
    with Engine(home) as engine:

        def ask(host, meta=None):
            engine.sync()
            request = Request(
                "memo_search", ASKING, meta or {}, host, Folder(str(project)), lambda: False
            )
            reply = engine.call("memo_search", ASKING, Callers(engine).find(request))
            return {hit["sessionId"] for hit in reply["sessions"]}

        yield ask


FORMATS = pytest.mark.parametrize("turn", [DshTurn, ClaudeTurn, CodexTurn])


@FORMATS
def test_the_session_that_waits_for_this_call_is_the_caller(turn, project, ask):
    turn("asker", project, 900).call(ASKING)
    turn("busy", project, 20).call({"query": "something else"})
    answered = turn("answered", project, 10)
    answered.call(ASKING)
    answered.result()
    assert ask(turn.host) == ask(None) == {"busy", "answered"}


@FORMATS
def test_without_a_logged_call_only_fresh_unfinished_turns_are_left_out(turn, project, ask):
    asker = turn("asker", project, 60)
    turn("finished", project, 60).finish()
    turn("abandoned", project, 900)
    assert ask(turn.host) == ask(None) == {"finished", "abandoned"}
    assert ask("cursor") == {"finished", "abandoned", "asker"}
    asker.finish()
    assert "asker" in ask(turn.host)


def test_an_unfinished_turn_hides_nothing_that_came_before_it(project, home):
    log = Writer(Path.home() / ".dsh", "long", project, time=ago(60)).turn("Which store?", FACT)
    log.event("turn/start", {"turn": 2}).user("And what of the invoices?").flush()
    with bare(CLAUDE_PROJECT_DIR=str(project)) as client:
        assert client.found(query="serializable") == {"long"}
        assert client.found(query="invoices") == set()
        assert client.found(query="invoices", sessionId="long") == {"long"}


def test_a_session_without_a_log_is_unfinished_until_it_is_answered(load, project, ask):
    load(cwd=project, time=ago(60), asker=[QUESTION], finished=[QUESTION, FACT])
    assert ask(None) == {"finished"}


def test_ids_in_the_request_name_the_caller(project):
    for session in ("one", "two"):
        ClaudeTurn(session, project, 5).call(ASKING)
    CodexTurn("thread", project, 900)
    with bare(CLAUDE_PROJECT_DIR=str(project)) as client:
        assert client.found(**ASKING) == {"thread"}
        assert client.found({"claudecode/toolUseId": "toolu_one"}, **ASKING) == {"two", "thread"}
        named = {"x-codex-turn-metadata": {"thread_id": "thread"}}
        assert client.found(named, **ASKING) == {"one", "two"}


def test_a_call_that_claude_code_logs_late_is_waited_for(project, home, monkeypatch):
    turn, meta = ClaudeTurn("one", project, 5), {"claudecode/toolUseId": "toolu_one"}
    request = Request(
        "memo_search", ASKING, meta, "claude-code", Folder(str(project)), lambda: False
    )
    clock = SimpleNamespace(monotonic=lambda: 0, sleep=lambda _: turn.call(ASKING))
    monkeypatch.setattr("memo_plugin.mcp.callers.time", clock)
    with Engine(home) as engine:
        assert Callers(engine).find(request).session == "one"


def tail(host, path, now):
    return Plugins().sources[host].detector.tail(Log(key="", token="", path=path), now)


def test_a_turn_without_an_end_mark_is_finished_once_the_log_is_quiet(project):
    turn = ClaudeTurn("old", project, 0)
    turn.finish(stop=None)
    assert tail(turn.host, turn.path, turn.time + 1000).settled == 0
    assert tail(turn.host, turn.path, turn.time + 60_000).settled == turn.time


def test_a_tail_is_read_again_only_when_its_log_has_changed(project, monkeypatch):
    opened, lines = [], tails.Lines
    monkeypatch.setattr(tails, "Lines", lambda *given: opened.append(1) or lines(*given))
    turn = ClaudeTurn("one", project, 0)
    turn.finish(stop=None)
    assert tail(turn.host, turn.path, turn.time + 60_000).settled == turn.time
    assert tail(turn.host, turn.path, turn.time).settled == 0
    assert len(opened) == 1
    turn.call(ASKING)
    assert list(tail(turn.host, turn.path, turn.time).waiting) == ["toolu_one"]
    turn.path.write_text(turn.path.read_text().replace("toolu_one", "toolu_two"))
    os.utime(turn.path, (1, 1))
    assert list(tail(turn.host, turn.path, turn.time).waiting) == ["toolu_two"]


@pytest.mark.parametrize("zstd", [True, False])
def test_a_call_is_seen_at_the_end_of_a_long_log(project, zstd):
    log = Writer(Path.home() / ".dsh", "long", project, zstd=zstd)
    while log.path.stat().st_size < 2 * tails.TAIL_BYTES:
        log.turn(os.urandom(100_000).hex())
    log.event("tool/call", {"callId": "c1", "name": "memo_stats", "arguments": "{}"}).flush()
    assert list(tail("dsh", log.path, ago(0)).waiting) == ["c1"]


def test_the_real_dsh_lists_and_calls_the_tools_through_its_mcp_client(project, home):
    pytest.importorskip("deepseek_harness")
    folder = Path.home() / ".dsh"
    Writer(folder, "earlier", project, time=ago(60)).turn("Which store?", FACT)
    config = {"serverName": "memo", "transport": "stdio", "command": SERVER[0]}
    config["args"] = [*SERVER[1:], "--home", str(home)]
    row = {"id": "memo-mcp", "name": "@deepseek-ai/dsh-mcp-client", "config": config}
    with Dsh(folder, project, patches=[{"insert": [row]}]) as host:

        def offered():
            host.turn("warm-up", "Hello.")
            return {f"mcp__memo__{name}" for name in TOOLS} <= host.model.tools["warm-up"].keys()

        def searched():
            (text,) = host.turn("asker", QUESTION, ("mcp__memo__memo_search", ASKING))
            return whole(json.loads(text))

        until(offered)
        assert [hit["sessionId"] for hit in until(searched)["sessions"]] == ["earlier"]
        assert host.call("asker", "mcp__memo__memo_remember", text="Keep invoices")["ok"]
        note = json.loads((home / "notes.jsonl").read_bytes())
        assert (note["host"], note["session"]) == ("dsh", "asker")
        (server,) = [one for one in host.process.children(True) if "mcp" in one.cmdline()]
        host.process.kill()
        until(lambda: gone(server))


def test_a_fact_from_codex_is_recalled_in_the_real_dsh(project, tmp_path, monkeypatch):
    pytest.importorskip("deepseek_harness")
    (folder := tmp_path / "dsh").mkdir()
    with monkeypatch.context() as patch:
        patch.setenv("CODEX_HOME", str(tmp_path / "codex"))
        patch.setenv("DSH_HOME", str(folder))
        CodexTurn("before", project, 9000).finish()
        subprocess.run([*SERVER[:-1], "setup", "dsh", "--yes"], capture_output=True, check=True)
        # Only the host's child can read this one, and only from the folder that setup recorded.
        CodexTurn("after", project, 60).finish()
    with Dsh(folder, project) as host:
        reply = until(lambda: whole(host.call("asker", "memo_search", query="serializable")))
    hits = {(hit["sessionId"], hit["host"], hit["snippet"]) for hit in reply["sessions"]}
    assert hits == {("before", "codex", FACT), ("after", "codex", FACT)}


def test_a_client_that_tells_no_project_is_warned(plugin, project):
    with bare(capabilities={"roots": {}}) as client:
        client.roots = {"result": {"roots": []}}
        assert "roots" in client.call("memo_remember", text="walnut")["warnings"][0]
        assert "roots" in client.call("memo_search", query="walnut")["warnings"][0]
        assert "warnings" not in client.call("memo_remember", text="almond", scope="global")
        foreign = {"uri": "vscode-remote://ssh-remote+box/srv/shop"}
        client.roots = {"result": {"roots": [foreign, {"uri": str(project)}]}}
        assert "warnings" not in client.call("memo_remember", text="hazel")
        assert client.call("shout")["cwd"] == str(project)


@pytest.mark.parametrize("host", ["claude-code", "codex"])
def test_the_project_is_the_calling_sessions_current_folder(tmp_path, host):
    shop, tree = repository(tmp_path / "shop"), tmp_path / "hotfix"
    git(shop, "worktree", "add", "-q", tree)
    (tree / "tax.py").write_text("def rate():\n    return 1\n")
    if host == "codex":
        log = transcripts.Codex("one", shop, time=ago(5)).turn("hello")
        log.row("turn_context", {"cwd": str(tree)})
        meta = {"threadId": "one"}
    else:
        log = transcripts.ClaudeCode("one", shop, time=ago(5)).turn("hello")
        log.cwd = str(tree)
        log.call("mcp__memo__memo_impact", {"symbol": "rate"}, None)
        meta = {}
    with bare("--host", host, CLAUDE_PROJECT_DIR=str(shop)) as client:
        assert client.call("memo_impact", meta, symbol="rate")["definitions"][0]["path"] == "tax.py"


def test_a_deleted_home_is_neither_served_nor_written_back(load, home, project, cli):
    load(s1=["walnut queue"])
    with bare(CLAUDE_PROJECT_DIR=str(project)) as client:
        assert client.found(query="walnut") == {"s1"}
        shutil.rmtree(home)
        for tool, arguments in (("search", {"query": "walnut"}), ("remember", {"text": "hazel"})):
            refusal = client.ask("tools/call", name=f"memo_{tool}", arguments=arguments)
            assert refusal["isError"] and "Restart" in refusal["content"][0]["text"]
        assert not home.exists()
        assert cli("stats", "--json").json()["sessions"] == 0
        assert client.ask("tools/call", name="memo_search", arguments={})["isError"]
    assert os.name == "nt" or home.stat().st_mode & 0o777 == 0o700


def test_a_client_of_the_newest_protocol_needs_no_roots(load, project, tmp_path):
    load(cwd=project, here=[FACT])
    load(cwd=tmp_path / "other", there=[FACT])

    async def talk():
        server = StdioServerParameters(
            command=SERVER[0], args=SERVER[1:], env=dict(os.environ), cwd=project
        )
        async with Client(server, mode="auto") as client:
            assert client.protocol_version >= "2026-07-28"
            return (await client.call_tool("memo_search", ASKING)).structured_content

    reply = anyio.run(talk)
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["here"]
    assert "roots" not in str(reply.get("warnings"))
