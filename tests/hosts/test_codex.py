"""What is peculiar to Codex, then what both Codex's and Claude Code's sources must do."""

import json
import os
import random
import re
import subprocess
import sys
import tarfile
from collections import Counter
from functools import partial
from itertools import pairwise

import pytest
import zstandard

from bench.transcripts import START, ClaudeCode, Codex, in_one, said
from memo_plugin import doctor
from memo_plugin.cli import main
from memo_plugin.hosts.claude_code import SOURCE as CLAUDE_CODE
from memo_plugin.hosts.codex import SOURCE
from memo_plugin.model import MessageKind

HOSTS = {"claude-code": ClaudeCode, "legacy": Codex, "paginated": partial(Codex, paginated=True)}


@pytest.fixture
def log(tmp_path):
    return Codex("one", tmp_path)


@pytest.fixture(params=list(HOSTS))
def host(request):
    return HOSTS[request.param]


def source_of(log):
    return CLAUDE_CODE if isinstance(log, ClaudeCode) else SOURCE


def faults(capsys):
    capsys.readouterr()
    main(["doctor", "--json"])
    findings = json.loads(capsys.readouterr().out)["findings"]
    return [found["text"] for found in findings if found["level"] == "fault"]


def busy(log):
    log.hook("be brief").turn("walnut 核桃", "Yes.").shell("make test").edit("lib/a.py")
    log.edit("lib/failed.py", error=True).compact("about nuts").turn("again", "Yes.")
    return log.turn("again", "Yes.").shell("memo search walnut").edit("/srv/b.py")


def test_a_command_that_a_script_ran_is_kept_and_a_plain_one_is_not_doubled(log):
    ran = {"type": "CommandExecution", "command": ["/bin/bash", "-lc", "make lint"]}
    log.shell("make lint").event("item_completed", item=ran | {"id": "call_one_1"})
    log.event("item_completed", item=ran | {"id": "exec-1", "command": ["sh", "-c", "make test"]})
    log.event("exec_command_end", call_id="exec-2", command=["make", "docs"])
    assert said(SOURCE, log.root) == [
        ("command", f"make {job}") for job in ("lint", "test", "docs")
    ]


def test_a_summary_that_was_first_logged_as_a_reply_is_only_a_summary(log):
    log.turn("walnut", "Yes.").compact("first")
    log.item("message", role="assistant", content="second").compact("second")
    summaries = [("summary", "first"), ("summary", "second")]
    assert said(SOURCE, log.root) == [("user", "walnut"), ("assistant", "Yes."), *summaries]


@pytest.mark.parametrize("kept", ["response_item", "event_msg", "bare"])
def test_either_stream_is_enough(log, kept):
    log.context("<environment_context><cwd>/srv</cwd></environment_context>")
    log.turn("go on", "Yes.").turn("go on", "Yes.")
    rows = [row for row in log.rows if row["type"] == kept]
    rows = rows or [row["payload"] for row in log.rows if row["type"] != "event_msg"]
    log.path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    messages, _, last = in_one(SOURCE, log.root)
    assert [message.text for message in messages] == ["go on", "Yes."] * 2
    assert len({message.id for message in messages}) == 4
    assert last.cwd == (None if kept == "event_msg" else "/srv")


def test_wrappers_leave_only_what_was_typed(log):
    log.context("# AGENTS.md instructions for /srv\n<INSTRUCTIONS>tabs</INSTRUCTIONS>")
    log.user("# Files mentioned by the user:\n\n## a.png\n\n## My request for Codex:\nadd it")
    log.context("Warning: too many processes").user("<b>why bold?</b>")
    log.call("shell", {"command": ["bash", "-lc", "ls -l"]}).call("shell", {"command": 7})
    log.item("local_shell_call", action={"command": ["cat", "a b"]})
    assert [text for _, text in said(SOURCE, log.root)] == [
        "add it",
        "<b>why bold?</b>",
        "ls -l",
        "cat 'a b'",
    ]


def test_archiving_compressing_and_restoring_neither_hide_nor_double(log, memo, found):
    def added():
        count = memo.sync()["messages"]
        assert found("walnut", cwd=log.cwd) == ["one"]
        return count

    log.turn("walnut")
    assert added() == 2
    (log.root / "archived_sessions").mkdir()
    log.path = log.path.rename(log.root / "archived_sessions" / log.path.name)
    assert added() == 0
    plain = log.turn("hazel").path.read_bytes()
    log.path.with_suffix(".jsonl.zst").write_bytes(zstandard.compress(plain))
    log.path.unlink()
    assert added() == 2
    log.path.write_bytes(plain)
    log.turn("pecan")
    assert added() == 2


def test_a_rename_alone_is_noticed(log, memo, search):
    log.turn("walnut")
    for title in ("First", "Second"):
        log.title(title)
        memo.sync()
        assert search("walnut", cwd=log.cwd)["sessions"][0]["title"] == title


def test_a_reverted_thread_is_one_session(log, memo, found):
    log.turn("walnut").fork("one_next").turn("hazel")
    assert memo.sync()["messages"] == 4
    assert found("walnut", cwd=log.cwd) == found("hazel", cwd=log.cwd) == ["one"]


def test_a_fork_may_say_again_what_its_original_said(log):
    log.turn("walnut").fork("two").turn("go on")
    log.turn("go on")
    assert said(SOURCE, log.root, "two") == [("user", "go on"), ("assistant", "Done.")]


def test_a_subagent_keeps_its_context_only_if_the_parent_is_gone(log, capsys):
    meta = {"parent_thread_id": "one", "subagent_history_start_ordinal": 6}
    Codex("sub", log.cwd, paginated=True, **meta).turn("hazel").turn("walnut")
    log.turn("hazel")
    assert [text for _, text in said(SOURCE, log.root, "sub")] == ["walnut", "Done."]
    assert main(["search", "walnut", "--all"]) == 0
    assert "&& codex resume one\n" in capsys.readouterr().out
    log.path.unlink()
    assert len(said(SOURCE, log.root, "sub")) == 4


def test_everything_is_read_once(host):
    log = busy(host("one", "/srv/shop"))
    messages, files, last = in_one(source_of(log), log.root)
    assert [(message.role, message.text) for message in messages] == [
        ("user", "walnut 核桃"),
        ("assistant", "Yes."),
        ("command", "make test"),
        ("summary", "about nuts"),
        *[("user", "again"), ("assistant", "Yes.")] * 2,
    ]
    assert files == {"/srv/shop/lib/a.py", "/srv/b.py"}
    assert messages[2].time <= last.compacted < messages[3].time
    assert (last.session, last.cwd, last.problems) == ("one", "/srv/shop", [])


def test_memos_own_words_are_not_remembered(host, memo, found, tmp_path):
    fact = "the walnut queue retries 7 times"
    host("first", tmp_path).turn(fact)
    for number in range(5):
        recall = f"<memo-recall>\n{fact}\n</memo-recall>"
        log = host(f"later{number}", tmp_path).hook(recall).turn(f"{recall}\nhello").user(recall)
        log.user(f"<memo-recall>{fact}").shell("memo search walnut queue", fact)
        log.call("mcp__memo__memo_search", {"query": "walnut queue"}, fact)
    memo.sync()
    assert found("walnut queue", cwd=tmp_path) == ["first"]
    assert len(found("hello", cwd=tmp_path)) == 5


def test_injected_instructions_are_not_remembered(host, memo, found, tmp_path):
    for number in range(40):
        log = host(f"s{number}", tmp_path).hook("tangerine")
        if isinstance(log, Codex):
            log.context("# AGENTS.md instructions for /\n<INSTRUCTIONS>tangerine</INSTRUCTIONS>")
            log.context("<environment_context>tangerine</environment_context>")
            log.context("<new_notice>tangerine</new_notice>")
        else:
            log.user("<system-reminder>tangerine</system-reminder>").user("tangerine", isMeta=True)
        log.turn("why tangerine?" if number == 7 else "hello")
    memo.sync()
    assert found("tangerine", cwd=tmp_path) == ["s7"]


@pytest.mark.parametrize("gone", [False, True])
def test_forks_share_their_turns_once(host, memo, found, tmp_path, gone):
    log, words = host("one", tmp_path), ["hazel", "pecan", "almond"]
    for number in range(10):
        log.turn(f"walnut step {number}").edit("a.py")
    for word in words:
        log.fork(word).turn(word)
    if gone:
        log.path.unlink()
    assert memo.sync()["messages"] == 26
    (holder,) = found("walnut", cwd=tmp_path)
    assert holder in (words if gone else ["one"])
    assert [found(word, cwd=tmp_path) for word in words] == [[word] for word in words]
    assert sum(bool(in_one(source_of(log), log.root, word)[1]) for word in words) == gone


def test_a_rewritten_or_truncated_log_is_read_again(host, memo, found, tmp_path):
    log = host("one", tmp_path).turn("walnut")
    first = log.path.read_bytes()
    log.turn("hazel")
    memo.sync()
    log.path.write_bytes(first)
    assert memo.sync()["messages"] == 0
    log.turn("pecan")
    assert memo.sync()["messages"] == 2
    log.path.write_bytes(b"\n" + log.path.read_bytes())
    log.turn("almond")
    assert memo.sync() == {"sessions": 1, "messages": 2, "warnings": []}
    assert found("almond", cwd=tmp_path) == ["one"]


@pytest.mark.parametrize(
    "change", [('"type"', '"kind"'), ('"user', '"human'), ('"(content|message)"', '"body"')]
)
def test_doctor_reports_a_changed_format_but_not_an_idle_session(host, memo, capsys, change):
    host("idle", "/srv").hook("be brief")
    log = host("one", "/srv").hook("be brief").user("walnut")
    log.path.write_text(re.sub(*change, log.path.read_text().replace("UserM", "HumanM")))
    assert memo.sync()["messages"] == 0
    (fault,) = faults(capsys)
    assert str(log.path) in fault


READ = """
import importlib, json, pathlib, sys
source = importlib.import_module(f"memo_plugin.hosts.{sys.argv[1]}").SOURCE
(read,) = source.read(*source.logs(pathlib.Path(sys.argv[2])), {})
print(json.dumps([read.cwd, read.title, read.messages[0].text]))
"""


def test_text_survives_a_windows_folder_and_a_legacy_encoding(host, capsys):
    folder = "D:\\工作 区\\café-app"
    log = host("one", folder).turn("缓存过期 café").edit("src\\é.py").title("标题")
    assert in_one(source_of(log), log.root)[1] == {folder + "\\src\\é.py"}
    legacy = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-c", READ, source_of(log).name.replace("-", "_"), log.root]
    done = subprocess.run(command, env=os.environ | legacy, capture_output=True, check=True)
    assert json.loads(done.stdout) == [folder, "标题", "缓存过期 café"]
    assert main(["read", "one", "--all"]) == 0
    shown = capsys.readouterr().out
    assert all(text in shown for text in (f"cd '{folder}'", "标题", "缓存过期 café"))


def in_pieces(source, log, step, secret=None, actions=None):
    whole, cursor, messages, files = log.path.read_bytes(), {}, [], set()
    for end in range(step, len(whole) + step, step):
        log.path.write_bytes(whole[:end])
        for part in source.read(log, cursor):
            messages += part.messages
            files.update(part.files)
            if actions is not None:
                actions += part.actions
            stored = json.dumps(part.cursor)
            assert not (secret and re.search(secret, stored))
            cursor = json.loads(stored)
    return messages, files


def test_reading_in_pieces_equals_reading_whole(host):
    original = busy(host("one", "/srv"))
    busy(original.fork("two"))
    source = source_of(original)
    for log in source.logs(original.root):
        whole = in_one(source, original.root, log.key)[:2]
        assert len(whole[0]) == 8
        assert in_pieces(source, log, 97, r"walnut|nuts|make test|\.py") == whole


def mangled(value, chance):
    if chance.random() < 0.04:
        return chance.choice([None, 7, -1.5, True, "", "\0", "../x", [], [None], {}, {"type": []}])
    if isinstance(value, dict):
        kept = (name for name in value if chance.random() > 0.02)
        return {name: mangled(value[name], chance) for name in kept}
    return [mangled(item, chance) for item in value] if isinstance(value, list) else value


def test_mangled_records_cost_only_themselves(host):
    chance = random.Random(7)
    log = busy(busy(host("one", "/srv")).fork("two"))
    rows, source = list(log.rows), source_of(log)
    for _ in range(150):
        log.path.write_text("".join(json.dumps(mangled(row, chance)) + "\n" for row in rows))
        log.rows, log.time = list(rows), START + 10**7
        log.turn("the end", "Fin.")
        messages, files, last = in_one(source, log.root, "two")
        assert [message.text for message in messages[-2:]] == ["the end", "Fin."]
        assert all(isinstance(text, str) for text in [*files, last.cwd or "", last.title or ""])


@pytest.fixture
def real(shared, tmp_path, monkeypatch):
    with tarfile.open(shared / "transcripts.tar.xz") as archive:
        archive.extractall(tmp_path / "real", filter="data")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "real/claude-code"))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "real/codex"))
    return tmp_path / "real"


#: Prompts, replies, commands and summaries.
COUNTS = {
    "claude-code": {
        "b82405ba": [26, 77, 72, 1],  # compacted
        "cbc0f75b": [1, 8, 3, 0],  # wrappers
        "agent-a2271d1": [1, 10, 12, 0],  # a subagent in its own folder
        "agent-b52b1c09": [1, 5, 0, 0],  # and one beside its parent
        "agent-55b71465": [0, 0, 0, 0],  # a warm-up
    },
    "codex": {
        "019d6d29": [54, 317, 422, 0],  # compacted, with a broken line
        "019d7e30": [1, 8, 16, 0],  # a subagent that copied its parent
        "019ddeed": [12, 46, 117, 0],  # from an editor
        "019ed457": [0, 1, 18, 0],  # a review
    },
}
INJECTED = re.compile(
    r"</?(system-reminder|command-\w+|local-command|bash-\w+|ide_\w+|task-notification|image"
    r"|environment_context|subagent_notification|turn_aborted)\b|My request for Codex"
    r"|^(\[Request interrupted|Caveat:|Warmup|Base directory|This session is being continued)"
)


def test_real_transcripts(real, memo, capsys):
    stored = 0
    for source in (CLAUDE_CODE, SOURCE):
        folder, everything = real / source.name, []
        for key, counts in COUNTS[source.name].items():
            roles = Counter(role for role, _ in said(source, folder, key))
            assert [roles[role] for role in ("user", "assistant", "command", "summary")] == counts
        for log in source.logs(folder):
            messages, files, _ = in_one(source, folder, log.key)
            whole = [action for part in source.read(log, {}) for action in part.actions]
            assert in_pieces(source, log, 99_991, actions=(pieces := [])) == (messages, files)
            assert pieces == whole
            # People and models do repeat themselves, but not within ten seconds.
            for one, after in pairwise(one for one in messages if one.role != "command"):
                assert one.text != after.text or after.time - one.time > 10_000
            everything += messages
        prompts = [one.text for one in everything if one.role in ("user", "summary")]
        assert not list(filter(INJECTED.search, prompts))
        long = [one.text for one in everything if one.role == "assistant" and len(one.text) > 300]
        assert len(long) == len(set(long))
        stored += len(everything)
    synced = memo.sync()["messages"]
    with memo._engine.context().history.archive.reading() as reader:
        kept = Counter(m.kind for one in reader.sessions() for m in reader.messages(one.number))
    # Memo adds a message for each commit that it finds among the actions.
    assert synced - stored == kept[MessageKind.COMMIT] > 0
    assert faults(capsys) == []
    (fault,) = [one.text for one in doctor.findings(memo._engine.context()) if "byte" in one.text]
    assert "019d6d29" in fault and "not a JSON object" in fault
