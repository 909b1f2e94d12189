"""What is peculiar to Claude Code. ``test_codex.py`` holds what both sources must do."""

import json
import os
import shutil
from pathlib import Path

import pytest

from bench.transcripts import ClaudeCode, in_one, said
from memo_plugin.cli import main
from memo_plugin.hosts.claude_code import SOURCE


@pytest.fixture
def log(tmp_path):
    return ClaudeCode("one", tmp_path)


def test_wrappers_leave_only_what_was_typed(log):
    log.user("<command-name>/clear</command-name>\n<command-args></command-args>")
    log.user("<command-name>/review</command-name>\n<command-args>the cache</command-args>")
    log.user("<local-command-stdout>Set model</local-command-stdout>")
    log.user("<bash-input>git status</bash-input>")
    log.user("<bash-stdout>clean</bash-stdout><bash-stderr></bash-stderr>")
    log.user("Base directory for this skill", isMeta=True).user("[Request interrupted by user]")
    texts = ["<ide_selection>pool.py</ide_selection>", "why is <system-reminder> shown?"]
    log.user([{"type": "text", "text": text} for text in texts])
    log.user("<div>mine</div>\n<system-reminder>theirs</system-reminder>")
    log.assistant([{"type": "thinking", "thinking": "hm"}])
    log.assistant("API Error: 401", isApiErrorMessage=True)
    log.row("attachment", attachment={"type": "queued_command", "prompt": "and the docs"})
    refusal = "The user doesn't want to proceed with this tool use. So the user said:\nuse pnpm"
    log.call("Read", {}, refusal, error=True)
    assert said(SOURCE, log.root) == [
        ("user", "/review the cache"),
        ("command", "git status"),
        ("user", "why is <system-reminder> shown?"),
        ("user", "<div>mine</div>"),
        ("user", "and the docs"),
        ("user", "use pnpm"),
    ]


def test_a_relative_folder_in_a_log_is_not_the_project_of_whoever_syncs(memo, found, load):
    Path(".git").mkdir()
    Path(".git/HEAD").touch()
    ClaudeCode("logged", "elsewhere/shop").turn("walnut")
    memo.sync()
    load(cwd="shop", imported=["walnut"])
    assert found("walnut") == ["imported"]
    assert sorted(found("walnut", scope="all")) == ["imported", "logged"]


def test_a_hit_says_when_its_user_is_an_agent(log, memo, search):
    log.turn("walnut")
    ClaudeCode("one", log.cwd, agent="a1").turn("look for a walnut")
    memo.sync()
    hits = search("walnut", cwd=log.cwd)["sessions"]
    assert {hit["sessionId"]: hit.get("subagent") for hit in hits} == {
        "one": None,
        "one:agent-a1": True,
    }


def test_a_chosen_title_outlasts_generated_ones_and_strangers(log, memo, search):
    def title(**row):
        log.write(row)
        memo.sync()
        return search("walnut", cwd=log.cwd)["sessions"][0]["title"]

    log.turn("walnut")
    assert title(type="summary", summary="Another session", leafUuid="other") == "walnut"
    assert title(type="summary", summary="Summed up", leafUuid="one-1") == "Summed up"
    assert title(type="ai-title", aiTitle="Generated") == "Generated"
    assert title(type="custom-title", customTitle="Chosen") == "Chosen"
    assert title(type="ai-title", aiTitle="Generated again") == "Chosen"


@pytest.mark.parametrize("place", ["one/subagents", "one/subagents/workflows/run", "."])
def test_a_subagent_is_a_session_of_its_own(log, place):
    agent = ClaudeCode("one", log.cwd, agent="a1").turn("look for walnuts")
    folder = log.path.parent / place
    folder.mkdir(parents=True, exist_ok=True)
    agent.path.rename(folder / agent.path.name)
    (folder / "agent-a1.meta.json").write_text(json.dumps({"description": "Find nuts"}))
    messages, _, last = in_one(SOURCE, log.root, "agent-a1")
    assert (last.session, last.parent, last.title) == ("one:agent-a1", "one", "Find nuts")
    assert len(messages) == 2


def test_warmups_are_blank(log):
    ClaudeCode("one", log.cwd, agent="asked").turn("Warmup", "Ready")
    ClaudeCode("one", log.cwd, agent="mute").assistant("Ready")
    for name in ("asked", "mute"):
        messages, _, last = in_one(SOURCE, log.root, f"agent-{name}")
        assert not messages and last.blank


@pytest.mark.parametrize("new_ids", [True, False])
def test_a_fork_of_a_fork_doubles_nothing_in_any_order_of_writing(log, memo, found, new_ids):
    second = log.turn("walnut").fork("two", new_ids=new_ids).turn("hazel")
    third = second.fork("three", new_ids=new_ids).turn("pecan")
    log.turn("almond")
    os.utime(second.path, (4e9, 4e9))
    memo.sync()
    for word in ("walnut", "hazel", "pecan", "almond"):
        assert len(found(word, cwd=third.cwd)) == 1


def test_a_fork_whose_replies_name_their_session_leaves_each_turn_to_it(log, memo, found):
    def fork(original, session, start=0):
        copy = ClaudeCode(session, original.cwd, time=original.time + 500)
        for row in original.rows[start:]:
            named = {"requestSessionId": original.session} if row["type"] == "assistant" else {}
            copy.write(named | row | {"sessionId": session})
        return copy

    second = fork(log.turn("walnut"), "two").turn("hazel")
    fork(second, "three").turn("pecan")
    fork(log.compact("about nuts").turn("almond"), "four", start=2).turn("cashew")
    for age, original in enumerate((log, second)):
        os.utime(original.path, (4e9 - age, 4e9 - age))
    memo.sync()
    owners = {"walnut": "one", "hazel": "two", "pecan": "three", "almond": "one", "cashew": "four"}
    for word, owner in owners.items():
        assert found(word, cwd=log.cwd) == [owner]


def test_a_moved_session_is_not_doubled(log, memo, tmp_path):
    log.turn("walnut")
    assert memo.sync()["messages"] == 2
    log.path = log.path.replace(ClaudeCode("one", tmp_path / "elsewhere").path)
    log.turn("hazel")
    assert memo.sync()["messages"] == 2


def test_an_expired_transcript_is_still_found_and_read(log, memo, home, found, capsys):
    log.turn("the walnut queue")
    memo.sync()
    shutil.rmtree(log.path.parent)
    memo.sync()
    assert found("walnut", cwd=log.cwd) == ["one"]
    assert main(["doctor", "--repair"]) == 0
    assert found("walnut", cwd=log.cwd) == ["one"]
    assert main(["read", "one", "--all"]) == 0
    shown = capsys.readouterr().out
    assert "the walnut queue" in shown and "Resume" not in shown


def test_a_hit_says_how_to_resume_and_a_subagent_resumes_its_parent(capsys):
    ClaudeCode("one", "/srv/my shop").turn("hazel")
    ClaudeCode("one", "/srv/my shop/lib", agent="a1").turn("walnut")
    for words in (["search", "hazel"], ["search", "walnut"], ["read", "one:agent-a1"]):
        assert main([*words, "--all"]) == 0
        assert "Resume: cd '/srv/my shop' && claude --resume one\n" in capsys.readouterr().out
