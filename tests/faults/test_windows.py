"""What Windows refuses, simulated: deleting or replacing a file that is open."""

import json
import os
import shutil
import subprocess
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

import pytest

from memo_plugin import Memo, files
from memo_plugin.code.search import word_index
from tests.helpers import repository

BRIDGE = Path(__file__).parents[2] / "patches" / "bridge.mjs"


def is_open(path, dir_fd=None):
    with suppress(FileNotFoundError):
        status = os.stat(path, dir_fd=dir_fd)
        for descriptor in os.listdir("/dev/fd"):
            with suppress(OSError):
                if os.path.samestat(status, os.fstat(int(descriptor))):
                    return True
    return False


def refuse_while_open(monkeypatch, name, at):
    real = getattr(os, name)

    def call(*arguments, **options):
        if is_open(arguments[at], options.get("dir_fd")):
            raise PermissionError(13, "The file is being used by another process")
        return real(*arguments, **options)

    monkeypatch.setattr(os, name, call)


@pytest.fixture(autouse=True)
def windows(monkeypatch):
    refuse_while_open(monkeypatch, "unlink", 0)
    refuse_while_open(monkeypatch, "replace", 1)


@contextmanager
def scanned(path, monkeypatch):
    """A scanner or a backup program forbids writing too."""
    with monkeypatch.context() as patch, path.open("rb"):
        refuse_while_open(patch, "truncate", 0)
        yield


def contents(paths):
    return b"".join(path.read_bytes() for path in paths if path.exists())


@pytest.mark.parametrize("damaged", [False, True])
def test_an_erasure_empties_the_segments_that_others_have_open(load, cli, home, damaged):
    load(a=["zanzibar"], b=["almond"])
    old = list(home.glob("index/*.segment"))
    with Memo(home) as other:
        assert other.call("memo_search", {"query": "zanzibar"})["sessions"]
        assert all(map(is_open, old)) and contents(old)
        if damaged:
            old[0].write_bytes(old[0].read_bytes()[:-1])
        cli("forget", "--erase", "a", "--yes")
        assert not contents(old)
        reply = other.call("memo_search", {"query": "zanzibar almond"})
        assert [hit["sessionId"] for hit in reply["sessions"]] == ["b"]
        assert "warnings" not in reply


@pytest.mark.parametrize("held", ["index/*.segment", "code/*/*.pack.*"])
def test_an_erasure_that_leaves_text_fails_until_a_sync_ends_it(
    load, cli, memo, home, shop, monkeypatch, held
):
    load(a=["zanzibar"])
    (shop / "tax.py").write_text("def rate():\n    return 1\n")
    memo.call("memo_impact", {"symbol": "rate"}, cwd=shop)
    path = next(home.glob(held))
    with scanned(path, monkeypatch):
        said = cli("purge", "--yes", status=1).err
        assert str(path) in said and "still on disk" in said
    cli("sync")
    assert not contents([path])


def test_the_code_search_index_is_updated_while_others_use_it(memo, home, tmp_path, monkeypatch):
    monkeypatch.setattr(word_index, "UNSAVED_UNITS", 0)
    root, asking = repository(tmp_path / "app"), {"query": "walnut", "kind": "code"}
    (root / "a.py").write_text("def crack_walnut():\n    pass\n")
    memo.call("memo_search", asking, cwd=root)
    (stored,) = home.glob("code/*/symbols.*")
    before = stored.read_bytes()
    with Memo(home) as other:
        other.call("memo_search", asking, cwd=root)
        (root / "b.py").write_text("def roast_walnut():\n    pass\n")
        assert "roast_walnut" in str(memo.call("memo_search", asking, cwd=root))
    assert stored.read_bytes() != before


def test_a_write_outwaits_a_brief_reader_but_not_a_lasting_one(tmp_path, monkeypatch):
    files.write(path := tmp_path / "manifest.json", b"old")
    with path.open("rb") as reader:
        monkeypatch.setattr(files.time, "sleep", lambda _: None)
        with pytest.raises(PermissionError):
            files.write(path, b"new")
        monkeypatch.setattr(files.time, "sleep", lambda _: reader.close())
        files.write(path, b"new")
    assert path.read_bytes() == b"new" and not list(tmp_path.glob("*.tmp"))


class StaleEntry:
    """A listing's entry whose size and time are those of a new, empty file."""

    def __init__(self, entry):
        self._entry = entry

    def __getattr__(self, name):
        return getattr(self._entry, name)

    def __fspath__(self):
        return self._entry.path

    def stat(self, **options):
        figures = (*self._entry.stat(**options)[:6], 0, 0, 0, 0)
        return os.stat_result(figures, {"st_mtime": 0.0, "st_mtime_ns": 0})


@pytest.fixture
def stale(monkeypatch):
    scandir = os.scandir

    def listing(folder):
        with scandir(folder) as entries:
            return nullcontext([StaleEntry(entry) for entry in entries])

    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", listing)
        yield


@pytest.mark.parametrize(
    ("host", "name"),
    [
        ("claude-code", "projects/-shop/a.jsonl"),
        ("codex", "sessions/2026/01/02/rollout-2026-01-02T03-04-05-a.jsonl"),
        ("dsh", "sessions/shop/a/session.jsonl"),
    ],
)
def test_a_log_is_seen_to_grow_though_listings_are_stale(memo, tmp_path, host, name, stale):
    source, path = memo._engine.plugins.sources[host], tmp_path / "host" / name
    path.parent.mkdir(parents=True)
    tokens = set()
    for lines in (1, 2):
        path.write_text("{}\n" * lines)
        (log,) = source.logs(tmp_path / "host")
        tokens.add(log.token)
    assert len(tokens) == 2


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("line", ['#!"{}"\r\nPK', "PK\3\4__main__.py#!{}\n"], ids=["pipx", "uv"])
def test_the_bridge_finds_the_python_that_a_copied_launcher_names(tmp_path, line):
    python, folder = tmp_path / "工具 venvs/memo/Scripts/python.exe", tmp_path / "bin"
    for path in (python, folder / "python.exe"):
        path.parent.mkdir(parents=True)
        path.touch()
    (folder / "memo.exe").write_bytes(b"MZ\xff\0#!\0" + line.format(python).encode())
    script = f"""
        const {{ findPython }} = await import({json.dumps(BRIDGE.as_uri())})
        Object.defineProperty(process, 'platform', {{ value: 'win32' }})
        console.log(findPython())"""
    words = [shutil.which("node"), "--input-type=module", "-e", script]
    assert subprocess.check_output(words, env={"PATH": str(folder)}).decode().strip() == str(python)
