import json

import pytest
import zstandard

from memo_plugin.hosts.zed import SOURCE
from memo_plugin.testing import SourceSuite
from tests.hosts.databases import done, installed, opened, said, transcripts
from tests.hosts.writing import iso

FOLDER = ".local/share/zed"
SCHEMA = """CREATE TABLE IF NOT EXISTS threads (id TEXT PRIMARY KEY, summary TEXT, updated_at TEXT,
    data_type TEXT, data BLOB, parent_id TEXT, folder_paths TEXT, created_at TEXT)"""


def save(id, thread, times=(10**12,), folders="/w/api\n/w/web", parent=None):
    packer = zstandard.ZstdCompressor(write_content_size=False)
    data = packer.compress(json.dumps(thread).encode())
    row = id, "Title", iso(times[-1] + 2000), "zstd", data, parent, folders, iso(times[0])
    with opened(f"{FOLDER}/threads/threads.db", SCHEMA) as database:
        database.execute("REPLACE INTO threads VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)


def call(id, name, given, text, error=False, output=None):
    result = {"content": [{"Text": text}], "is_error": error, "output": output}
    use = {"ToolUse": {"id": id, "name": name, "input": given}}
    return {"Agent": {"content": [use], "tool_results": {id: result}}}


class TestZed(SourceSuite):
    source = "zed"

    def write(self, script):
        messages = []
        for turn in script.turns:
            mention = {"Mention": {"uri": {"Rule": {}}, "content": script.injected}}
            reply = [{"Thinking": {"text": script.injected}}, {"Text": turn.reply}]
            messages += [{"User": {"content": [{"Text": turn.prompt}, mention]}}, "Resume"]
            messages.append({"Agent": {"content": reply, "tool_results": {}}})
        save(script.id, {"messages": messages}, [one.time for one in script.turns], str(script.cwd))

    def write_newer(self, script):
        save(script.id, {"messages": [{"Person": script.turns[0].prompt}]})


def test_commands_edits_and_lineage():
    failure = 'Command "make" failed with exit code 2.\n\n```\nno rule\n```'
    diff = {"diff": "@@ -1 +1 @@\n-one\n+two\n same"}
    messages = [
        call("a", "terminal", {"command": "make"}, failure),
        call("b", "terminal", {"command": "ls"}, "```\nx\n```"),
        call("c", "terminal", {"command": "rm x"}, "Permission denied by user", error=True),
        call("d", "edit_file", {"path": "web/a.py"}, "Edited", output=diff),
        call("e", "edit_file", {"path": "web/b.py"}, "No such file", error=True),
    ]
    save("t", {"messages": messages}, parent="p")
    found = transcripts(SOURCE, FOLDER)["t"]
    assert done(found) == [("make", 2, "no rule"), ("ls", 0, "x"), ("/w/web/a.py", "one", "two")]
    assert (found.parent, found.title, found.cwd) == ("p", "Title", "/w/api")


def test_an_older_thread():
    segments = [{"type": "thinking", "text": "hm"}, {"type": "text", "text": "Yes."}]
    messages = [{"role": "user", "text": "Well?"}, {"role": "assistant", "segments": segments}]
    start = {"worktree_snapshots": [{"worktree_path": "/old"}]}
    save("t", {"messages": messages, "initial_project_snapshot": start}, folders=None)
    found = transcripts(SOURCE, FOLDER)["t"]
    assert (said(found), found.cwd) == ([("user", "Well?"), ("assistant", "Yes.")], "/old")


@pytest.mark.parametrize("before", [None, '// Zed settings\n{\n  "vim_mode": true,\n}\n'])
def test_setup(home, before):
    text = installed("zed", home, ".config/zed/settings.json", before)
    assert '"context_servers"' in text and '"command": "/venv/python"' in text
