"""Prompts that an agent wrote are found, and are not the person's."""

import json

import pytest
from msgspec.structs import replace

from memo_plugin.sessions.ingest.arrival import Arrival

PLAN = "Implement the following plan:\n\n# Plan: Shard the ledger\n\nSplit it by walnut."
FOOTER = "\n\nIf you need specific details from before exiting plan mode, read: /a.jsonl"
BRIEF = "Find the walnut shards. API_KEY_ACME=zq7xk2vb9wm4hd8rt3np"


def write(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    stamped = ({"timestamp": f"2026-05-01T10:00:0{at}Z"} | row for at, row in enumerate(rows))
    path.write_text("".join(f"{json.dumps(row)}\n" for row in stamped))


@pytest.fixture
def claude(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "claude"))

    def claude(name, prompt, **fields):
        rows = [
            {"type": role, "uuid": f"{name} {role}", "cwd": "/shop", "message": {"content": text}}
            for role, text in (("user", prompt), ("assistant", "Done."))
        ]
        rows[0] |= fields
        write(tmp_path / "claude" / "projects" / "-shop" / f"{name}.jsonl", rows)

    return claude


def stored(memo, name):
    """The title, and each message's seq and role."""
    memo.sync()
    with memo._engine.history.archive.reading() as reader:
        session = reader.named(name)
        return session.label, [(one.seq, one.kind.role) for one in reader.messages(session.number)]


@pytest.mark.parametrize(
    ("prompt", "fields", "roles"),
    [
        (PLAN, {"planContent": "# Plan"}, ["assistant"]),
        (PLAN + FOOTER, {}, ["assistant"]),
        (f"{PLAN}{FOOTER}\n\nUser feedback on this plan: slowly", {}, ["assistant", "user"]),
        (PLAN, {}, ["user"]),
    ],
)
def test_a_plan_is_the_agents_if_claude_code_says_so(memo, claude, prompt, fields, roles):
    claude("s", prompt, **fields)
    assert stored(memo, "s") == ("Shard the ledger", list(enumerate([*roles, "assistant"])))
    (hit,) = memo.call("memo_search", {"query": "walnut"}, cwd="/shop")["sessions"]
    assert "exiting plan mode" not in str(hit)


@pytest.mark.parametrize(
    "lead", ["PLEASE IMPLEMENT THIS PLAN:", "A previous agent produced the plan below. Do it.\n"]
)
def test_a_plan_that_codex_passes_on_is_the_agents(memo, tmp_path, monkeypatch, lead):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    name, plan = "019a0000-0000-7000-8000-000000000001", f"{lead}\n# Shard the ledger\n\nBy year."
    rows = [
        {"type": "session_meta", "payload": {"id": name, "cwd": "/shop"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": plan}},
    ]
    write(tmp_path / "codex" / "sessions" / f"rollout-2026-05-01T10-00-00-{name}.jsonl", rows)
    assert stored(memo, name) == ("Shard the ledger", [(0, "assistant")])


def test_what_a_person_types_to_a_subagent_is_theirs(memo, claude):
    claude("s/subagents/agent-a", BRIEF, origin={"kind": "human"})
    assert stored(memo, "s:agent-a")[1] == [(0, "user"), (1, "assistant")]


def test_stored_plans_and_briefs_change_their_role_and_keep_their_seq(memo, claude, monkeypatch):
    claude("s", PLAN + FOOTER)
    claude("s/subagents/agent-a", BRIEF)
    sources, brief = memo._engine.plugins.sources, "Find the walnut shards. API_KEY_ACME=[redacted]"
    with monkeypatch.context() as older:
        older.setattr(Arrival, "_recast_prompts", lambda arrival: None)
        older.setitem(sources, "claude-code", replace(sources["claude-code"], version=1))
        assert (
            stored(memo, "s")[1] == stored(memo, "s:agent-a")[1] == [(0, "user"), (1, "assistant")]
        )
    assert stored(memo, "s") == ("Shard the ledger", [(0, "assistant"), (1, "assistant")])
    assert stored(memo, "s:agent-a") == (brief, [(0, "summary"), (1, "assistant")])


def test_a_better_reader_leaves_a_templates_sessions_their_own_titles(memo, claude, monkeypatch):
    for part in ("ledger", "cache", "queue"):
        claude(part, f"Carry out the task that is described below.\n\nRewrite the {part}")
    assert stored(memo, "cache")[0] == "Rewrite the cache"
    sources = memo._engine.plugins.sources
    monkeypatch.setitem(sources, "claude-code", replace(sources["claude-code"], version=99))
    assert stored(memo, "cache")[0] == "Rewrite the cache"
