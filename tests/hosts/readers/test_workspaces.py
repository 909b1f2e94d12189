"""A chat belongs to every folder of its editor's window, and to none if they are not known."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memo_plugin import Memo
from memo_plugin.hosts.readers.folders import editor_profiles
from memo_plugin.store import migrations
from tests.helpers import everything_in
from tests.hosts import test_cursor, test_zed
from tests.hosts.databases import opened
from tests.hosts.writing import write_json, write_rows

TIME = 1_778_248_560_000


def workspace(name, roots):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    listed = [{"path": f"../../{roots[0].name}"}, {"uri": roots[1].as_uri()}]
    path.write_text(f'{{"folders": {json.dumps(listed)}, // mine\n}}')
    return path


def vscode(window):
    storage = editor_profiles()[0] / "workspaceStorage/w"
    write_json(storage / "workspace.json", window)
    asked = {"requestId": "r", "timestamp": TIME, "message": {"text": "walnut"}}
    write_json(storage / "chatSessions/s.json", {"creationDate": TIME, "requests": [asked]})


def cursor(**header):
    header["fullConversationHeadersOnly"] = [{"bubbleId": "b"}]
    test_cursor.put({"composerData:s": header, "bubbleId:s:b": {"type": 1, "text": "walnut"}})


def vscode_untitled(roots):
    vscode({"workspace": workspace("17/workspace.json", roots).as_uri()})


def vscode_saved(roots):
    vscode({"workspace": workspace("spaces/a.code-workspace", roots).as_uri()})


def cursor_3(roots):
    file = str(workspace("spaces/a.code-workspace", roots))
    cursor(workspaceIdentifier={"configPath": {"fsPath": file}})


def cursor_2(roots):
    storage = ".config/Cursor/User/workspaceStorage/w"
    file = workspace("spaces/a.code-workspace", roots)
    write_json(Path.home() / storage / "workspace.json", {"workspace": file.as_uri()})
    with opened(f"{storage}/state.vscdb", test_cursor.SCHEMA) as database:
        chats = json.dumps({"allComposers": [{"composerId": "s"}]})
        database.execute("INSERT INTO ItemTable VALUES ('composer.composerData', ?)", (chats,))
    cursor()


def cursor_transcript(roots):
    path = test_cursor.transcript_path("s", workspace("spaces/a.code-workspace", roots))
    write_rows(path, [test_cursor.row("user", "walnut")])


def zed(roots):
    thread = {"messages": [{"User": {"content": [{"Text": "walnut"}]}}]}
    test_zed.save("s", thread, folders="\n".join(map(str, roots)))


WINDOWS = [vscode_untitled, vscode_saved, cursor_3, cursor_2, cursor_transcript, zed]


@pytest.fixture
def roots(tmp_path):
    return [tmp_path / "api", tmp_path / "web"]


@pytest.mark.parametrize("window", WINDOWS)
def test_a_chat_shows_in_each_root_until_one_is_excluded(window, roots, memo, found, home, cli):
    window(roots)
    memo.sync()
    assert [found("walnut", cwd=one) for one in (*roots, "/other")] == [["s"], ["s"], []]
    (home / "config.toml").write_text(f"excluded_projects = ['{roots[1]}']")
    assert found("walnut", scope="all") == []
    cli("forget", "--erase", "--excluded", "--yes")
    assert b"walnut" not in everything_in(home)


@pytest.mark.parametrize("window", WINDOWS)
def test_a_chat_with_an_excluded_root_is_not_stored(window, roots, memo, home):
    (home / "config.toml").write_text(f"excluded_projects = ['{roots[1]}']")
    window(roots)
    assert memo.sync() == {"sessions": 0, "messages": 0, "warnings": []}
    assert str(roots[1]).lower().encode() not in everything_in(home).replace(
        (home / "config.toml").read_bytes().lower(), b""
    )


def test_erasing_either_root_takes_the_chat(roots, memo, found, cli):
    roots[1].mkdir()
    zed(roots)
    cli("forget", "--erase", "--project", roots[1], "--yes")
    assert found("walnut", scope="all") == []


def test_a_chat_of_no_known_project_shows_only_among_all(memo, found, load, cli):
    vscode({})
    load(imported=["walnut"])
    cli("sync")
    cli("export", "all.jsonl")
    with Memo("other") as other:
        other.import_sessions("all.jsonl")
        for one in memo, other:
            replies = (one.call("memo_search", {"scope": name}) for name in ("project", "all"))
            ids = [{hit["sessionId"] for hit in reply["sessions"]} for reply in replies]
            assert ids == [{"imported"}, {"imported", "s"}]
    vscode({"folder": "file:///shop"})
    memo.sync()
    assert set(found("walnut", cwd="/shop")) == {"imported", "s"}


def test_the_upgrade_takes_such_chats_out_of_the_projects(load, found, home):
    load(chat=[{"text": "walnut", "source": "cursor"}], kept=[{"text": "walnut", "source": "zed"}])
    with closing(sqlite3.connect(home / "archive.db")) as archive, archive:
        archive.execute("UPDATE sessions SET reader = 1 WHERE id = 'chat'")  # it came from a log
        migrations._unplace(archive)
    assert (found("walnut"), len(found("walnut", scope="all"))) == (["kept"], 2)
