"""What 0.1.0's setup left in the hosts goes on working after an upgrade, and can be removed."""

import json
import os
import subprocess
import sys
from itertools import count, islice
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from tests.released.release_0_1 import (
    MAY_MS,
    TOOLS,
    call,
    each,
    furnish,
    has,
    jsonl,
    note,
    run,
    write,
)

ARGS = '["-P", "-m", "memo_plugin", "mcp", "--home", "@HOME@", "--host", "@HOST@"]'
SERVER = """\
{
  "mcpServers": {
    "memo": {
      "command": "@PYTHON@",
      "args": @ARGS@
    }
  }
}
"""
TYPED = SERVER.replace('      "command"', '      "type": "stdio",\n      "command"')
HOOKS = """\
{
  "hooks": {
    "SessionStart": [
      {
        "matcher": "startup|resume|clear|compact",
        "hooks": [
          {
            "type": "command",
            "command": "@PYTHON@ -P -m memo_plugin.hosts.hook start @HOME@ @HOST@",
            "timeout": 10
          }
        ]
      }
    ],
    "PreToolUse": [
      {
        "matcher": "Edit|MultiEdit|Write",
        "hooks": [
          {
            "type": "command",
            "command": "@PYTHON@ -P -m memo_plugin.hosts.hook edit @HOME@ @HOST@",
            "timeout": 10
          }
        ]
      }
    ]
  }
}
"""
TOML = '# mine\nmodel = "o9"\n\n[mcp_servers.memo]\ncommand = "@PYTHON@"\nargs = @ARGS@\n'
YAML = 'name: Mine\nmcpServers:\n  - name: "memo"\n    command: "@PYTHON@"\n    args: @ARGS@\n'
PATCH = """\
# Patches for every profile of the DeepSeek Harness.
- insert:
    - id: "memo-plugin"
      name: "./memo-plugin/bridge.mjs"
      config: {"python": "@PYTHON@", "home": "@HOME@", "hooks": "on"}
"""
ADDED = '{"containers":{"mcpServers":null}}'
MADE = r'{"created":true,"seed":"{}\n","containers":{"mcpServers":null,"":"{}"}}'
MADE_HOOKS = (
    r'{"created":true,"seed":"{}\n","containers":'
    '{"hooks.SessionStart":null,"hooks":null,"":"{}","hooks.PreToolUse":null}}'
)
APPLICATIONS = "Library/Application Support" if sys.platform == "darwin" else ".config"
#: Each file's text before `memo setup HOST --hooks`, its text afterwards, and its receipt.
WRITTEN = {
    "claude-code": {
        ".claude.json": ('{\n  "theme": "dark"\n}\n', '{\n  "theme": "dark",' + TYPED[1:], ADDED),
        ".claude/settings.json": (None, HOOKS, MADE_HOOKS),
    },
    "codex": {
        ".codex/config.toml": ('# mine\nmodel = "o9"\n', TOML, ADDED.replace("Serv", "_serv")),
        ".codex/hooks.json": (None, HOOKS.replace("Edit|Multi", "apply_patch|"), MADE_HOOKS),
    },
    "cursor": {".cursor/mcp.json": (None, SERVER, MADE)},
    "vscode": {
        f"{APPLICATIONS}/Code/User/mcp.json": (
            None,
            TYPED.replace("mcpServers", "servers"),
            MADE.replace("mcpServers", "servers"),
        )
    },
    "cline": {".cline/data/settings/cline_mcp_settings.json": (None, SERVER, MADE)},
    "continue": {".continue/config.yaml": ("name: Mine\n", YAML, ADDED)},
    "dsh": {
        ".dsh/cordis.patch.yml": (None, PATCH, None),
        # Setup only copies these two, so their first lines stand for them.
        ".dsh/memo-plugin/bridge.mjs": (None, "// Memo's door into the DeepSeek Harness.\n", None),
        ".dsh/memo-plugin/tools.json": (None, '[\n  {\n    "name": "memo_search"\n  }\n]\n', None),
    },
}


def frozen(host, home):
    """The text of each file that 0.1.0 wrote, by its path."""
    values = {"@ARGS@": ARGS, "@PYTHON@": sys.executable, "@HOME@": str(home), "@HOST@": host}
    files, receipts = {}, []
    for name, (_, text, receipt) in WRITTEN[host].items():
        for mark, value in values.items():
            text = text.replace(mark, value)
        files[Path.home() / name] = text
        receipts += [f'"{Path.home() / name}":{receipt}'] if receipt else []
    if receipts:
        files[home / "hosts" / f"{host}.json"] = "{" + ",".join(receipts) + "}\n"
    return files


@pytest.fixture
def world(tmp_path, monkeypatch):
    return furnish(tmp_path, monkeypatch)


@pytest.fixture
def stripped(world):
    """Hosts do not pass ``MEMO_HOME`` on, so the command line must name the home."""
    return {name: value for name, value in os.environ.items() if name != "MEMO_HOME"}


@pytest.mark.skipif(sys.platform == "win32", reason="the frozen files hold POSIX paths")
@pytest.mark.parametrize("again", [False, True], ids=["as it was", "set up again"])
@pytest.mark.parametrize("host", WRITTEN)
def test_uninstall_restores_the_hosts_files(host, again):
    user, files = Path.home(), frozen(host, Path(os.environ["MEMO_HOME"]))
    write(user, files)
    if again:
        run("setup", host)
        for path, text in files.items():
            for line in ("hosts.hook start", '"--host"', '"hooks": "on"'):
                assert path.suffix == ".mjs" or path.read_text().count(line) == text.count(line)
    has(run("uninstall", host), {"hosts": [{"host": host, "status": "changed"}]})
    left = {path: path.read_text("utf-8") for path in user.rglob("*") if path.is_file()}
    assert left == {user / name: text for name, (text, *_) in WRITTEN[host].items() if text}
    assert not any(path.exists() for path in files.keys() - left.keys())


@pytest.mark.parametrize("host", ["claude-code", "codex", "dsh"])
def test_the_hooks(world, stripped, host):
    note("Ship on Mondays.", kind="decision")
    note("Keep it a fraction.", about="levy_rate")
    patch = "*** Begin Patch\n*** Update File: tax.py\n@@\n-    return 0.2\n+    return 0.3\n"
    edit = {"file_path": str(world.shop / "tax.py"), "old_string": "0.2", "new_string": "0.3"}
    edit = {"command": patch + "*** End Patch\n"} if host == "codex" else edit
    for moment, more, event, text in [
        ("start", {}, "SessionStart", "Ship on Mondays."),
        ("edit", {"tool_input": edit}, "PreToolUse", "Keep it a fraction."),
    ]:
        words = [sys.executable, "-P", "-m", "memo_plugin.hosts.hook", moment, world.home, host]
        told = json.dumps({"session_id": "today", "cwd": str(world.shop)} | more).encode()
        out = subprocess.check_output(words, input=told, env=stripped, cwd=Path.home())
        said = json.loads(out)["hookSpecificOutput"]
        assert said["hookEventName"] == event
        assert "<memo-recall>" in said["additionalContext"] and text in said["additionalContext"]


def test_the_mcp_server(world, stripped):
    words = ["-P", "-m", "memo_plugin", "mcp", "--home", str(world.home), "--host", "cursor"]
    server = StdioServerParameters(command=sys.executable, args=words, env=stripped)
    run("feedback", "--on")

    async def talk():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            hit = await client.call_tool("memo_search", {"query": '"pgbouncer"'})
            await client.call_tool("memo_remember", {"text": "Ship on Mondays."})
            return tools, hit, await client.call_tool("memo_read", {"sessionId": "absent"})

    tools, hit, refusal = anyio.run(talk)
    assert {tool.name for tool in tools} >= TOOLS
    for reply in (hit.structured_content, json.loads(hit.content[0].text)):
        has(reply, {"sessions": each("sessionId", "pool")})
    assert refusal.is_error and not hit.is_error
    has(call("search"), {"notes": each("text", "Ship on Mondays.")})
    has(run("feedback"), {"searches": each("host", "cursor")})


class Bridge:
    """Speaks to the child as 0.1.0's bridge.mjs does, for a host with one saved session."""

    def __init__(self, child, header, events):
        self.child, self.numbers, self.hello = child, count(1), None
        read = {"header": header, "inheritedEventCount": 0, "events": events}
        self.answers = dict.fromkeys(["observeSession", "readRange", "readSession"], read)
        self.answers |= {"hello": {"observes": True}, "stat": {"header": header}}

    def send(self, **message):
        self.child.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
        self.child.stdin.flush()

    def call(self, name, **arguments):
        number, caller = next(self.numbers), {"session": "today", "cwd": os.getcwd()}
        self.send(id=number, method="call", params={"name": name, "arguments": arguments} | caller)
        while "method" in (message := json.loads(self.child.stdout.readline())):
            if message["method"] == "hello":
                self.hello = message["params"]
            if message["method"] in self.answers:
                self.send(id=message["id"], result=self.answers[message["method"]])
            elif "id" in message:
                self.send(id=message["id"], error={"code": -32000, "message": "TypeError"})
        assert message["id"] == number
        return message

    def finds(self, query):
        """A search answers with what is read so far, so it is repeated."""
        replies = (self.call("memo_search", query=query)["result"] for _ in count())
        return next((reply["sessions"] for reply in islice(replies, 200) if reply["sessions"]), [])


def dsh_turn(session, cwd, text):
    header = {"version": 4, "id": session, "createdAt": MAY_MS, "cwd": str(cwd), "isSeeded": False}
    said = {"id": f"{session}-1", "role": "user", "source": {"kind": "user"}}
    said |= {"content": [{"type": "text", "text": text}]}
    events = [("turn/start", {"turn": 1}), ("user/message", said), ("turn/end", {"turn": 1})]
    return header, [
        {"type": kind, "seq": seq, "time": MAY_MS + seq, "data": data}
        for seq, (kind, data) in enumerate(events)
    ]


def test_the_dsh_child(world):
    dsh = Path.home() / ".dsh"
    header, events = dsh_turn("saved", world.shop, "The hazel queue.")
    log = dsh / "sessions" / "--shop--" / "saved" / "session.v4.jsonl"
    jsonl(log, [{"type": "session"} | header, *events])
    words = [sys.executable, "-P", "-m", "memo_plugin.hosts.dsh"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = os.environ | {"DSH_HOME": str(dsh)}
    with subprocess.Popen(words, env=env, cwd=Path.home(), **pipes) as child:
        try:
            bridge = Bridge(child, header, events)
            has(bridge.finds('"hazel"'), [{"sessionId": "saved", "host": "dsh"}])
            tools = {tool["name"]: tool for tool in bridge.hello["tools"]}
            has(tools, {name: {"description": str, "parameters": dict} for name in TOOLS})
            assert "user/message" in bridge.hello["events"]
            header, events = dsh_turn("live", world.shop, "The birch queue.")
            for event in events:
                bridge.send(method="event", params={"header": header, "event": event})
            has(bridge.finds('"birch"'), each("sessionId", "live"))
            bridge.send(method="cancel", params={"id": 1})  # too late, which is harmless
            saved = bridge.call("memo_remember", text="Ship on Mondays.")
            has(saved, {"result": {"ok": True, "note": {"sessionId": "today"}}})
            has(bridge.call("memo_read", sessionId="absent"), {"error": {"message": str}})
            child.stdin.close()
            assert child.wait(60) == 0
        finally:
            child.kill()
