"""A whole file with its origins."""

import random

import pytest

from memo_plugin import MemoError
from memo_plugin.impact import annotated
from memo_plugin.text.redact import redact
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from tests.working import HOUR, NOW, Working, git, mend


@pytest.fixture
def opened(context):
    return lambda path: annotated.File(context(), path)


def test_every_line_has_the_origin_that_why_gives(opened, ask, shop):
    mend(shop)
    with (shop / "tax.py").open("a") as file:
        file.write("RATES_VERSION = 'bumped by a robot to 2.1'\n")
    git(shop, "commit", "-qam", "Bump the rates", at=NOW - 10 * HOUR + 15_000)
    log = Working("open", shop, 2).user("Add a header")
    log.change("tax.py", "def rate", "# Taxes, by country.\n\n# The buyer's, that is.\ndef rate")
    (shop / "tax.py").write_text((shop / "tax.py").read_text() + "typed_by_hand = True\n")
    runs = as_json(opened("tax.py").origins().runs)
    sessions = [run.get("session", {}).get("sessionId") for run in runs]
    assert [(run["last"], "commit" in run) for run in runs] == [
        (3, False), (4, True), (5, True), (6, True), (7, False)
    ]  # fmt: skip
    assert sessions == ["open", None, "mend", None, None]
    for run, session in zip(runs, sessions, strict=True):
        for line in range(run["first"], run["last"] + 1):
            [why] = ask("impact", path="tax.py", line=line)["origins"]
            assert (why.get("commit"), why["basis"]) == (run.get("commit"), run["basis"])
            assert next((hit["sessionId"] for hit in why["sessions"]), None) == session


def test_repeated_boilerplate_belongs_to_the_session_that_repeated_it(opened, shop):
    guard = "    if country is None:\n        return None\n"
    for hours, name in ((9, "first"), (5, "second")):
        log = Working(name, shop, hours).user(f"Add {name}")
        new = f"def {name}_of_the_rates(country):\n{guard}    return {name}_table[country]\n"
        log.change("tax.py", "def rate(", f"{new}def rate(").commit(f"Add {name}")
    runs = as_json(opened("tax.py").origins().runs)
    assert [(run["last"], run["session"]["sessionId"]) for run in runs[:2]] == [
        (4, "first"),
        (8, "second"),
    ]


def test_an_excluded_folder_s_file_is_refused(opened, memo, shop):
    (shop / "client").mkdir()
    (shop / "client/a.py").write_text("a = 1\n")
    config = memo._engine.home.config
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text(f"excluded_projects = ['{shop / 'client'}']\n")
    with pytest.raises(MemoError, match="is excluded"):
        opened("client/a.py")


def test_hidden_spans_keep_the_lines_after_them_in_place(opened, shop):
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow1x" * 8 + "\n-----END RSA PRIVATE KEY-----"
    text = f"a <private>one\ntwo\nthree</private> b\n{key}\nlast\n"
    (shop / "a.txt").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    lines = opened("a.txt").text().split("\n")
    assert lines[:3] == ["a [private]", "[private]", "[private] b"]
    assert (lines[4], lines[6:]) == ("[redacted]", ["last"])


def test_keeping_lines_hides_the_same_text():
    dice = random.Random(1)
    pieces = ["<private>", "</private>", "\n", "\n", "word ", "other ", "BEGIN ", "END "]
    for _ in range(300):
        text = "".join(dice.choices(pieces, k=14))
        usual, kept = (redact(text, ["(?s)BEGIN.*END"], keep_lines=keep) for keep in (False, True))
        assert kept.count("\n") == text.count("\n")
        assert [kept.count(word) for word in pieces[4:6]] == [usual.count(w) for w in pieces[4:6]]


def test_colouring_changes_no_line():
    text = '\n"""one\ntwo"""\rx = 1\n\n\tif x: pass\n'
    lines = markup.source_lines(text, "a.py")
    shown = ["".join(one if isinstance(one, str) else one[2] for one in line) for line in lines]
    assert shown == text.split("\n")
    assert lines[2][0][1] == {"class": "code-string"}


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("../outside.txt", "is outside"),
        ("out", "is outside"),
        ("id_rsa", "file of secrets"),
        ("alias.txt", "file of secrets"),
        ("built.txt", "is ignored"),
        (".git/config", "is ignored"),
        ("logo.png", "is binary"),
        ("long.txt", "too large"),
        (".", "is a folder"),
        ("none.py", "There is no"),
    ],
)
def test_what_may_not_be_shown_is_refused(opened, shop, path, message):
    for name in ("../outside.txt", "id_rsa", "built.txt", ".gitignore"):
        (shop / name).write_text("built.txt\n")
    (shop / "logo.png").write_bytes(b"PNG\0\0")
    (shop / "long.txt").write_text("a\n" * (annotated.MOST_LINES + 1))
    (shop / "out").symlink_to("../outside.txt")
    (shop / "alias.txt").symlink_to("id_rsa")
    with pytest.raises(MemoError, match=message):
        opened(path)
