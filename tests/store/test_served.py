import json
import subprocess
import sys

from memo_plugin.store import counts
from memo_plugin.store.home import Home


def test_calls_are_counted_without_their_text_until_a_purge(memo, remember, search, cli, home):
    remember("胡桃 walnut")
    replies = [search("walnut"), search("almond")]
    chars = sum(len(json.dumps(one, ensure_ascii=False, separators=(",", ":"))) for one in replies)
    assert memo.call("memo_stats")["served"]["memo_search"] == {"calls": 2, "chars": chars}
    assert f"memo_search 2 {chars:,}" in " ".join(cli("stats").out.split())
    assert b"walnut" not in (home / "served.log").read_bytes()
    cli("purge", "--yes")
    assert memo.call("memo_stats")["served"] == {}


def test_a_damaged_file_fails_no_call_and_a_long_one_is_summed_up(memo, search, home, monkeypatch):
    monkeypatch.setattr("memo_plugin.store.counts.GROWTH_BYTES", 100)
    (home / "served.log").write_bytes(b"damage \xff\n")
    for _ in range(20):
        search("walnut")
    assert memo.call("memo_stats")["served"]["memo_search"]["calls"] == 20
    assert (home / "served.log").stat().st_size < 150


def test_a_deleted_home_is_not_made_again(tmp_path):
    home = Home(tmp_path / "gone")
    home.locks.rmdir()
    home.path.rmdir()
    counts.add_served(home, "memo_search", 1)
    assert counts.read_served(home) == {} and not home.path.exists()


def test_processes_count_together(home):
    code = (
        "from memo_plugin.store import counts, home\n"
        "for _ in range(50): counts.add_served(home.Home(), 'tool', 3)"
    )
    children = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [child.wait() for child in children] == [0, 0, 0]
    assert counts.read_served(Home(home)) == {"tool": {"calls": 150, "chars": 450}}
