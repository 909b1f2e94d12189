import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.dsh_host import EPOCH, Writer
from memo_plugin.errors import Damaged
from memo_plugin.hosts.dsh import logs
from memo_plugin.hosts.dsh.reader import TYPES, transcripts
from memo_plugin.model import MAX_COMMAND_CHARS

BASIC = [
    ("user", "Which database should"),
    ("assistant", "We decided on PostgreSQL"),
    ("user", "Write the pool settings"),
    ("assistant", "Creating the module."),
    ("command", "cat src/db.py"),
    ("assistant", "The pool size is now 20"),
    ("user", "缓存方案用什么？"),
    ("assistant", "我们决定使用读写分离"),
]
COMPACTED = [
    *(
        pair
        for n in range(3)
        for pair in (("user", f"Audit log question {n}."), ("assistant", f"Answer {n}."))
    ),
    ("summary", "## Summary\nThe team settled on the zanzibar"),
    ("user", "Carry on after the summary."),
    ("assistant", "Continuing with the audit"),
]
PARENT = [
    ("user", "The deploy window is Thursday."),
    ("assistant", "Thursday it is."),
    ("user", "Delegate the lookup."),
    ("assistant", "Delegated."),
    ("assistant", "Done."),
    ("user", "Fork a reviewer."),
    ("assistant", "Reviewer started."),
]
SPAWNED = [("user", "Find the billing database decision."), ("assistant", "The child found")]
FORKED = [("user", "Review the deploy window."), ("assistant", "The forked child approves")]
REAL = {
    "0.1.1rc1": {"legacy": [*BASIC[:2], BASIC[6], ("command", "echo ok"), BASIC[7]]},
    "0.1.5rc1": {
        "basic": BASIC[:4] + BASIC[5:],
        "compacted": COMPACTED,
        "parent": PARENT,
        "56ab79e8-2dff-41e7-8b6a-b15a3f86153d": SPAWNED,
        "cff40d98-a4ce-4a07-9a00-512e14aecb14": FORKED,
    },
    "0.2.1rc2": {
        "basic": BASIC,
        "compacted": COMPACTED,
        "parent": [*PARENT, ("assistant", "Done.")],
        "2a70338b-832e-409d-b4f0-2674fb8cd820": SPAWNED,
        "117357f5-1a57-401d-b821-819fa03b473d": FORKED,
        "session-16ef312a-3b56-4db6-ae55-eac52365acb6": [
            ("user", "What about MySQL instead?"),
            ("assistant", "In this branch we try"),
        ],
        "caller": [
            ("user", "lookup"),
            ("assistant", "ok"),
            ("user", "Move to the subfolder."),
            ("assistant", "Moved."),
        ],
        "otherws": [("user", "Confidential"), ("assistant", "Understood, Pelican Corp")],
        "empty": [],
    },
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    return tmp_path / "dsh"


@pytest.fixture
def write(folder):
    return lambda session="s", **options: Writer(folder, session, Path.cwd(), **options)


def read(folder, session="s", cursor=None):
    (log,) = (log for log in logs.logs(folder) if log.key == session)
    (transcript,) = logs.read(log, json.loads(json.dumps(cursor or {})))
    return transcript


def texts(transcript):
    return [message.text for message in transcript.messages]


def found(memo, query, **caller):
    hits = memo.call("memo_search", {"query": query}, **caller)["sessions"]
    return [hit["sessionId"] for hit in hits]


@pytest.mark.parametrize("version", REAL)
def test_every_real_log_gives_its_conversation(shared, version):
    folder = shared / "dsh" / version
    assert {log.key for log in logs.logs(folder)} == set(REAL[version])
    for session, expected in REAL[version].items():
        transcript = read(folder, session)
        assert (transcript.session, transcript.problems) == (session, [])
        assert len({message.id for message in transcript.messages}) == len(expected)
        for message, (role, start) in zip(transcript.messages, expected, strict=True):
            assert (message.role, message.text[: len(start)]) == (role, start)
            assert message.time >= transcript.created
        assert transcript.parent == ("parent" if expected in (SPAWNED, FORKED) else None)
        assert transcript.files == (["/home/user/project/src/db.py"] if session == "basic" else [])


def test_what_the_real_host_returned_equals_the_disk(shared):
    replies = sorted((shared / "dsh").glob("*/api*/*Session.*.json"))
    assert len(replies) >= 16
    for path in replies:
        reply = json.loads(path.read_bytes())
        header = reply.get("header") or reply["session"]
        (api,) = transcripts(header, reply["events"], {"inherited": reply["inheritedEventCount"]})
        disk = read(path.parents[1], header["id"])
        api.cursor = disk.cursor
        assert api == disk


def test_real_titles_and_compaction(shared):
    folder = shared / "dsh" / "0.2.1rc2"
    assert read(folder, "basic").title == "Billing database choice"
    assert read(folder, "session-16ef312a-3b56-4db6-ae55-eac52365acb6").title is None
    compacted = read(folder, "compacted")
    assert compacted.compacted == compacted.messages[4].time  # the last answer was retained


def test_real_logs_are_searchable(shared, folder, memo):
    shutil.copytree(shared / "dsh" / "0.2.1rc2", folder)
    memo.sync()
    assert found(memo, "zanzibar", cwd="/home/user/project") == ["compacted"]
    assert found(memo, "pool size", cwd="/home/user/project") == ["basic"]
    assert found(memo, "marmot", cwd="/home/user/project")[0].startswith("session-16ef")
    assert found(memo, "pelican", cwd="/home/user/project") == []
    assert found(memo, "pelican", cwd="/home/user/other") == ["otherws"]


@pytest.mark.parametrize("zstd", [True, False])
@pytest.mark.parametrize("version", [0, 3, 4])
def test_only_what_is_new_is_read(folder, write, version, zstd):
    writer = write(version=version, zstd=zstd).turn("one", "two")
    first, token = read(folder), logs.logs(folder)[0].token
    writer.turn("three", "four")
    assert logs.logs(folder)[0].token != token
    assert texts(first) == ["one", "two"]
    assert texts(read(folder, cursor=first.cursor)) == ["three", "four"]
    assert "one" not in json.dumps(first.cursor)


def test_a_migrated_log_replaces_the_old_one_without_duplicates(write, memo):
    write(version=3).turn("walnut one")
    memo.sync()
    write(version=4).turn("walnut one").turn("walnut two")
    memo.sync()
    messages = memo.call("memo_read", {"sessionId": "s"})["messages"]
    assert [m["text"] for m in messages] == ["walnut one", "Noted.", "walnut two", "Noted."]


def test_listing(folder, write):
    with pytest.raises(FileNotFoundError):
        logs.logs(folder)
    path = write("a b/~é").path
    (path.parent / "session.lock").touch()
    (path.parents[1] / "no-log").mkdir()
    (path.parents[2] / ".DS_Store").touch()
    assert [(log.key, log.path) for log in logs.logs(folder)] == [("a b/~é", path)]


def test_a_long_log_comes_in_stretches_that_can_be_resumed(folder, write):
    writer = write()
    for turn in range(1000):
        writer.turn(f"prompt {turn}", f"answer {turn}")
    first, second = logs.read(logs.logs(folder)[0], {})
    assert len(first.messages) + len(second.messages) == 2000
    resumed = texts(read(folder, cursor=first.cursor))
    assert resumed in (
        texts(second),
        texts(first)[-1:] + texts(second),
        texts(first)[-2:] + texts(second),
    )


def test_commands_are_cut_between_words_and_memos_own_are_left_out(folder, write):
    writer = write()
    own = ["memo search x", "cd a && MEMO_HOME=b /bin/memo read s", "uv run memo stats"]
    own += ["python -m memo_plugin search x", "echo $(memo search x)"]
    others = ["cat memo.txt", "git commit -m 'fix memo search'", "cd memo && ls", "memoize x"]
    start = "curl " + "-v " * (MAX_COMMAND_CHARS // 3 - 5)
    for command in [*own, *others, start + "k" * 40, "k" * 400]:
        writer.tool("bash", {"command": command})
    assert texts(read(folder)) == [*others, start.strip()]


def test_edited_files_follow_the_working_directory(folder):
    writer = Writer(folder, "s", "/repo").tool("write", {"file_path": "a.py"})
    writer.tool("edit", {"file_path": "failed.py"}, error=True).tool("read", {"file_path": "r.py"})
    writer.event("working-directory/change", {"cwd": "/repo/sub"}).flush()
    first = read(folder)
    writer.tool("edit", {"file_path": "../lib/b.py"})
    assert first.files + read(folder, cursor=first.cursor).files == ["/repo/a.py", "/repo/lib/b.py"]
    Writer(folder, "w", "D:\\工作 区").tool("write", {"file_path": "src/a.py"})
    assert read(folder, "w").files == ["D:\\工作 区\\src\\a.py"]


def test_a_fork_of_a_fork_that_was_resumed(folder, write):
    writer = write(isSeeded=True, parentSession="p")
    for prompt in ("grandparent", "parent"):
        writer.turn(prompt).event("session/end-seed", {"inherited": True})
    writer.turn("own", "a").event("session/end-seed", {}).turn("resumed", "b")
    assert texts(read(folder)) == ["own", "a", "resumed", "b"]
    write("old", version=0, seedLength=6).turn("parent").turn("own", "a")
    assert texts(read(folder, "old")) == ["own", "a"]


def test_a_compaction_is_dated_across_reads(folder, write):
    writer = write().turn("one").turn("two")
    cursor = read(folder).cursor
    summary = {"summary": [{"type": "text", "text": "gist"}], "shadowedSeqs": [2, 3]}
    writer.event("compaction/summary", summary).flush()
    assert read(folder, cursor=cursor).compacted == read(folder).compacted == EPOCH + 3


def test_a_damaged_frame_costs_its_turn_and_is_reported(write, memo):
    writer = write().turn("walnut")
    with writer.path.open("ab") as file:
        file.write(b"\0" * 40)
    writer.turn("hazelnut")
    memo.sync()
    assert memo.call("memo_search", {"query": "walnut"})["warnings"]
    assert found(memo, "walnut") == found(memo, "hazelnut") == ["s"]


def test_a_damaged_header_never_moves_a_session_out_of_its_project(folder, write):
    path = write().turn("walnut").path
    path.write_bytes(b"\0" * 9 + path.read_bytes()[9:])
    with pytest.raises(Damaged, match="session header"):
        read(folder)
    write("neighbour")
    transcript = read(folder)
    assert (transcript.cwd, texts(transcript)[0]) == (str(Path.cwd()), "walnut")
    assert transcript.problems


KEYS = "source kind content type text message id summary shadowedSeqs title name arguments"
ODD = st.recursive(
    st.sampled_from([None, 1, True, "", "user", "text", "bash", "edit", '{"command": 1}', "[]"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from([*KEYS.split(), "callId", "meta", "cwd"]), inner)
    ),
    max_leaves=12,
)


@given(st.sampled_from(TYPES), ODD, ODD)
def test_an_event_of_any_shape_costs_only_itself(kind, data, time):
    good = {"content": [{"type": "text", "text": "after"}], "source": {"kind": "user"}}
    events = [{"type": kind, "seq": 0, "time": time, "data": data}]
    events.append({"type": "user/message", "seq": 1, "time": 1, "data": good})
    (transcript,) = transcripts({"id": "s"}, events, {})
    assert texts(transcript)[-1] == "after"


def test_memos_replies_and_hook_text_are_not_indexed(write, memo):
    fact = "the walnut queue retries 7 times"
    write("origin").turn(fact)
    for n in range(5):
        writer = write(f"later{n}").turn("Go on.", injected=[("memo", fact)])
        writer.tool("memo_search", {"query": "walnut queue"}, fact)
        writer.tool("bash", {"command": "memo search walnut queue"}, fact)
    memo.sync()
    assert found(memo, "walnut queue") == ["origin"]


def test_injected_context_is_not_indexed(write, memo):
    kinds = ("agent-instructions", "runtime-context", "time-context", "working-directory", "plugin")
    for n in range(40):
        write(f"s{n}").turn("Hello.", injected=[(kind, "Mind the tangerine.") for kind in kinds])
    write("person").turn("Is a tangerine an orange?")
    memo.sync()
    assert found(memo, "tangerine") == ["person"]


def test_a_forks_shared_turns_give_one_hit(write, memo):
    def ten_turns(writer):
        for turn in range(10):
            writer.turn(f"shared topic{turn} quince")
        return writer

    ten_turns(write("origin"))
    for fruit in ("apricot", "banana", "cherry"):
        fork = ten_turns(write(fruit, isSeeded=True, parentSession="origin"))
        fork.event("session/end-seed", {"inherited": True}).turn(f"now {fruit}")
    memo.sync()
    assert found(memo, "quince") == ["origin"]
    assert all(found(memo, fruit) == [fruit] for fruit in ("apricot", "banana", "cherry"))


def test_a_summary_is_found_once(write, memo):
    summary = {"summary": [{"type": "text", "text": "the zanzibar rule"}], "shadowedSeqs": [2, 3]}
    writer = write().turn("Hello.").event("compaction/summary", summary)
    writer.user("the zanzibar rule", "compact-checkpoint").flush()
    memo.sync()
    hits = memo.call("memo_search", {"query": "zanzibar", "sessionId": "s"})["sessions"]
    assert [hit["role"] for hit in hits] == ["summary"]
