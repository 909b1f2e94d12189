"""A command's result. ``tool_outputs.jsonl`` has what real tools printed, and their status."""

import json
from pathlib import Path

import pytest

from memo_plugin.text import failures
from memo_plugin.text.verdicts import verdict

LINES = Path(__file__).with_name("tool_outputs.jsonl").read_text(encoding="utf-8").splitlines()
REAL = [pytest.param(row, id=f"{row['tool']} {row['exit']}") for row in map(json.loads, LINES)]
#: They run a program, whose silence says nothing.
INTERPRETERS = ("python", "node", "java", "ruby")


@pytest.mark.parametrize("run", REAL)
def test_a_real_tool_s_result_is_known_behind_a_pipe(run):
    passed = "unknown" if run["tool"] in INTERPRETERS else "passed"
    found = verdict(f"{run['command']} 2>&1 | tail -200", failures.window(run["output"]), 0)
    assert found == ("failed" if run["exit"] else passed)


@pytest.mark.parametrize("run", REAL)
def test_no_filter_turns_a_real_result_into_its_opposite(run):
    lines = failures.window(run["output"]).splitlines()
    seen = {"grep zebra": []}
    for count in (1, 2, 3, 5, 10):
        seen |= {f"tail -{count}": lines[-count:], f"head -{count}": lines[:count]}
    found = {
        name: verdict(f"{run['command']} 2>&1 | {name}", "\n".join(kept).strip(), 0)
        for name, kept in seen.items()
    }
    wrong = "passed" if run["exit"] else "failed"
    assert [name for name, result in found.items() if result == wrong] == []


@pytest.mark.parametrize(
    ("command", "failed", "passed"),
    [
        ("xcodebuild test", "** TEST FAILED **", "** TEST SUCCEEDED **"),
        ("swift build", "/a/Fare.swift:3:9: error: cannot find 'zone'", "Build complete! (2.1s)"),
        ("swift test", "Executed 3 tests, with 1 failure", "Executed 3 tests, with 0 failures"),
        ("./gradlew test", "BUILD FAILED in 3s", "BUILD SUCCESSFUL in 3s"),
        ("mvn test", "[ERROR] Tests run: 3, Failures: 1", "[INFO] BUILD SUCCESS"),
        (
            "dotnet test",
            "Failed!  - Failed:     1, Passed: 2",
            "Passed!  - Failed:     0, Passed: 3",
        ),
        ("pre-commit run -a", "mypy.......Failed", "mypy.......Passed"),
        (
            "rubocop",
            "1 file inspected, 2 offenses detected",
            "1 file inspected, no offenses detected",
        ),
        ("next build", "Failed to compile.", "●  (SSG)   as HTML\nƒ  (Dynamic)  on demand"),
    ],
)
def test_the_closing_lines_of_other_tools(command, failed, passed):
    assert verdict(f"{command} | tail -3", failed, 0) == "failed"
    assert verdict(f"{command} | tail -3", passed, 0) == "passed"


@pytest.mark.parametrize(
    ("command", "output", "exit", "expected"),
    [
        ("pytest | grep assert", "E   assert 4 == 3", 0, "failed"),
        ("pytest | grep FAILED", "", 1, "unknown"),
        ("pytest", "1 failed in 0.1s", None, "failed"),
        ("pytest", "3 passed in 0.1s", None, "passed"),
        ("tsc", "", None, "unknown"),
        ('pytest >/dev/null 2>&1; echo "status $?"', "status 1", 0, "failed"),
        ('pytest >/dev/null 2>&1; echo "status $?"', "status 0", 0, "passed"),
        ('pytest | tail -0; echo "status $?"', "status 0", 0, "unknown"),
        ("make >/dev/null && echo fine || echo broken", "fine", 0, "passed"),
        ("make >/dev/null && echo fine || echo broken", "broken", 0, "failed"),
        ("make >log 2>&1; ls", "log", 0, "unknown"),
        ("make >/dev/null 2>&1 || true", "", 0, "unknown"),
        ("tsc 2>/dev/null | head", "", 0, "unknown"),
        ("make &", "", 0, "unknown"),
        ("set -o pipefail; pytest | tail -1", "", 0, "passed"),
        ("cd web; rm -f log; pytest", "", 0, "passed"),
        ("pytest && git log | head", "", 0, "passed"),
        ("(pytest && ls) | head -1", "collecting", 0, "unknown"),
        ("ruff check && pytest | head -2", "All checks passed!\ncollecting", 0, "unknown"),
        ("go test ./... | head -2", "ok  \ta\t0.1s\nok  \tb\t0.1s", 0, "unknown"),
        ("go test ./... | tail", "ok  \ta\t0.1s\nok  [...]", 0, "unknown"),
        ("timeout 5 make | tail", "cc -c a.c", 0, "unknown"),
        ("jest | tail", "Error: provoked\nTests:  3 passed, 3 total", 0, "passed"),
        ("./test.sh", "1 failed, 2 passed in 0.1s", 0, "failed"),
        ("gh run view --log | tail", "1 failed in 0.1s", 0, "unknown"),
        ("cat log | tail", "1 failed in 0.1s", 0, "passed"),
        ("dotnet build | Select-Object -Last 30", "Build FAILED.", 0, "failed"),
        ("bash -lc 'pytest | tail'", "1 failed in 0.1s", 0, "failed"),
    ],
)
def test_the_result_follows_from_syntax_and_output(command, output, exit, expected):
    assert verdict(command, output, exit) == expected
