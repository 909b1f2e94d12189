"""VS Code's chats, in the shapes that its source declares."""

from pathlib import Path

from memo_plugin.hosts.readers.folders import editor_profiles
from memo_plugin.hosts.vscode import SOURCE
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import write_json, write_rows

TIME = 1_778_248_560_000


def place(name, folder="file:///my%20shop"):
    window = editor_profiles()[0] / "workspaceStorage/abc"
    write_json(window / "workspace.json", {"folder": folder})
    return window / "chatSessions" / name


def request(text, time, *response, **more):
    asked = {"requestId": f"r{time}", "timestamp": time, "message": {"text": text}}
    return asked | {"response": list(response)} | more


def transcript():
    (log,) = SOURCE.logs(editor_profiles()[0])
    return next(SOURCE.read(log, {}))


class TestChanges(SourceSuite):
    source = "vscode"

    def write(self, script):
        rows = [{"kind": 0, "v": {"creationDate": script.turns[0].time, "requests": []}}]
        for at, turn in enumerate(script.turns):
            thought = {"kind": "thinking", "value": script.injected}
            asked = request(turn.prompt, turn.time, thought, {"value": "Th"})
            steps, state = ["requests", at], {"value": 1, "completedAt": turn.time + 1000}
            rows += [
                {"kind": 2, "k": ["requests"], "v": [asked]},
                {"kind": 2, "k": [*steps, "response"], "i": 1, "v": [{"value": turn.reply}]},
                {"kind": 1, "k": [*steps, "modelState"], "v": state},
                {"kind": 3, "k": [*steps, "vote"]},
            ]
        write_rows(place(f"{script.id}.jsonl", script.cwd.as_uri()), rows)

    def write_newer(self, script):
        write_rows(place(f"{script.id}.jsonl"), [{"kind": 0, "v": {"turns": ["Hello"]}}])


class TestWholeFile(SourceSuite):
    source = "vscode"

    def write(self, script):
        requests = [
            request(turn.prompt, turn.time, {"value": turn.reply}, variableData=script.injected)
            for turn in script.turns
        ]
        write_json(place(f"{script.id}.json", script.cwd.as_uri()), {"requests": requests})

    def write_newer(self, script):
        write_json(place(f"{script.id}.json"), {"turns": ["Hello"]})


def test_commands_edits_and_references():
    terminal = {"kind": "terminal", "commandLine": {"original": "make", "userEdited": "make all"}}
    terminal |= {"terminalCommandState": {"exitCode": 2}, "terminalCommandOutput": {"text": "no"}}
    call, uri = (
        {"kind": "toolInvocationSerialized", "toolSpecificData": terminal},
        {"path": "/a.py"},
    )
    parts = [
        call,
        call | {"isConfirmed": {"type": 0}},
        {"value": "\n```\n"},
        {"kind": "textEditGroup", "uri": uri, "edits": [[{"text": "x = 2"}], []]},
        {"value": "\n```\nSee "},
        {"kind": "inlineReference", "inlineReference": uri},
    ]
    undone = request("Undone", 9, shouldBeRemovedOnSend={"requestId": "r9"})
    chat = {"customTitle": "Build", "requests": [request("Go", TIME, *parts), undone]}
    write_json(place("one.json"), {"requests": []})
    write_rows(place("one.jsonl"), [{"kind": 0, "v": chat}])
    read = transcript()
    assert [one.text for one in read.messages] == ["Go", "make all", "See a.py"]
    ran, edit = read.actions
    assert (ran.exit, ran.output, edit.path, edit.new) == (2, "no", "/a.py", "x = 2")
    assert (read.title, read.cwd) == ("Build", "/my shop")


def test_a_windows_folder():
    write_json(place("one.json", "file:///c%3A/shop"), {"requests": [request("Go", TIME)]})
    assert transcript().cwd == "c:\\shop"


def test_a_fork_does_not_bring_back_an_erased_chat(memo, cli):
    def save(name, time, *more):
        result = {"metadata": {"responseId": "x", "sessionId": "original"}}
        state = {"completedAt": time if more else time + 5}
        first = request("Secret", time, {"value": "Kept"}, result=result, modelState=state)
        write_json(place(f"{name}.json"), {"creationDate": time, "requests": [first, *more]})
        memo.sync()

    save("original", TIME)
    cli("forget", "--erase", "original", "--yes")
    save("fork", TIME + 100, request("Go on", TIME + 900))
    read = memo.call("memo_read", {"sessionId": "fork", "after": 50}, cwd=Path("/my shop"))
    assert [one["text"] for one in read["messages"]] == ["Go on"]
