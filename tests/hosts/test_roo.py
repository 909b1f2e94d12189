"""The tasks of Roo, the older Kilo and Cline's extension, and Roo's installer."""

from pathlib import Path

import pytest

from memo_plugin.hosts.cline import tasks
from memo_plugin.hosts.config.draft import apply
from memo_plugin.hosts.readers.folders import applications
from memo_plugin.hosts.roo import HOST, KILO, ROO
from memo_plugin.model import Setup
from memo_plugin.testing import SourceSuite
from tests.hosts.writing import write_json


def message(role, *content, **more):
    blocks = [{"type": "text", "text": one} if isinstance(one, str) else one for one in content]
    return {"role": role, "content": blocks} | more


def write(storage, rows, id="t"):
    write_json(storage / "tasks" / id / tasks.HISTORY, rows)


def read(rows, **item):
    storage = tasks.storages(ROO)[0]
    write(storage, rows)
    write_json(storage / "tasks/t/history_item.json", {"workspace": "/shop"} | item)
    (log,) = tasks.logs(storage)
    (transcript,) = tasks.read(log, {})
    return transcript


class TaskSuite(SourceSuite):
    def write(self, script):
        rows = []
        details = f"# Current Workspace Directory ({script.cwd}) Files\n{script.injected}"
        for turn in script.turns:
            prompt = f"<task>\n{turn.prompt}\n</task>\n<file_content>{script.injected}"
            reply = (
                f"<attempt_completion>\n<result>\n{turn.reply}\n</result>\n</attempt_completion>"
            )
            pair = [
                message("user", prompt, f"<environment_details>{details}</environment_details>"),
                message("assistant", f"<thinking>{script.injected}</thinking>\n{reply}"),
            ]
            for row, time in zip(pair, (turn.time, turn.time + 1000), strict=True):
                rows.append(row | {"ts": time} if self.timed else row)
        write(tasks.storages(self.extension)[0], rows, str(script.turns[0].time))

    def write_newer(self, script):
        write(tasks.storages(self.extension)[0], {"turns": [script.turns[0].prompt]})


class TestRoo(TaskSuite):
    source, extension, timed = "roo", ROO, True


def test_calls_written_as_xml():
    diff = "<<<<<<< SEARCH\n:start_line:3\n-------\n<path>x</path>\n=======\ny\n>>>>>>> REPLACE"
    edit = f"<apply_diff>\n<diff>\n{diff}\n</diff>\n<path>a.py</path>\n</apply_diff>"
    ended = "Command executed in terminal within working directory '/shop'. Exit code: 2"
    denied = "The user denied this operation and provided the following feedback:\n"
    transcript = read(
        [
            message("assistant", "Go.\n<execute_command>\n<command>make</command>"),
            message("user", "[execute_command for 'make'] Result:", f"{ended}\nOutput:\nboom"),
            message("assistant", "<read_file>\n<path>a.xml</path>\n</read_file>"),
            message("user", "[read_file for 'a.xml'] Result:", "<task>In a file</task>"),
            message("assistant", edit),
            message("user", "[apply_diff] Result:", f"{denied}<feedback>\nNot yet\n</feedback>"),
            message("assistant", edit),
            message("user", "[apply_diff] Result:", "<operation>modified</operation>"),
            message("user", "[ERROR] You did not use a tool in your previous response!"),
        ]
    )
    assert [one.text for one in transcript.messages] == ["Go.", "make", "Not yet"]
    ran, edited = transcript.actions
    assert (ran.exit, ran.output) == (2, "boom")
    assert (edited.path, edited.old, edited.new) == ("/shop/a.py", "<path>x</path>", "y")


def test_native_calls_a_summary_and_a_parent():
    def call(name, given, result):
        return (
            message("assistant", {"type": "tool_use", "id": name, "name": name, "input": given}),
            message("user", {"type": "tool_result", "tool_use_id": name, "content": result}),
        )

    saved = '{"status":"approved","feedback":"Fine"}\n\n{"path":"a.py","operation":"created"}'
    rows = [
        *call("write_to_file", {"path": "a.py", "content": "x"}, saved),
        *call("attempt_completion", {"result": "Made"}, "<user_message>\nMore\n</user_message>"),
        message("user", "So far", "A folded file", isSummary=True, condenseId="c"),
    ]
    transcript = read(rows, parentTaskId="p")
    assert [(one.role, one.text) for one in transcript.messages] == [
        ("user", "Fine"),
        ("assistant", "Made"),
        ("user", "More"),
        ("summary", "So far"),
    ]
    assert (transcript.parent, transcript.actions[0].new) == ("p", "x")


@pytest.mark.parametrize(("extension", "prefix"), [(ROO, "roo-cline"), (KILO, "kilo-code")])
def test_its_own_folder_and_a_custom_one_are_read(memo, tmp_path, extension, prefix):
    (storage,) = tasks.storages(extension)
    write(storage, [message("user", "<task>Here</task>")], "a")
    write(tmp_path / "moved", [message("user", "<task>There</task>")], "b")
    moved = {f"{prefix}.customStoragePath": str(tmp_path / "moved")}
    write_json(storage.parents[1] / "settings.json", moved)
    assert memo.sync()["messages"] == 2


def test_setup_twice_and_uninstall(home):
    path, setup = (
        tasks.storages(ROO)[0] / "settings/mcp_settings.json",
        Setup(home=home, python="p"),
    )
    write_json(path, {"mcpServers": {}})
    before = path.read_bytes()
    apply(HOST.install(setup).edits)
    assert "memo_plugin" in path.read_text() and HOST.install(setup).edits == []
    apply(HOST.uninstall(setup).edits)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    "folder",
    [
        f".vscode-server/data/User/globalStorage/{ROO}",
        f".cursor-server/data/User/globalStorage/{ROO}",
        f"{{settings}}/Cursor/User/globalStorage/{ROO}",
        f"{{settings}}/VSCodium/User/globalStorage/{ROO}",
        ".vscode-mock/global-storage",
    ],
)
def test_it_is_read_wherever_it_runs(memo, folder):
    storage = Path.home() / folder.format(settings=applications())
    write(storage, [message("user", "<task>walnut</task>")])
    assert memo.sync()["messages"] == 1
