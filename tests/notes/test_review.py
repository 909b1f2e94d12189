import json
import os
import subprocess
import sys
from datetime import datetime, timedelta

import pytest

from memo_plugin import MemoError
from memo_plugin.app import Engine
from memo_plugin.cli import calls
from memo_plugin.notes.review import conflicts
from memo_plugin.notes.review.items import Dismissals
from memo_plugin.notes.review.queue import act
from memo_plugin.store.home import Home
from tests.working import Working, git

RULE = "tax.py:{}:5: B904 raise from the caught exception"


@pytest.fixture(autouse=True)
def in_shop(isolated, shop, monkeypatch):
    monkeypatch.chdir(shop)


@pytest.fixture
def queue(cli):
    return lambda: cli("review", "--json").json()["items"]


@pytest.fixture
def notes(cli):
    return lambda: cli("notes", "--json").json()["notes"]


@pytest.fixture
def pair(remember):
    return [remember(f"The shop listens on port {port}")["note"]["id"] for port in (80, 81)]


def kinds(items):
    return [item["kind"] for item in items]


def ago(days):
    return datetime.now() - timedelta(days=days)


def write(home, *rows):
    home.mkdir(exist_ok=True)
    (home / "notes.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))


def test_notes_that_differ_in_one_part_of_a_compound_conflict(queue, remember):
    for mode in ("Auto", "Manual"):
        remember(f"{mode}-commit is the default strategy")
    assert kinds(queue()) == ["conflict"]


def test_keeping_a_stale_note_ties_it_anew(cli, queue, notes, remember, shop):
    remember("The rate is flat", about="tax.py")
    assert queue() == []
    (shop / "tax.py").write_text("RATE = 1\n")
    assert "tax.py has changed" in cli("review", typed="k\n").out
    assert queue() == [] and [note["author"] for note in notes()] == ["person"]
    (shop / "tax.py").write_text("RATE = 22\n")
    assert kinds(queue()) == ["stale"]


def test_a_dismissal_lasts_until_the_symbol_changes_again(cli, queue, remember, shop):
    remember("The rate is flat", about="rate")
    code = "def rate(country):\n    return 10\n"
    (shop / "tax.py").write_text(code)
    assert "stale" in cli("review", typed="dismiss\n").out
    (shop / "tax.py").write_text(code + "\n\nOTHER = 1\n")
    assert queue() == []
    (shop / "tax.py").write_text(code.replace("10", "200"))
    assert kinds(queue()) == ["stale"]


def test_keeping_moves_a_link_to_the_successor(cli, queue, notes, remember):
    base = remember("We deploy on Debian")["note"]["id"]
    remember("Packages come from apt", links=f"depends:{base}")
    new = remember("Servers run Ubuntu now", replaces=base)["note"]["id"]
    assert kinds(queue()) == ["stale"]
    cli("review", typed="k\n")
    assert queue() == [] and notes()[0]["links"] == [f"depends:{new}"]


@pytest.mark.parametrize(
    ("typed", "ports", "left"),
    [
        ("k\n", ["81", "80"], 0),
        ("1\n", ["81"], 0),
        ("2\r\n", ["80"], 0),
        ("r\nThe shop listens on port 82\n", ["82"], 0),
        ("r\n\ns\n", ["81", "80"], 1),
        ("q\n", ["81", "80"], 1),
        ("", ["81", "80"], 1),
    ],
)
def test_the_answers_to_a_conflict(cli, queue, notes, pair, typed, ports, left):
    cli("review", typed=typed)
    assert [note["text"][-2:] for note in notes()] == ports
    assert len(queue()) == left


def test_a_wrong_answer_changes_nothing(cli, queue, home, pair):
    assert "no answer here" in cli("review", typed="forget\n1\n", status=1).err
    (item,) = queue()
    with Engine(home) as engine:
        context = engine.context(calls.person())
        for name, action, said in [
            (item["id"], "forget", "Say which"),
            (item["id"], "replace", "empty"),
            (item["id"], "erase", "takes keep"),
            ("nonsense", "keep", "No item"),
        ]:
            with pytest.raises(MemoError, match=said):
                act(context.note_writer, name, action)
    assert queue() == [item]


def test_a_kept_pair_returns_only_with_other_words(cli, queue, remember, pair, home):
    cli("review", typed="k\n")
    assert "shop" not in (home / "dismissed.txt").read_text()
    same = remember("The shop listens on port 81", replaces=pair[1])["note"]["id"]
    assert queue() == []
    remember("The shop listens on port 99", replaces=same)
    assert kinds(queue()) == ["conflict"]


def test_rivals_and_declared_conflicts(cli, queue, home):
    write(
        home,
        {"id": "a", "text": "Tabs"},
        {"id": "b", "text": "Spaces", "replaces": "a"},
        {"id": "c", "text": "Whatever the formatter does", "replaces": "a", "rival": True},
        {"id": "d", "text": "Ship on Fridays"},
        {"id": "e", "text": "Weekends stay quiet", "links": ["conflicts:d"]},
    )
    assert [[note["id"] for note in item["notes"]] for item in queue()] == [["b", "c"], ["d", "e"]]
    cli("review", typed="r\nTwo columns\n2\n")
    assert queue() == []


def test_expired_unused_and_much_used_notes(cli, queue, notes, remember, search):
    remember("Freeze until the audit", expires="1d", now=ago(5))
    remember("Staging has its own queue", now=ago(200))
    remember("Invoices are numbered yearly", now=ago(200))
    for _ in range(5):
        search("invoices")
    assert kinds(queue()) == ["expired", "confirm", "unused"]
    assert cli("review", typed="k\nk\nk\n").out.endswith("Nothing to review.\n")
    authors = {note["text"].split()[0]: note["author"] for note in notes()}
    assert authors == {"Freeze": "person", "Invoices": "person", "Staging": "agent"}


def test_nothing_is_saved_while_paused(cli, queue, remember):
    remember("Freeze until the audit", expires="1d", now=ago(5))
    cli("pause")
    assert "paused" in cli("review", typed="k\n", status=1).err
    assert kinds(queue()) == ["expired"]


def test_a_returning_error_becomes_a_note_with_evidence(cli, queue, notes, shop):
    def work(day):
        log = Working(f"day{day}", shop, hours_ago=24 * day).turn("Lint it", "I will.")
        log.fail("ruff check", f"{RULE.format(day)}\n[lint] ERROR task failed")
        log.fail("cat x", f"cat: /srv/file{'abcde'[day]}: No such file or directory")
        log.change("tax.py", "", "RATE = 1\n").shell("ruff check", "ok").assistant("Done.")

    work(4)
    work(3)
    assert queue() == []
    work(2)
    (item,) = queue()
    assert item["error"]["text"] == RULE.format(2) and item["error"]["fix"]["files"] == ["tax.py"]
    cli("review", typed="r\nAlways raise from the cause\n")
    assert notes()[0]["evidence"] == item["error"]["evidence"]
    work(1)
    assert queue() == []


def test_a_dismissal_without_witnesses_outlasts_a_move(cli, queue, shop, home, monkeypatch):
    for day in (2, 3, 4):
        log = Working(f"day{day}", shop, hours_ago=24 * day).turn("Lint it", "I will.")
        log.fail("ruff check", RULE.format(day))
    (item,) = queue()
    (home / "dismissed.txt").write_text(f"{item['id']}\n")
    git(shop, "remote", "add", "origin", "https://a.invalid/shop")
    assert queue() == []
    monkeypatch.chdir(moved := shop.rename(shop.with_name("store")))
    cli("relink", shop, moved, "--yes")
    assert queue() == []
    (home / "dismissed.txt").unlink()
    assert kinds(queue()) == ["error"]


def test_comparisons_are_linear_in_the_notes(queue, home, monkeypatch):
    write(home, *({"text": f"The shop listens on port {n}", "about": "shop"} for n in range(500)))
    compared = []
    monkeypatch.setattr(conflicts, "_linked", lambda *pair: compared.append(pair))
    assert len(queue()) == 20
    assert 499 <= len(compared) <= 500 * 8


def test_dismissals_are_restored_in_another_home(cli, queue, pair, home, tmp_path):
    (item,) = queue()
    cli("review", typed="k\n")
    other = Dismissals(Home(tmp_path / "other"))
    restorer = other.restorer(None)
    for record in Dismissals(Home(home)).export({}):
        restorer.take(record)
    restorer.finish()
    assert other.read() == {item["id"]}


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_one_key_on_a_terminal(notes, pair):
    import termios

    ours, theirs = os.openpty()
    before = termios.tcgetattr(theirs)
    command = [sys.executable, "-m", "memo_plugin", "review"]
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE) as process:
        try:
            shown = b""
            while b"quit" not in shown and (more := process.stdout.read1()):
                shown += more
            os.write(ours, b"1")
            assert process.wait(30) == 0
        finally:
            process.kill()
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)
    assert [note["id"] for note in notes()] == pair[1:]


@pytest.mark.parametrize("typed", ["1\n", "r\nThe shop listens on port 82\n"])
def test_a_note_that_review_hides_leaves_the_vault_at_once(cli, home, pair, tmp_path, typed):
    vault = tmp_path / "vault"
    (home / "config.toml").write_text(f"vault = '{vault}'")

    def pages():
        return "".join(page.read_text() for page in vault.rglob("*.md"))

    cli("sync")
    assert "port 80" in pages()
    cli("review", typed=typed)
    assert "port 80" not in pages() and "The shop listens" in pages()
