"""A commit is known only if it was made, and with its hash wherever the output shows it."""

import pytest

from memo_plugin.text.commits import Commit, made

QUIET, LONG = 'git commit -q -m "Add x"', "1a2b3c4" + "d" * 33


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ('git commit -m "Add x" | tail', "mypy.......Failed"),
        ('git commit -m "Add x" | tail', "the hook dislikes this"),
        (f"{QUIET}; git log --oneline -1", "the hook dislikes this\n9f8e7d6 Older"),
        (f"{QUIET} || true", "nothing to commit, working tree clean"),
        (f"{QUIET} >/dev/null 2>&1 || true", ""),
        (f"{QUIET} 2>&1 | grep zebra; true", ""),
        (f"{QUIET} --dry-run", ""),
    ],
)
def test_a_refused_or_unseen_commit_is_none(command, output):
    assert made(command, output, 0) == []


@pytest.mark.parametrize(
    ("rest", "output", "exit", "name"),
    [
        ("&& git log --oneline -2", "1a2b3c4 (HEAD -> main) Add x\n9f8e7d6 Older", 0, "1a2b3c4"),
        ("; git log --oneline | head -1", "1a2b3c4 Add x", 0, "1a2b3c4"),
        ("&& git show --stat", f"commit {LONG}\nAuthor: A\nDate:   Now\n\n    Add x", 0, LONG),
        ("&& git rev-parse --short HEAD", "1a2b3c4", 0, "1a2b3c4"),
        ("&& git push", "To host:a.git\n   9f8e7d6..1a2b3c4  main -> main", 0, "1a2b3c4"),
        ("&& git push", "To host:a.git\n ! [rejected] main -> main (fetch first)", 1, None),
        ("&& git pull -r && git rev-parse HEAD", LONG, 0, None),
        ("&& git log --oneline -1 main", "9f8e7d6 Older", 0, None),
    ],
)
def test_a_later_part_may_show_the_hash(rest, output, exit, name):
    assert made(f"{QUIET} {rest}", output, exit) == [Commit(name, "Add x")]


def test_the_end_of_a_report_shows_a_commit():
    found = made('git commit -m "Add x" | tail -1', " create mode 100644 x", 0)
    assert found == [Commit(None, "Add x")]
