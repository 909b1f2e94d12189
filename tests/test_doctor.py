import json

import pytest

from bench.dsh_host import Writer
from memo_plugin.cli import main


@pytest.fixture
def doctor(capsys):
    def doctor(*options):
        capsys.readouterr()
        status = main(["doctor", "--json", *options])
        reply = json.loads(capsys.readouterr().out)
        faults = [found for found in reply["findings"] if found["level"] == "fault"]
        assert status == bool(faults) == (not reply["ok"])
        return " ".join(f"{fault['text']} {fault.get('mend', '')}" for fault in faults)

    return doctor


@pytest.fixture
def dsh(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    return tmp_path / "dsh"


def test_a_sound_home_and_absent_hosts_are_no_fault(load, doctor, capsys):
    load(a=["walnut"])
    assert doctor() == ""
    assert main(["doctor"]) == 0
    assert "1 messages" in capsys.readouterr().out


def test_a_damaged_index_is_found_and_repaired(load, doctor, home, found):
    load(a=["walnut"])
    (segment,) = (home / "index").glob("*.segment")
    segment.write_bytes(b"\xff" + segment.read_bytes()[1:])
    assert "--repair" in doctor()
    assert doctor("--repair") == ""
    assert found("walnut") == ["a"]


def test_a_damaged_index_of_documents_is_found_and_repaired(memo, doctor, home):
    memo.add_document(text="walnut")
    assert doctor() == ""
    (segment,) = memo._engine.context().home.document_index.glob("*.segment")
    segment.write_bytes(b"\xff" + segment.read_bytes()[1:])
    assert "--repair" in doctor()
    assert doctor("--repair") == ""
    assert memo.call("memo_search", {"query": "walnut"})["documents"]


def test_an_altered_document_is_named_and_adding_it_again_mends_it(memo, doctor):
    name = memo.add_document(text="walnut")["documentId"]
    with memo._engine.context().history.archive.writing() as writer:
        writer.execute("UPDATE parts SET text = 'walnuT'")
    assert name in doctor()
    memo.add_document(text="walnut")
    assert doctor() == ""


def test_a_damaged_archive_is_reported_and_left(load, memo, doctor, home):
    load(a=["walnut"])
    memo.close()
    damaged = (home / "archive.db").read_bytes()[:5000]
    (home / "archive.db").write_bytes(damaged)
    assert "backup" in doctor("--repair")
    assert (home / "archive.db").read_bytes() == damaged


def test_broken_notes_and_settings_are_named(memo, doctor, home):
    (home / "notes.jsonl").write_text('{"text": "fine"}\n{broken\n')
    assert "line 2" in doctor()
    (home / "config.toml").write_text("colour = 1")
    assert "colour" in doctor()


def test_a_log_that_gives_no_message_is_reported(dsh, doctor, memo):
    Writer(dsh, "good", "/shop").turn("walnut")
    Writer(dsh, "empty", "/shop")
    memo.sync()
    assert doctor() == ""
    changed = Writer(dsh, "changed", "/shop").event("turn/start", {"turn": 1})
    changed.event("utterance", {"words": "walnut"}).flush()
    memo.sync()
    assert str(changed.path) in doctor()


def test_a_registration_that_has_gone_stale_is_a_fault(dsh, doctor):
    dsh.mkdir()
    assert doctor() == ""
    assert main(["setup", "dsh", "--yes"]) == 0
    assert doctor() == ""
    (dsh / "memo-plugin" / "bridge.mjs").unlink()
    assert "memo setup dsh" in doctor()
