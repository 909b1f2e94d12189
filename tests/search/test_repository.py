"""A default search also covers the repository's commit messages and docs."""

import json
import subprocess
from datetime import UTC, datetime

import pytest

from memo_plugin import Memo, files
from memo_plugin.model import Caller
from memo_plugin.privacy import erasure, pauses
from tests.helpers import everything_in
from tests.working import NOW, Working, git

REASON = "The warehouse scanner drops barcodes that are longer than twenty digits."
MESSAGE = f"Shorten the barcodes\n\n{REASON}\n\nSigned-off-by: Ann <ann@example.invalid>"
GUIDE = "# Guide\n\nWelcome.\n\n## Refunds\n\nA refund is paid within nine days, by voucher.\n"


def commit(root, message, at=NOW, **texts):
    for name, text in (texts or {"work.txt": message}).items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", message, at=at)
    return git(root, "rev-parse", "HEAD").strip()


def subjects(reply):
    return [hit["subject"] for hit in reply.get("commits", ())]


def made_by_a_session(shop):
    log = Working("maker", shop, 1).turn("tidy the labels", "Done.")
    log.change("tax.py", "0", "1")
    log.commit(MESSAGE)
    log.turn("thanks", "Welcome.")


def context_of(memo, shop):
    return memo._engine.context(Caller(cwd=str(shop), now=datetime.now(UTC), author="person"))


def test_a_commit_answers_without_its_trailers(ask, shop):
    name = commit(shop, MESSAGE)
    [hit] = ask("search", query="why are barcodes so short for the scanner?")["commits"]
    assert hit.pop("date")
    assert hit == {"commit": name[:10], "subject": "Shorten the barcodes", "snippet": REASON}


def test_a_section_answers_and_leads_a_weaker_session(ask, shop, load):
    commit(shop, "Add a guide", **{"docs/guide.md": GUIDE})
    load(shop, talk=["the voucher page is slow", "It is cached now."])
    reply = ask("search", query="refund paid by voucher")
    assert [name for name in reply if name in ("code", "sessions")] == ["code", "sessions"]
    snippet = "A refund is paid within nine days, by voucher."
    assert reply["code"] == [
        {
            "path": "docs/guide.md",
            "line": 5,
            "symbol": "Refunds",
            "kind": "section",
            "snippet": snippet,
        }
    ]


def test_writings_that_answer_worse_get_no_room(ask, shop, load):
    commit(shop, "Rename the voucher table")
    said = "A refund is paid by voucher because the bank charges for {}. "
    talks = {
        f"talk{n}": [
            "how is a refund paid?",
            said.format(n) + " ".join(f"w{n}x{m}" for m in range(50)),
        ]
        for n in range(20)
    }
    load(shop, **talks)
    assert "commits" not in ask("search", query="why is a refund paid by voucher?")
    assert subjects(ask("search", query="voucher table")) == ["Rename the voucher table"]


def test_a_commit_is_said_once_and_else_names_its_session(ask, memo, shop):
    made_by_a_session(shop)
    reply = ask("search", query="scanner barcodes")
    assert json.dumps(reply).count(REASON) == 1
    git(shop, "commit", "--amend", "-qm", "Shorten the barcodes\n\nThe printer smudges them.")
    [hit] = ask("search", query="printer smudges")["commits"]
    assert hit["sessionId"] == "maker"


def test_a_warm_search_starts_no_process_and_the_index_follows_head(ask, home, shop, monkeypatch):
    commit(shop, MESSAGE)
    assert subjects(ask("search", query="barcodes"))
    with monkeypatch.context() as patch, Memo(home) as again:
        patch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("git was started"))
        assert subjects(again.call("memo_search", {"query": "barcodes"}, cwd=shop))
    git(shop, "checkout", "-q", "-b", "other", "HEAD^")
    commit(shop, "Colour the barcodes", **{"guide.md": GUIDE})
    assert subjects(ask("search", query="barcodes")) == ["Colour the barcodes"]
    commit(shop, "Reword", **{"guide.md": GUIDE.replace("nine", "four")})
    assert ["four" in hit["snippet"] for hit in ask("search", query="refund")["code"]] == [True]


@pytest.mark.parametrize("kept", [slice(0, 0), slice(0, -9), slice(30, None)])
def test_a_damaged_index_is_made_again(ask, home, shop, kept):
    commit(shop, MESSAGE)
    ask("search", query="barcodes")
    [path] = home.glob("code/*/writings.*")
    path.write_bytes(path.read_bytes()[kept])
    assert subjects(ask("search", query="barcodes"))


def test_filters(ask, shop):
    commit(shop, "Pay a refund", at=1_700_000_000_000, **{"guide.md": GUIDE})
    dated = ask("search", query="refund", until="2024-01-01")
    assert subjects(dated) and "code" not in dated
    for narrowed in (
        {"since": "2024-01-01"},
        {"branch": "main"},
        {"role": "user"},
        {"offset": 1},
        {"query": ""},
    ):
        assert not {"commits", "code"} & ask("search", **{"query": "refund"} | narrowed).keys()


def test_secrets_are_neither_shown_nor_stored(ask, home, shop):
    key = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    guide = f"# Deploy\n\nDeploy with {key}.\n<private>\n# zebrafish\n\nzebrafish</private>\n"
    commit(shop, f"Deploy it\n\nWith {key} <private>zebrafish</private>", **{"guide.md": guide})
    reply = ask("search", query="deploy")
    assert reply["commits"] and reply["code"]
    everything = json.dumps(reply).encode() + everything_in(home)
    assert key.encode() not in everything and b"zebrafish" not in everything


def test_an_excluded_folder_takes_its_docs_and_commits_with_it(ask, home, shop):
    commit(shop, "Bill zebrafish for a refund", **{"client/a.md": "zebrafish refund", "b.txt": ""})
    commit(shop, "Log each refund")
    assert len(subjects(ask("search", query="refund"))) == 2
    (home / "config.toml").write_text(f"excluded_projects = {json.dumps([str(shop / 'client')])}")
    assert subjects(ask("search", query="refund")) == ["Log each refund"]
    assert b"zebrafish" not in everything_in(home)
    (home / "config.toml").write_text(f"excluded_projects = {json.dumps([str(shop)])}")
    assert not subjects(ask("search", query="refund"))


def test_a_commit_of_a_pause_is_left_out(ask, memo, shop):
    commit(shop, "Log each refund", at=NOW - 5000)
    pauses.pause(context_of(memo, shop))
    commit(shop, "Hide a refund", at=files.now())
    assert subjects(ask("search", query="refund")) == ["Log each refund"]


def test_a_hidden_session_hides_its_commit(ask, shop):
    made_by_a_session(shop)
    ask("forget", sessionId="maker")
    assert "barcodes" not in json.dumps(ask("search", query="scanner barcodes"))


@pytest.mark.parametrize("whole_project", [False, True])
def test_what_was_erased_does_not_come_back_from_git(ask, memo, home, shop, whole_project):
    made_by_a_session(shop)
    ask("search", query="scanner")
    context = context_of(memo, shop)
    select = erasure.select_project if whole_project else erasure.select_one
    erasure.erase(context, select(context, str(shop) if whole_project else "maker"))
    assert b"warehouse" not in everything_in(home)
    commit(shop, "Clean the scanner", at=files.now() + 2000)
    assert subjects(ask("search", query="scanner")) == ["Clean the scanner"]
    assert b"warehouse" not in everything_in(home)


def test_a_repository_that_git_cannot_read_is_admitted(ask, shop):
    (shop / ".git/refs/heads/main").write_text("1" * 40 + "\n")
    warnings = ask("search", query="refund")["warnings"]
    assert any("commits and docs were not searched" in one for one in warnings)


def test_the_terminal_shows_both(cli, shop, monkeypatch):
    name = commit(shop, "Pay each refund by voucher", **{"guide.md": GUIDE})
    monkeypatch.chdir(shop)
    shown = cli("search", "refund", "voucher").out
    assert name[:10] in shown and "guide.md:5" in shown and "nine days" in shown
