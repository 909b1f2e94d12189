"""Documents, from adding to erasing."""

import json
import random
import shutil
from datetime import datetime, timedelta

import pytest

from memo_plugin import Memo, MemoError
from memo_plugin.documents import parts
from memo_plugin.privacy import erasure, exports
from memo_plugin.projects import relinks
from memo_plugin.store import documents
from memo_plugin.store.documents import Part
from tests.helpers import everything_in, repository

GUIDE = (
    "# Guide\n\nWelcome.\n\n## Refunds\n\nA zqrefund takes nine days.\n\n## Ships\n\nBy barge.\n"
)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "project"))
    (folder / "guide.md").write_text(GUIDE)
    return folder


@pytest.fixture
def name(memo, project):
    return memo.add_document("guide.md")["documentId"]


def hits(memo, query="zqrefund", **rest):
    return memo.call("memo_search", {"query": query}, **rest).get("documents", [])


def test_a_part_is_found_and_read_by_its_number_or_heading(memo, name, tmp_path):
    [hit] = hits(memo, "how many days does a zqrefund take")
    assert (hit["documentId"], hit["title"]) == (name, "Guide")
    for part in (hit["part"], "refunds"):
        first = memo.call("memo_read", {"documentId": name, "part": part})["parts"][0]
        assert "nine days" in first["text"]
    assert "documents" not in memo.call("memo_search", {"query": "kubernetes ingress timeout days"})
    assert not hits(memo, cwd=repository(tmp_path / "other"))
    assert memo.call("memo_stats")["documents"] == 1
    with pytest.raises(MemoError, match="no part 99"):
        memo.call("memo_read", {"documentId": name, "part": 99})


def test_a_changed_file_replaces_and_an_unchanged_one_does_nothing(memo, name, project, home):
    before = memo._engine.library.everything()
    assert memo.add_document("guide.md")["documentId"] == name
    assert memo._engine.library.everything() == before
    (project / "guide.md").write_text("Only credit vouchers.")
    assert memo.add_document("guide.md") == {"documentId": name, "parts": 1}
    assert hits(memo, "vouchers")
    assert not hits(memo)
    memo.sync()
    assert b"zqrefund" not in everything_in(home)


def test_a_failure_while_storing_leaves_the_old_version(memo, name, project, monkeypatch):
    (project / "guide.md").write_text("Only credit vouchers.")
    monkeypatch.setattr(documents, "save", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        memo.add_document("guide.md")
    assert hits(memo)
    assert not hits(memo, "vouchers")


@pytest.mark.parametrize("room", [200, 6000])
def test_parked_text_is_read_back_whole(memo, project, room):
    text = "\n".join(f"# step {number} of the build" for number in range(600))
    added = memo.add_document(text=text, expires="1d")
    assert memo.add_document(text=text, expires="1d") == added
    asked, read = {"documentId": added["documentId"], "maxChars": room}, ""
    while asked:
        reply = memo.call("memo_read", asked)
        read += "".join(part["text"] for part in reply["parts"])
        asked = reply.get("next")
    assert read == text


def test_expiry_hides_a_file_and_deletes_parked_text(memo, project, home):
    kept = memo.add_document("guide.md", expires="1d")["documentId"]
    memo.add_document(text="zqparked output", expires="1d")
    later = datetime.now() + timedelta(days=2)
    assert hits(memo, "zqparked")
    assert not hits(memo, "zqparked", now=later) + hits(memo, now=later)
    memo._engine.library.tidy(int(later.timestamp() * 1000), ())
    assert [one.id for one in memo._engine.library.everything()] == [kept]
    assert b"zqparked" not in everything_in(home)


def test_hidden_documents_are_exported_and_erased_ones_stay_erased(memo, name, home, tmp_path):
    export, context = tmp_path / "export.jsonl", memo._engine.context()
    memo.call("memo_forget", {"documentId": name})
    assert not hits(memo)
    with export.open("wb") as file:
        exports.export(context, file)
    with Memo(tmp_path / "second") as second:
        assert second.import_sessions(export)["documents"] == 1
        assert "documents" not in second.import_sessions(export)
        assert not hits(second)
        [copy], [original] = second._engine.library.everything(), context.library.everything()
        assert copy == original
    erasure.erase(context, erasure.select_one(context, name))
    memo.import_sessions(export)
    assert b"zqrefund" not in everything_in(home)
    memo.add_document("guide.md")
    assert hits(memo)


def test_later_settings_reach_what_is_stored(memo, name, project, home):
    (home / "config.toml").write_text(f"excluded_projects = {json.dumps([str(project)])}")
    assert not memo.call("memo_search", {"kind": "documents", "scope": "all"})["documents"]
    (home / "config.toml").write_text("redact_patterns = ['zqref...']")
    assert erasure.redact_again(memo._engine.context())["documents"] == 1
    assert b"zqrefund" not in everything_in(home)
    assert hits(memo, "barge")


def test_a_lost_or_damaged_index_is_rebuilt(memo, name, home):
    shutil.rmtree(home / "document-index")
    assert hits(memo)
    next((home / "document-index").glob("*.segment")).write_bytes(b"x" * 99)
    assert hits(memo)


def test_documents_follow_a_relink(memo, name, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    moved = project.rename(tmp_path / "moved")
    assert (
        relinks.relink(memo._engine.context().note_writer, str(project), str(moved)).documents == 1
    )
    assert hits(memo, cwd=moved)
    assert memo.add_document("guide.md", cwd=moved)["documentId"] == name


@pytest.mark.parametrize("seed", range(30))
def test_a_private_span_covers_pages_and_other_words_keep_their_page(seed):
    choose, private, sections, expected = random.Random(seed), False, [], {}
    for page in range(1, 9):
        words = []
        for at in range(choose.randrange(1, 6)):
            if choose.random() < 0.3:
                words.append("</private>" if private else "<private>")
                private = not private
            words.append(word := f"w{page}x{at}")
            if not private:
                expected[word] = page
        sections.append(Part(" ".join(words), None, page))
    _, content = parts.prepared(None, sections, ())
    found = {word: one.page for one in content for word in one.text.split() if word[0] == "w"}
    assert found == expected


def test_a_key_that_runs_over_a_page_is_redacted():
    body = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj"
    pages = [
        f"Before\n-----BEGIN PRIVATE KEY-----\n{body}",
        body,
        f"{body}\n-----END PRIVATE KEY-----\nAfter",
    ]
    _, content = parts.prepared(
        None, [Part(text, None, at) for at, text in enumerate(pages, 1)], ()
    )
    assert not any(body in one.text for one in content)
    assert [one.page for one in content if "After" in one.text] == [3]
