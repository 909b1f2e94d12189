import os
from pathlib import Path

import pytest

from memo_plugin.notes.note_file import split
from tests.helpers import everything_in

FRONT = "---\ntitle: x\n---\n"
PAGE = FRONT + "# Ops\n## Café\nShip it.\n\n```sh\n# no heading\n\nls\n```\n## DB\nPostgres\n"
PARTS = ["Ops > Café\n\nShip it.\n\n```sh\n# no heading\n\nls\n```", "Ops > DB\n\nPostgres"]


@pytest.fixture
def save(cli):
    return lambda *argv: cli("remember", "--json", *argv).json()["note"]["id"]


@pytest.fixture
def texts(cli):
    return lambda *argv: [note["text"] for note in cli("notes", "--json", *argv).json()["notes"]]


def test_a_trail_is_read_searched_and_listed(cli, save, texts):
    old = save("Use MySQL", "--kind", "decision", "--about", "db")
    new = save("Use Postgres", "--replaces", old)
    save("Backups run nightly", "--about", "db", "--global")
    shown = cli("read", old).out
    assert shown.index(f"replaced by {new}") < shown.index("Use Postgres") < shown.index("Backups")
    assert f"Replaces {old}" in cli("search", "mysql").out
    assert "Note (decision)" in cli("search", "mysql").out
    assert texts("--kind", "decision", "--replaced") == ["Use Postgres", "Use MySQL"]


def test_a_correction_is_shown(cli, load):
    load(s1=["We need serializable transactions"])
    assert "Searched for transactions instead of trnasactions" in cli("search", "trnasactions").out


def test_forget_and_undo(cli, save, texts, load, found):
    load(s1=["walnut queue"])
    names = ["s1", save("walnut")]
    for name in names:
        cli("forget", name)
    assert (texts(), texts("--hidden"), found("walnut")) == ([], ["walnut"], [])
    for name in names:
        cli("forget", "--undo", name)
    assert (texts(), found("walnut")) == (["walnut"], ["s1"])


@pytest.mark.parametrize("command", [["purge"], ["forget", "--erase", "--project"]])
def test_erasing_needs_a_yes(cli, save, texts, load, home, command):
    load(cwd=Path.cwd(), s1=["walnut queue"])
    save("walnut")
    assert "--yes" in cli(*command, status=1).err
    assert "1 session and 1 note" in cli(*command, typed="\n", status=1).out
    assert texts() == ["walnut"]
    assert cli(*command, "--json", typed="y\n").json() == {"ok": True, "sessions": 1, "notes": 1}
    assert b"walnut" not in everything_in(home)


@pytest.mark.parametrize(
    "line",
    ["forget", "forget --project", "forget x --undo --erase", "remember", "remember x --file f"],
)
def test_misuse_is_explained(cli, line):
    assert "usage: memo" in cli(*line.split(), status=2).err


def test_pause_redact_and_relink(cli, save, texts, home, tmp_path, monkeypatch):
    cli("pause")
    assert "paused" in cli("remember", "x", status=1).err
    cli("resume")
    save("Ticket ACME-77")
    (home / "config.toml").write_text("redact_patterns = ['ACME-\\d+']")
    assert "1 note" in cli("redact").out
    (tmp_path / "new").mkdir()
    cli("relink", ".", tmp_path / "new")
    monkeypatch.chdir(tmp_path / "new")
    assert texts() == ["Ticket [redacted]"]


def test_export_and_import(cli, save, texts, load, tmp_path):
    load(s1=["walnut queue"])
    save("walnut")
    Path("all.jsonl").touch(0o644)
    cli("export", "all.jsonl")
    assert os.name == "nt" or Path("all.jsonl").stat().st_mode & 0o777 == 0o600
    assert cli("export").out == Path("all.jsonl").read_text()
    assert "and 1 note" in cli("import", "all.jsonl", "--home", tmp_path / "other").out
    assert texts("--home", tmp_path / "other") == ["walnut"]
    assert "1 page written" in cli("export", "--markdown", "vault").out


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_file_is_split_once(cli, texts, encoding, newline):
    Path("a.md").write_bytes(PAGE.replace("\n", newline).encode(encoding))
    saved = cli("remember", "--file", "a.md", "--json").json()["notes"]
    assert [note["text"] for note in saved] == PARTS
    cli("forget", saved[0]["id"])
    assert cli("remember", "--file", "a.md").out == "Saved 0 notes; 2 already known.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize(
    "text", ["部署 needs Postgres", "一 is the first rule", "🚀 Ship on Monday"]
)
def test_a_file_may_open_with_any_character(cli, texts, encoding, text):
    Path("a.md").write_bytes(text.encode(encoding))
    cli("remember", "--file", "a.md")
    assert texts() == [text]


def test_a_file_may_hold_control_characters(cli, texts):
    Path("a.txt").write_bytes(b"\x1b[31mfailed\x1b[0m twice\x1a")
    cli("remember", "--file", "a.txt")
    assert texts() == ["\x1b[31mfailed\x1b[0m twice"]


@pytest.mark.parametrize(
    ("text", "encoding"), [("café", "cp1252"), ("Заметки\n", "cp1251"), ("# 部署\n\n", "gbk")]
)
def test_a_legacy_code_page_is_not_guessed_at(cli, text, encoding):
    Path("a.md").write_bytes(text.encode(encoding))
    assert "Save it as UTF-8" in cli("remember", "--file", "a.md", status=1).err


def test_a_file_is_redacted_before_it_is_split(cli, texts):
    Path("a.txt").write_text("one <private>a\n\n# b\n\nwalnut</private>\n\ntwo")
    cli("remember", "--file", "a.txt")
    assert texts() == ["two", "one [private]"]


def test_long_sections_lose_no_word():
    words = [f"w{n}" for n in range(3000)]
    parts = split("# T\n" + " ".join(words), 4000)
    assert max(map(len, parts)) <= 4000
    assert [word for part in parts for word in part.removeprefix("T\n\n").split()] == words


@pytest.mark.parametrize("data", [b"", b"\x89PNG\xff", b"\0" * 9, b"a" * 1_000_001], ids=len)
def test_other_files_are_refused(cli, texts, data):
    Path("a.md").write_bytes(data)
    assert "a.md" in cli("remember", "--file", "a.md", status=1).err
    assert texts() == []
