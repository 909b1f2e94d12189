"""What is particular to a failure, apart from the words that its tool prints for every one."""

import re
from typing import NamedTuple

from memo_plugin.text import failures, verdicts
from memo_plugin.text.patterns import lazy

_LINE_CHARS = 400
#: The cause comes first, and later errors follow from it.
_FIRST_ERRORS = 3
#: Where no error has a name, this share of the details must be the same.
_MOST_DETAILS = 0.8
#: How each test runner names a test that failed.
_TEST = lazy(
    r"--- FAIL: (\S+)|(?:FAILED|ERROR) (\S+::\S+)|_{3,} (\S+) _{3,}|(?:FAIL|ERROR): (\w+ \(.*\))"
    r"|[●✕✗×✖] (?!Console|Test suite failed|\d+ problem|failing tests)(.+?)(?: \(?[\d.]+ ?m?s\)?)?$"
    r"|FAIL +(\S+ > .+)|not ok \d+ - (.+)|\d+\) (?!Failure:|Error:)(.+)|rspec \S+ # (.+)"
    r"|test (\S+) \.\.\. FAILED|---- (\S+) stdout"
    r"|thread '(?!main)(\S+)'.* panicked|(\S+ > .+) FAILED"
    r"|Failed (\S+) \[|Test [Cc]ase '(.+)' failed|(\w+#test\w+)|\[ERROR\] +(\w+\.\w+):\d"
    r"|\d+ - (\S+) \(Failed\)"
)
#: A comparison that failed says nothing without its test.
_ASSERTION = lazy(
    r"(?i)(?:E +|>\s+|Error: +|[\w.]+\.(?=Assert))?(?:assert"
    r"|expect|received|actual|got:|left:|right:"
    r"|not equal|should be|failure/error|received unexpected error)"
)
#: Logging, advice, stack frames, quoted source, and a runner's word that something went wrong.
_BOILERPLATE = lazy(
    r"\d{4}[/-]\d\d[/-]\d\d|.*\b(?:INFO|DEBUG|WARN|PASS|RUN)\b"
    r"|(?i:(?:\S+ )?(?:hint|note|help|warning)\b)"
    r"|at |File \"|from \S+:\d|Traceback |Error Trace:"
    r"|-->|[\d >]*\||[$>✓=#]|ok\s|test .* ok$|raise |throw "
    r"|FAIL\b|Command (?:timed out|failed|was)"
    r"|[Ee]xit (?:code|status)|For more information|Some errors have"
    r"|npm (?:ERR!|error)$|\d+\) (?:Failure|Error):|\d+: |Node\.js v|⎯|❯"
    r"|CONFLICT \(|Automatic merge failed|error: could not apply"  # of one day's branches
    r"|npm (?:ERR!|error) (?:code|errno|path|command"
    r"|A complete|Lifecycle|workspace|location|To see)"
    r"|(?:\S+ )?(?:ERROR +task failed|ELIFECYCLE)|.*(?:exited with|non-zero exit|returned \d+ exit)"
    r"|error: (?:could not compile|test failed|failed to push)"
    r"|\[ERROR\] (?:$|To see|Re-run|For more|->)"
)
#: What differs between two runs with one error: positions, durations, addresses and times.
_PASSING = lazy(
    r"(?<=[A-Za-z])(?::\d+){2}|(?<=\.[a-z]{2}):\d+"
    r"|(?<=\.[a-z]):\d+|\(\d+,\d+\)|^\d+:\d+ |\bline \d+"
    r"|\b[\d.]+ ?m?s\b|\b0x[0-9a-f]+|\b(?=[a-f]*\d)[0-9a-f]{7,}\b"
)
_FOLDERS = lazy(r"(?<![\w@.:/-])(?:[A-Za-z]:|~)?[/\\](?:[^\s/\\'\"`]+[/\\])+|(?<![\w.])\./")
_FILE = lazy(r"([\w-]+\.[A-Za-z]{1,5})(?:[:(]\d|\", line)")
#: A quoted name, a file, a port, an identifier, or a word that a shell or a compiler did not know.
_NAME = lazy(
    r"['\"`‘][^'\"`’]+['\"`’]|\w\.[a-z]{1,5}\b|:\d{2,5}\b|port \d|[a-z]_[a-z]|\b[a-z]+[A-Z]"
    r"|(?:undefined|not found|named|symbol|--):? \w"
    r"|\w+(?:: command not found|: not found| is not defined)"
)


class Cause(NamedTuple):
    """The tests that failed, the errors that are stated, and the files in which they arose."""

    tests: frozenset[str]
    #: In order, and without what differs from run to run.
    errors: list[str]
    #: The other lines that tell of it, such as the values that a test compared.
    details: frozenset[str]
    asserts: bool
    files: frozenset[str]
    #: As they were printed, the lines that state the errors and name the tests.
    lines: list[str]


def cause(failure: str) -> Cause:
    files, details, asserts = set(), set(), False
    stated: dict[str, str] = {}
    hinted: dict[str, str] = {}
    tests: dict[str, str] = {}
    for row in failure.split("\n"):
        line = verdicts.unlabelled(row[:_LINE_CHARS]).strip()
        files.update(_FILE.findall(line))
        if named := _TEST.match(line):
            tests.setdefault(next(filter(None, named.groups())), row)
            line = line[named.end() :].partition(" - ")[2]
        if _ASSERTION.match(line):
            asserts = True
            details.add(_essence(line))
        elif marked := re.match(r"\| +\^+ (.+)", line):  # a compiler's remark under the source
            details.add(marked[1])
        elif _BOILERPLATE.match(line) or (line[:4] != "npm " and verdicts.is_summary(line)):
            continue
        elif verdicts.states_error(line) or line.startswith("symbol: "):
            stated.setdefault(_essence(line), row)
        elif failures.is_salient(line) and len(failures.words(line)) > 1:
            hinted.setdefault(_essence(line), row)
    errors = stated if stated or tests else hinted
    return Cause(
        frozenset(tests),
        list(errors),
        frozenset({*details, *hinted}),
        asserts,
        frozenset(files),
        [*errors.values(), *tests.values()],
    )


def _essence(line: str) -> str:
    line = re.sub(r"(\.[A-Za-z]{3,5}):\d+(?=:)", r"\1", _PASSING.sub("", line.removeprefix("E  ")))
    return " ".join(_FOLDERS.sub("", line).split())


def is_same(now: Cause, then: Cause, *, same_program: bool) -> bool:
    """Whether a failure repeats another: its first errors with their names, or else its tests."""
    first = now.errors[:_FIRST_ERRORS]
    if not set(first) <= set(then.errors):
        return False
    is_named = any(map(_NAME.search, first))
    is_alike = len(now.details & then.details) >= _MOST_DETAILS * len(now.details)
    if now.tests & then.tests:
        return is_alike or (is_named and not now.asserts)
    if not first or now.asserts:
        return bool(first and is_alike and now.files & then.files and not now.tests)
    if is_named:
        return True
    if now.tests or then.tests or not is_alike:
        return False
    return bool(now.files & then.files) if now.files or then.files else same_program
