"""Whether a command passed or failed, from its status, its syntax and its output.

Agents pipe their builds through ``tail`` or ``grep``, and the status is then the filter's. So the
output decides, and where it shows neither a failure nor a pass the result is unknown.
"""

import re
from functools import cache
from typing import Literal, NamedTuple

from memo_plugin.text import shell
from memo_plugin.text.invocations import Purpose, invocation
from memo_plugin.text.patterns import lazy

Verdict = Literal["passed", "failed", "unknown"]

_LINE_CHARS = 300
#: What a task runner, a monorepo tool or Compose puts before each line.
_LABEL = lazy(
    r"^(?:\[(?!ERROR|INFO|WARN|warn|error|FAIL)[\w:.@/-]+\] |[\w@/.-]+[ :](?:test|build|lint): "
    r"|[\w.-]+ +\| (?=\S))?\s*"
)
#: How a tool ends when it has failed.
_SUMMARIES = (
    r"(?:=+ )?(?:\d+ \w+, )*[1-9]\d* (?:failed"
    r"|errors?)(?:, \d+ \w+)*(?: in \d.*| \(.*\))?$",  # pytest
    r"FAILED \((?:failures|errors)=|Found [1-9]\d* errors?\b(?!.* 0 remaining)",  # unittest, mypy
    r".*\.{3}Failed$|\d+ files? would be reformatted",  # pre-commit, black
    r"(?:Tests?|Test Suites|Test Files|Tasks):? .*\b[1-9]\d* failed"
    r"|[1-9]\d* failing$",  # jest, mocha
    r"[#ℹ] fail [1-9]|✖ \d+ problems? \([1-9]|\[warn\] Code style issues",  # node, eslint, prettier
    r"npm (?:ERR!|error) |ELIFECYCLE|ERR_PNPM_|error Command failed|error during build",
    r"Failed to compile|ERROR +(?:task failed|run failed)|error: [Rr]ecipe .* failed",
    r"test result: FAILED|error: (?:could not compile|test failed|aborting due)",  # cargo
    r"FAIL(?:$|\s+\S+\s+(?:[\d.]+s|\[\w+ failed\]))|[1-9]\d* issues?:$",  # Go
    r"(?:\[\w+\] )?BUILD FAIL(?:URE|ED)|FAILURE: Build failed|FAILURES!!!",  # Maven, Gradle, JUnit
    r"Build FAILED|Build failed with|Failed! +- Failed:"
    r"|Test Run Failed|[1-9]\d* Error\(s\)",  # .NET
    r"\*\* [A-Z ]+ FAILED \*\*|Executed \d+ tests?, with .*\b[1-9]\d* failure|✘ Test run",  # Swift
    r"\d+ (?:examples?|runs|tests?), .*\b[1-9]\d* (?:failures?|errors?)\b",  # RSpec, Minitest
    r"\d+ files? inspected, [1-9]\d* offenses? detected$|rake aborted!",
    r"g?make(?:\[\d+\])?: \*\*\* (?!.*\(ignored\))|ninja: build stopped",
    r"\d+% tests passed, [1-9]|The following tests FAILED|-- Configuring incomplete",  # CMake
)
#: How a tool states one error. A program that passes may print such a line too.
_ERRORS = (
    r"--- FAIL|FAIL(?:ED)?\b|ERROR(?::| \S+\.py| collecting)"
    r"|E {3}|not ok \d|[●✕✗×✖✘] (?![ /(]|Console|\d+ prob)",
    r"test \S+ \.\.\. FAILED|\S+ FAILED\b|Failed \S+ \["
    r"|rspec \./|Failure/Error:|\d+\) (?:Failure|Error):",
    r"Traceback \(most|panic: |thread '.*panicked at|Exception in thread|Unhandled exception",
    r"(?:[\w.]+\.)?[A-Z]\w*(?:Error|Exception)(?: \[\w+\])?: |Error(?: \[\w+\])?: |.*\(\w+Error\)$",
    r"(?:fatal(?: error)?|error)(?:\[\w+\])?: |\[ERROR\] |e: \S+\.kts?|CMake Error|Diff in \S+:\d",
    r"\S.*?(?:[:(]\d+(?:[:,]\d+)*\)?| ): (?:fatal )?error\b|\S+ - error[ :]|error (?:TS|CS|MSB)\d",
    r"(?:vet: )?\S+\.go:\d+:\d+: |\S+\.pyi?:\d+:\d+: [A-Z]+\d|\S+\.rb:\d+:\d+: [CWEF]: ",
    r"\d+:\d+ +error |[1-9]\d* errors?(?: generated\.)?$"
    r"|Would reformat|[\w.-]+: (?:fatal )?error: ",
    r".*: (?:command not found|undefined reference to )|\S*sh: (?:\d+: )?\S+: not found$",
    r".*is not recognized as (?:an internal|the name|a name)"
    r"|\S*python[\d.]*: (?:No module|can't open)",
    r"\[warn\] \S+\.\w+$|unformatted: ",
    r"Node\.js v\d+\.|at \S+ \(\S+:\d+:\d+\)$",  # the end of a stack trace
    r"Segmentation fault|.*\(core dumped\)|! \[(?:remote )?rejected\]"
    r"|CONFLICT \(|husky - .* (?:fail|exit)",
)
_BUILT = r"(?:\[INFO\] )?BUILD SUCCESS"
#: How a tool ends when everything has passed. One check's word says nothing of another check.
_PASSES: dict[Purpose, tuple[str, ...]] = {
    "test": (
        r"(?:=+ )?[1-9]\d* passed\b|OK(?: \(.*\))?$|[#ℹ] fail 0|100% tests passed",
        r"(?:Tests?|Test Suites|Test Files):? .*\b[1-9]\d* passed|Test Run Successful",
        r"[1-9]\d* (?:examples?|runs|tests?), (?:\d+ assertions, )?0 failures",
        r"\*\* TEST SUCCEEDED \*\*|✔ Test run with",
        _BUILT,
    ),
    "lint": (
        r"Success: no issues|All checks passed|0 errors, \d+ warnings|.* no offenses detected",
        r"\d+ files? (?:already formatted|would be left unchanged)|All matched files use",
        r"✖ \d+ problems? \(0 errors|0 issues\.|✔ No ESLint warnings",
        _BUILT,
    ),
    "build": (r"Build succeeded|0 Error\(s\)|\*\* BUILD SUCCEEDED \*\*", _BUILT),
    "format": (r"\d+ files? (?:reformatted|left unchanged)",),
    "other": (r"Successfully installed |(?:added \d+ packages?|up to date)\b.* in \d",),
}
# A script may run tests under any name.
_PASSES["other"] += _PASSES["test"]
_COMPILED = r"Finished .* target\(s\)"
#: How a tool ends one package or stage, after which another may still fail.
_STAGES: dict[Purpose, tuple[str, ...]] = {
    "test": (
        r"ok\s+\S+\s+(?:[\d.]+s|\(cached\))|PASS$|test result: ok\. [1-9]|[1-9]\d* passing\b",
        r"Passed! +- Failed: +0|Executed [1-9]\d* tests?, with 0 failures",
    ),
    "lint": (r".*\.{3}Passed$", _COMPILED),
    "build": (
        r"Build complete!|\[100%\] Built target|✓ built in|.*[cC]ompiled successfully",
        r". +\((?:Static|Dynamic)\) ",
        _COMPILED,
    ),
}
#: Compilers, whose every error has that word in it.
_COMPILER = r"gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?|rustc|javac|swiftc"
#: A host's mark on output whose end it did not keep.
_CUT = r"(?i)(?:\[(?:\.\.\.|…)\]|truncated\W*)$"
#: Programs that say so on their last lines whenever they fail.
_ANNOUNCING = frozenset({"make", "just", "mise", "pnpm", "ninja", "mvn", "gradle"})
#: Programs that show the output of others, whose errors are not their own.
_RELAYING = (
    r"(?:gh|glab|curl|wget|journalctl|sqlite3|xargs|git (?:stash )?show)\b|\w+(?: compose)? logs\b"
)
_ALARM = r"(?i)\b(?:errors?|fail\w*|fatal|abort\w*|killed|terminated|denied|not found|no such)\b"
#: A runner's echo of the script that it starts, and a host's own remarks.
_ECHO = r"[>$] |Shell cwd was reset|\(\w+ completed with no output\)|-{3,}$|={3,}"


class _Printed(NamedTuple):
    """A command's output: its lines that have text, and the number of all."""

    lines: list[str]
    rows: int
    #: Without one, a host that shows no output may simply not have recorded it.
    has_status: bool


def _lines(output: str) -> list[str]:
    rows = (
        (row if len(row) < _LINE_CHARS else row[:_LINE_CHARS] + row[-20:]).rstrip()
        for row in output.split("\n")
    )
    return [unlabelled(row) for row in rows if row]


def unlabelled(line: str) -> str:
    return _LABEL.sub("", line, count=1)


def _shows(patterns: tuple[str, ...], lines: list[str]) -> bool:
    return any(map(_compiled(patterns).match, lines))


@cache  # on first use, since every search starts a process
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


def reports_failure(output: str) -> bool:
    """Whether output says that something failed, whatever status a pipe then gave."""
    return _shows(_SUMMARIES + _ERRORS, _lines(output))


def states_error(line: str) -> bool:
    return _shows(_ERRORS, [line])


def is_summary(line: str) -> bool:
    return _shows(_SUMMARIES, [line])


def verdict(command: str, output: str, exit: int | None) -> Verdict:
    parts = [part for part in shell.parts(command) if part.then != ")"]
    doing = [at for at, part in enumerate(parts) if not part.only_looks]
    if not doing:
        return "unknown" if exit is None else "failed" if exit else "passed"
    # A search that finds nothing has the status 1, whatever came before it.
    if exit and not (exit == 1 and re.match(r"e?grep |rg ", parts[-1].text)):
        return "failed"
    calls = {at: invocation(parts[at]) for at in doing}
    checks = [at for at in doing if calls[at].is_check]
    if exit == 0 and not checks and parts[doing[-1]].decides:
        return "passed"
    lines = _lines(output)
    judged = {*checks, doing[-1]}
    told = {
        at: _told_status(parts, at, lines) for at in judged if exit != 0 or not parts[at].decides
    }
    if any(told.values()):
        return "failed"
    if not (hidden := [at for at, status in told.items() if status is None]):
        # A script may swallow the status of the runner that it starts.
        return "failed" if _shows(_SUMMARIES, lines[-10:] if checks else []) else "passed"
    own = [at for at in hidden if not re.match(_RELAYING, parts[at].text)]
    if own and _shows_failure(lines, [calls[at].purpose for at in own], exit):
        return "failed"
    purposes = [calls[at].purpose for at in checks]
    printed = _Printed(lines, output.count("\n") + 1, has_status=exit is not None)
    passed = all(
        _shows_pass(parts, at, printed, alone=purposes.count(calls[at].purpose) < 2)
        for at in hidden
        if at in checks or not checks
    )
    return "passed" if passed else "unknown"


def _shows_failure(lines: list[str], purposes: list[Purpose], exit: int | None) -> bool:
    if _shows(_SUMMARIES, lines) or (exit and any(re.search(_ALARM, line) for line in lines)):
        return True
    # Errors before a summary that all tests passed are those that the tests provoked.
    summaries = (at for at, line in enumerate(lines) if _shows(_PASSES["test"], [line]))
    return _shows(_ERRORS, lines[max(summaries, default=0) if purposes == ["test"] else 0 :])


def _told_status(parts: list[shell.Part], at: int, lines: list[str]) -> int | None:
    """The status of a part, if the command printed it: by ``echo $?``, or by ``&& echo OK``."""
    end = _end_of_pipe(parts, at)
    if end + 1 == len(parts) or parts[end + 1].words[:1] != ("echo",):
        return None
    said = " ".join(parts[end + 1].words[1:]).strip()
    status = r"\$\{PIPESTATUS\[0\]\}" + (r"|\$\?" if end == at else "")
    if len(around := re.split(status, said)) == 2:
        printed = re.compile(r"(\d{1,3})".join(map(re.escape, around)))
        return next((int(one[1]) for one in map(printed.fullmatch, reversed(lines)) if one), None)
    if end == at and parts[at].then == "&&" and parts[end + 1].then == "||" and said not in lines:
        otherwise = [" ".join(one.words[1:]) for one in parts[end + 2 : end + 3]]
        return 1 if set(otherwise) & set(lines) and invocation(parts[at]).is_check else None
    if end != at or said not in lines:
        return None
    if parts[at].then == "||":  # after any other command, it answers a question
        return 1 if invocation(parts[at]).is_check else None
    return 0 if parts[at].then == "&&" else None


def _end_of_pipe(parts: list[shell.Part], at: int) -> int:
    while parts[at].is_piped and at + 1 < len(parts):
        at += 1
    return at


def _shows_pass(parts: list[shell.Part], at: int, printed: _Printed, *, alone: bool) -> bool:
    """Whether output without an error would have had one, had this part failed."""
    part, filters = parts[at], parts[at + 1 : _end_of_pipe(parts, at) + 1]
    call, lines = invocation(part), printed.lines
    if part.then == "&" or "/dev/null" in part.redirections.replace("2>/dev/null", ""):
        return False
    if alone and _shows(_PASSES[call.purpose], lines):
        return True
    is_cut = bool(lines and re.search(_CUT, printed.lines[-1]))
    if is_cut or re.search(r">(?!&)", part.redirections) or part.words[0].endswith("timeout"):
        return False
    is_sifted = bool(filters and re.match(r"(?:e?grep|rg) (?!-v).*FAIL", filters[0].text))
    if not all(_keeps_end(one, printed) for one in filters[is_sifted:]):
        return False
    if _shows(_STAGES.get(call.purpose, ()) + _PASSES[call.purpose], lines):
        return True
    if is_sifted or not (printed.has_status and call.is_check):
        return False
    if any(re.search(_ALARM, line) for line in lines):
        return False
    is_silent = call.purpose != "test" and all(re.match(_ECHO, line) for line in lines)
    if is_silent or re.fullmatch(_COMPILER, call.program):
        return all(_keeps_all(one, printed) for one in filters)
    return call.program in _ANNOUNCING and bool(lines)


def _keeps_end(filter: shell.Part, printed: _Printed) -> bool:
    is_tail = re.match(r"(?i)tail\b|select\S* -last", filter.text)
    return bool(is_tail) or _keeps_all(filter, printed)


def _keeps_all(filter: shell.Part, printed: _Printed) -> bool:
    """``head`` and ``tail`` do if they had room to spare, also for lines that a host trims."""
    if re.match(r"(?i)(?:tee|cat|out-string)\b", filter.text):
        return True
    limit = re.fullmatch(r"(?i)(?:head|tail|select\S* -(?:fir|la)st)(?: -n)? ?-?(\d*)", filter.text)
    return bool(limit and printed.rows + 2 < int(limit[1] or 10))
