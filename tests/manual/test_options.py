"""The options that ``docs/cli.md`` lists do what it says."""

import io
import json
import os
import re
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

from memo_plugin import __version__
from tests.manual.world import (
    LEDGER,
    call,
    claude_log,
    column,
    each,
    found,
    furnish,
    has,
    note,
    printed,
    run,
    write,
)

MEMO = [sys.executable, "-m", "memo_plugin"]
LEDGER_ONLY, POOL_ONLY, THEME_ONLY = (
    {"sessions": each("sessionId", name)} for name in ("ledger", "pool", "theme")
)
#: A command line with its spellings, and part of its reply.
REPLIES = {
    'search "serializable transactions"': LEDGER_ONLY,
    "search -n|--limit 1": POOL_ONLY,
    "search postgres --session pool": POOL_ONLY,
    "search postgres --since 2026-05-10": POOL_ONLY,
    "search postgres --until 2026-05-08": LEDGER_ONLY,
    "search postgres --host codex --kind history": LEDGER_ONLY,
    'search "pgbouncer" --explain': {"sessions": each("why", dict)},
    'search "walnut" --scope project': {"sessions": []},
    'search "walnut" -a|--all|--scope=all': THEME_ONLY,
    "search levy_rate --kind code -n 1": {"code": each("path", "tax.py")},
    "read ledger 2 -B|--before 1 --after 0": {"messages": each("seq", 1, 2)},
    "read ledger 2 -A|--after 1 --before 0": {"messages": each("seq", 2, 3)},
    "read ledger 3 -B 0 -A 0 --offset 15": {"messages": each("text", LEDGER[3][15:])},
    "read ledger 3 -B 0 -A 0 --max-chars 200": {"next": {"seq": 3}},
    "read theme -a|--all|--scope=all": {"title": "Theme"},
    "read --symbol fee --path us/fees.py": {"path": "us/fees.py", "code": str},
    "impact levy_rate -n|--limit 1": {"callers": [dict], "counts": {"callers": 2}},
    "impact levy_rate --offset 2": {"callers": [], "counts": {"callers": 2}},
    "impact levy_rate --depth 2": {"counts": {"callers": 4}},
    "impact --path tax.py": {"callers": each("path", "cart.py", "cart.py")},
    "stats": {"sessions": 3, "messages": 10},
    "demo -n|--limit 1": {"limit": 1, "sessions": [dict]},
    'demo "zyzzyva quokka"': {"sessions": []},
}


@pytest.fixture
def world(tmp_path, monkeypatch):
    return furnish(tmp_path, monkeypatch)


def listed(*flags):
    return set(column(run("notes", *flags)["notes"], "id"))


@pytest.mark.parametrize("line", REPLIES)
def test_a_command_replies(world, line):
    spellings = next((word for word in line.split() if "|" in word), "")
    for spelling in spellings.split("|"):
        has(run(*line.replace(spellings, spelling).split()), REPLIES[line])


def test_common_options_and_exit_statuses(world, tmp_path):
    home = str(tmp_path / "other")
    for words in (["--home", home, "--json", "stats"], ["stats", "--home", home, "--json"]):
        has(json.loads(printed(*words)), {"home": home, "sessions": 0})
    assert __version__ in printed("--version")
    for flag in ("-h", "--help"):
        assert "remember" in printed(flag) and "--since" in printed("search", flag)
    printed("read", "theme", "--scope", "project", status=1)
    printed("search", "--no-such-flag", status=2)
    done = subprocess.run([*MEMO, "search", "-"], input=b"pgbouncer", capture_output=True)
    assert done.returncode == 0 and b"Add pgbouncer." in done.stdout


def test_snippets_and_diffs(world):
    short, long = (run("search", "shelf", "--snippet-chars", n)["sessions"][0] for n in (80, 900))
    assert len(short["snippet"]) < 100 < 400 < len(long["snippet"])
    write(world.shop, {"tax.py": "def levy_rate():\n    return 0.25\n"})
    has(run("impact", "--diff", "HEAD"), {"definitions": each("symbol", "levy_rate")})


def test_remember(world, monkeypatch):
    saved = run("remember", "Use", "tabs.", "--tags", "style", "--kind", "todo", "--about", "vim")
    expected = {"text": "Use tabs.", "tags": ["style"], "kind": "todo", "about": ["vim"]}
    has(saved, {"note": expected | {"author": "person", "scope": "project"}})
    old = saved["note"]["id"]
    has(run("search", "--tags", "style"), {"notes": each("id", old)})
    has(run("search", "--tags", "unused"), {"notes": []})
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"Use spaces.")))
    has(run("remember", "-", "--replaces", old), {"note": {"text": "Use spaces.", "replaces": old}})
    has(run("read", old), {"trail": each("text", "Use tabs.", "Use spaces.")})
    scopes = {"--global": "global", "--scope=global": "global", "--scope=project": "project"}
    for flag, scope in scopes.items():
        has(run("remember", flag, "--", f"Saved with {flag}"), {"note": {"scope": scope}})
    write(world.shop, {"rules.md": "Ship on Mondays.\n\nReview every change.\n"})
    notes = each("text", "Ship on Mondays.", "Review every change.")
    has(run("remember", "--file", "rules.md"), {"ok": True, "notes": notes, "skipped": 0})


def test_notes(world):
    old, hidden, far = note("Use tabs."), note("Wrong."), note("Dark theme.", cwd=world.blog)
    new = note("Use spaces.", replaces=old, kind="decision", tags="style", about="vim")
    plain = note("Ship on Mondays.")
    run("forget", hidden)
    assert listed() == listed("--scope", "project") == {new, plain}
    assert listed("--kind=decision") == listed("--tags=style") == listed("--about=vim") == {new}
    assert listed("--replaced") == {old, new, plain}
    assert listed("--hidden") == {hidden, new, plain}
    assert listed("-a") == listed("--all") == listed("--scope", "all") == {new, plain, far}


def test_forget_and_purge(world, monkeypatch):
    has(run("forget", "pool"), {"ok": True})
    assert found("postgres") == {"ledger"}
    has(run("forget", "--undo", "pool"), {"ok": True})
    assert found("postgres") == {"ledger", "pool"}
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    has(run("purge", status=1), {"ok": False})
    note("Answer in English.", scope="global")
    for words, gone, left in [
        (["forget", "pool", "--erase", "-y"], 1, {"sessions": 2}),
        (["forget", "--erase", "--project", world.blog, "--yes"], 1, {"hosts": {"codex": 1}}),
        (["-y", "forget", "--erase", "--project"], 1, {"sessions": 0, "notes": 1}),
        (["purge", "--yes"], 0, {"notes": 0}),
    ]:
        has(run(*words), {"ok": True, "sessions": gone, "notes": int})
        has(call("stats"), left)


def test_export_and_import(world, tmp_path):
    note("Ship on Mondays.")
    file, vault = tmp_path / "all.jsonl", tmp_path / "vault"
    counts = {"sessions": 3, "messages": 10, "notes": 1}
    has(run("export", file), counts | {"path": str(file)})
    has(run("import", file, "--home", tmp_path / "copy"), counts)
    file.write_text(printed("export"), "utf-8")
    has(run("import", file, "--home", tmp_path / "piped"), counts)
    has(run("export", "--markdown", vault), {"notes": 1, "written": int, "removed": 0})
    assert any("Ship on Mondays." in page.read_text("utf-8") for page in vault.rglob("*.md"))


def test_sync_pause_and_resume(world):
    claude_log("monday", world.shop, "The hazel queue.")
    has(run("sync"), {"sessions": 1, "messages": 1})
    has(run("pause"), {"paused": True, "changed": True})
    claude_log("tuesday", world.shop, "The hazel queue again.")
    has(run("sync"), {"messages": 0})
    has(run("resume"), {"paused": False, "changed": True})
    run("sync")
    assert found("hazel") == {"monday"}


def test_redact_and_relink(world):
    write(world.home, {"config.toml": 'redact_patterns = ["pgbouncer"]\n'})
    has(run("redact"), {"messages": 1, "notes": 0})
    assert "pgbouncer" not in printed("export")
    moved = world.blog.rename(world.blog.with_name("journal"))
    has(run("relink", world.blog, moved), {"sessions": 1, "notes": 0})
    assert found("walnut", cwd=moved) == {"theme"}


def test_feedback(world):
    has(run("feedback", "--on"), {"ok": True, "tally": True})
    run("search", "postgres")
    run("search", "backups")
    has(run("feedback", "--off"), {"ok": True, "tally": False})
    run("search", "unrecorded")
    latest, first = column(run("feedback")["searches"], "id")
    for verdict in ("useful", "partial", "wrong"):
        has(run("feedback", verdict), {"ok": True, "searchId": latest, "verdict": verdict})
    run("feedback", "missed", first, "--session", "pool")
    judged = {"query": "postgres", "verdict": "missed", "right": "pool", "hits": list}
    has(run("feedback"), {"tally": False, "searches": [{"verdict": "wrong"}, judged]})
    for flag in ("-n", "--limit"):
        has(run("feedback", flag, 1), {"searches": each("id", latest)})


def test_doctor(world):
    has(run("doctor")["findings"][0], {"level": str, "subject": str, "text": str})
    for file in filter(Path.is_file, (world.home / "index").rglob("*")):
        file.write_bytes(file.read_bytes()[:-64] + b"\xff" * 64)
    has(run("doctor", status=1), {"ok": False})
    has(run("doctor", "--repair"), {"ok": True})
    assert found("postgres") == {"ledger", "pool"}


def test_setup_and_uninstall(world):
    claude_log("monday", world.shop, "The hazel queue.")
    servers, hooks = Path.home() / ".claude.json", Path.home() / ".claude" / "settings.json"
    outcome = {"host": "claude-code", "status": "planned", "edits": list, "advice": list}
    has(run("setup", "claude-code", "--dry-run"), {"hosts": [outcome]})
    assert not servers.exists()
    has(run("setup", "claude-code", "--hooks"), {"sync": {"messages": 1}})
    assert "memo_plugin" in hooks.read_text("utf-8")
    run("setup", "claude-code", "--no-hooks")
    has(run("uninstall", "claude-code", "--dry-run"), {"hosts": [outcome]})
    assert servers.exists() and not hooks.exists()
    run("uninstall", "--yes")
    assert not servers.exists()
    run("setup", "-y")
    assert "memo" in json.loads(servers.read_bytes())["mcpServers"]


@contextmanager
def page(*command):
    """Serve the page. Gives a function that posts a body to one of its actions."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    opened = Path.home() / "opened"
    browser = f"""'{sys.executable}' -c 'import os; os.mkdir("{opened}")' %s"""
    words = [*MEMO, *command, "--port", str(port), "--no-open"]
    env = os.environ | {"BROWSER": browser}
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=env) as server:
        try:
            address = re.compile(rf"http://127\.0\.0\.1:{port}/\?token=([\w-]+)")
            token = next(filter(None, map(address.search, server.stdout)))[1]

            def fetch(action, body):
                with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                    headers = {
                        "Authorization": f"Bearer {token}",
                        "Content-Type": "application/json",
                    }
                    connection.request("POST", f"/api/{action}", json.dumps(body), headers)
                    return json.load(connection.getresponse())

            yield fetch
        finally:
            server.terminate()
    assert not opened.exists()


def test_the_page_is_served_on_a_chosen_port(world):
    with page("ui") as fetch:
        has(fetch("search", {"query": '"pgbouncer"'}), POOL_ONLY)


def test_the_demo_has_a_page_with_its_own_history():
    with page("demo", "--ui") as fetch:
        assert fetch("search", {"query": "postgres"})["sessions"]
    has(call("stats"), {"sessions": 0})
