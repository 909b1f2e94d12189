"""Which later run is a failure's fix, what it lists, and which failures get it as a hint."""

import sqlite3
from contextlib import closing

import pytest

from memo_plugin.actions import hints, reruns
from memo_plugin.sessions.history import History
from memo_plugin.store import migrations
from memo_plugin.store.home import Home
from tests.working import Working

ERROR = "E   KeyError: 'tariff_zone'"


@pytest.fixture
def log(shop):
    return Working("one", shop).user("Mend it")


@pytest.fixture
def fix(ask):
    def fix(error=ERROR):
        found = ask("search", query=error)["sessions"][0].get("fix")
        still = ask("read", sessionId="one", digest=True)["digest"]["failures"]
        assert bool(still) is not bool(found)
        return found and (found["commands"], found["files"])

    return fix


def test_a_failure_behind_a_pipe_is_found_and_open_until_it_passes(log, fix):
    log.shell("pytest 2>&1 | tail", f"{ERROR}\n1 failed in 0.1s").change("a.py", "", "x = 1")
    assert fix() is None
    log.shell("pytest 2>&1 | tail", "4 passed in 0.1s")
    assert fix() == ([], ["a.py"])


@pytest.mark.parametrize(
    ("failed", "passed"),
    [
        ("pytest t/a.py -x", "timeout 60 uv run python3 -m pytest -q ./t/a.py > log"),
        ("pytest t/a.py::test_b -k zone --tb short", ".venv/bin/pytest t/"),
        ("npm test", "CI=1 npm run test"),
        ("cd web && npm test", "npm --prefix web test"),
        ("npx vitest run a.test.ts", "pnpm test"),
        ("go test ./a -run TestB -count=1", "go test ./..."),
        ("cargo check", "cargo test"),
        ("mvn test -Dtest=FareTest", "./mvnw -q clean test"),
        ("dotnet build 2>&1 | Select-Object -Last 30", "dotnet build"),
        ("bundle exec rspec spec/a_spec.rb", "rspec"),
    ],
)
def test_a_respelled_or_wider_run_is_the_fix(log, fix, failed, passed):
    log.fail(failed, ERROR).change("a.py", "", "x = 1").shell(passed)
    assert fix() == ([], ["a.py"])


@pytest.mark.parametrize(
    ("failed", "later"),
    [
        ("pytest", [("pytest 2>&1 | tail", ERROR)]),
        ("pytest", [('pytest >/dev/null; echo "status $?"', "status 1")]),
        ("pytest", [("pytest | grep zebra", "")]),
        ("pytest", [("pytest -k other", "1 passed")]),
        ("pytest", [("pytest --deselect t/a.py", "1 passed")]),
        ("pytest", [("pytest --collect-only", "")]),
        ("pytest", [("npm test", "")]),
        ("pytest", [("git stash && pytest && git stash pop", "4 passed")]),
        ("pytest", [("git stash", ""), ("pytest", "4 passed"), ("git stash pop", "")]),
        ("pytest", [("git checkout release", ""), ("pytest", "4 passed")]),
        ("cd web && npm test", [("cd api && npm test", "")]),
        ("(cd web && npm test)", [("(cd web && ls); npm test", "")]),
        ("go test -tags e2e ./...", [("go test ./...", "")]),
        ("go test ./a/b", [("go test ./a", "")]),
        ("python fare.py", [("python fare.py; touch done", "")]),
        ("mvn verify", [("mvn verify -DskipTests", "")]),
        ("make lint && make test", [("make lint", "")]),
    ],
)
def test_no_other_run_is_a_fix(log, fix, failed, later):
    log.fail(failed, ERROR).change("a.py", "", "x = 1")
    for command, output in later:
        log.shell(command, output)
    assert fix() is None


@pytest.mark.parametrize(
    ("failed", "error", "passed"),
    [
        ("npm install", "npm error ERESOLVE unable to resolve", "npm install --legacy-peer-deps"),
        ("python fare.py", "bash: python: command not found", "python3 fare.py"),
        ("pytest", "No module named 'fare' was found", "PYTHONPATH=src pytest"),
        ("npm run tests", 'npm error Missing script: "tests"', "npm run test"),
        ("cargo build", "error: could not find `Cargo.toml` in here", "cd core && cargo build"),
    ],
)
def test_a_corrected_command_is_itself_the_fix(log, fix, failed, error, passed):
    log.fail(failed, error).shell("ls").shell(passed)
    assert fix(error) == ([passed], [])


def test_a_forced_push_is_no_correction(ask, log):
    error = "error: failed to push some refs to origin"
    log.fail("git push", error).shell("git push --force")
    assert "fix" not in ask("search", query=error)["sessions"][0]


def test_a_fix_lists_only_what_may_have_mended(log, fix):
    log.fail("pytest", ERROR).shell("pip install wrong").fail("pytest", ERROR)
    log.shell("pip install zonekit && git add -A && git commit -m Zones && git push --force")
    for command in ("pytest t/other.py", "ruff check", "black .", "python -c 'print(1)'"):
        log.shell(command)
    log.shell("gh pr merge").shell("echo a > /tmp/probe").shell("pytest && rm -r build")
    assert fix() == (["pip install zonekit"], [])


def test_of_several_checks_the_one_that_failed_must_pass(log, fix):
    log.fail("make lint && make test", f"{ERROR}\nmake: *** [Makefile:2: lint] Error 1")
    log.change("a.py", "", "x = 1").shell("make lint")
    assert fix() == ([], ["a.py"])


def test_a_commit_from_the_wrong_folder_is_mended_by_the_change_of_folder(log, fix):
    error = "fatal: pathspec 'web/a.ts' did not match any files"
    log.fail("git add web/a.ts && git commit -m A", error)
    log.shell("cd .. && git add web/a.ts && git commit -m A")
    assert fix(error) == (["cd .."], [])


def test_edits_made_after_the_error_had_gone_are_not_its_fix(log, fix):
    log.fail("pytest", ERROR).fail("pytest", "E   OSError: disk 'b' is full")
    log.change("a.py", "", "x = 1").shell("pytest")
    assert fix() == ([], [])


def test_a_heredoc_is_an_edit_made_before_the_rest_of_its_command(log, fix):
    log.fail("cat > a.py <<E\nx = 1\nE\npytest", ERROR).shell("cat > b.py <<E\ny = 2\nE\npytest")
    assert fix() == ([], ["b.py"])


def test_subtests_of_one_name_are_told_apart_by_their_tests(ask, shop):
    for name, hours in (("Rate", 9), ("Cart", 5)):
        Working(name, shop, hours).user("Go").fail("go test", f"--- FAIL: Test{name}/books (0.1s)")
    hits = ask("search", query="--- FAIL: TestRate/books (0.7s)")["sessions"]
    assert [hit["sessionId"] for hit in hits if "error" in hit] == ["Rate"]


def test_another_filter_does_not_show_that_an_error_has_gone(log, fix):
    log.shell("pytest | head", ERROR).shell("pytest | tail", "E   OSError: disk 'b' is full")
    log.change("a.py", "", "x = 1").shell("pytest")
    assert fix() == ([], ["a.py"])


@pytest.mark.parametrize(
    ("error", "step"),
    [("Diff in /a/lib.rs:3: expected less", "cargo fmt"), (ERROR, "./mend-zones")],
)
def test_the_run_that_passed_may_bring_its_own_fix(log, fix, error, step):
    log.fail("make", error).shell(f"git add . && {step} && make")
    assert fix(error) == ([step], [])


def jest(file, test, got):
    return (
        f"FAIL ./{file}.test.js\n  ● {test}\n    expect(received).toBe(expected) // Object.is\n"
        f"    Expected: 1\n    Received: {got}\n      at Object.toBe ({file}.test.js:4:21)\n"
        "Tests:       1 failed, 1 total"
    )


@pytest.mark.parametrize(
    ("error", "same", "other"),
    [
        ("ModuleNotFoundError: No module named '{}'", "yaml", "lxml"),
        ("Error: Cannot find module '{}'", "@a/utils", "@b/utils"),
        ("a.ts(1,5): error TS2304: Cannot find name '{}'.", "zone", "fare"),
        ("Error: listen EADDRINUSE: address already in use :::{}", "3000", "8080"),
        ("FileNotFoundError: No such file or directory: '/srv/{}'", "a.csv", "b.csv"),
        ("A.java:1: error: cannot find symbol\n  symbol:   class {}\n1 error", "Zone", "Fare"),
        ("error[E0308]: mismatched types\n --> src/{}.rs:3:5", "zone", "fare"),
        ("--- FAIL: TestZone (0.00s)\n    a_test.go:9: {}\nFAIL", "wrong zone", "nil map in cache"),
        ("{}", jest("fare", "rounds the fare", 2), jest("stops", "names the stop", 2)),
    ],
)
def test_a_hint_needs_the_same_error(memo, home, log, error, same, other):
    log.fail("make test", error.format(same)).change("a.py", "", "x = 1").shell("make test")
    memo.sync()
    with closing(History(Home(home))) as history, history.archive.reading() as reader:
        moved = error.format(same).replace("(1,5)", "(7,2)").replace("/srv", "/home/b")
        assert hints.find(reader, "make test", moved, lambda _: True).fix.files == ["a.py"]
        assert hints.find(reader, "make test", error.format(other), lambda _: True) is None


@pytest.mark.parametrize(
    "output",
    [
        "[test] ERROR task failed",
        "Command timed out after 2m 0.0s",
        "make: *** Error 2",
        "CONFLICT (content): Merge conflict in a.py",
    ],
)
def test_a_runner_s_boilerplate_gets_no_hint(memo, home, log, output):
    log.fail("make test", output).change("a.py", "", "x = 1").shell("make test")
    memo.sync()
    with closing(History(Home(home))) as history, history.archive.reading() as reader:
        assert hints.find(reader, "make test", output, lambda _: True) is None


@pytest.mark.parametrize("spelling", ["pytest t{}.py", "pytest -k case{}", "python run{}.py"])
def test_a_digest_compares_no_failure_with_every_pass(ask, log, monkeypatch, spelling):
    for number in range(100):
        log.fail(spelling.format(number), ERROR).change("a.py", "", f"x = {number}")
        log.shell(spelling.format(number + 1000))
    log.shell(spelling.format(0))
    compared, covers = [], reruns._covers
    monkeypatch.setattr(reruns, "_covers", lambda *pair: compared.append(pair) or covers(*pair))
    assert ask("read", sessionId="one", digest=True)["digest"]["counts"]["failures"] == 99
    assert 1 <= len(compared) <= 100


def test_a_piped_run_stored_by_an_older_version_is_doubted_until_its_log_is_read(
    memo, home, log, fix
):
    log.fail("pytest", ERROR).change("a.py", "", "x = 1").shell("pytest | tail", "4 passed")
    memo.sync()
    with closing(sqlite3.connect(home / "archive.db")) as connection, connection:
        migrations._doubt_pipes(connection)
        query = "SELECT text FROM actions WHERE masked"
        assert connection.execute(query).fetchall() == [("pytest | tail",)]
    assert fix() == ([], ["a.py"])
