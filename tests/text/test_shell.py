"""What a command does, whose status it gives, and what it commits."""

import random

import pytest

from memo_plugin.text import commits, shell
from memo_plugin.text.commits import Commit


@pytest.mark.parametrize(
    ("command", "steps"),
    [
        ("cd web && CI=1 npm test 2>&1 | tail -5", ["CI=1 npm test"]),
        ("(cd web; npm ci) && { make lint; } >/dev/null", ["npm ci", "make lint"]),
        ("for f in a b; do\n  # each one\n  ruff $f\ndone", ["ruff $f"]),
        ("if [ -f x ]; then make; else echo no; fi", ["make"]),
        ("make \\\n  test &\nsleep 1", ["make test"]),
        ("pytest -k 'a; b' -m \"c | d\"", ["pytest -k 'a; b' -m \"c | d\""]),
        ("grep -rn '->' src | wc -l", []),
        ("ls && echo a > b", ["echo a > b"]),
        ("cat <<EOF\nmake; it's\nEOF", []),
        ("python <<'E' && make\nimport a; b\nE\nls", ["python << 'E' import a; b", "make"]),
        ("kill $(lsof -t | head -1; true)", ["kill $(lsof -t | head -1; true)"]),
        ('cd "$(git rev-parse --show-toplevel)"; echo "$(make a; make b)"', ["make a", "make b"]),
        ("cat <(make plan) `make list`", ["make plan", "make list"]),
        ("echo {🚀} && make 部署", ["make 部署"]),
        ('node -e "one; two\nthree', ['node -e "one; two three']),
        ("gh pr create -b \"$(cat <<'E'\na | b", ["gh pr create -b \"$(cat <<'E' a | b"]),
        (r".\build.ps1 -Release; dotnet test", [r".\build.ps1 -Release", "dotnet test"]),
    ],
)
def test_steps(command, steps):
    assert list(shell.steps(command)) == steps


@pytest.mark.parametrize(
    "command", ["make | tail", "make || true", "make; ls", "make\nls", "(make; ls)", "! make"]
)
def test_a_later_part_may_hide_the_status(command):
    assert not shell.parts(command)[0].decides


@pytest.mark.parametrize(
    "command",
    ["cd a && (make && ls)", "make 'a;b' $(ls | head)", "# a\nmake;", "python <<E\na; b\nE"],
)
def test_the_status_is_the_commands_own(command):
    assert all(part.decides for part in shell.parts(command) if part.then != ")")


@pytest.mark.parametrize(
    ("command", "messages"),
    [
        ("git add . && git -C a -c b=c commit -qam 'One' -m Two\\ words", ["One\n\nTwo words"]),
        ('git commit --message="Say \\"a\\" in \\`b\\`"', ['Say "a" in `b`']),
        ("git commit -m 'It'\\''s done'; git commit -m$'A\\n\\nB'", ["It's done", "A\n\nB"]),
        ("git commit -m \"$(cat <<'EOF'\nIt's (a\n\nB && c\nEOF\n)\" && ls", ["It's (a\n\nB && c"]),
        ("git commit -F - <<EOF | tail\n部署\n\nEOF files\nEOF", ["部署\n\nEOF files"]),
        ("(cd a; out=$(HUSKY=0 /bin/git commit -m One))", ["One"]),
        ("bash -lc \"git commit -m 'One'\"", ["One"]),
        ('git commit -m "$(./describe)"', []),
        ("cat > a.sh <<EOF\ngit commit -m One\nEOF", []),
        ("echo git commit -m One; gh pr edit -b 'run git commit -m One'", []),
    ],
)
def test_a_quiet_commit_is_known_by_its_command(command, messages):
    assert commits.made(command, "", 0) == [Commit(None, message) for message in messages]
    assert commits.made(command, "", 1) == []


def test_a_reported_commit_has_its_hash_and_its_whole_message():
    found = commits.made("git commit -m One -m Two", "[main (root-commit) 1a2b3c4] One\n", 0)
    assert found == [Commit("1a2b3c4", "One\n\nTwo")]


def test_broken_or_deep_syntax_hides_no_earlier_step():
    pieces = [*"\"'`(){}|&;<>\\\n $#🚀\ud800\0", "<<E", "\nE\n", "$(", "git commit -m ", "do ", "a"]
    chance = random.Random(1)
    endings = ["".join(chance.choices(pieces, k=chance.randrange(30))) for _ in range(300)]
    for ending in [*endings, "a && " * 3000, "echo $(" * 1500 + ")" * 1500, "cat <<E " * 400]:
        command = f"git commit -m One\nls\n{ending}"
        assert shell.steps(command)[0] == "git commit -m One"
        assert commits.made(command, "", 0)[0] == Commit(None, "One")
