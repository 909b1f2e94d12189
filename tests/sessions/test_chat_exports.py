"""The data exports of ChatGPT and Claude.ai. The samples are made up, from descriptions."""

import io
import json
import tracemalloc
import zipfile

import pytest

from memo_plugin import MemoError
from memo_plugin.sessions.ingest import chat_exports, import_file, importer


def node(name, parent, role, *parts, kind="text", **more):
    message = {"id": name, "author": {"role": role}, "create_time": 1_778_248_560.5}
    message |= {"content": {"content_type": kind, "parts": list(parts)}, "recipient": "all"}
    return {name: {"id": name, "parent": parent, "message": message | more}}


def chatgpt(name="one", text="Which queue?"):
    hidden = {"is_visually_hidden_from_conversation": True}
    mapping = {"root": {"id": "root", "parent": None, "message": None}}
    mapping |= node("a", "root", "system", "Be brief")
    mapping |= node("b", "a", "user", "About me", metadata=hidden)
    mapping |= node("c", "b", "user", {"asset_pointer": "x"}, text, kind="multimodal_text")
    mapping |= node("e", "c", "assistant", "search(queue)", recipient="web")
    mapping |= node("f", "e", "tool", "Ten results")
    mapping |= node("g", "f", "assistant", "Pondering", kind="thoughts")
    mapping |= node("h", "g", "assistant", "The 核桃 queue.\ue200cite\ue202turn0search1\ue201")
    return {"title": "Queues", "mapping": mapping, "current_node": "h", "id": name}


def claude():
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": " The 核桃 queue."}]
    asked = {"uuid": "a", "sender": "human", "text": "Which queue?", "content": []}
    asked["attachments"] = [{"extracted_content": "A long file"}]
    answered = {"uuid": "b", "sender": "assistant", "text": "Hm The 核桃 queue.", "content": blocks}
    said = [one | {"created_at": "2026-05-08T13:56:00.000000Z"} for one in (asked, answered)]
    return {"uuid": "one", "name": "Queues", "chat_messages": said}


def saved(folder, how, conversations):
    text, path = json.dumps(conversations, ensure_ascii=False), folder / "conversations.json"
    if how == "zip":
        with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("user.json", "{}")
            archive.writestr("export/conversations-000.json", text)
            archive.writestr("export/conversations-001.json", "[]")
        return folder / "export.zip"
    path.write_text(text, "utf-8" if how == "folder" else how)
    return folder if how == "folder" else path


@pytest.mark.parametrize("how", ["zip", "folder", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("make", "host"), [(chatgpt, "chatgpt"), (claude, "claude-ai")])
def test_only_the_conversation_is_imported_and_only_once(memo, tmp_path, how, make, host):
    path = saved(tmp_path, how, [make()])
    assert [memo.import_sessions(path)["messages"] for _ in range(2)] == [2, 0]
    (hit,) = memo.call("memo_search", {"query": "queue"})["sessions"]
    assert (hit["host"], hit["title"], hit["date"][:7]) == (host, "Queues", "2026-05")
    said = memo.call("memo_read", {"sessionId": hit["sessionId"]})["messages"]
    assert [(one["role"], one["text"]) for one in said] == [
        ("user", "Which queue?"),
        ("assistant", "The 核桃 queue."),
    ]


def test_half_an_emoji_costs_nothing(memo, tmp_path):
    path = tmp_path / "conversations.json"
    path.write_text(json.dumps([chatgpt(text="Cut \ud83d"), chatgpt("two", "\ude00 cut")]))
    assert memo.import_sessions(path)["messages"] == 4
    path.write_text(json.dumps([chatgpt(text="a😀" * 30_000)]))
    assert next(import_file.read(path)).message.text == "a😀" * 30_000


def test_a_conversation_of_unknown_shape_is_named_and_the_rest_kept(cli, tmp_path):
    done = cli("import", saved(tmp_path, "utf-8", [chatgpt(), {"turns": []}, 7, chatgpt("two")]))
    assert "4 messages in 2 sessions; 2 conversations left out" in done.out
    assert "conversation 2: its shape is unknown" in done.err


@pytest.mark.parametrize(("how", "said"), [("zip", "unfinished zip"), ("utf-8", "cut short")])
def test_a_broken_download_is_named(memo, tmp_path, how, said):
    path = saved(tmp_path, how, [chatgpt(), chatgpt("two")])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(MemoError, match=said):
        memo.import_sessions(path)


def test_another_zip_file_is_refused(memo, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("notes.txt", "Hello")
    with pytest.raises(MemoError, match=r"no conversations\.json"):
        memo.import_sessions(tmp_path / "a.zip")


def test_one_conversation_is_held_at_a_time_and_a_vast_one_is_refused(tmp_path, monkeypatch):
    path = saved(tmp_path, "zip", [chatgpt(str(n), "word " * 20_000) for n in range(200)])
    tracemalloc.start()
    rows = sum(isinstance(one, import_file.Row) for one in import_file.read(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 400 and peak < 6_000_000
    monkeypatch.setattr(chat_exports, "MAX_CONVERSATION_BYTES", 50_000)
    with pytest.raises(MemoError, match="a conversation of over"):
        list(import_file.read(path))


def said(memo):
    [hit] = memo.call("memo_search", {})["sessions"]
    messages = memo.call("memo_read", {"sessionId": hit["sessionId"]})["messages"]
    return [one["text"] + "*" * one.get("rewound", False) for one in messages]


def chatgpt_tree(turns, leaf):
    """Each turn is a name, its parent's and a minute. A name in capitals is a prompt."""
    mapping = {"root": {"parent": None, "message": None}}
    for name, parent, minute in turns:
        role = "user" if name.isupper() else "assistant"
        mapping |= node(name, parent or "root", role, name, create_time=1_778_248_560 + 60 * minute)
    return {"id": "one", "mapping": mapping, "current_node": leaf}


def claude_tree(turns, leaf):
    messages = [
        {
            "uuid": name,
            "parent_message_uuid": parent or "00000000-0000-4000-8000-000000000000",
            "sender": "human" if name.isupper() else "assistant",
            "text": name,
            "created_at": f"2026-05-08T13:{minute:02}:00Z",
        }
        for name, parent, minute in turns
    ]
    return {"uuid": "one", "chat_messages": messages, "current_leaf_message_uuid": leaf}


EDITED = [("A", None, 0), ("a", "A", 1), ("B", None, 2), ("b", "B", 3)]
trees = pytest.mark.parametrize("tree", [chatgpt_tree, claude_tree])


@trees
@pytest.mark.parametrize(
    ("turns", "leaf", "expected"),
    [
        (EDITED, None, "A* a* B b"),
        (EDITED[::-1], None, "A* a* B b"),
        (EDITED, "a", "B* b* A a"),
        ([*EDITED, ("C", "a", 4)], None, "B* b* A a C"),
        ([("A", None, 0), ("a", "A", 0), ("b", "A", 0)], None, "A a* b"),
        ([("A", None, 0), ("a", "A", 1), ("B", "missing", 2)], "B", "A a B"),
        ([("A", "a", 0), ("a", "A", 1)], "a", "A a"),
    ],
    ids=["edited", "unordered", "went back", "went on", "retried at once", "gap", "loop"],
)
def test_abandoned_branches_are_marked(memo, tmp_path, tree, turns, leaf, expected):
    memo.import_sessions(saved(tmp_path, "utf-8", [tree(turns, leaf)]))
    assert said(memo) == expected.split()


@trees
def test_the_newest_export_says_which_branch_stands(memo, tmp_path, monkeypatch, tree):
    monkeypatch.setattr(importer, "BATCH_CHARS", 1)
    for turns, leaf, expected in [
        (EDITED[:2], "a", "A a"),
        (EDITED, "b", "A* a* B b"),
        (EDITED[:2], "a", "A* a* B b"),
        (EDITED, "a", "A a B* b*"),
    ]:
        memo.import_sessions(saved(tmp_path, "utf-8", [tree(turns, leaf)]))
        assert said(memo) == expected.split()


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('<entity|["company","Quill \\u0026 Co","hosting"]>', "Quill & Co"),
        ('<entity|["people", "Ada", 0]>', "Ada"),
        ('<product_entity|["turn0product1","Kiln 9"]>', "Kiln 9"),
        ('<products|{"selections":[["t1","Kiln 9"],["t2","Kiln X"]]}>', "Kiln 9, Kiln X"),
        ("<url|the manual|https://example.com/a>", "[the manual](https://example.com/a)"),
        ("<video|A firing|turn0search2>", "A firing"),
        ('<genui|{"math_block_widget":{"content":"a^2"}}>', "a^2"),
        ("<novel|x>", "its stand-in"),
        ('it<image_group|{"query":["' + "kiln " * 200 + '"]}>', "it"),
        ("\ue203it\ue204<filecite|turn0file0>【3†source】", "it"),
        ('it<entity|["comp', "it"),
    ],
)
def test_markers_read_as_on_the_page(memo, tmp_path, marked, expected):
    table = str.maketrans("<>|", "\ue200\ue201\ue202")
    references = [{"matched_text": "<novel|x>".translate(table), "alt": "its stand-in"}]
    text, about = f"See {marked.translate(table)}", {"content_references": references}
    mapping = node("a", None, "assistant", text, metadata=about)
    memo.import_sessions(saved(tmp_path, "utf-8", [{"id": "one", "mapping": mapping}]))
    assert said(memo) == [f"See {expected}"]


def test_what_is_left_out_is_named(cli, tmp_path):
    odd = claude()
    odd["chat_messages"] += [{"uuid": "c", "sender": "moderator", "text": "Hm"}, {"uuid": "d"}]
    odd["chat_messages"][1]["content"] += [{"type": "poll"}]
    (tmp_path / "memories.json").write_text("[]")
    done = cli("import", saved(tmp_path, "folder", [odd, chatgpt()]))
    assert "4 messages in 2 sessions" in done.out
    assert set(done.err.strip().removesuffix(".").partition("by kind: ")[2].split("; ")) == {
        "attachment: 2",
        "block of reasoning: 2",
        "tool call or result: 2",
        "citation: 1",
        "file of memories: 1",
        "message from an unknown sender (moderator): 1",
        "message of unknown shape: 1",
        "part of an unknown type (poll): 1",
    }


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("unpacked", [False, True])
@pytest.mark.parametrize(
    "name", ["User Online Activity/Conversations_7-chatgpt-000{}.zip", "conversations-00{}.zip"]
)
def test_an_export_of_several_zip_files(memo, tmp_path, name, unpacked):
    lists = [{"conversations.json": json.dumps([chatgpt(one)])} for one in ("one", "two")]
    members = {name.format(at): zipped(one) for at, one in enumerate([*lists, {"a.png": ""}])}
    (path := tmp_path / "all.zip").write_bytes(zipped(members | {"Files_7.zip": "not read"}))
    if unpacked:
        with zipfile.ZipFile(path) as archive:
            archive.extractall(path := tmp_path / "all")
    assert memo.import_sessions(path)["sessions"] == 2


def test_a_manifest_says_what_to_download(memo, tmp_path):
    path = tmp_path / "manifest-7-2026-09-10.json"
    path.write_text(json.dumps({"files": [{"url": "https://example.com/conversations-000.zip"}]}))
    with pytest.raises(MemoError, match=r"Download conversations-000\.zip"):
        memo.import_sessions(path)


def test_a_sound_file_is_not_called_damaged(memo, tmp_path):
    assert memo.import_sessions(saved(tmp_path, "utf-8", []))["bad"] == 0
    path = saved(tmp_path, "zip", [chatgpt() | {"seed": 2**80}])
    assert memo.import_sessions(path)["messages"] == 2
    data = bytearray(zipped({"conversations.json": "[]"}))
    data[data.index(b"PK\1\2") + 10] = 9  # Deflate64, which Windows uses for large files
    path.write_bytes(data)
    with pytest.raises(MemoError, match=r"cannot read\. Unpack it"):
        memo.import_sessions(path)


@pytest.mark.parametrize("how", ["zip", "folder", "utf-8"])
def test_a_refused_export_adds_nothing(memo, tmp_path, monkeypatch, how):
    monkeypatch.setattr(importer, "BATCH_CHARS", 1)
    monkeypatch.setattr(chat_exports, "MAX_CONVERSATION_BYTES", 200_000)
    with pytest.raises(MemoError, match=r"a conversation of over.*number 2 "):
        memo.import_sessions(saved(tmp_path, how, [chatgpt(), chatgpt("two", "word " * 99_000)]))
    assert memo.call("memo_search", {})["sessions"] == []
