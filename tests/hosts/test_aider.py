"""Aider's Markdown history, and how Memo finds it in each project."""

import subprocess
import tarfile
from datetime import datetime

import pytest
from msgspec.structs import replace

from memo_plugin import Memo
from memo_plugin.hosts import aider
from memo_plugin.hosts.aider import SOURCE
from memo_plugin.testing import SourceSuite
from tests.helpers import git, repository

NAME = ".aider.chat.history.md"


def session(prompt, reply="Yes.", started="2026-05-01 10:00:00"):
    return f"\n# aider chat started at {started}\n\n> Aider v0.86.2  \n" + turn(prompt, reply)


def turn(prompt, reply):
    return "\n" + "".join(f"#### {line}  \n" for line in prompt.split("\n")) + f"\n{reply}\n\n"


def read(path):
    return list(SOURCE.read(SOURCE.logs(path)[0], {}))


def titles(memo, cwd):
    found = memo.call("memo_search", {"host": "aider"}, cwd=cwd)["sessions"]
    return sorted(hit["title"] for hit in found)


class TestConformance(SourceSuite):
    source = "aider"

    def write(self, script):
        started = datetime.fromtimestamp(script.turns[0].time / 1000)
        text = f"\n# aider chat started at {started:%Y-%m-%d %H:%M:%S}\n\n> Aider v0.86.2  \n"
        for one in script.turns:
            text += turn(one.prompt, one.reply) + f"> Tokens: 1\nCost: {script.injected}  \n"
        (script.cwd / NAME).write_text(text, "utf-8")

    def write_newer(self, script):
        (script.cwd / NAME).write_text("## Chat of today\n\n**You:** Hello\n")


@pytest.mark.parametrize("form", ["as written", "windows", "trimmed"])
def test_the_real_sample(shared, tmp_path, form):
    with tarfile.open(shared / "host-samples.tar.xz") as samples:
        data = samples.extractfile("host-samples/aider/aider.chat.history.md").read()
    if form == "windows":
        data = b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")
    if form == "trimmed":
        data = b"\n".join(line.rstrip() for line in data.split(b"\n"))
    (tmp_path / NAME).write_bytes(data)
    sessions = read(tmp_path / NAME)
    roles = [[said.role for said in one.messages if said.role != "command"] for one in sessions]
    assert roles == [["user", "assistant"]] * 3
    assert [sum(done.kind == "command" for done in one.actions) for one in sessions] == [1, 2, 1]
    assert sessions[0].messages[0].text == "Use the Spinner instead of the inlined custom spinner"
    assert all(one.messages[-1].time - one.created < 1000 for one in sessions[:2])
    for one, path in zip(
        sessions, ["aider/utils.py", "aider/commands.py", "scripts/blame.py"], strict=True
    ):
        edit = one.actions[0]
        assert edit.path == str(tmp_path / path) and edit.old and edit.new != edit.old
        assert "SEARCH" not in one.messages[1].text


def test_the_models_markdown_and_the_persons_commands(tmp_path):
    reply = "#### Steps\n\n> Be careful\n\n```\n#### never closed"
    text = session("One\nTwo", reply) + turn("/run make", "") + turn("/ask Why?", "")
    text += turn("Why?", "A plan.") + turn("A plan.", "Done.") + "> Running pytest  \n"
    (tmp_path / NAME).write_text(text)
    (one,) = read(tmp_path / NAME)
    said = [message.text for message in one.messages]
    assert said == ["One\nTwo", reply, "make", "Why?", "A plan.", "Done.", "pytest"]


def test_a_call_finds_its_projects_history_and_later_syncs_follow_it(tmp_path, home):
    shop, tree = repository(tmp_path / "shop"), tmp_path / "tree"
    git = ["git", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run([*git, "commit", "-qm", "Start", "--allow-empty"], cwd=shop, check=True)
    subprocess.run([*git, "worktree", "add", "-q", tree], cwd=shop, check=True)
    (tree / "src").mkdir()
    (tree / NAME).write_text(session("First"))
    with Memo(home) as memo:
        assert titles(memo, tree / "src") == ["First"]
    (tree / NAME).write_text(session("First") + session("Second", started="2026-05-02 10:00:00"))
    (shop / NAME).write_text(session("Third"))
    with Memo(home) as memo:
        assert memo.sync() == {"sessions": 2, "messages": 4, "warnings": []}
        assert titles(memo, shop) == ["First", "Second", "Third"]


def test_a_moved_project_doubles_nothing(tmp_path, memo):
    old = repository(tmp_path / "old")
    (old / NAME).write_text(session("First"))
    assert titles(memo, old) == ["First"]
    new = old.rename(tmp_path / "new")
    assert titles(memo, new) == ["First"]
    assert len(memo.call("memo_search", {"scope": "all"}, cwd=new)["sessions"]) == 1


def test_an_excluded_project_leaves_no_trace(tmp_path, home, memo):
    shop = repository(tmp_path / "confidential")
    (shop / NAME).write_text(session("First"))
    (home / "config.toml").write_text(f"excluded_projects = ['{shop}']\n")
    assert titles(memo, shop) == []
    memo.sync()
    assert not any(b"confidential" in path.read_bytes() for path in home.glob("archive.db*"))


def test_the_variable_moves_the_file_and_setup_remembers_it(tmp_path, memo, cli, monkeypatch):
    path = tmp_path / "all.md"
    path.write_text(session("First"))
    monkeypatch.setenv("AIDER_CHAT_HISTORY_FILE", str(path))
    assert "no MCP client" in cli("setup", "aider").out
    monkeypatch.delenv("AIDER_CHAT_HISTORY_FILE")
    path.write_text(session("First") + turn("More", "Yes."))
    assert memo.sync()["messages"] == 2


def commit(folder, text):
    with (folder / NAME).open("a") as file:
        file.write(text)
    git(folder, "add", NAME)
    git(folder, "commit", "-qm", "History")


@pytest.mark.parametrize("address", [None, "test@example.invalid"])
def test_what_came_with_a_clone_is_not_ones_own(tmp_path, memo, address):
    theirs, mine = repository(tmp_path / "theirs"), tmp_path / "mine"
    commit(theirs, session("Cloned"))
    git(tmp_path, "clone", "-q", "theirs", "mine")
    if address:
        git(mine, "config", "user.email", address)
    else:
        commit(theirs, session("Pulled", started="2026-05-02 10:00:00"))
        git(mine, "pull", "-q")
    commit(mine, session("Committed", started="2026-05-03 10:00:00"))
    with (mine / NAME).open("a") as file:
        file.write(session("Typed", started="2026-05-04 10:00:00"))
    assert titles(memo, mine) == ["Committed", "Typed"]


def test_a_strangers_session_that_was_stored_is_hidden(tmp_path, memo, monkeypatch):
    commit(repository(tmp_path / "theirs"), session("Cloned"))
    git(tmp_path, "clone", "-q", "theirs", "mine")
    with monkeypatch.context() as older:
        older.setattr("memo_plugin.hosts.aider._brought", lambda path: set())
        older.setitem(memo._engine.plugins.sources, "aider", replace(SOURCE, version=1))
        assert titles(memo, tmp_path / "mine") == ["Cloned"]
    assert "Hid 1 session" in memo.sync()["warnings"][0]
    assert titles(memo, tmp_path / "mine") == []


def test_an_id_confirms_no_guess_at_the_first_prompt(tmp_path):
    def name(pin):
        (tmp_path / NAME).write_text(session(f"The pin is <private>{pin:04}</private>"))
        return read(tmp_path / NAME)[0].session

    assert len({name(pin) for pin in range(1000)}) <= 256


def test_sessions_stay_stored_or_erased_under_their_former_ids(tmp_path, memo, cli, monkeypatch):
    shop, names = repository(tmp_path / "shop"), aider._names
    text = session("Kept") + session("Erased", started="2026-05-02 10:00:00")
    (shop / NAME).write_text(text)
    with monkeypatch.context() as older:
        older.setattr(aider, "_names", lambda *given: (names(*given)[1], "none"))
        older.setitem(memo._engine.plugins.sources, "aider", replace(SOURCE, version=1))
        assert titles(memo, shop) == ["Erased", "Kept"]
    kept, erased = (one.former for one in read(shop / NAME))
    cli("forget", erased, "--erase", "--yes")
    (shop / NAME).write_text(text + session("New", started="2026-05-03 10:00:00"))
    memo.sync()
    assert titles(memo, shop) == ["Kept", "New"]
    assert len(memo.call("memo_read", {"sessionId": kept}, cwd=shop)["messages"]) == 2
