"""Sessions whose hosts deleted them, and the forks that outlive them."""

import pytest

from bench.transcripts import Codex
from memo_plugin import Memo


def test_a_sync_says_what_it_hid_and_an_undo_is_for_good(cli, found, memo):
    log = Codex("old", "/shop").turn("walnut")
    text = log.path.read_bytes()
    cli("sync")
    log.path.unlink()
    (warning,) = cli("sync", "--json").json()["warnings"]
    assert "Hid 1 session" in warning and "old" in warning and "--undo" in warning
    assert found("walnut", cwd="/shop") == [] and memo.sync()["warnings"] == []
    assert "no longer have them: old" in cli("doctor").out
    cli("export", "hidden.jsonl")
    cli("forget", "--undo", "old")
    log.path.write_bytes(text)
    cli("sync")
    log.path.unlink()
    assert memo.sync()["warnings"] == [] and found("walnut", cwd="/shop") == ["old"]
    cli("export", "kept.jsonl")
    with Memo("other") as other:
        for name, hits in ("hidden.jsonl", 0), ("kept.jsonl", 1):
            other.import_sessions(name)
            reply = other.call("memo_search", {"query": "walnut"}, cwd="/shop")
            assert len(reply["sessions"]) == hits


def test_an_undo_refuses_what_an_exclusion_hides(cli, home, remember):
    Codex("old", "/shop").turn("walnut")
    note = remember("Bake slowly", cwd="/shop")["note"]["id"]
    for name in "old", note:
        cli("forget", name)
    (home / "config.toml").write_text("excluded_projects = ['/shop']")
    for name in "old", note:
        assert "stays hidden" in cli("forget", "--undo", name, status=1).err


def forked(name, *turns, origin=None):
    log = Codex(name, "/shop", **({"forked_from_id": origin} if origin else {}))
    for turn in turns:
        log.event("task_started", turn_id=turn).event("user_message", message=turn)
    return log


@pytest.mark.parametrize("by_undo", [False, True])
def test_one_surviving_fork_keeps_the_shared_turns(memo, cli, found, by_undo):
    def holders(word="walnut"):
        memo.sync()
        return found(word, cwd="/shop")

    original = forked("a", "walnut", "pelican")
    text = original.path.read_bytes()
    first = forked("b", "walnut", "cobalt", origin="a")
    forked("c", "walnut", "tundra", origin="a")
    assert holders() == ["a"]
    original.path.unlink()
    assert (holders(), holders("pelican")) == (["b"], [])
    first.path.unlink()
    assert holders() == ["c"]
    if by_undo:
        cli("forget", "--undo", "a")
    else:
        original.path.write_bytes(text)
    assert (holders(), holders("tundra")) == (["a"], ["c"])


def test_a_fork_does_not_reveal_an_original_that_was_hidden(memo, cli, found):
    original = forked("a", "walnut")
    forked("b", "walnut", "cobalt", origin="a")
    cli("forget", "a")
    original.path.unlink()
    assert memo.sync()["warnings"] == [] and found("walnut", cwd="/shop") == []


def test_an_id_that_reads_as_an_option_is_not_offered_for_resuming(cli):
    Codex("--yolo", "/shop").turn("walnut")
    Codex("plain", "/shop").turn("almond")
    assert "Resume" not in cli("search", "--all", "walnut").out
    assert "codex resume plain" in cli("search", "--all", "almond").out
