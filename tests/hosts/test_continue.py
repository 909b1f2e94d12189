"""Continue's sessions."""

import os
from pathlib import Path

from memo_plugin import files
from memo_plugin.app import Engine
from memo_plugin.hosts.continue_ import SOURCE
from memo_plugin.privacy import erasure
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import write_json


def item(role, text, **more):
    return {"message": {"role": role, "content": text}, "contextItems": []} | more


def call(name, given, status, /, **output):
    state = {"toolCallId": str(given), "toolCall": {"function": {"name": name}}, "status": status}
    return item("assistant", "", toolCallStates=[state | {"parsedArgs": given, "output": [output]}])


def write(id, history, cwd=None, time=None):
    path = Path.home() / ".continue/sessions" / f"{id}.json"
    folder = str(cwd or Path.home())
    write_json(path, {"title": "New Session", "workspaceDirectory": folder, "history": history})
    if time:
        os.utime(path, ns=(time * 10**6,) * 2)


def enlist(**created):
    listed = [{"sessionId": id, "dateCreated": str(time)} for id, time in created.items()]
    write_json(Path.home() / ".continue/sessions/sessions.json", listed)


def stored(memo):
    memo.sync()
    hits = memo.call("memo_search", {})["sessions"]
    pages = (memo.call("memo_read", {"sessionId": one["sessionId"], "after": 50}) for one in hits)
    return sorted([one["text"] for one in page["messages"]] for page in pages)


class TestContinue(SourceSuite):
    source = "continue"

    def write(self, script):
        history = []
        for turn in script.turns:
            history.append(item("user", turn.prompt, contextItems=[{"content": script.injected}]))
            history += [item("thinking", script.injected), item("assistant", turn.reply)]
        write(script.id, history, script.cwd)
        enlist(**{script.id: script.turns[0].time})

    def write_newer(self, script):
        write(script.id, {"turns": []})


def test_commands_edits_and_a_waiting_call():
    edits = {"filepath": "a.py", "edits": [{"old_string": "x", "new_string": "y"}]}
    history = [
        call("Bash", {"command": "make"}, "errored", content="Error (exit code 3): boom"),
        call("run_terminal_command", {"command": "ls"}, "done", status="Command completed"),
        call("multi_edit", edits, "done"),
        call("Write", {"filepath": "b.py", "content": "z"}, "canceled"),
        call("memo_search", {"query": "a"}, "calling"),
    ]
    write("s", history, "file:///c%3A/my%20shop")
    (log,) = SOURCE.logs(Path.home() / ".continue")
    (read,) = SOURCE.read(log, {})
    assert [(one.command or one.path, one.exit, one.output) for one in read.actions] == [
        ("make", 3, "boom"),
        ("ls", 0, ""),
        ("c:\\my shop\\a.py", None, ""),
    ]
    assert [one.name for one in SOURCE.detector.tail(log, 0).waiting.values()] == ["memo_search"]


def test_compaction_loses_nothing(memo):
    start = files.now() - 60_000
    enlist(s=start)
    write("s", [item("user", "Walnut?"), item("assistant", "Yes.")], time=start + 1000)
    memo.sync()
    history = [item("assistant", "So far", conversationSummary="So far"), item("user", "continue")]
    for number, more in enumerate(["Yes.", "Cobalt."], 2):
        history.append(item("assistant", more))
        write("s", history, time=start + number * 1000)
        memo.sync()
    assert stored(memo) == [["Walnut?", "Yes.", "So far", "Yes.", "Cobalt."]]


def test_what_was_erased_does_not_return_by_a_fork(memo, home):
    start, history = files.now() - 60_000, [item("user", "Walnut?"), item("assistant", "Yes.")]
    enlist(a=start)
    write("a", history)
    memo.sync()
    (hit,) = memo.call("memo_search", {})["sessions"]
    with Engine(home) as engine:
        erasure.erase(engine.context(), erasure.select_one(engine.context(), hit["sessionId"]))
    later = files.now() + 1000
    enlist(a=start, b=later, c=later)
    write("b", [*history, item("user", "Pelican?")], time=later)
    write("c", [history[0], item("assistant", "No.")], time=later)
    assert stored(memo) == [["Pelican?"], ["Walnut?", "No."]]
