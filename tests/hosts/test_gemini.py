"""Gemini CLI's logs, in both formats, and its settings."""

import json
import tarfile
from hashlib import sha256
from pathlib import Path

import pytest

from memo_plugin.hosts.gemini import SOURCE
from memo_plugin.hosts.gemini.tools import ACKNOWLEDGEMENT, outcome
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import iso, write_json, write_rows

T = 1_778_248_560_000
HEADER = {"sessionId": "one", "projectHash": sha256(b"/shop").hexdigest(), "startTime": iso(T)}


def chats():
    return Path.home() / ".gemini/tmp/shop/chats"


def row(second, kind, content, **more):
    head = {"id": f"m{second}", "timestamp": iso(T + second * 1000), "type": kind}
    return head | {"content": content} | more


def call(name, status="success", output="", **arguments):
    result = [{"functionResponse": {"id": name + status, "response": {"output": output}}}]
    fields = {"name": name, "args": arguments, "status": status, "result": result}
    return {"id": name + status} | fields


def read(*rows, name="session-1.jsonl", header=HEADER):
    write_rows(chats() / name, [header, *rows])
    (log,) = (log for log in SOURCE.logs(Path.home() / ".gemini") if log.key.endswith(name))
    return next(SOURCE.read(log, {}))


def said(transcript):
    return [(message.role, message.text) for message in transcript.messages]


class TestLines(SourceSuite):
    source = "gemini"

    def save(self, header, messages):
        write_rows(chats() / "session-1.jsonl", [header, *messages])

    def write(self, script):
        messages = []
        for turn in script.turns:
            second = (turn.time - T) // 1000
            prompt = f"<hook_context>{script.injected}</hook_context>\n\n{turn.prompt}"
            messages.append(row(second, "user", [{"text": prompt}]))
            messages.append(row(second + 1, "gemini", turn.reply, thoughts=[script.injected]))
        digest = sha256(bytes(script.cwd)).hexdigest()
        write_json(Path.home() / ".gemini/projects.json", {"projects": {str(script.cwd): "shop"}})
        self.save(HEADER | {"sessionId": script.id, "projectHash": digest}, messages)

    def write_newer(self, script):
        self.save(HEADER, [{"turn": script.turns[0].prompt}])


class TestWholeFile(TestLines):
    def save(self, header, messages):
        write_json(chats() / "session-1.json", header | {"messages": messages})


def test_a_prompt_may_begin_like_a_command():
    transcript = read(
        row(1, "user", "/login fails"),
        row(2, "gemini", "It does."),
        row(3, "user", "Please continue."),
        row(60, "user", "Please continue."),
        row(61, "user", "/tmp is full on the build machine"),
        row(62, "error", "Quota exceeded"),
        row(63, "user", "/review the whole cart again"),
        row(64, "user", "A template", displayContent=[{"text": "/review the whole cart again"}]),
    )
    assert [text for role, text in said(transcript) if role == "user"] == [
        "/login fails",
        "Please continue.",
        "/tmp is full on the build machine",
        "/review the whole cart again",
    ]


def test_only_what_was_typed_is_a_prompt():
    transcript = read(
        row(1, "user", "<session_context>\nToday\n</session_context>"),
        row(2, "user", "/model flash"),
        row(3, "user", "/etc/hosts is wrong"),
        row(4, "user", ["See @a", "\n--- Content from referenced files ---", "secret"]),
        row(5, "user", "A long template", displayContent=[{"text": "/review cart"}]),
        row(6, "info", "An update is available"),
        {"$set": {"summary": "Hosts file"}},
    )
    assert [text for _, text in said(transcript)] == [
        "/etc/hosts is wrong",
        "See @a",
        "/review cart",
    ]
    assert (transcript.title, transcript.problems) == ("Hosts file", [])


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        ("<untrusted_context>\nOutput: ok\nProcess Group PGID: 7\n</untrusted_context>", (0, "ok")),
        ("Output: no\nExit Code: 3\n\n<hook_context>Exit Code: 4</hook_context>", (3, "no")),
        ("Output: Exit Code: 3\nfine\nProcess Group PGID: 7", (0, "Exit Code: 3\nfine")),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", (None, "")),
        ("Command: a\nOutput: b\nError: (none)\nExit Code: 1\nSignal: (none)", (1, "b")),
        ("Command was cancelled by user before it could start.", None),
    ],
)
def test_a_report_of_a_command(result, expected):
    assert outcome(result) == expected


def test_commands_and_the_edits_that_succeeded():
    calls = [
        call("run_shell_command", output="Output: no\nExit Code: 2", command="make"),
        call("replace", file_path="/shop/a.py", old_string="x", new_string="y"),
        call("write_file", "error", file_path="b.py", content="z"),
    ]
    transcript = read(row(1, "gemini", ""), row(1, "gemini", "", toolCalls=calls))
    command, edit = transcript.actions
    assert (command.command, command.exit, command.output) == ("make", 2, "no")
    assert (edit.path, edit.old, edit.new, transcript.cwd) == ("/shop/a.py", "x", "y", "/shop")


@pytest.mark.parametrize("patches", [True, False])
def test_the_turns_repeated_after_a_summary_are_not_said_again(patches):
    rebuilt = [
        row(3, "user", [{"text": "So far"}]),
        row(4, "gemini", [{"text": ACKNOWLEDGEMENT}]),
        row(5, "user", [{"text": "Go"}]),
        row(6, "gemini", [{"text": "Gone"}]),
    ]
    patch = {"$patch": {"removeIds": ["m1", "m2"]}}
    rows = [*rebuilt, patch] if patches else [{"$set": {"messages": rebuilt}}]
    transcript = read(row(1, "user", "Go"), row(2, "gemini", "Gone"), *rows, row(7, "user", "Go"))
    assert said(transcript) == [
        ("user", "Go"),
        ("assistant", "Gone"),
        ("summary", "So far"),
        ("user", "Go"),
    ]
    assert transcript.compacted == T + 3000


def test_a_rewind_marks_what_was_taken_back():
    rows = [row(1, "user", "A"), row(2, "user", "B"), row(3, "gemini", "C"), {"$rewindTo": "m2"}]
    assert read(*rows, row(4, "user", "D")).rewound == [(T + 2000, T + 3000)]


def test_a_subagent_has_its_parent_and_its_answer():
    done = call("complete_task", result={"response": "Found"})
    transcript = read(row(1, "gemini", "", toolCalls=[done]), name="boss/one.jsonl")
    assert (transcript.parent, said(transcript)) == ("boss", [("assistant", "Found")])


def test_an_imported_session_names_its_original():
    read(row(1, "user", "A"))
    notice = row(5, "info", f"Imported session from {chats()}/session-1.jsonl", id="import-5")
    rows = [notice, row(1, "user", "A"), row(6, "user", "B")]
    copy = read(*rows, name="session-2.jsonl", header=HEADER | {"sessionId": "two"})
    assert [origin.session for origin in copy.origins] == ["one"]
    assert [message.copied for message in copy.messages] == [True, False]


def test_a_session_in_several_files_is_whole_and_a_converted_file_is_read_once(memo):
    for number, text in enumerate(["First", "Second"], 1):
        messages = [row(number, "user", text)]
        write_json(chats() / f"session-{number}.json", HEADER | {"messages": messages})
        memo.sync()
    read(row(2, "user", "Second"), row(3, "user", "Third"), name="session-2.jsonl")
    memo.sync()
    stored = memo.call("memo_read", {"sessionId": "one", "after": 9, "scope": "all"})["messages"]
    assert [message["text"] for message in stored] == ["First", "Second", "Third"]


def test_the_variable_moves_the_logs_and_the_settings(cli, memo, tmp_path, monkeypatch):
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path / "moved"))
    write_rows(
        tmp_path / "moved/.gemini/tmp/a/chats/session-1.jsonl", [HEADER, row(1, "user", "A")]
    )
    assert memo.sync()["messages"] == 1
    settings = tmp_path / "moved/.gemini/settings.json"
    settings.write_text(before := '{\n  // mine\n  "ui": {"theme": "dark"}\n}\n')
    for _ in range(2):
        cli("setup", "gemini", "--hooks", "--yes")
        groups = json.loads(settings.read_text().replace("// mine", ""))["hooks"]["AfterTool"]
        assert [group["hooks"][0]["command"].split()[4] for group in groups] == ["edit", "failed"]
    cli("uninstall", "gemini", "--yes")
    assert settings.read_text() == before


def test_the_real_samples(shared):
    chats().mkdir(parents=True)
    with tarfile.open(shared / "host-samples.tar.xz") as archive:
        for member in archive:
            if "gemini-cli/session-" in member.name:
                (chats() / Path(member.name).name).write_bytes(archive.extractfile(member).read())
    logs = sorted(SOURCE.logs(Path.home() / ".gemini"), key=lambda log: log.key)
    short, long = (next(SOURCE.read(log, {})) for log in logs)
    roles = " ".join(role for role, _ in said(short))
    assert roles == "user assistant assistant command assistant command assistant command assistant"
    assert said(long)[: len(said(short))] == said(short) and long.problems == []
    assert [action.exit for action in short.actions] == [None, 0, 0, 0]
    assert short.actions[0].path == f"{short.cwd}/docs/blue.md"
