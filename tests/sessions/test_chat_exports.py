"""The data exports of ChatGPT and Claude.ai. The samples are made up, from descriptions."""

import json
import tracemalloc
import zipfile

import pytest

from memo_plugin import MemoError
from memo_plugin.sessions.ingest import chat_exports, import_file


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
    mapping |= node("d", "c", "assistant", "An answer that was asked for again")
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
    rows = sum(1 for _ in import_file.read(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert rows == 400 and peak < 6_000_000
    monkeypatch.setattr(chat_exports, "MAX_CONVERSATION_BYTES", 50_000)
    with pytest.raises(MemoError, match="a conversation of over"):
        list(import_file.read(path))
