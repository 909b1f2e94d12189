"""An export of 0.2.0 names an Aider session otherwise than today's reader does."""

import json

import pytest

LOG = """
# aider chat started at 2026-05-08 10:00:00

#### Where does the queue live?

In Postgres.

"""


@pytest.mark.parametrize(("prompt", "sessions"), [("Where does", 1), ("Why does", 2)])
def test_only_the_same_session_is_taken_for_known(
    cli, shop, tmp_path, monkeypatch, prompt, sessions
):
    (shop / ".aider.chat.history.md").write_text(LOG)
    monkeypatch.chdir(shop)
    (hit,) = cli("search", "queue", "--json").json()["sessions"]
    text = cli("export").out.replace(hit["sessionId"], "20260508-100000-376e9ae4")
    records = [json.loads(line) for line in text.replace("Where does", prompt).splitlines()]
    older = [{name: one[name] for name in one if name != "safeKeys"} for one in records]
    (tmp_path / "old.jsonl").write_text("".join(json.dumps(one) + "\n" for one in older))
    cli("import", tmp_path / "old.jsonl")
    stats = cli("stats", "--json").json()
    assert (stats["sessions"], stats["messages"]) == (sessions, 2 * sessions)
