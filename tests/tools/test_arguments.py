"""Arguments as models and people really send them."""

import time
from datetime import datetime
from pathlib import Path

import pytest

from memo_plugin import MemoError
from tests.helpers import repository


@pytest.mark.parametrize("until", ["2026-05-04", "2026/05/04", "2026.5.4", "20260504", 20260504])
def test_until_includes_the_day_in_every_spelling(load, found, until):
    load(time=int(datetime(2026, 5, 4, 23, 30).timestamp() * 1000), late=["walnut"])
    load(time=int(datetime(2026, 5, 5).timestamp() * 1000), next=["walnut"])
    assert found("walnut", until=until) == ["late"]
    assert found("walnut", until="2026-05-04 10:00") == []


def test_a_list_sent_as_json_text_is_a_list(remember):
    note = remember("walnut", tags=' ["heat", "a, b"]', about="[draft] plan")["note"]
    assert (note["tags"], note["about"]) == (["heat", "a, b"], ["[draft] plan"])
    assert remember("almond", tags="[]")["note"]["tags"] == []


def test_blanks_and_other_spellings_are_understood(load, found, memo):
    load(s=["walnut"])
    blanks = dict.fromkeys(("scope", "kind", "host", "since", "limit", "sessionId", "explain"), " ")
    assert found("walnut", **blanks) == found("walnut", scope="ALL", host="Import") == ["s"]
    assert memo.call("memo_read", {"session_id": "s", "seq": ""})["messages"]


def test_an_unknown_host_is_an_error_that_lists_the_known(found):
    with pytest.raises(MemoError, match=r"claude-code, codex.*'null'"):
        found("walnut", host="null")
    assert found("walnut", host="Claude Code") == found("walnut", host="cursor") == []


@pytest.mark.parametrize(
    ("host", "file"), [("claude-code", ".claude/settings.json"), ("dsh", ".dsh/cordis.patch.yml")]
)
def test_uninstalling_keeps_a_link_and_cleans_its_target(cli, tmp_path, host, file):
    cli("setup", host, "--hooks", "--yes")
    link, target = Path.home() / file, tmp_path / "dotfile"
    link.symlink_to(link.rename(target))
    cli("uninstall", host, "--yes")
    assert link.is_symlink() and target.read_text().strip() in ("{}", "[]")


@pytest.mark.parametrize("about", ["a.py::f", "a.py:f", "a.f", "f"])
@pytest.mark.parametrize("indexed", [True, False])
def test_a_note_about_a_symbol_goes_stale(remember, search, tmp_path, monkeypatch, about, indexed):
    shop = repository(tmp_path / "shop")
    (shop / "a.py").write_text("def f():\n    return 1\n")
    if not indexed:
        monkeypatch.setattr("memo_plugin.notes.anchoring._SECONDS", 0)
        monkeypatch.setattr(
            "memo_plugin.code.worktree.workspace.Workspace._turn", lambda self: time.sleep(0.01)
        )
    assert "warnings" not in remember("walnut", about=about, cwd=shop)
    assert "stale" not in search(cwd=shop)["notes"][0]
    (shop / "a.py").write_text("def f():\n    return 2\n")
    assert search(cwd=shop)["notes"][0]["staleReason"] == "f has changed in a.py"
