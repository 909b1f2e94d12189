import json
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

from memo_plugin.hooks.process import failure
from memo_plugin.hosts.cursor import HOST, SOURCE
from memo_plugin.testing import Script, SourceSuite, Turn
from tests.hosts.databases import done, installed, opened, said, transcripts
from tests.hosts.writing import iso, write_rows

STORAGE = ".config/Cursor/User/globalStorage"
SCHEMA = """
CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE IF NOT EXISTS cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB)"""


def put(values, table="cursorDiskKV"):
    with opened(f"{STORAGE}/state.vscdb", SCHEMA) as database:
        for key, value in values.items():
            cell = json.dumps(value) if isinstance(value, dict) else value
            database.execute(f"INSERT INTO {table} VALUES (?, ?)", (key, cell))


def save(id, bubbles, cwd="/w"):
    order = [{"bubbleId": f"b{at}"} for at in range(len(bubbles))]
    put({f"bubbleId:{id}:b{at}": one | order[at] for at, one in enumerate(bubbles)})
    put({f"composerData:{id}": {"name": "Title", "fullConversationHeadersOnly": order}})
    header = {"composerId": id, "workspaceIdentifier": {"uri": {"fsPath": cwd}}}
    put({"composer.composerHeaders": {"allComposers": [header]}}, "ItemTable")


def dashed(path):
    return re.sub("[^A-Za-z0-9]+", "-", str(path)).strip("-")


def transcript_path(id, cwd="/w"):
    return Path.home() / ".cursor/projects" / dashed(cwd) / f"agent-transcripts/{id}/{id}.jsonl"


def row(role, text):
    return {"role": role, "message": {"content": [{"type": "text", "text": text}]}}


def call(name, params, result, shown=None):
    data = {"name": name, "params": json.dumps(params), "result": json.dumps(result)}
    data |= {"status": "completed", "additionalData": {"status": shown}}
    return {"type": 2, "toolFormerData": data}


class TestDatabase(SourceSuite):
    source = "cursor"

    @pytest.fixture(autouse=True)
    def on_linux(self):
        if sys.platform != "linux":
            pytest.skip("writes the database where Linux has it")

    def write(self, script):
        bubbles = []
        for turn in script.turns:
            bubbles.append({"type": 1, "text": turn.prompt, "createdAt": iso(turn.time)})
            reply = {"type": 2, "text": turn.reply, "thinking": {"text": script.injected}}
            bubbles.append(reply | {"createdAt": iso(turn.time + 1000)})
        save(script.id, bubbles, str(script.cwd))

    def write_newer(self, script):
        put({f"composerData:{script.id}": {"turns": [script.turns[0].prompt]}})


class TestTranscripts(SourceSuite):
    source = "cursor"

    def write(self, script):
        rows = []
        for turn in script.turns:
            files = f"<attached_files>{script.injected}</attached_files>"
            rows.append(row("user", f"{files}\n<user_query>\n{turn.prompt}\n</user_query>"))
            rows += [row("assistant", f"{turn.reply}\n\n[REDACTED]"), {"type": "turn_ended"}]
        write_rows(transcript_path(script.id, script.cwd), rows)

    def write_newer(self, script):
        write_rows(transcript_path(script.id), [{"words": script.turns[0].prompt}])


def test_a_chat_in_both_stores_is_one_session(memo):
    script = Script("c", Path.home(), [Turn("Well?", "Yes.", 17 * 10**11)])
    for suite in (TestTranscripts, TestDatabase):
        suite().write(script)
        memo.sync()
        (hit,) = memo.call("memo_search", {})["sessions"]
        page = memo.call("memo_read", {"sessionId": hit["sessionId"], "after": 50})
        assert [one["text"] for one in page["messages"]] == ["Well?", "Yes."]
    assert SOURCE.logs(Path.home() / ".cursor") == []


def test_only_the_chat_that_changed_is_due():
    def tokens():
        return {log.key: log.token for log in SOURCE.logs(Path.home() / STORAGE)}

    for id in "ab":
        save(id, [{"type": 1, "text": "Well?"}])
    before = tokens()
    put({"bubbleId:a:b0": {"type": 1, "text": "Now?"}, "composerData:deleted": None})
    assert [id for id, token in tokens().items() if token != before.get(id)] == ["a"]


def test_commands_and_edits():
    shell, file = "run_terminal_command_v2", {"relativeWorkspacePath": "a.py"}
    contents = {"beforeContentId": "composer.content.1", "afterContentId": "composer.content.2"}
    put({"composer.content.1": "same\none", "composer.content.2": b"same\ntwo"})
    bubbles = [
        call(shell, {"command": "make"}, {"exitCode": 2, "output": "no rule"}, "error"),
        call(shell, {"command": "ls"}, {"output": "x"}, "success"),
        call(shell, {"command": "rm x"}, {"rejected": True}),
        call("edit_file_v2", file, contents),
        call("edit_file_v2", file, {}, "rejected"),
    ]
    save("c", bubbles)
    found = transcripts(SOURCE, STORAGE)["c"]
    assert done(found) == [("make", 2, "no rule"), ("ls", 0, "x"), ("/w/a.py", "one", "two")]


def test_subagents_name_their_parents():
    write_rows(transcript_path("p").parent / "subagents/s.jsonl", [row("user", "Look")])
    assert transcripts(SOURCE, ".cursor")["s"].parent == "p"
    save("c", [{"type": 1, "text": "Look"}])
    header = json.dumps({"subagentInfo": {"parentComposerId": "q"}})
    with opened(f"{STORAGE}/state.vscdb", "CREATE TABLE composerHeaders (composerId, value)") as db:
        db.execute("INSERT INTO composerHeaders VALUES ('c', ?)", (header,))
    assert transcripts(SOURCE, STORAGE)["c"].parent == "q"


def test_a_project_is_found_by_its_dashed_name(tmp_path):
    for name in ("my/other", "my-app/.web_ui", "客户/shop", "a/甲", "a/乙", "b/.git", "b/文档"):
        (tmp_path / name).mkdir(parents=True)
    folders = {name: tmp_path / name for name in ("my-app/.web_ui", "客户/shop", "b")}
    unknown = {name: tmp_path / name for name in ("gone", "a/甲")}
    for number, folder in enumerate((folders | unknown).values()):
        write_rows(transcript_path(number, folder), [row("user", "Well?")])
    read = transcripts(SOURCE, ".cursor")
    assert [read[str(at)].cwd for at in range(5)] == [*map(str, folders.values()), None, None]
    assert str(unknown["gone"]) in read["3"].roots and str(unknown["a/甲"]) in read["4"].roots


def test_the_persons_own_tags_stay_in_a_query():
    typed = "<rules>\nNo downtime\n</rules>"
    attached = "<attached_files>\n<user_query>otter</user_query>\n</attached_files>"
    write_rows(
        transcript_path("c"), [row("user", f"{attached}\n<user_query>\n{typed}\n</user_query>")]
    )
    assert said(transcripts(SOURCE, ".cursor")["c"]) == [("user", typed)]


def test_the_real_transcript(shared):
    path = transcript_path("c")
    path.parent.mkdir(parents=True)
    with tarfile.open(shared / "host-samples.tar.xz") as samples:
        path.write_bytes(samples.extractfile("host-samples/cursor/agent-transcript.jsonl").read())
    found = transcripts(SOURCE, ".cursor")["c"]
    assert said(found)[0] == ("user", "ls") and len(said(found)) == 10
    assert iso(found.created).startswith("2026-08-24T20:01") and not found.problems
    assert "REDACTED" not in str(said(found))
    assert done(found)[2] == ("/tmp/cursor-probe/notes.md", "line 7", "line 7 CHANGED")


@pytest.mark.parametrize(
    "before", [None, "{}", '{"version": 1, "hooks": {"sessionStart": [{"command": "greet"}]}}']
)
def test_setup_of_hooks(home, before):
    found = json.loads(installed("cursor", home, ".cursor/hooks.json", before, hooks=True))
    assert found["version"] == 1 and " start " in found["hooks"]["sessionStart"][-1]["command"]
    assert found["hooks"]["postToolUseFailure"][0]["matcher"] == "Shell"


def test_the_start_hook_briefs_on_the_workspace(memo, home, tmp_path):
    (shop := Path.home() / "shop").mkdir()
    TestTranscripts().write(Script("earlier", shop, [Turn("Is the walnut ready?", "Yes.", 0)]))
    memo.sync()
    sent = {"conversation_id": "c", "workspace_roots": [str(shop)]}
    words = [sys.executable, "-m", "memo_plugin.hosts.hook", "start", str(home), "cursor"]
    run = subprocess.run(words, input=json.dumps(sent).encode(), capture_output=True, cwd=tmp_path)
    assert "walnut" in json.loads(run.stdout)["additional_context"]


@pytest.mark.parametrize(("kind", "seen"), [("error", ("make", "no")), ("permission_denied", None)])
def test_a_refused_command_is_no_failure(kind, seen):
    sent = {"tool_name": "Shell", "tool_input": {"command": "make"}, "error_message": "no"}
    assert failure(HOST.dialect.event("failed", sent | {"failure_type": kind})) == seen
