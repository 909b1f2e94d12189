"""OpenCode's stores and installer, and Kilo's, which are the same under another name."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memo_plugin.hosts.opencode import source
from memo_plugin.store import withheld
from memo_plugin.store.home import Home
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import write_json

T = 1_778_248_560_000
TIMES = "time_created INTEGER, time_updated INTEGER"
SCHEMA = f"""
CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, revert, {TIMES});
CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, data, {TIMES});
CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, data, {TIMES});
CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, data, {TIMES});
"""
UNTITLED = "New session - 2026-05-08T13:56:00.000Z"


def folder(host="opencode"):
    return Path.home() / ".local/share" / host


def put(path, table, *values):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("PRAGMA synchronous = OFF;" + SCHEMA)
        database.execute(f"REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)


def message(role, time, *parts, **info):
    return {"role": role, "time": {"created": time}} | info, parts


def text(words, **more):
    return {"type": "text", "text": words} | more


def tool(name, given, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": given} | state}


def save(id, *messages, path=None, cwd="/shop", created=T, title=UNTITLED, revert=None):
    path = path or folder() / "opencode.db"
    put(path, "session", id, None, str(cwd), title, revert and json.dumps(revert), created, created)
    for number, (info, parts) in enumerate(messages):
        name, time = f"msg_{id}{number:03}", info["time"]["created"]
        put(path, "message", name, id, json.dumps(info), time, time)
        for at, part in enumerate(parts):
            data = json.dumps(part)
            put(path, "part", f"prt_{name}{at}", name, data, time, time + len(data))


def save_second(id, *rows, path=None):
    for seq, (kind, time, data) in enumerate(rows):
        data = json.dumps(data | {"time": {"created": time, "completed": time}})
        row = f"msg_second{seq}", id, kind, seq, data, time, time + len(data)
        put(path or folder() / "opencode.db", "session_message", *row)


def read(id):
    host = source("opencode")
    (log,) = (log for log in host.logs(folder()) if log.key == id)
    (transcript,) = host.read(log, {})
    return transcript


def said(id):
    return [(one.role, one.text) for one in read(id).messages]


def scripted(script):
    for turn in script.turns:
        yield message("user", turn.time, text(turn.prompt), text(script.injected, synthetic=True))
        thought = {"type": "reasoning", "text": script.injected}
        yield message("assistant", turn.time + 1000, thought, text(turn.reply))


class TestOpenCode(SourceSuite):
    source = "opencode"

    def save(self, script, messages):
        path = folder(self.source) / f"{self.source}.db"
        save(script.id, *messages, path=path, cwd=script.cwd, created=script.turns[0].time)

    def write(self, script):
        self.save(script, scripted(script))

    def write_newer(self, script):
        self.save(script, [message("person", script.turns[0].time, {"words": "Hello"})])


class TestKilo(TestOpenCode):
    source = "kilo"


class TestSecondSchema(TestOpenCode):
    def write(self, script):
        self.save(script, [])
        rows = []
        for turn in script.turns:
            rows.append(("user", turn.time, {"text": turn.prompt}))
            rows.append(("synthetic", turn.time, {"text": script.injected}))
            rows.append(("assistant", turn.time + 1000, {"content": [text(turn.reply)]}))
        save_second(script.id, *rows)

    def write_newer(self, script):
        self.save(script, [])
        save_second(script.id, ("utterance", script.turns[0].time, {"words": "Hello"}))


class TestFiles(TestOpenCode):
    def save(self, script, messages):
        storage = folder() / "storage"
        info = {"directory": str(script.cwd), "time": {"created": script.turns[0].time}}
        write_json(storage / f"session/project/{script.id}.json", info)
        for number, (info, parts) in enumerate(messages):
            name = f"msg_{number}"
            write_json(storage / f"message/{script.id}/{name}.json", info | {"id": name})
            for at, part in enumerate(parts):
                id = f"prt_{number}{at}"
                write_json(storage / f"part/{name}/{id}.json", part | {"id": id})


def test_commands_and_successful_edits_are_actions():
    output = "Broken\n\n<memo-recall>\nA hint\n</memo-recall>"
    patch = "*** Begin Patch\n*** Add File: c.py\n+three\n*** End Patch"
    calls = [
        tool("bash", {"command": "make", "workdir": "lib"}, output=output, metadata={"exit": 2}),
        tool("bash", {"command": "make clean"}, "error"),
        tool("edit", {"filePath": "a.py", "oldString": "one", "newString": "two"}),
        tool("write", {"filePath": "b.py", "content": "refused"}, "error"),
        tool("apply_patch", {"patchText": patch}),
        tool("question", {}, metadata={"answers": [["Postgres"]]}),
    ]
    save("a", message("assistant", T, *calls))
    command, *edits = read("a").actions
    assert (command.exit, command.output, command.cwd) == (2, "Broken", "/shop/lib")
    assert [(one.path, one.new) for one in edits] == [
        ("/shop/a.py", "two"),
        ("/shop/c.py", "three"),
    ]
    assert said("a") == [("command", "make"), ("command", "make clean"), ("user", "Postgres")]


def test_a_summary_leaves_the_recent_messages_in_the_context():
    request = message("user", T + 20, {"type": "compaction", "tail_start_id": "msg_a001"})
    summary = message("assistant", T + 30, text("So far"), summary=True)
    prompts = message("user", T, text("Old"), summary={}), message("user", T + 10, text("Recent"))
    save("a", *prompts, request, summary, title="Rounding")
    assert said("a") == [("user", "Old"), ("user", "Recent"), ("summary", "So far")]
    assert (read("a").compacted, read("a").title) == (T + 9, "Rounding")


def test_what_is_undone_is_not_found_until_it_is_redone(memo):
    turns = message("user", T, text("walnut")), message("user", T + 9000, text("pelican"))
    for revert, hits in (({"messageID": "msg_a001"}, 0), (None, 1)):
        save("a", *turns, cwd=Path.cwd(), revert=revert)
        memo.sync()
        assert len(memo.call("memo_search", {"query": "pelican"})["sessions"]) == hits


def test_a_fork_takes_over_its_copies_when_the_original_is_deleted(memo):
    shared = message("user", T, text("walnut"))
    save("a", shared, cwd=Path.cwd())
    save("b", shared, message("user", T + 20, text("pelican")), cwd=Path.cwd(), created=T + 10)
    assert said("b") == [("user", "pelican")]
    assert [origin.session for origin in read("b").origins] == ["a"]
    memo.sync()
    with closing(sqlite3.connect(folder() / "opencode.db")) as database, database:
        database.execute("DELETE FROM session WHERE id = 'a'")
    memo.sync()
    (hit,) = memo.call("memo_search", {"query": "walnut"})["sessions"]
    assert hit["sessionId"].endswith("b")


def test_what_was_said_in_a_pause_does_not_return_by_a_fork(memo, home):
    with withheld.changing(Home(home)) as record:
        record.pauses.append((T - 5, T + 5))
    summary = message("assistant", T + 30, text("We spoke of a walnut"), summary=True)
    secret = message("user", T, text("walnut"))
    save("a", secret, cwd=Path.cwd())
    save("b", secret, message("user", T + 20, text("Go")), summary, cwd=Path.cwd(), created=T + 10)
    memo.sync()
    assert memo.call("memo_search", {"query": "walnut"})["sessions"] == []


def test_a_turn_in_both_schemas_is_read_once():
    save("a", message("user", T, text("Hello")))
    call = {"type": "tool", "name": "bash", "state": {"status": "completed"}}
    call["state"] |= {"input": {"command": "make"}, "structured": {"exit": 2}}
    call["state"]["content"] = [text("Broken")]
    save_second("a", ("user", T, {"text": "Hello"}), ("assistant", T + 9, {"content": [call]}))
    assert said("a") == [("user", "Hello"), ("command", "make")]
    assert [(one.exit, one.output) for one in read("a").actions] == [(2, "Broken")]


def test_a_running_call_shows_who_is_asking():
    save("a", message("assistant", T, tool("memo_memo_search", {"query": "x"}, "running")))
    host = source("opencode")
    (call,) = host.detector.tail(*host.logs(folder()), T).waiting.values()
    assert (call.name, call.arguments) == ("memo_memo_search", {"query": "x"})


@pytest.mark.parametrize(
    ("variable", "value", "file"),
    [("XDG_DATA_HOME", "", "opencode/opencode-dev.db"), ("OPENCODE_DB", "mine.db", "mine.db")],
)
def test_variables_move_the_database(memo, monkeypatch, tmp_path, variable, value, file):
    monkeypatch.setenv(variable, str(tmp_path / value))
    save("a", message("user", T, text("walnut")), path=tmp_path / file)
    assert memo.sync() == {"sessions": 1, "messages": 1, "warnings": []}


@pytest.mark.parametrize("host", ["opencode", "kilo"])
def test_setup_twice_and_uninstall_restore_the_folder(cli, monkeypatch, tmp_path, host):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    config, plugin = tmp_path / host / f"{host}.jsonc", tmp_path / host / "plugins/memo.js"
    config.parent.mkdir()
    config.write_text(original := '{\n  "theme": "dark"\n}\n')
    cli("setup", host, "--hooks", "--yes")
    written = config.read_text(), plugin.read_text()
    entry = json.loads(written[0])["mcp"]["memo"]
    assert (entry["type"], entry["command"][-2:]) == ("local", ["--host", host])
    cli("setup", host, "--yes")
    assert (config.read_text(), plugin.read_text()) == written
    cli("uninstall", host, "--yes")
    assert config.read_text() == original and not plugin.exists()


def test_a_plugin_of_the_same_name_is_left_alone(cli):
    plugin = Path.home() / ".config/opencode/plugins/memo.js"
    write_json(plugin, "mine")
    assert "Rename it" in cli("setup", "opencode", "--hooks", "--yes", status=1).err
    cli("uninstall", "opencode", "--yes")
    assert plugin.read_text() == '"mine"'
