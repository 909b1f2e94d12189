import json
import os
import tarfile
from collections import Counter
from datetime import datetime
from pathlib import Path

import pytest

from bench.__main__ import main
from bench.recall import coding, coding_answers, coding_text
from bench.transcripts import ClaudeCode, Codex

NOW = "2026-06-01T12:00:00+00:00"
CWD = "/work-history/shop"
#: Id, query, gold, and further fields.
QUESTIONS = [
    ("why-1", "Why do invoices round halves to even?", ["invoices"], {"origin": "a"}),
    ("why-2", "Any vegetables?", ["invoices"], {"origin": "b"}),
    ("commit-1", "Round invoices", ["invoices"], {"origin": "a", "leak": False}),
    ("commit-2", "Throttle webhook retries", ["parent"], {"origin": "c", "leak": True}),
    ("error-1", "panic: ledger checksum mismatch", ["invoices"], {}),
    ("blame-1", "jitter backoff", ["child"], {"origin": "c"}),
    ("absent-1", "Where is the Helm chart?", [], {}),
    ("absent-2", "Why do invoices round halves to even?", [], {}),
]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def folder(tmp_path):
    logs, folder = tmp_path / "logs", tmp_path / "data" / "coding"
    claude, codex = logs / "claude-code", logs / "codex"
    invoices = ClaudeCode("invoices", CWD, root=claude)
    invoices.turn("Why do invoices round halves to even?", "So that totals do not drift.")
    invoices.shell("make", "panic: ledger checksum mismatch")
    parent = Codex("parent", CWD, root=codex).context("<environment_context>zsh")
    parent.turn("Add jitter to the backoff").shell("cd app\nmake", "built")
    child = Codex("child", CWD, root=codex).turn("Throttle webhook retries")
    others = [ClaudeCode(f"s{n}", CWD, root=claude).turn(f"Rename widget{n}") for n in range(8)]
    folder.mkdir(parents=True)
    with tarfile.open(folder / "history.tar.xz", "w:xz") as archive:
        archive.add(logs, ".")
    sessions = [
        {"id": log.session, "host": log.root.name, "file": log.path.relative_to(logs).as_posix()}
        | {"thread": "parent" if log is child else log.session}
        for log in (invoices, parent, child, *others)
    ]
    write_rows(folder / "sessions.jsonl", sessions)
    questions = [
        {"id": name, "kind": name.partition("-")[0], "query": query, "gold": gold, "now": NOW}
        | more
        for name, query, gold, more in QUESTIONS
    ]
    write_rows(folder / "questions.jsonl", questions)
    return folder


@pytest.fixture
def bench(folder, tmp_path):
    def bench(*options):
        path = tmp_path / "scores.json"
        given = ["--coding", folder, "--jobs", 1, "--json", path, *options]
        main(["recall", *map(str, given)])
        sets = json.loads(path.read_bytes())["sets"]
        assert list(sets) == ["coding"]
        return sets["coding"]

    return bench


def first_hits(system, part="all"):
    return {kind: scores["hit@1"]["value"] for kind, scores in system["kinds"][part].items()}


def test_each_kind_is_scored_by_thread(bench, tmp_path, capsys):
    summary = bench("--misses", "--chart", tmp_path / "chart.svg")
    assert list(summary["reported"]) == [
        "memo",
        "df-proxy",
        "fts5, conversation",
        "fts5, everything",
    ]
    systems = summary["systems"]
    said = {"why": 0.5, "commit, no leak": 1, "commit, leak": 1, "blame": 1}
    assert first_hits(systems["memo"]).items() >= said.items()
    for unit in ("sessions", "messages"):
        assert first_hits(systems[f"fts5, conversation ({unit})"]) == said | {"error": 0}
        assert first_hits(systems[f"fts5, everything ({unit})"]) == said | {"error": 1}
    halves = [first_hits(systems["memo"], half)["why"] for half in coding.HALVES]
    assert sorted(halves) == [0, 1]
    confidence = systems["memo"]["confidence"]["all"]
    assert confidence["absent"] == {"count": 1, "n": 2}
    assert confidence["answerable"]["n"] == 6
    assert confidence["right"]["count"] == confidence["answerable"]["count"] > 0
    logs = sum(path.stat().st_size for path in (tmp_path / "logs").rglob("*.jsonl"))
    assert summary["size"]["share"] == summary["size"]["home"] / logs > 0
    assert {miss["history"] for miss in summary["misses"]} - {"error-1"} == {"why-2"}
    printed = capsys.readouterr().out
    assert "| memo | 50.0 / 50.0 / 50.0 | 100.0 / 100.0 / 100.0 |" in printed
    assert "| 1 of 2 (50.0%) |" in printed and "| why-2 | why | none |" in printed


def test_labelled_answers_are_counted(bench, folder, home, tmp_path, monkeypatch, capsys):
    with coding.unpacked(folder) as logs, coding.opened(home, logs) as memo:
        memo.sync()
        hit = memo.call("memo_search", {"scope": "all", "query": QUESTIONS[0][1]})["sessions"][0]
    label = {"session": "invoices", "time": hit["time"], "role": hit["role"]}
    monkeypatch.setattr(coding_answers, "LABELS", tmp_path / "answers.jsonl")
    rows = [{"id": name, "messages": [label]} for name in ("why-1", "why-2")]
    write_rows(coding_answers.LABELS, [*rows, {"id": "commit-1", "messages": []}])
    answers = bench("--systems", "memo")["systems"]["memo"]["answers"]
    assert answers["all"] == {"shown": {"count": 1, "n": 2}, "leads": {"count": 1, "n": 2}}
    assert sorted(answers[half]["shown"]["count"] for half in coding.HALVES) == [0, 1]
    assert "| memo | all | 1 of 2 (50.0%) | 1 of 2 (50.0%) |" in capsys.readouterr().out

    write_rows(coding_answers.LABELS, [{"id": "why-1", "messages": [label | {"session": "other"}]}])
    assert "answers" not in bench("--systems", "memo")["systems"]["memo"]
    assert "model-labelled" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("answer", "shown", "leads"),
    [
        (("a", 1, "user"), True, True),
        (("a", 2, "commit"), True, False),
        (("b", 3, "user"), True, False),
        (("a", 2, "command"), False, False),
        (("b", 1, "user"), False, False),
    ],
)
def test_only_the_first_hits_own_message_leads(answer, shown, leads):
    hits = [
        {"sessionId": "a", "time": 1, "role": "user", "events": [{"time": 2, "role": "commit"}]},
        {"sessionId": "b", "time": 3, "role": "user"},
    ]
    assert coding_answers.shown({answer}, hits) == shown
    assert coding_answers.leads({answer}, hits) == leads


def test_the_users_logs_are_not_read(folder, home, monkeypatch):
    ClaudeCode("mine", CWD).turn("Private vegetables")
    Codex("also mine", CWD).turn("Private vegetables")
    monkeypatch.setenv("DSH_HOME", str(Path.home() / "dsh"))
    before = dict(os.environ)
    with coding.unpacked(folder) as logs, coding.opened(home, logs) as memo:
        memo.sync()
        assert os.environ["DSH_HOME"] != before["DSH_HOME"]
        hits = memo.call("memo_search", {"scope": "all", "query": "vegetables webhook"})
    assert [hit["sessionId"] for hit in hits["sessions"]] == ["child"]
    assert dict(os.environ) == before and not logs.exists()


def test_a_peer_gets_codex_text_without_injected_context(folder):
    with coding.unpacked(folder) as logs:
        session = coding_text.read(logs, coding.sessions(folder)[1], tools=True)
    assert session.messages == [
        ("user", "Add jitter to the backoff"),
        ("assistant", "Done."),
        ("tool", "cd app\nmake"),
        ("tool", "built"),
    ]


def test_only_the_first_ten_sessions_become_threads():
    assert coding.as_threads("abcdefghijk", {"a": "c", "b": "c"}) == list("cdefghij")


def test_the_halves_are_balanced_and_keep_a_commit_together():
    asked = [
        coding.CodingQuestion("?", kind, datetime.min, set(), id=f"{kind}{n}", origin=origin)
        for kind, count in {"why": 10, "commit, leak": 40, "blame": 20, "error": 8}.items()
        for n in range(count)
        for origin in [None if kind == "error" else f"commit{n}"]
    ]
    tuned, untouched = coding.split(asked).values()
    counts = {"why": 5, "commit, leak": 20, "blame": 10, "error": 4}
    assert Counter(q.type for q in tuned) == Counter(q.type for q in untouched) == counts
    assert {q.origin for q in tuned} & {q.origin for q in untouched} == {None}
    assert coding.split(asked[::-1])["tuned"] == tuned[::-1]


def test_the_options_apply(bench):
    from memo_plugin.rank.weights import SESSION

    signal = next(iter(SESSION))
    options = "--systems", "memo", "tantivy", "--without", signal, "--limit", 1
    systems = bench(*options)["systems"]
    assert list(systems) == [f"memo without {signal}"]
    (system,) = systems.values()
    assert [scores["hit@1"]["n"] for scores in system["kinds"]["all"].values()] == [1] * 5
    assert bench(*options, "--jobs", 2)["systems"] == systems


def test_it_is_a_default_set_where_its_folder_exists(folder, monkeypatch, capsys):
    monkeypatch.setattr("bench.recall.command._REPORTED", ())
    main(["recall", str(folder.parent), "--systems", "fts5", "--jobs", "1"])
    assert "## coding" in capsys.readouterr().out


def test_mistakes_are_explained(bench, folder):
    with pytest.raises(SystemExit, match="Add one to --systems"):
        bench("--systems", "bm25s")
    (folder / "questions.jsonl").write_text("")
    with pytest.raises(SystemExit, match="no questions"):
        bench()
    (folder / "sessions.jsonl").unlink()
    with pytest.raises(SystemExit, match=r"needs .*sessions\.jsonl"):
        bench("--sets", "coding")
