import json
import os

import pytest

from bench.__main__ import main
from bench.crash.jobs import JOBS
from bench.crash.rounds import Rehearsal
from memo_plugin import files
from memo_plugin.index.vectors import VectorFolder
from memo_plugin.store import documents, migrations
from memo_plugin.store.database import Database

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")


def rehearse(job, folder):
    if job == "vectors":
        pytest.importorskip("tokenizers")
    return Rehearsal(job, folder)


def finds(fault, job, folder, seeds=range(300)):
    rehearsal = rehearse(job, folder)
    return any(fault in found for seed in seeds for found in rehearsal.round(seed).faults)


@pytest.mark.parametrize("job", JOBS)
def test_a_killed_writer_breaks_no_promise(job, tmp_path):
    rehearsal = rehearse(job, tmp_path)
    results = [rehearsal.round(seed) for seed in range(3)]
    assert [fault for result in results for fault in result.faults] == []
    assert any(result.midway for result in results)


def test_the_logs_give_failures_edits_and_commits(tmp_path):
    first, grown, erased = rehearse("actions", tmp_path).facts
    done = [json.loads(fact) for fact in grown - first if '"type":"action"' in fact]
    for host in ("claude-code", "codex"):
        own = [action for action in done if action["source"] == host]
        assert {action["kind"] for action in own} == {"command", "edit", "commit"}
        assert any(action.get("failure") for action in own)
    assert "session logb" in grown - erased


@pytest.mark.parametrize(
    ("job", "name", "status"),
    [
        ("repository", "fuel", "kept"),
        ("head", "fuel", "removed"),
        ("head", "wine", "never"),
        ("head", "toys", "kept"),
    ],
)
def test_the_compared_replies_rest_on_the_repositorys_indexes(job, name, status, tmp_path):
    ending = rehearse(job, tmp_path).ending
    assert f'"status": "{status}"' in ending[f"the search for 'mark{name}'"]
    assert "Add the book rates" in ending["the search for 'markbook'"]
    assert "book.md" in ending["the search for 'why is the book tariff rounded down'"]


def test_a_draft_of_the_repositorys_index_is_caught(tmp_path, monkeypatch):
    replace = files._replace

    def replace_slowly(draft, path):
        for _ in range(500):  # a wide gap, so that few rounds are needed to hit it
            draft.open().close()
        replace(draft, path)

    monkeypatch.setattr(files, "_replace", replace_slowly)
    monkeypatch.setattr(files, "remove_drafts", lambda path: None)
    assert finds("is left behind", "head", tmp_path)


def test_the_command_counts_rounds_and_kills(capsys):
    assert main(["crash", "--rounds", "1"]) == 0
    name, rounds, kills, _, faulty = capsys.readouterr().out.splitlines()[-1].split()
    assert (name, rounds, faulty) == ("all", "1", "0") and int(kills) > 0


def test_a_replacement_in_two_transactions_is_caught(tmp_path, monkeypatch):
    remove = documents.remove

    def remove_and_commit(writer, document):
        remove(writer, document)
        writer.execute("COMMIT")
        for _ in range(500):  # a wide gap, so that few rounds are needed to hit it
            writer.execute("SELECT 1")
        writer.execute("BEGIN IMMEDIATE")

    monkeypatch.setattr(documents, "remove", remove_and_commit)
    assert finds("lost: document manual", "documents", tmp_path)


def test_a_migration_outside_its_transaction_is_caught(tmp_path, monkeypatch):
    def run_unguarded(connection, script):
        connection.execute("COMMIT")
        for statement in script.split(";"):
            connection.execute(statement)
        connection.execute("BEGIN IMMEDIATE")

    monkeypatch.setattr(migrations, "_run", run_unguarded)
    assert finds("cannot be used", "from-0.1.0", tmp_path)


def test_erased_text_in_the_journal_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(Database, "scrub", lambda self: None)
    assert finds("the erased secret is still in archive.db", "documents", tmp_path, [0])


def test_a_vector_of_erased_text_is_caught(tmp_path, monkeypatch):
    monkeypatch.setattr(VectorFolder, "purge", lambda *_: None)
    assert finds("the set of vectors differs", "vectors", tmp_path, [0])
