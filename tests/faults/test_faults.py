"""Held locks, damaged files, killed writers, and disks that refuse."""

import json
import multiprocessing
import os
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from memo_plugin import Memo, MemoError, files
from memo_plugin.app import Engine
from memo_plugin.cli import calls, main
from memo_plugin.errors import Busy
from memo_plugin.model import Message
from memo_plugin.privacy import erasure
from memo_plugin.sessions.ingest import importer, reading
from tests.helpers import FakeHost, give_up_root, in_child, repository

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
WALNUT = {"query": "walnut"}


def refusal(work):
    with pytest.raises(MemoError) as raised:
        work()
    return str(raised.value)


def history(folder, *sessions, padding=0):
    path = folder / f"{sessions[0]}.jsonl"
    rows = [
        {"session": name, "role": "user", "text": f"walnut {name} {os.urandom(padding).hex(' ')}"}
        for name in sessions
    ]
    path.write_text("\n".join(json.dumps(row | {"time": 1_778_248_560}) for row in rows))
    return path


def fill(home):
    with Memo(home) as memo:
        memo.import_sessions(history(home.parent, "a"))
        memo.import_sessions(history(home.parent, "b"))
        memo.call("memo_remember", {"text": "Keep the walnut", "scope": "global"})
    return home


@pytest.fixture
def filled(home):
    """Closed, since an SQLite connection must not cross a fork."""
    return fill(home)


def ask(home):
    with Memo(home) as memo:
        return memo.call("memo_search", WALNUT)


def ids(reply):
    return sorted(hit["sessionId"] for hit in reply["sessions"])


def rebuilds(reply):
    return sum("rebuilt" in warning for warning in reply.get("warnings", []))


def contents(folder):
    return {path: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@contextmanager
def held(home, lock):
    context = multiprocessing.get_context("fork")
    taken, done = context.Event(), context.Event()

    def hold():
        if lock == "sqlite":
            connection = sqlite3.connect(home / "archive.db")
            connection.execute("BEGIN EXCLUSIVE")
        with files.locked(home / "locks" / f"{lock}.lock"):
            taken.set()
            done.wait(60)

    child = context.Process(target=hold)
    child.start()
    try:
        assert taken.wait(30)
        yield
        assert child.is_alive()
    finally:
        done.set()
        child.join()


LOCKS = ["archive", "index-append", "index-merge", "notes", "withheld", "erase", "sources"]


@pytest.mark.parametrize("lock", [*LOCKS, "sqlite"])
def test_searches_are_served_while_a_lock_is_held(filled, lock, capsys):
    expected, index = ask(filled), contents(filled / "index")
    with held(filled, lock):
        assert ask(filled) == expected
        assert main(["search", "walnut", "--json"]) == 0
    assert json.loads(capsys.readouterr().out) == expected
    assert contents(filled / "index") == index


def test_a_search_admits_what_a_busy_indexer_has_not_reached(filled):
    manifest = (filled / "index" / "manifest.json").read_bytes()
    with Memo(filled) as memo:
        memo.import_sessions(history(filled.parent, "c"))
    (filled / "index" / "manifest.json").write_bytes(manifest)
    with held(filled, "index-append"):
        reply = ask(filled)
    assert (ids(reply), reply["indexing"]) == (["a", "b"], {"indexed": 2, "total": 3})
    assert ids(ask(filled)) == ["a", "b", "c"]


@pytest.mark.parametrize("lock", ["archive", "sqlite", "index-append"])
def test_a_sync_that_cannot_wait_is_busy_and_discards_nothing(filled, lock):
    def read(**options):
        with Engine(filled) as engine:
            FakeHost(engine).logs["c"] = [Message(role="user", text="walnut")]
            engine.sync(**options)

    index = contents(filled / "index")
    with held(filled, lock), pytest.raises(Busy, match="Nothing is lost"):
        read(wait=0.02)
    assert contents(filled / "index") == index
    read()
    assert ids(ask(filled)) == ["a", "b", "c"]


def zero(path, start=0, size=4096):
    with path.open("r+b") as file:
        file.seek(start)
        file.write(bytes(min(size, path.stat().st_size - start)))


HARMS = {
    "truncated": lambda path: os.truncate(path, path.stat().st_size // 2),
    "emptied": lambda path: os.truncate(path, 0),
    "deleted": Path.unlink,
    "zeroed": zero,
    "zeroed within": lambda path: zero(path, 2, 8),
}
index_files = pytest.mark.parametrize("name", ["manifest.json", "0-*", "1-*"])
harms = pytest.mark.parametrize("harm", HARMS.values(), ids=HARMS)


@harms
@index_files
@pytest.mark.parametrize("door", ["open", "new", "command"])
def test_a_search_rebuilds_a_damaged_index_and_says_so_once(filled, name, harm, door, capsys):
    with Memo(filled) as memo:
        expected = memo.call("memo_search", WALNUT)

        def search():
            if door == "command":
                assert main(["search", "walnut", "--json"]) == 0
                return json.loads(capsys.readouterr().out)
            return memo.call("memo_search", WALNUT) if door == "open" else ask(filled)

        harm(next((filled / "index").glob(name)))
        reply = search()
        assert rebuilds(reply) == 1
        assert reply == expected | {"warnings": reply["warnings"]}
        assert search() == expected


def test_damage_that_keeps_a_files_size_and_time_is_met_when_it_is_read(filled):
    path = next((filled / "index").glob("0-*"))
    status = path.stat()
    zero(path, 0, 12)
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    reply = ask(filled)
    assert (ids(reply), rebuilds(reply)) == (["a", "b"], 1)


@pytest.mark.parametrize("name", ["manifest.json", "0-*"])
@pytest.mark.parametrize("harm", ["truncated", "deleted"])
def test_impact_says_that_it_rebuilt_the_index(filled, name, harm, tmp_path):
    project = repository(tmp_path / "project")
    (project / "nuts.py").write_text("def walnut():\n    pass\n")
    HARMS[harm](next((filled / "index").glob(name)))
    with Memo(filled) as memo:
        reply = memo.call("memo_impact", {"symbol": "walnut"}, cwd=project)
    assert (len(reply["history"]), rebuilds(reply)) == (2, 1)


@pytest.mark.parametrize("harm", ["truncated", "deleted"])
@pytest.mark.parametrize("writer", ["sync", "import"])
def test_a_writers_rebuild_is_in_its_report_and_in_the_next_search(filled, writer, harm):
    HARMS[harm](filled / "index" / "manifest.json")
    with Memo(filled) as memo:
        path = history(filled.parent, "c")
        report = memo.sync() if writer == "sync" else memo.import_sessions(path)
        assert [rebuilds(report), rebuilds(memo.sync())] == [1, 0]
        assert [rebuilds(memo.call("memo_search", WALNUT)) for _ in range(2)] == [1, 0]


@harms
@index_files
def test_erasing_gets_past_a_damaged_index(filled, name, harm):
    harm(next((filled / "index").glob(name)))
    with Engine(filled) as engine:
        context = engine.context(calls.person())
        erasure.erase(context, erasure.select_one(context, "a"))
    assert ids(ask(filled)) == ["b"]


def die_at(share):
    return lambda done, total: done >= share * total and os.kill(os.getpid(), signal.SIGKILL)


def test_a_killed_sync_is_admitted_and_goes_on(home, monkeypatch):
    monkeypatch.setattr(reading, "BATCH_CHARS", 1)

    def read(progress=None):
        with Engine(home) as engine:
            host = FakeHost(engine)
            host.logs = {f"s{n}": [Message(role="user", text=f"walnut {n}")] for n in range(10)}
            engine.sync(progress=progress)
            return host.reads

    assert in_child(lambda: read(die_at(0.4))) is None
    reply = ask(home)
    # The fourth log's message is stored, but not yet that it was the last.
    assert (len(ids(reply)), reply["indexing"]) == (4, {"indexed": 3, "total": 10})
    assert read() == [("s6", 1), *((f"s{n}", 0) for n in range(5, -1, -1))]
    assert (len(ids(ask(home))), "indexing" in ask(home)) == (10, False)


@pytest.fixture
def half_imported(home, tmp_path, monkeypatch):
    monkeypatch.setattr(importer, "BATCH_CHARS", 1)
    monkeypatch.setattr("memo_plugin.sessions.ingest.import_file._PROGRESS_LINES", 1)
    path, lines = history(tmp_path, *(f"private{n}" for n in range(10))), iter(range(1, 11))
    die = die_at(0.4)
    assert (
        in_child(lambda: Engine(home).import_sessions(path, lambda *_: die(next(lines), 10)))
        is None
    )
    return path


def test_a_killed_import_is_admitted_and_goes_on(home, half_imported):
    reply = ask(home)
    assert len(ids(reply)) == 4
    assert "import is unfinished after 4 messages" in reply["warnings"][0]
    with closing(sqlite3.connect(home / "archive.db")) as archive:
        assert "private" not in str(archive.execute("SELECT * FROM meta").fetchall())
    with Memo(home) as memo:
        memo.import_sessions(history(home.parent, "other"))
        assert memo.call("memo_search", WALNUT)["warnings"] == reply["warnings"]
        report = memo.import_sessions(half_imported.rename(home.parent / "moved.jsonl"))
    assert (report["messages"], report["skipped"]) == (6, 4)
    assert "warnings" not in ask(home)


def test_an_abandoned_import_is_not_complained_of_for_ever(home, half_imported, monkeypatch):
    later = files.now() + 8 * 86_400_000
    monkeypatch.setattr(files, "now", lambda: later)
    assert "warnings" not in ask(home)


def limit_files(size):
    import resource

    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


@pytest.mark.parametrize("room", [0, 40_000, 150_000])
def test_a_full_disk_refuses_an_import_and_loses_nothing(filled, room):
    path = history(filled.parent, "c", padding=200_000)

    def work():
        limit_files(room)
        return refusal(lambda: Memo(filled).import_sessions(path))

    assert "Free some disk space" in in_child(work)
    assert ids(ask(filled)) == ["a", "b"]
    with Memo(filled) as memo:
        assert memo.import_sessions(path)["messages"] == 1


def test_a_full_disk_leaves_no_half_note_and_no_half_segment(filled):
    notes = (filled / "notes.jsonl").read_bytes()
    shutil.rmtree(filled / "index")

    def work():
        memo = Memo(filled)
        limit_files(len(notes) + 20)
        saving = refusal(lambda: memo.call("memo_remember", {"text": "Another walnut"}))
        return saving, refusal(memo.sync), memo.call("memo_search", WALNUT)

    saving, syncing, reply = in_child(work)
    assert "Free some disk space" in saving and "Free some disk space" in syncing
    assert reply["indexing"] == {"indexed": 0, "total": 2}
    assert (filled / "notes.jsonl").read_bytes() == notes
    assert list(filled.rglob("*.tmp")) == []
    assert ids(ask(filled)) == ["a", "b"]


@pytest.mark.parametrize("state", ["closed", "killed", "without locks"])
def test_a_read_only_home_is_searched_and_refuses_writes(state):
    # Not under tmp_path, whose ancestors let no other user through.
    with tempfile.TemporaryDirectory() as folder:
        home = fill(Path(folder, "memo"))
        path, expected = history(home.parent, "c"), ["a", "b"]
        ask(home)  # imports what a search needs, while that can be read
        if state == "killed":
            expected += ["d"]
            late = history(home.parent, "d")
            in_child(lambda: [memo := Memo(home), memo.import_sessions(late), die_at(0)(0, 0)])
        if state == "without locks":
            shutil.rmtree(home / "locks")
        for part in [home.parent, *home.parent.rglob("*")]:
            part.chmod(0o555 if part.is_dir() else 0o444)
        before = contents(home)

        def work():
            if not give_up_root(folder):
                return None
            with Memo(home) as memo:
                return memo.call("memo_search", WALNUT), [
                    refusal(lambda: memo.import_sessions(path)),
                    refusal(lambda: memo.call("memo_remember", {"text": "Another"})),
                ]

        outcome = in_child(work)
        if outcome is None:
            pytest.skip("root ignores permissions, and cannot become another user here")
        reply, refusals = outcome
        assert (ids(reply), len(reply["notes"])) == (expected, 1)
        assert all(str(home) in said and "Nothing stored is lost" in said for said in refusals)
        assert contents(home) == before


def set_version(path, version):
    with closing(sqlite3.connect(path)) as archive:
        archive.execute(f"PRAGMA user_version = {version}")


RUINS = {
    "garbage header": lambda path: path.write_bytes(b"garbage!" * 16 + path.read_bytes()[128:]),
    "zeroed page": lambda path: zero(path, 16384, 16384),
    "truncated": HARMS["truncated"],
    "emptied": HARMS["emptied"],
    "one byte": lambda path: os.truncate(path, 1),
    "no version": lambda path: set_version(path, 0),
}


@pytest.mark.parametrize("ruin", RUINS.values(), ids=RUINS)
def test_a_damaged_archive_is_left_alone_and_notes_still_work(filled, ruin):
    archive = filled / "archive.db"
    ruin(archive)
    before = archive.read_bytes(), contents(filled / "index")
    with Memo(filled) as memo:
        for work in (
            memo.sync,
            lambda: memo.call("memo_search", WALNUT),
            lambda: memo.import_sessions(history(filled.parent, "c")),
        ):
            assert f"{archive} is damaged" in refusal(work)
        note = memo.call("memo_remember", {"text": "Still here"})["note"]
        assert memo.call("memo_read", {"noteId": note["id"]})["trail"] == [note]
    assert (archive.read_bytes(), contents(filled / "index")) == before
    archive.rename(filled.parent / "aside.db")
    with Memo(filled) as memo:
        memo.import_sessions(history(filled.parent, "c"))
    assert (ids(ask(filled)), len(ask(filled)["notes"])) == (["c"], 1)


def test_no_zeroed_page_of_the_archive_gives_a_wrong_answer(filled):
    archive, expected = filled / "archive.db", ask(filled)
    sound, refused = archive.read_bytes(), 0
    for start in range(0, len(sound), 16384):
        archive.write_bytes(sound)
        zero(archive, start, 16384)
        before = archive.read_bytes()
        try:
            assert ask(filled) == expected
        except MemoError as error:
            assert f"{archive} is damaged" in str(error)
            refused += 1
        assert archive.read_bytes() == before
    assert refused


@pytest.mark.parametrize(("harm", "said"), [("emptied", "damaged"), ("deleted", "while in use")])
def test_an_archive_that_is_lost_while_open_takes_no_more(filled, harm, said):
    with Memo(filled) as memo:
        HARMS[harm](filled / "archive.db")
        assert said in refusal(lambda: memo.import_sessions(history(filled.parent, "c")))


def test_a_newer_archive_is_refused_and_untouched(filled):
    set_version(filled / "archive.db", 99)
    before = contents(filled), contents(filled / "index")
    assert "newer Memo" in refusal(lambda: Memo(filled))
    assert (contents(filled), contents(filled / "index")) == before


@pytest.mark.parametrize("added", [["d"], ["d", "e"], ["d", "e", "f"]])
def test_an_index_newer_than_its_archive_is_rebuilt_before_anything_is_added(filled, added):
    backup = (filled / "archive.db").read_bytes()
    with Memo(filled) as memo:
        memo.import_sessions(history(filled.parent, "lost", "gone"))
    (filled / "archive.db").write_bytes(backup)
    with Memo(filled) as memo:
        assert rebuilds(memo.import_sessions(history(filled.parent, *added))) == 1
        assert ids(memo.call("memo_search", WALNUT)) == ["a", "b", *added]
        assert ids(memo.call("memo_search", {"query": "lost"})) == []
