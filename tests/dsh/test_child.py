"""The child's side of the protocol, for what the real host cannot be made to do on cue."""

import json
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from bench.dsh_host import Writer
from memo_plugin.errors import MemoError
from memo_plugin.hosts.dsh.live import MAX_HOST_BACKLOG, HostError, Live, Routes
from memo_plugin.service import Background


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    return tmp_path / "dsh"


class Child:
    def __init__(self, process):
        self.process = process
        self.send(id=self.receive()["id"], result={"observes": True})

    def send(self, **message):
        self.process.stdin.write(json.dumps(message).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self):
        return json.loads(self.process.stdout.readline())

    def call(self, number, name, arguments):
        params = {"name": name, "arguments": arguments, "cwd": str(Path.cwd())}
        self.send(id=number, method="call", params=params)


@pytest.fixture
def start(folder):
    processes = []

    def start():
        line = [sys.executable, "-P", "-m", "memo_plugin.hosts.dsh"]
        processes.append(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        return Child(processes[-1])

    yield start
    for process in processes:
        with process:
            process.kill()


def test_a_search_does_not_wait_for_a_stuck_host_and_can_be_cancelled(folder, start):
    Writer(folder, "s", Path.cwd()).turn("walnut")
    child = start()
    assert child.receive()["method"] == "stat"  # never answered
    child.call(1, "memo_search", {"query": "walnut"})
    child.call(2, "memo_search", {"query": "walnut"})
    child.send(method="cancel", params={"id": 2})
    cancelled, answered = child.receive(), child.receive()
    assert cancelled["id"] == 2 and "cancelled" in cancelled["error"]["message"]
    assert answered["result"]["sessions"] == []
    assert answered["result"]["indexing"] == {"indexed": 0, "total": 1}
    child.process.stdin.close()
    assert child.process.wait(3) == 0


def test_bad_input_is_survived(start):
    child = start()
    child.process.stdin.write(b"not json\n[1]\n")
    child.send(method="event", params={"header": 1})
    child.call(1, "memo_search", "walnut")
    assert "JSON object" in child.receive()["error"]["message"]
    child.call(2, "memo_remember", {"text": "half an emoji \ud83d"})
    assert child.receive()["result"]["note"]["text"] == "half an emoji \ufffd"


def test_the_child_ends_with_its_input_while_indexing(folder, start):
    Writer(folder, "newest", Path.cwd(), version=3)
    writer = Writer(folder, "giant", Path.cwd())
    for turn in range(8000):
        writer.turn(" ".join(f"word{turn}x{n}" for n in range(60)), flush=turn % 100 == 99)
    Writer(folder, "first", Path.cwd())
    child = start()
    child.send(id=child.receive()["id"], error={"message": "refused"})
    child.call(1, "memo_remember", {"text": "still answering"})
    while "method" in (message := child.receive()):
        pass  # left unanswered, so that the sync cannot have finished
    assert message["result"]["ok"]
    child.process.stdin.close()
    assert child.process.wait(3) == 0


def refuse(method, params):
    raise HostError("SESSION_QUERY_CORRUPT_SESSION")


def drain(routes, folder, cursor):
    (log,) = routes.logs(folder)
    read = list(routes.read(log, cursor))
    return [message.text for part in read for message in part.messages], read[-1].cursor


def test_live_events_wait_for_the_history_before_them(folder):
    writer = Writer(folder, "s", "/repo").turn("1", "2").turn("3", "4", flush=False)
    writer.turn("5", "6", flush=False)
    live = Live()
    routes = Routes(refuse, live, observes=True)
    for event in writer.events[12:]:
        live.add(writer.header, event)
    texts, cursor = drain(routes, folder, {})
    assert texts == ["1", "2"]
    writer.flush()
    assert list(dict.fromkeys(drain(routes, folder, cursor)[0])) == ["3", "4", "5", "6"]


def test_a_live_turn_needs_neither_the_host_nor_the_log(folder):
    writer = Writer(folder, "s", "/repo").turn("1", "2")
    live = Live()
    routes = Routes(refuse, live, observes=True)
    _, cursor = drain(routes, folder, {})
    for event in writer.turn("3", "4", flush=False).events[6:]:
        live.add(writer.header, event)
    writer.path.write_bytes(b"unreadable")
    assert drain(routes, folder, cursor)[0] == ["3", "4"]


def test_a_long_backlog_leaves_the_host_out(folder):
    Writer(folder, "s", "/repo").turn("1", "2")
    asked = []

    def ask(method, params):
        asked.append(method)
        refuse(method, params)

    routes, total = Routes(ask, Live(), observes=True), MAX_HOST_BACKLOG + 1
    routes.progress(total - 1, total)
    assert drain(routes, folder, {})[0] == ["1", "2"] and not asked
    routes.progress(total, total)
    assert drain(routes, folder, {})[0] == ["1", "2"] and asked


def test_a_long_backlog_gives_way_to_a_new_turn_until_a_call_waits(monkeypatch):
    monkeypatch.setattr("memo_plugin.hosts.dsh.live.TURN_START_SECONDS", 600)
    live = Live()
    routes = Routes(refuse, live, observes=True)
    live.add({"id": "s"}, {"seq": 0, "type": "turn/start"})
    sync = threading.Thread(target=routes.progress, args=(0, MAX_HOST_BACKLOG + 1), daemon=True)
    sync.start()
    sync.join(0.05)
    assert sync.is_alive()
    with routes.hurried():
        sync.join(10)
    assert not sync.is_alive()


def test_one_more_turn_is_all_that_is_read_of_a_log(folder, tmp_path, monkeypatch):
    trace = tmp_path / "trace"
    monkeypatch.setenv("MEMO_DSH_TRACE", str(trace))
    writer = Writer(folder, "s", "/repo").turn("1", "2").turn("3", "4")
    routes = Routes(refuse, Live(), observes=True)
    _, cursor = drain(routes, folder, {})
    writer.turn("5", "6")
    assert drain(routes, folder, cursor)[0] == ["5", "6"]
    assert trace.read_text().splitlines() == ["disk s 13", "disk s 6"]


def test_pokes_during_a_run_are_served_by_one_more():
    runs, started, release = [], threading.Event(), threading.Event()
    background = Background(lambda _: (runs.append(1), started.set(), release.wait()))
    assert background.wait(0)
    background.poke()
    assert started.wait(10)
    background.poke()
    background.poke()
    assert not background.wait(0.01)
    release.set()
    assert background.wait(10) and len(runs) == 2
    background.stop()


@pytest.mark.parametrize(
    ("error", "shown"), [(MemoError("disk full"), "disk full"), (KeyError("private"), "KeyError")]
)
def test_a_failed_run_is_remembered_until_one_succeeds(error, shown):
    errors = [error]

    def job(_):
        if errors:
            raise errors.pop()

    background = Background(job)
    for expected in (shown, None):
        background.poke()
        assert background.wait(10) and background.failure == expected
    background.stop()
