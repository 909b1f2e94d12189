import io
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

import pytest
from hypothesis import settings

import memo_plugin
from memo_plugin.cli import main
from tests import working

pytest.register_assert_rewrite("memo_plugin.testing", "tests.privacy.world")

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
#: How the variables begin that move the files of Memo, of git or of a host.
MOVING = {"XDG", "MEMO", "GIT", "DSH", "CLAUDE", "CODEX", "CLINE", "CONTINUE", "CURSOR", "AIDER"}
MOVING |= {"OPENCODE", "KILO", "GEMINI", "QWEN", "COPILOT", "PI", "KIMI", "GOOSE"}

# Property tests try the same examples on every run and machine.
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def move_home(monkeypatch, user):
    for name in list(os.environ):
        if name.partition("_")[0] in MOVING:
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(user))


def pytest_configure(config):
    """Imports and shared fixtures come before ``isolated``, and jedi picks its cache on import."""
    user, monkeypatch = TemporaryDirectory(), pytest.MonkeyPatch()
    config.add_cleanup(user.cleanup)
    config.add_cleanup(monkeypatch.undo)
    move_home(monkeypatch, user.name)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the user's homes, Memo's or any host's."""
    user = tmp_path / "user"
    user.mkdir()
    move_home(monkeypatch, user)
    monkeypatch.setenv("MEMO_HOME", str(tmp_path / "memo"))
    monkeypatch.chdir(user)


@pytest.fixture
def home(tmp_path):
    return tmp_path / "memo"


@pytest.fixture
def memo(home):
    with memo_plugin.Memo(home) as opened:
        yield opened


@pytest.fixture
def cli(capsys, monkeypatch):
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def cli(*argv, status=0, typed=None):
        if typed is not None:
            monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        returned = main([str(word) for word in argv])
        out, err = capsys.readouterr()
        assert returned == status, err
        return SimpleNamespace(out=out, err=err, json=lambda: json.loads(out))

    return cli


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs real logs and benchmark data in ../shared/data")
    return SHARED


@pytest.fixture
def load(memo, tmp_path):
    """Import sessions given as ``name=[text or row, ...]``. Texts alternate user and assistant."""

    def load(cwd=None, time=1_778_248_560_000, **sessions):
        path = tmp_path / "history.jsonl"
        with path.open("w", encoding="utf-8") as file:
            for name, messages in sessions.items():
                for seq, message in enumerate(messages):
                    row = {"session": name, "role": ("user", "assistant")[seq % 2]}
                    row |= {"time": time + seq * 1000, "cwd": cwd and str(cwd)}
                    row |= {"text": message} if isinstance(message, str) else message
                    print(json.dumps(row), file=file)
        return memo.import_sessions(path)

    return load


@pytest.fixture
def search(memo):
    """Call ``memo_search``. Keywords are its arguments, except those of ``Memo.call``."""

    def search(query=None, cwd=None, session_id=None, now=None, **arguments):
        arguments |= {"query": query}
        return memo.call("memo_search", arguments, cwd=cwd, session_id=session_id, now=now)

    return search


@pytest.fixture
def found(search):
    """The ids of the sessions that a search finds, in order."""
    return lambda *query, **rest: [hit["sessionId"] for hit in search(*query, **rest)["sessions"]]


@pytest.fixture
def remember(memo):
    def remember(text, cwd=None, session_id=None, now=None, **arguments):
        arguments |= {"text": text}
        return memo.call("memo_remember", arguments, cwd=cwd, session_id=session_id, now=now)

    return remember


@pytest.fixture
def serve():
    """Start a command that serves the page, as a process. Gives it, with its ``address``."""
    started = []

    def serve(*command):
        words = [sys.executable, "-m", "memo_plugin", *command, "--no-open", "--json", "--port=0"]
        started.append(process := subprocess.Popen(words, stdout=subprocess.PIPE, text=True))
        printed = "".join(process.stdout.readline() for _ in range(3))
        process.address = json.loads(printed)["address"]
        return process

    yield serve
    for process in started:
        with process:
            process.terminate()


@pytest.fixture
def shop(tmp_path):
    return working.shop(tmp_path / "shop").resolve()


@pytest.fixture
def ask(memo, shop):
    """Sync, and call a tool from the shop."""

    def ask(tool, **arguments):
        memo.sync()
        return memo.call(f"memo_{tool}", arguments, cwd=shop)

    return ask
