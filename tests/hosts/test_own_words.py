"""Which words are the person's, and which turns still stand."""

import json
from pathlib import Path

import pytest

from bench.transcripts import ClaudeCode, Codex, said
from memo_plugin import Memo
from memo_plugin.hosts.claude_code import SOURCE as CLAUDE
from memo_plugin.hosts.codex import SOURCE as CODEX
from memo_plugin.testing import Turn
from tests.hosts.test_lost_turns import WRITERS

ANNOTATIONS = '[{"text": "otter", "annotation": "why seven?"}, {"text": "otter"}]'
CODEX_PROMPTS = {
    "# Context from my IDE setup:\n\n- otter.py\n## My request:\nfix it\n": "fix it",
    '<ide_context id="a">\notter\n</ide_context>\n## My request:\nfix it': "fix it",
    "<app-context>otter</app-context>\nfix it": "fix it",
    "<heartbeat>\n<instructions>otter</instructions>\n</heartbeat>": None,
    "# Diff comments:\n\n## User Comment 1\nFile: otter.py\nComment:\nnever round\n\n"
    "## User Comment 2\nComment:\nname it\n\n## My request for Codex:\n": "never round\n\nname it",
    f"# Response annotations:\nUse each.\n<response-annotations>\n{ANNOTATIONS}\n"
    "</response-annotations>\n\n## My request:\nfix it": "why seven?\n\nfix it",
    "<codex_delegation>\n<input>otter</input>\n</codex_delegation>": None,
    "<system_instruction>\notter\n</system_instruction>\n\nfix it": "fix it",
    "<tab-context>otter</tab-context>\n## My request:\nfix it": "fix it",
    "# My plan\nComment: keep all of this": "# My plan\nComment: keep all of this",
}
CLAUDE_PROMPTS = {
    "Another Claude session sent a message:\n<teammate-message>otter</teammate-message>": None,
    "<task-notification>\notter\n</task-notification>\nRead the output file at /tmp/a": None,
    "<system_instruction>\notter\n</system_instruction>\n\nfix it": "fix it",
    "<agent-notification>\notter\n</agent-notification>": None,
    "<tick>10:00</tick>": None,
    '<channel source="chat">otter</channel>': None,
    "<command-name>/clear</command-name>\n<command-message>clear</command-message>": None,
    "<command-message>review</command-message>\n<command-name>/review</command-name>": "/review",
    "# Plan\n\nIf you need specific details from before exiting plan mode, read /a.jsonl\n\n"
    "If this plan can be broken down into multiple independent tasks, use a team.": "# Plan",
    "```\na\n```\n<system-reminder>\n```\nb\n```\n</system-reminder>": "```\na\n```",
    "Operation stopped by hook: otter": None,
    '<pasted_content id="7c">\nKeyError\n</pasted_content id="7c">\nwhy?': "KeyError\n\nwhy?",
    "what does <task-notification> mean?": "what does <task-notification> mean?",
}


@pytest.mark.parametrize(
    ("writer", "source", "prompt", "kept"),
    [(Codex, CODEX, *pair) for pair in CODEX_PROMPTS.items()]
    + [(ClaudeCode, CLAUDE, *pair) for pair in CLAUDE_PROMPTS.items()],
)
def test_only_the_persons_words_are_a_prompt(writer, source, prompt, kept):
    log = writer("s", "/shop").user(prompt)
    assert said(source, log.root) == ([("user", kept)] if kept else [])


TAGS = (
    "goal tick channel heartbeat skill file context business_context command-line pre-commit-hook"
)
STRUCTURED = [f"<{tag}>\nMove the ledger\n</{tag}>\nNo downtime" for tag in TAGS.split()]
STRUCTURED += ["<goal>Move the ledger</goal>", "<system>You bake</system>\nHow long?"]
STRUCTURED += [
    "Why this?\n```\n<system-reminder>a</system-reminder>\n<turn_aborted>b</turn_aborted>\n```"
]


@pytest.mark.parametrize("suite", WRITERS, ids=lambda suite: f"{suite.source}-{suite.__name__}")
def test_no_reader_drops_a_persons_own_tags(suite, tmp_path, monkeypatch):
    host = suite()
    with host._opened(tmp_path, monkeypatch):
        for at, prompt in enumerate([*STRUCTURED, "/tmp is full", "<task>a</task> b"]):
            host._script.turns.append(Turn(prompt, "Done.", host._clock + 10_000 * at))
        host._clock += 600_000
        host._save()
        assert host._stored() == host._scripted()


def test_what_stands_beside_a_loaded_tool_is_the_hosts():
    log = ClaudeCode("s", "/shop").user("Tool loaded.")
    result = {"type": "tool_result", "tool_use_id": "t", "content": []}
    log.user([result, {"type": "text", "text": "Tool loaded."}])
    log.user("Stop hook feedback: why this?", origin={"kind": "human"})
    assert said(CLAUDE, log.root) == [
        ("user", "Tool loaded."),
        ("user", "Stop hook feedback: why this?"),
    ]


@pytest.mark.parametrize("erased", [False, True])
def test_a_session_that_codex_imported_gives_one_hit(cli, found, erased):
    original = ClaudeCode("orig", "/shop").turn("why does the walnut crack", "It cools too fast.")
    if erased:
        cli("forget", "--erase", "orig", "--yes")
    copy = Codex("copy", "/shop").turn("why does the walnut crack", "It cools too fast.")
    copy.row("turn_context", {"cwd": "/shop"}).turn("and the almond?")
    records = [{"source_path": str(original.path), "imported_thread_id": "copy"}]
    (copy.root / "external_agent_session_imports.json").write_text(json.dumps({"records": records}))
    cli("sync")
    assert found("walnut", cwd="/shop") == ([] if erased else ["orig"])
    assert found("almond", cwd="/shop") == ["copy"]


@pytest.mark.parametrize("writer", [ClaudeCode, Codex])
def test_a_rewound_turn_is_marked_and_ranks_below_its_replacement(writer, memo, search, cli):
    log = writer("s", "/shop").turn("hello")
    kept = log.rows[-1].get("uuid")
    log.turn("set the soak time to 40", "The soak time is 40.")
    memo.sync()
    if writer is Codex:
        log.event("thread_rolled_back", num_turns=1).user("set the soak time to 15 instead")
    else:
        log.user("set the soak time to 15 instead", parentUuid=kept)
    memo.sync()
    [hit] = search("soak time", cwd="/shop")["sessions"]
    assert "15" in hit["snippet"] and "rewound" not in hit
    assert all(("40" in event["snippet"]) == ("rewound" in event) for event in hit["events"])
    cli("export", "all.jsonl")
    with Memo("other") as other:
        other.import_sessions("all.jsonl")
        for opened in (memo, other):
            messages = opened.call("memo_read", {"sessionId": "s"}, cwd="/shop")["messages"]
            assert [one["seq"] for one in messages if one.get("rewound")] == [2, 3]


def test_a_broken_line_is_told_once_and_is_no_fault(cli):
    log = ClaudeCode("s", Path.cwd()).turn("walnut")
    with log.path.open("a") as file:
        file.write("{broken\n")
    log.turn("almond")
    assert "s.jsonl" in cli("search", "walnut").err
    log.turn("pecan")
    assert cli("search", "pecan").err == ""
    assert "s.jsonl" in cli("doctor").out


@pytest.mark.parametrize(
    "folder", [".claude/projects", ".claude/projects/-shop", ".codex/sessions", ".dsh/sessions"]
)
def test_a_looping_link_costs_only_itself(cli, folder):
    ClaudeCode("a", "/shop").turn("walnut")
    Codex("b", "/shop").turn("walnut")
    (Path.home() / folder).mkdir(parents=True, exist_ok=True)
    for name in ("loop", "loop.jsonl", "rollout-loop.jsonl"):
        (Path.home() / folder / name).symlink_to(name)
    assert cli("sync", "--json").json() == {"sessions": 2, "messages": 4, "warnings": []}


def test_a_summary_that_a_sync_saw_as_a_reply_is_stored_once(memo):
    log = Codex("s", "/shop").turn("walnut", "So far, walnuts.")
    memo.sync()
    log.compact("So far, walnuts.")
    memo.sync()
    stored = memo.call("memo_read", {"sessionId": "s"}, cwd="/shop")["messages"]
    assert [message["role"] for message in stored] == ["user", "summary"]
