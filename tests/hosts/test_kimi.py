"""The logs, installers and hook of Kimi Code and Kimi CLI."""

import json
import tomllib
from hashlib import md5
from pathlib import Path

import pytest

from memo_plugin.hosts.kimi import HOST, SOURCE
from memo_plugin.hosts.kimi_cli import SOURCE as CLI_SOURCE
from memo_plugin.store import withheld
from memo_plugin.store.home import Home
from memo_plugin.testing import SourceSuite
from tests.hosts.stored import erase, found, messages, said, sample, transcripts
from tests.hosts.writing import iso, write_json, write_rows

T = 1_778_248_560_000


def write(name, rows, version="1.5", **state):
    folder = Path.home() / ".kimi-code/sessions/wd_shop" / name
    write_json(folder / "state.json", {"cwd": "/shop", "createdAt": T} | state)
    path = folder / "agents/main/wire.jsonl"
    write_rows(path, [{"type": "metadata", "protocol_version": version}, *rows])
    return path


def write_cli(name, rows, version="1.8", cwd="/shop", **state):
    root = Path.home() / ".kimi"
    write_json(root / "kimi.json", {"work_dirs": [{"path": cwd}]})
    path = root / "sessions" / md5(cwd.encode()).hexdigest() / name / "wire.jsonl"
    write_json(path.with_name("state.json"), state)
    write_rows(path, [{"type": "metadata", "protocol_version": version}, *rows])
    return path


def prompt(time, text, role="user", **origin):
    message = {"role": role, "content": [{"type": "text", "text": text}]}
    message["origin"] = {"kind": "user"} | origin
    return {"type": "context.append_message", "message": message, "time": time}


def event(time, kind, **fields):
    return {"type": "context.append_loop_event", "event": {"type": kind} | fields, "time": time}


def wire(time, kind, **payload):
    return {"timestamp": time / 1000, "message": {"type": kind, "payload": payload}}


class TestKimi(SourceSuite):
    source = "kimi"

    def write(self, script):
        rows = []
        for turn in script.turns:
            rows += [
                prompt(turn.time, turn.prompt),
                prompt(turn.time, script.injected, kind="injection"),
                event(turn.time, "content.part", part={"type": "think", "think": script.injected}),
                event(turn.time + 1000, "content.part", part={"type": "text", "text": turn.reply}),
            ]
        write(script.id, rows, cwd=str(script.cwd), createdAt=script.turns[0].time)

    def write_newer(self, script):
        write(script.id, [{"type": "said", "words": script.turns[0].prompt}], version="2.0")


class TestKimiCli(SourceSuite):
    source = "kimi-cli"

    def write(self, script):
        rows = []
        for turn in script.turns:
            rows += [
                wire(turn.time, "TurnBegin", user_input=turn.prompt),
                wire(turn.time, "ContentPart", type="think", think=script.injected),
                wire(turn.time + 1000, "ContentPart", type="text", text=turn.reply),
            ]
        write_cli(script.id, rows, cwd=str(script.cwd))

    def write_newer(self, script):
        write_cli(script.id, [{"words": script.turns[0].prompt}], version="2.0")


def test_undone_turns_are_rewound(memo):
    rows = [prompt(T + at, text) for at, text in enumerate(["walnut", "Left", "Further"])]
    undo = {"type": "context.undo", "count": 2, "time": T + 5}
    write("one", [*rows, undo, prompt(T + 6, "Right")])
    (hit,) = found(memo, "walnut")
    assert [one["text"] for one in messages(memo, hit) if one.get("rewound")] == ["Left", "Further"]


def test_skills_shell_mode_summaries_and_titles():
    skill = {"kind": "skill_activation", "trigger": "user-slash", "skillName": "ship"}
    rows = [
        prompt(T, "The skill's text", **skill, skillArgs="now"),
        prompt(
            T + 1,
            "<bash-input>\na &amp;&amp; b\n</bash-input>",
            kind="shell_command",
            phase="input",
        ),
        prompt(T + 2, "<bash-stdout>ok</bash-stdout>", kind="shell_command", phase="output"),
        {"type": "context.apply_compaction", "summary": "Shipped", "time": T + 3},
    ]
    write("one", rows, title="Nuts", titleKind="generated")
    (read,) = transcripts(SOURCE, Path.home() / ".kimi-code")
    assert [one.text for one in read.messages] == ["/ship now", "a && b", "Shipped"]
    assert (read.title, read.compacted, read.actions[0].exit) == ("Nuts", T + 2, 0)


def test_forks_neither_repeat_their_ancestors_nor_bring_back_what_was_erased(memo, home):
    rows = [prompt(T + 1, "walnut"), prompt(T + 3, "pelican"), prompt(T + 5, "cobalt")]
    write("first", rows[:1])
    write("second", rows[:2], forkedFrom="first", createdAt=T + 2)
    write("third", rows, forkedFrom="second", createdAt=T + 4)
    assert [said(memo, word) for word in ("walnut", "cobalt")] == [[["walnut"]], [["cobalt"]]]
    erase(home, *found(memo, "walnut"))
    write("fourth", rows, forkedFrom="second", createdAt=T + 4)
    assert said(memo, "walnut") == []


def test_a_fork_of_kimi_cli_is_known_by_its_first_row(memo, home):
    rows = [wire(T, "TurnBegin", user_input="walnut"), wire(T + 9, "TurnBegin", user_input="kiwi")]
    write_cli("first", rows[:1])
    write_cli("second", rows, custom_title="Undo: Untitled")
    assert [said(memo, word) for word in ("walnut", "kiwi")] == [[["walnut"]], [["kiwi"]]]
    erase(home, *found(memo, "walnut"))
    write_cli("third", rows, custom_title="Fork: Untitled")
    assert said(memo, "walnut") == []


def test_importing_from_kimi_cli_doubles_nothing_and_keeps_a_pause(memo, home):
    with withheld.changing(Home(home)) as record:
        record.pauses.append((T + 4000, T + 6000))
    turns = {T: "walnut", T + 5000: "pelican"}
    write_cli("old", [wire(time, "TurnBegin", user_input=text) for time, text in turns.items()])
    rows = [*(prompt(T, text) for text in turns.values()), prompt(T + 9000, "cobalt")]
    write("ses_old", rows, custom={"kimi_cli_session_id": "old", "imported_at": iso(T + 8000)})
    stored = [said(memo, word) for word in ("walnut", "pelican", "cobalt")]
    assert stored == [[["walnut"]], [], [["cobalt"]]]


def test_the_edits_and_failures_of_kimi_cli():
    def call(tool, arguments, **result):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        answer = wire(T + 1, "ToolResult", tool_call_id=tool, return_value=result)
        return [wire(T, "ToolCall", id=tool, function=function), answer]

    status = "Command failed with exit code: 2."
    rows = call("Shell", {"command": "make"}, is_error=True, output="no rule", message=status)
    rows += call("StrReplaceFile", {"path": "a.py", "edit": {"old": "x", "new": "y"}})
    write_cli("one", rows)
    command, edit = transcripts(CLI_SOURCE, Path.home() / ".kimi")[0].actions
    assert (command.exit, command.output, edit.path, edit.new) == (2, "no rule", "/shop/a.py", "y")


def test_the_real_sample_of_kimi_code(shared):
    path = write("one", [])
    path.write_bytes(data := sample(shared, "kimi/kimi-code/agents/main/wire.jsonl"))
    (path.parents[2] / "state.json").write_bytes(sample(shared, "kimi/kimi-code/state.json"))
    (read,) = transcripts(SOURCE, Path.home() / ".kimi-code")
    rows = map(json.loads, data.splitlines())
    typed = (row for row in rows if row["type"] in ("turn.prompt", "turn.steer"))
    prompts = [row["input"][0]["text"].strip() for row in typed if row["origin"]["kind"] == "user"]
    assert [one.text for one in read.messages if one.role == "user"] == prompts
    assert [one.exit for one in read.actions[:3]] == [0, 0, 1]
    assert read.problems == [] and read.cwd.endswith("/kimi/project")


def test_the_real_sample_of_kimi_cli(shared, memo):
    write_cli("one", []).write_bytes(sample(shared, "kimi/kimi-cli/wire.jsonl"))
    assert said(memo, "blocked") == [["run echo hi", "echo hi", "OK, shell was blocked."]]


@pytest.mark.parametrize(
    "before",
    [
        "",
        'model = "k"',
        "hooks = []\n[a]\nb = 1\n",
        '# Mine\r\n[[hooks]]\r\nevent = "Stop"\r\n\r\ncommand = "x"\r\n\r\n# Last\r\n[a]\r\n',
    ],
)
def test_setup_twice_and_uninstall(cli, monkeypatch, tmp_path, before):
    (moved := tmp_path / "kimi").mkdir()
    monkeypatch.setenv("KIMI_CODE_HOME", str(moved))
    (config := moved / "config.toml").write_bytes(before.encode())
    for _ in range(2):
        cli("setup", "kimi", "--hooks", "--yes")
        events = [hook["event"] for hook in tomllib.loads(config.read_text())["hooks"]]
        assert events.count("UserPromptSubmit") == 1
    assert "memo" in json.loads((moved / "mcp.json").read_text())["mcpServers"]
    cli("uninstall", "kimi", "--yes")
    assert config.read_bytes() == before.encode() and not (moved / "mcp.json").exists()


def test_the_brief_is_for_the_first_prompt_and_the_first_after_compaction():
    path, sources = write("one", []), []
    for kind in ("metadata", "turn.prompt", "context.apply_compaction", "turn.prompt"):
        with path.open("a") as file:
            file.write(f'{{"type":"{kind}"}}\n')
        sources.append((HOST.dialect.event("start", {"session_id": "one"}) or {}).get("source"))
    assert sources == ["startup", None, "compact", None]
