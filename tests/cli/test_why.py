import pytest

from tests import working


@pytest.fixture
def nested(shop, monkeypatch):
    (shop / "src").mkdir()
    log = working.Working("one", shop).turn("Books need the reduced rate")
    log.change("src/books.py", "", f"def rate(country):\n{working.LINE}\n").commit("Add books")
    monkeypatch.chdir(shop)
    return shop


def test_a_bare_name_will_do_if_it_is_one_files(cli, nested):
    for what in ("books.py", "books.py:2", "src/books.py:2"):
        assert "Books need the reduced rate" in cli("why", what).out
    (nested / "lib").mkdir()
    (nested / "lib/books.py").write_text("pass\n")
    for what in ("books.py", "books.py:2"):
        assert "lib/books.py, src/books.py" in cli("why", what, status=1).err


def test_a_line_has_its_notes_and_no_word_of_its_callers(cli, nested):
    calls = "".join(f"def caller_{n}():\n    rate({n})\n" for n in range(300))
    (nested / "src/calls.py").write_text(f"from books import rate\n{calls}")
    cli("remember", "--about", "src/books.py::rate", "Rates come from the tax office")
    shown = cli("why", "src/books.py:2")
    assert "Rates come from the tax office" in shown.out and shown.err == ""
