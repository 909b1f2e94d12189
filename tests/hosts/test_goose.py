import json
from pathlib import Path

import pytest
from msgspec.structs import replace
from ruamel.yaml import YAML

from memo_plugin import files
from memo_plugin.hosts.goose import SOURCE
from memo_plugin.store import withheld
from memo_plugin.store.home import Home
from memo_plugin.testing import SourceSuite
from tests.hosts.databases import done, installed, opened, said, transcripts
from tests.hosts.stored import erase
from tests.hosts.writing import iso, write_rows

FOLDER = ".local/share/goose"
SCHEMA = """
CREATE TABLE IF NOT EXISTS sessions (
    id TEXT PRIMARY KEY, name TEXT, working_dir TEXT, created_at TEXT, updated_at TEXT);
CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT,
    role TEXT, content_json TEXT, created_timestamp INTEGER, metadata_json TEXT)"""
NOW = files.now() // 1000 - 3600


def message(role, content, time=NOW, shown=True):
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return {"role": role, "content": blocks, "created": time, "metadata": {"userVisible": shown}}


def save(id, messages, cwd="/w", created=None, folder=FOLDER):
    times = (created or messages[0]["created"], messages[-1]["created"])
    stamps = [iso(time * 1000)[:19].replace("T", " ") for time in times]
    with opened(f"{folder}/sessions/sessions.db", SCHEMA) as database:
        database.execute("REPLACE INTO sessions VALUES (?, 'Title', ?, ?, ?)", (id, cwd, *stamps))
        database.execute("DELETE FROM messages WHERE session_id = ?", (id,))
        for one in messages:
            content, metadata = json.dumps(one["content"]), json.dumps(one["metadata"])
            row = id, one["role"], content, one["created"], metadata
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", row)


def call(id, name, given, value):
    request = {"status": "success", "value": {"name": name, "arguments": given}}
    result = {"status": "success", "value": value}
    return [
        message("assistant", [{"type": "toolRequest", "id": id, "toolCall": request}]),
        message("user", [{"type": "toolResponse", "id": id, "toolResult": result}]),
    ]


def scripted(script):
    for turn in script.turns:
        yield message("user", turn.prompt, turn.time // 1000)
        yield message("user", script.injected, turn.time // 1000, shown=False)
        yield message("assistant", turn.reply, turn.time // 1000 + 1)


class TestDatabase(SourceSuite):
    source, created = "goose", None

    def write(self, script):
        self.created = self.created or script.turns[0].time // 1000
        save(script.id, list(scripted(script)), str(script.cwd), self.created)

    def write_newer(self, script):
        save(script.id, [message("user", {"parts": [script.turns[0].prompt]})])


class TestOlderFiles(SourceSuite):
    source = "goose"

    def write(self, script):
        header = {"description": "Title", "working_dir": str(script.cwd)}
        path = Path.home() / FOLDER / "sessions" / f"{script.id}.jsonl"
        write_rows(path, [header, *scripted(script)])

    def write_newer(self, script):
        write_rows(Path.home() / FOLDER / "sessions" / "a.jsonl", [{"words": "Well?"}])


def test_commands_and_edits():
    output = [{"type": "text", "text": "no rule\n\nCommand exited with code 2"}]
    edit = {"command": "str_replace", "path": "/b.py", "old_str": "x", "new_str": "y"}
    messages = [
        *call("a", "shell", {"command": "make"}, {"content": output, "isError": True}),
        *call("b", "developer__shell", {"command": "ls"}, [{"type": "text", "text": "x"}]),
        *call("c", "edit", {"path": "a.py", "before": "1", "after": "2"}, {"isError": False}),
        *call("d", "write", {"path": "no.py", "content": "1"}, {"isError": True}),
        *call("e", "developer__text_editor", edit, []),
    ]
    save("s", messages)
    assert done(transcripts(SOURCE, FOLDER)["s"]) == [
        ("make", 2, "no rule"),
        ("ls", None, "x"),
        ("/w/a.py", "1", "2"),
        ("/b.py", "x", "y"),
    ]


@pytest.mark.parametrize("shown", [True, False])
def test_compaction_gives_a_summary_and_doubles_no_prompt(shown):
    hidden = [message("user", "So far", shown=False), message("assistant", "Go on", shown=False)]
    save("s", [message("user", "Well?", NOW - 9, shown), *hidden, message("user", "Well?")])
    assert said(transcripts(SOURCE, FOLDER)["s"]) == [("user", "Well?"), ("summary", "So far")]


def test_a_fork_repeats_nothing_and_brings_back_nothing_withheld(memo, home):
    first = [message("user", "walnut"), message("user", "pelican", NOW + 60)]
    save("a", first)
    save("b", [*first, message("user", "cobalt", NOW + 200)], created=NOW + 100)
    with withheld.changing(Home(home)) as record:
        record.pauses.append(((NOW + 50) * 1000, (NOW + 70) * 1000))
    assert memo.sync()["messages"] == 2
    assert [one.session for one in transcripts(SOURCE, FOLDER)["b"].origins] == ["a"]


def test_the_calling_session_is_told_by_its_waiting_call():
    save("s", [message("user", "Well?"), call("a", "memo__memo_search", {"query": "x"}, [])[0]])
    (log,) = SOURCE.logs(Path.home() / FOLDER)
    assert SOURCE.detector.tail(log, 0).waiting["a"].arguments == {"query": "x"}


@pytest.mark.parametrize(
    ("variable", "folder"), [("GOOSE_PATH_ROOT", "moved/data"), ("XDG_DATA_HOME", "moved/goose")]
)
def test_a_variable_moves_the_sessions(memo, monkeypatch, variable, folder):
    monkeypatch.setenv(variable, str(Path.home() / "moved"))
    save("s", [message("user", "Well?")], folder=folder)
    assert memo.sync()["messages"] == 1


@pytest.mark.parametrize(
    "before",
    [None, "", "GOOSE_MODEL: x\n", "extensions:\n  developer:  # mine\n    enabled: true\n"],
)
def test_setup(home, before):
    settings = YAML().load(installed("goose", home, ".config/goose/config.yaml", before))
    entry = settings["extensions"]["memo"]
    assert (entry["type"], entry["cmd"], entry["enabled"]) == ("stdio", "/venv/python", True)
    assert "schema" not in settings


@pytest.mark.parametrize("fate", [[], ["forget", "s"], ["forget", "--erase", "s", "--yes"]])
def test_a_reused_id_is_another_session(memo, cli, found, fate):
    save("s", [message("user", "walnut")], cwd="/client")
    cli(*fate or ["sync"])
    save("s", [message("user", "almond", NOW + 60)])
    warnings = memo.sync()["warnings"]
    assert len(warnings) == (not fate)
    assert len(found("almond", cwd="/w")) == 1 and found("almond", cwd="/client") == []
    assert found("walnut", scope="all") == []
    assert "--session-id s\n" in cli("search", "--all", "almond").out
    if "--erase" not in fate:
        cli("forget", "--undo", "s")
        assert found("walnut", cwd="/client") == ["s"]


@pytest.mark.parametrize("erased", [False, True])
def test_what_an_older_memo_stored_or_erased_is_still_known(memo, cli, found, erased):
    save("s", [message("user", "walnut")])
    memo._engine.plugins.sources["goose"] = replace(SOURCE, version=1, reuses_ids=False)
    memo.sync()
    if erased:
        erase(memo._engine.home.path, {"sessionId": "s"})
    save("s", [message("user", "walnut"), message("user", "walnut again", NOW + 60)])
    cli("sync")
    assert found("walnut", cwd="/w") == ([] if erased else ["s"])
