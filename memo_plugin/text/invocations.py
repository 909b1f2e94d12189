"""What one part of a command asks of its program, however that is spelled."""

import posixpath
import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from memo_plugin.text import shell
from memo_plugin.text.patterns import lazy

#: The first three are checks: they judge the code, and mend nothing.
Purpose = Literal["test", "lint", "build", "format", "other"]

_VARIABLE = lazy(r"\w+=")
#: What only starts another program, with its own options.
_LAUNCHER = lazy(
    r"(?:\S*/)?(?:g?timeout(?: -\S+)*(?: \d\S*)+|nice(?: -n \d+)?|time|env|sudo|exec|command|nohup"
    r"|(?:npx|bunx|uvx|xvfb-run|stdbuf|xcrun)(?: -\S+)*|(?:python[\d.]*|py)(?:\.exe)?(?: -u)? -m"
    r"|(?:uv|poetry|pipenv|pdm|hatch|rye|pipx) run(?: --(?:with|extra|group|python) \S+| -\S+)*"
    r"|(?:bundle|npm|pnpm|yarn|mise|asdf) (?:exec|dlx|x)(?: --)?) "
)
_ALIASES = {"gradlew": "gradle", "mvnw": "mvn", "py.test": "pytest", "gmake": "make"}
PACKAGE_RUNNERS = frozenset({"npm", "pnpm", "yarn", "bun"})
TASK_RUNNERS = frozenset({"make", "just", "mise", "task", "rake"})
#: Programs whose first word names what they are to do.
_WITH_TASKS = PACKAGE_RUNNERS | TASK_RUNNERS
_WITH_TASKS |= {"go", "cargo", "dotnet", "swift", "mvn", "gradle", "sbt", "deno", "mix", "zig"}
_WITH_TASKS |= {"git", "turbo", "nx", "bazel", "flutter", "dart", "composer", "rails", "ruff"}
_WITH_TASKS |= {"biome", "next", "vite", "ng", "playwright", "meson", "pip", "uv", "docker"}
_PROGRAMS: dict[Purpose, str] = {
    "test": "pytest|unittest|tox|nox|jest|vitest|mocha|ava|rspec|ctest|phpunit|gotestsum|bats",
    "lint": "mypy|pyright|flake8|pylint|eslint|oxlint|stylelint|golangci-lint|staticcheck|rubocop"
    "|shellcheck|swiftlint|ktlint|clang-tidy|cppcheck|pre-commit|ruff|actionlint|phpstan",
    "build": r"(?:vue-)?tsc|gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?|rustc|javac|kotlinc|swiftc|cmake"
    "|ninja|msbuild|xcodebuild|webpack|esbuild",
    "format": "black|isort|prettier|gofmt|gofumpt|goimports|rustfmt|clang-format|swiftformat",
}
_TASKS: dict[Purpose, str] = {
    "format": "fmt|format|fix|spotlessapply",
    "test": "tests?|nextest|specs?|e2e|verify|coverage",
    "lint": "lint|clippy|vet|check|typecheck|analyze",
    "build": "build|compile|assemble|package|all",
}
#: Options that change only how a run is shown or scheduled, first those that take a value.
_COSMETIC_VALUED = lazy(
    r"--?(?:tb|reporter|timeout|count|maxfail|durations|jobs|parallel|message-format|output-format"
    r"|verbosity|logger|console|maxWorkers|test-threads|format|cov-report)|-j"
)
_COSMETIC = lazy(
    r"-(?:[vqxs]+|r[a-zA-Z]|j\d+|B)|--?(?:verbose|quiet|silent|(?:no-?)?colou?r|no-?capture|pretty"
    r"|no-header|bail|failfast|(?:no-)?fail-fast|json|nologo|runInBand|watch(?:All)?|cov|coverage"
    r"|cover|no-cov|no-coverage|stacktrace|info|no-daemon"
    r"|output-on-failure|disable-warnings|noEmit)"
    r"|CI|NO_COLOR|FORCE_COLOR|RUST_BACKTRACE|RUST_LOG|TERM|PYTHONUNBUFFERED"
)
#: Options that leave out some of a check, first those that take a value.
_NARROWING_VALUED = lazy(
    r"-[kmtgep]|-pl|-D(?:it\.)?test"
    r"|--?(?:run|skip|filter|grep|ignore(?:-glob)?|deselect|exclude|tests?"
    r"|package|bin|example|workspace|project|select|disable|test(?:Name|Path)\w+|only-testing\S*)"
)
_NARROWING = lazy(
    r"--?(?:lib|bins|doc|short|lf|last-failed|only\w*|changed|no-verify|exit-zero|passWithNoTests"
    r"|new(?:-from-rev)?|D\S*[sS]kip\S*|(?:skip|only)-testing\S*)"
)
_VALUED = lazy(r"--?(?:tags|features|config|target|manifest-path|configuration|scheme)|-[cDo]")
_FOLDER = lazy(r"-C|--(?:prefix|cwd|dir|directory)")
#: With one of these, a program does not do its work.
_IDLE = lazy(r"--?(?:help|version|dry-run|list\w*|collect-only|co|abort|no-run)|-h")


class Invocation(NamedTuple):
    """A program, and its arguments by what they do to the run."""

    folder: str
    program: str
    #: Its subcommand or script, as ``test`` in ``npm run test``.
    task: str
    purpose: Purpose
    #: The files, packages or tests that it is given. A check with none takes them all.
    targets: tuple[str, ...]
    #: The options that leave some of a check out.
    narrowing: frozenset[str]
    #: The other options and variables that may change its result.
    settings: frozenset[str]

    @property
    def is_check(self) -> bool:
        return self.purpose in ("test", "lint", "build")


def invocation(part: shell.Part) -> Invocation:
    variables, (path, *arguments) = _launched(list(part.words))
    program = re.sub(r"(?<=python)[\d.]+$|(?<=pip)3$|\.(?:exe|cmd|bat)$", "", _name(path))
    program = _ALIASES.get(program, program)
    plain, options = _split(program, arguments)
    if program in PACKAGE_RUNNERS and plain and _purpose(plain[0], "", []) != "other":
        program = plain.pop(0)  # as in `pnpm vitest`
    if plain[:1] in (["run"], ["run-script"]) and (
        program in PACKAGE_RUNNERS or program in ("mise", "turbo", "vitest", "golangci-lint")
    ):
        del plain[0]
    if program in ("mvn", "gradle", "make") and plain[:1] == ["clean"] and plain[1:]:
        del plain[0]
    task = plain.pop(0) if plain and program in _WITH_TASKS else ""
    task = "test" if (program, task) == ("npm", "t") else task
    purpose = _purpose(program, task, arguments)
    folder, narrowing, settings = part.folder, set(), set()
    for name, value in [*variables, *options]:
        if _FOLDER.fullmatch(name) and value:
            folder = shell.entered(folder, value)
        elif _IDLE.fullmatch(name):
            task = f"{task} {name}"
        elif _NARROWING.fullmatch(name) or (purpose != "other" and _narrows(program, name, value)):
            narrowing.add(f"{name}={value}")
        elif purpose == "other" or not _is_cosmetic(program, name):
            settings.add(f"{name}={value}")
    if purpose == "other":
        targets = (*plain, *filter(None, [part.heredoc]))
    else:
        targets = _targets(program, plain)
    return Invocation(
        folder, program, task, purpose, targets, frozenset(narrowing), frozenset(settings)
    )


def _name(path: str) -> str:
    return re.split(r"[/\\]", path)[-1]


def _launched(words: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """The variables that are set, and the words from the real program on."""
    variables = []
    while len(words) > 1:
        if _VARIABLE.match(words[0]):
            name, _, value = words.pop(0).partition("=")
            variables.append((name, value))
        elif found := _LAUNCHER.match(" ".join(one.replace(" ", "_") for one in words[:12])):
            del words[: found[0].count(" ")]
        else:
            break
    return variables, words or [""]


def _split(program: str, arguments: list[str]) -> tuple[list[str], list[tuple[str, str]]]:
    """The plain words, and each option with its value."""
    plain, options = [], []
    waiting = arguments[::-1]
    while waiting:
        if not (word := waiting.pop()).startswith("-"):
            plain.append(word)
        elif word not in ("--", "-"):
            name, equals, value = word.partition("=")
            if not equals and waiting and waiting[-1][:1] != "-" and _has_value(program, name):
                value = waiting.pop()
            options.append((name, value))
    return plain, options


def _has_value(program: str, name: str) -> bool:
    if program in ("mkdir", "rm", "cp", "sed", "npm", "pip", "make") and len(name) == 2:
        return name in ("-C", "-j", "-w")
    if name == "--run":  # vitest's, and not Go's `-run`
        return False
    if (program, name) in (("pytest", "-n"), ("dotnet", "-v"), ("gradle", "-x")):
        return True
    return any(
        one.fullmatch(name) for one in (_COSMETIC_VALUED, _NARROWING_VALUED, _VALUED, _FOLDER)
    )


def _narrows(program: str, name: str, value: str) -> bool:
    if (program, name) in (("gradle", "-x"), ("npm", "-w"), ("pnpm", "-F"), ("ctest", "-R")):
        return True
    return bool(value and _NARROWING_VALUED.fullmatch(name))


def _is_cosmetic(program: str, name: str) -> bool:
    if name == "--run" or (program, name) == ("pytest", "-n"):
        return True
    return bool(_COSMETIC.fullmatch(name) or _COSMETIC_VALUED.fullmatch(name))


def _purpose(program: str, task: str, arguments: list[str]) -> Purpose:
    found: Purpose = next(_purposes(program, task, arguments), "other")
    only_reports = {"--check", "--check-only", "--diff", "--verify-no-changes"}
    if found == "format" and ("check" in task or only_reports.intersection(arguments)):
        return "lint"
    return "format" if found == "lint" and {"--fix", "--write"}.intersection(arguments) else found


def _purposes(program: str, task: str, arguments: list[str]) -> Iterator[Purpose]:
    if program in ("git", "pip", "uv"):
        return
    if (program == "node" and "--test" in arguments) or (
        program == "xcodebuild" and "test" in arguments
    ):
        yield "test"
    if program == "java" and any("junit" in word for word in arguments):
        yield "test"
    is_script = program.endswith((".sh", ".ps1"))
    words = re.findall(r"[a-z\d]+", (program if is_script else task).lower())
    for purpose, pattern in _TASKS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            yield purpose
    for purpose, pattern in _PROGRAMS.items():
        if re.fullmatch(pattern, program):
            yield purpose
    if (program, task) in (("make", ""), ("mvn", "install")):
        yield "build"


def _targets(program: str, plain: list[str]) -> tuple[str, ...]:
    """Go takes one package unless it is told ``...``, where others take a whole folder."""
    found = []
    for word in plain or (["."] if program == "go" else []):
        path = posixpath.normpath(word.replace("\\", "/").replace("::", "/"))
        if program == "go" and not path.endswith("..."):
            path += "/."
        found.append(path.removesuffix("...").rstrip("/"))
    return () if {"", "."}.intersection(found) else tuple(sorted(found))
