import io
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

import memo_plugin
from memo_plugin.app import Engine
from memo_plugin.cli import parsing, terminal
from memo_plugin.cli.demo import command as demo
from memo_plugin.errors import Busy
from memo_plugin.hosts.config.draft import apply
from memo_plugin.model import Edit

MEMO = [sys.executable, "-m", "memo_plugin"]
posix = pytest.mark.skipif(os.name == "nt", reason="needs a POSIX terminal, pipe or locale")


@pytest.fixture(autouse=True)
def ordinary_terminal(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setenv("PAGER", "")


@pytest.fixture
def ledger(load):
    ask = {"text": "Which database for the ledger?", "title": "Ledger store"}
    load(s1=[ask, "Postgres, for serializable transactions."], s2=["Fix the walnut queue"])


def in_terminal(*argv, typed=""):
    """What a person sees when the command runs in a real pseudo-terminal."""
    screen, device = os.openpty()
    seen = b""
    with subprocess.Popen([*MEMO, *argv], stdin=device, stdout=device, stderr=device):
        os.close(device)
        os.write(screen, typed.encode())
        try:
            while chunk := os.read(screen, 4096):
                seen += chunk
        except OSError:  # Linux's way of saying that the other end has closed
            pass
    os.close(screen)
    return seen.decode()


def test_help_and_version(cli):
    assert all(name in cli().out for name in parsing.COMMANDS)
    assert cli("--help").out == cli().out
    assert cli("--version").out == f"memo {memo_plugin.__version__}\n"
    for name in parsing.COMMANDS:
        assert cli(name, "--help").out.startswith(f"usage: memo {name}")


def test_mistakes_are_named(cli):
    assert "Did you mean search?" in cli("serach", status=2).err
    assert "--limit" in cli("search", "x", "--limit", "many", status=2).err
    assert "since" in cli("search", "x", "--since", "soon", status=1).err
    failed = cli("read", "nowhere", "--json", status=1)
    assert failed.out == ""
    assert failed.err.startswith("memo: error: ")
    assert "nowhere" in failed.err


def test_search_is_plain_in_a_pipe(cli, ledger):
    shown = cli("search", "why", "postgres")
    assert shown.out.startswith("Ledger store  2026-05-0")
    assert "Postgres, for serializable transactions." in shown.out
    assert "\x1b" not in shown.out
    assert shown.err == ""
    assert cli("search", "tangerine").out == "Nothing found.\n"


@pytest.mark.parametrize(
    ("argv", "tool", "arguments"),
    [
        ("search walnut -n 1 postgres", "memo_search", {"query": "walnut postgres", "limit": 1}),
        ("search --since 2026-01-01", "memo_search", {"since": "2026-01-01"}),
        ("search ledger --session s1", "memo_search", {"query": "ledger", "sessionId": "s1"}),
        ("search -- --walnut", "memo_search", {"query": "--walnut"}),
        ("read s1 1 -B 0", "memo_read", {"sessionId": "s1", "seq": 1, "before": 0}),
        ("stats", "memo_stats", {}),
    ],
)
def test_json_is_the_tools_reply(cli, memo, ledger, argv, tool, arguments):
    assert cli("--json", *argv.split()).json() == memo.call(tool, arguments)


def test_other_projects_need_all(cli, load, tmp_path):
    (tmp_path / "other").mkdir()
    load(cwd=tmp_path / "other", s1=["the walnut queue"])
    assert cli("search", "walnut").out == "Nothing found.\n"
    assert "the walnut queue" in cli("search", "walnut", "--all").out
    assert "the walnut queue" in cli("read", "s1", "--all").out


def test_home_goes_before_or_after_the_command(cli, tmp_path):
    cli("--home", tmp_path / "elsewhere", "remember", "walnut")
    assert cli("stats", "--home", tmp_path / "elsewhere", "--json").json()["notes"] == 1
    assert cli("stats", "--json").json()["notes"] == 0


def test_remember(cli, monkeypatch):
    assert cli("remember", "--tags", "db,ops", "walnut", "stays").out.startswith("Saved as ")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"walnut stays\n")))
    assert cli("remember", "-").out.startswith("Already saved as ")
    assert "#db #ops\n  walnut stays\n" in cli("search", "walnut").out


def test_following_more_reads_a_long_message_to_its_end(cli, load):
    words = [f"w{number}" for number in range(3000)]
    load(s1=[" ".join(words), "the end"])
    text, command = "", "memo read s1 0"
    for _ in range(20):
        page, _, command = cli(*shlex.split(command)[1:]).out.partition("\nMore: ")
        text += "".join(row for row in page.splitlines()[1:] if not row.startswith("["))
        if not command:
            break
    assert text.replace(" ", "") == "".join(words) + "theend"


def test_stats_and_sync(cli, load):
    assert "No sessions yet" in cli("stats").out
    load(s1=[{"text": "hello", "title": "Greeting"}, "hi"])
    shown = cli("stats").out
    assert "Messages  2\n" in shown
    assert "Greeting  s1\n" in shown
    assert cli("sync").out == "No new messages.\n"


def test_import_reports_bad_lines(cli):
    good = json.dumps({"session": "s1", "role": "user", "text": "walnut"})
    Path("h.jsonl").write_text(good + "\n" + "{}\n" * 102)
    shown = cli("import", "h.jsonl")
    assert shown.out == "Imported 1 message in 1 session; 102 lines left out.\n"
    assert 'line 2: "session" is missing' in shown.err
    assert shown.err.endswith("and 2 more lines\n")
    assert "1 already known" in cli("import", "h.jsonl").out
    Path("h.jsonl").write_text("{}\n")
    assert cli("import", "h.jsonl", "--json", status=1).json()["bad"] == 1


def test_search_answers_when_it_cannot_catch_up(cli, ledger, monkeypatch):
    def busy(*args, **options):
        raise Busy("Another Memo process holds the lock.")

    monkeypatch.setattr(Engine, "sync", busy)
    shown = cli("search", "postgres")
    assert "Ledger store" in shown.out
    assert "newest sessions may be missing" in shown.err


def test_the_demo_leaves_nothing_behind(cli, home, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    reply = cli("demo", "--json").json()
    assert reply["sessions"][0]["sessionId"] == "ledger-store"
    assert "Postgres" in reply["notes"][0]["text"]
    assert not home.exists()
    assert list(scratch.iterdir()) == []


def test_the_demos_suggestions_find_their_sessions(cli):
    best = [cli("demo", query, "--json").json()["sessions"][0] for query in demo.SUGGESTIONS]
    expected = ["price-rounding", "staging-deploy", "product-cache", "webhook-retries"]
    assert [hit["sessionId"] for hit in best] == expected


@posix
def test_a_terminal_gets_highlights_unless_no_color(ledger, monkeypatch):
    seen = in_terminal("search", "transaction")
    assert "\x1b[1;31mtransactions\x1b[0m" in seen
    assert "memo read s1:1" in seen
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in in_terminal("search", "transaction")


@posix
def test_a_terminal_gets_wrapped_lines(load, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    load(s1=["walnut " * 20 + "缓存" * 30])
    rows = [row for row in in_terminal("search", "walnut").splitlines() if row.startswith(" ")]
    assert len(rows) > 3
    assert max(len(row.encode("gbk")) for row in rows) <= 60  # GBK's bytes are the columns


@pytest.mark.parametrize("argv", ["search walnut", "read s1", "stats", "read s1 --json"])
def test_stored_text_cannot_command_the_terminal(cli, load, argv):
    odd = "walnut \x1b]0;title\x07 \x1b[2J \x9b2J \x08\r \u202e"
    load(s1=[{"text": odd, "title": odd}])
    cli("remember", odd)
    shown = cli(*argv.split()).out
    assert "walnut" in shown
    assert not set(shown) & set("\x1b\x07\x9b\x08\r\u202e")


def test_a_bar_is_drawn_only_for_a_wait_in_a_terminal(monkeypatch):
    class Screen(io.StringIO):
        def isatty(self):
            return True

    def drawn(stream, delay):
        monkeypatch.setattr(sys, "stderr", stream)
        monkeypatch.setattr(terminal, "DELAY_SECONDS", delay)
        with terminal.progress_bar("Reading") as report:
            if report:
                report(1, 4)
        return stream.getvalue()

    assert "25%" in drawn(Screen(), delay=0)
    assert drawn(Screen(), delay=60) == drawn(io.StringIO(), delay=0) == ""


@posix
def test_text_survives_an_ascii_locale(tmp_path):
    project = tmp_path / "工作 区"
    project.mkdir()
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def run(*argv):
        return subprocess.check_output([*MEMO, *argv], cwd=project, env=env).decode()

    run("remember", "café 的缓存过期时间")
    assert "café 的缓存过期时间" in run("search", "缓存")
    assert json.loads(run("search", "cafe", "--json"))["notes"][0]["text"] == "café 的缓存过期时间"


@posix
def test_a_closed_pipe_is_quiet(ledger):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*MEMO, "search", "postgres"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_ctrl_c_is_quiet(cli, monkeypatch):
    def interrupt(*args, **options):
        raise KeyboardInterrupt

    monkeypatch.setattr(Engine, "sync", interrupt)
    assert cli("sync", status=130).err == ""


@pytest.mark.parametrize(
    ("argv", "unwanted"),
    [
        (["--help"], {"numpy", "msgspec", "pluggy"}),
        (
            ["search", "postgres"],
            {
                "rich",
                "prompt_toolkit",
                "argcomplete",
                "anyio",
                "ruamel.yaml",
                "memo_plugin.cli.setup",
            },
        ),
    ],
)
def test_a_command_imports_only_what_it_needs(ledger, argv, unwanted):
    code = f"import sys, memo_plugin.cli as cli; cli.main({argv}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "memo_plugin.cli" in loaded
    assert unwanted & set(loaded) == set()


@pytest.fixture
def dsh(tmp_path, monkeypatch):
    """Returns what is in DSH's folder."""
    folder = tmp_path / "dsh"
    folder.mkdir()
    monkeypatch.setenv("DSH_HOME", str(folder))
    monkeypatch.setenv("PATH", "")  # or this machine's own hosts would be found
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    return lambda: {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_setup_and_uninstall_can_be_repeated(cli, dsh):
    assert "Memo is set up." in cli("setup", "dsh").out
    written = dsh()
    assert written
    assert "already set up" in cli("setup", "dsh").out
    assert dsh() == written
    assert "Memo is removed." in cli("uninstall", "dsh").out
    assert not any(b"memo" in text for text in dsh().values())
    assert "nothing to remove" in cli("uninstall", "dsh").out


def test_a_dry_run_only_shows(cli, dsh, home):
    shown = cli("setup", "--dry-run", "--json")
    [outcome] = shown.json()["hosts"]
    assert outcome["status"] == "planned"
    assert outcome["edits"][0]["path"] in shown.err
    assert dsh() == {}
    assert not home.exists()


def test_setup_needs_consent(cli, dsh):
    assert "--yes" in cli("setup", status=1).err
    assert dsh() == {}
    cli("setup", "--yes")
    assert dsh() != {}


@posix
@pytest.mark.parametrize(("typed", "agreed"), [("n\n", False), ("\x04", False), ("\n", True)])
def test_a_terminal_is_asked(dsh, typed, agreed):
    before, question, _ = in_terminal("setup", "dsh", typed=typed).partition("Go ahead?")
    assert question
    before = " ".join(before.split())
    assert "goes to the model provider" in before
    assert "sessions in other hosts" in before
    assert bool(dsh()) == agreed


def test_a_file_saved_during_the_question_is_left_alone(cli, dsh, monkeypatch):
    path = Path(cli("setup", "--dry-run", "--json").json()["hosts"][0]["edits"][-1]["path"])

    def answer():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("# mine\n")
        return "y\n"

    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True, readline=answer))
    assert "changed meanwhile" in cli("setup", "dsh", status=1).err
    assert path.read_text() == "# mine\n"


def test_setup_names_the_hosts_that_it_knows(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert "dsh" in cli("setup", "emacs", status=1).err
    assert "No host was found" in cli("setup", "--yes", status=1).err


def test_edits_are_made_in_order_until_one_fails(tmp_path):
    old, new, never = tmp_path / "old", tmp_path / "a" / "new", tmp_path / "never"
    old.touch()
    changes = [(new, "缓存\r\n"), (old, None), (old, None), (new / "below", ""), (never, "")]
    with pytest.raises(memo_plugin.MemoError, match=r"below \(try it\)"):
        apply(Edit(path=path, text=text, purpose="try it") for path, text in changes)
    assert new.read_bytes() == "缓存\r\n".encode()
    assert not old.exists()
    assert not never.exists()
