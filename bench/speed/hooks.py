"""The three hooks in a real repository, with and without new log lines, against numpy's import."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from itertools import count, islice
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.recall import coding
from bench.speed.processes import MEMO, beside_numpy, environment, timed
from memo_plugin.app import Engine
from memo_plugin.model import Caller, Json
from memo_plugin.reminders import failures
from memo_plugin.store import action_table

TARGETS = {"start": 1.3, "failed": 1.3, "edit": 2.5}
#: What shows that a hook has done its work.
_SIGNS = {"start": "- Goal: ", "failed": "This error was met", "edit": "Keep its errors wrapped"}
#: About what a host logs for one call of a tool.
_NEW_LINES = 4


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("history", type=Path, help="a folder with history.tar.xz")
    parser.add_argument("repository", type=Path, help="a clone of the history's repository")
    parser.add_argument("--notes", type=int, default=50, help="how many decisions are stored")
    parser.add_argument("--rounds", type=int, default=15)


class _Site:
    """A synced home, and a live session: the newest long log, whose end is written bit by bit."""

    def __init__(self, home: Path, logs: Path, root: Path, runs: int) -> None:
        self.home, self.root, self._agents = home, root, count()
        self.logs = sorted(logs.glob("claude-code/projects/*/*.jsonl"), key=_age)
        for log in self.logs:
            lines = log.read_bytes().splitlines(keepends=True)
            if len(lines) > 2 * runs * _NEW_LINES:
                break
        else:
            raise SystemExit("No log is long enough for so many rounds.")
        self._live = log
        log.write_bytes(b"".join(lines[: -runs * _NEW_LINES]))
        self._unwritten = iter(lines[-runs * _NEW_LINES :])
        self.session = self._live.stem

    def hook(self, job: str, event: Json, env: dict[str, str], grows: bool, _: int) -> float:
        if grows:
            with self._live.open("ab") as file:
                file.writelines(islice(self._unwritten, _NEW_LINES))
        # Each run is a new subagent's, since nobody is told a thing twice.
        who = {"session_id": self.session, "agent_id": f"agent {next(self._agents)}"}
        given = json.dumps(event | who | {"cwd": str(self.root)}).encode()
        words = ["-P", "-m", "memo_plugin.hosts.hook", job, str(self.home), "claude-code"]
        took, said = timed([sys.executable, *words], env, self.root, given)
        if _SIGNS[job] not in said.decode():
            raise SystemExit(f"The {job} hook did not say {_SIGNS[job]!r}, but {said!r}.")
        return took


def _age(log: Path) -> float:
    return -log.stat().st_mtime


def _edits(log: Path) -> Iterator[Json]:
    for line in log.read_bytes().splitlines():
        match json.loads(line):
            case {"message": {"content": [{"name": "Edit", "input": dict(given)}]}}:
                yield given


def _edit(site: _Site) -> Json:
    """Undoes the newest edit of code that is still as it was made."""
    for given in (given for log in site.logs for given in _edits(log)):
        path, old, new = Path(given["file_path"]), given["old_string"], given["new_string"]
        is_code = path.is_relative_to(site.root) and path.suffix != ".md" and path.is_file()
        if is_code and new and path.read_bytes().count(new.encode()) == 1:
            undoing = {"file_path": str(path), "old_string": new, "new_string": old}
            return {"tool_name": "Edit", "tool_input": undoing}
    raise SystemExit("No edit of the history is still in the repository.")


def _failure(site: _Site) -> Json:
    """Repeats a failure that another session mended."""
    caller = Caller(cwd=str(site.root), now=datetime.now().astimezone())
    with Engine(site.home) as engine:
        sessions = engine.context(caller).sessions
        with sessions.reading() as (reader, numbers):
            numbers.discard(reader.named(site.session).number)
            commands = action_table.of_kind(reader, action_table.Kind.COMMAND, numbers)
        for one in commands:
            if one.failure and any(failures.rows(sessions, one.text, one.failure)):
                error = f"Exit code 1\n{one.failure}"
                return {"tool_name": "Bash", "tool_input": {"command": one.text}, "error": error}
    raise SystemExit("No failure of the history was mended.")


def _fill(site: _Site, logs: Path, edit: Json, notes: int) -> None:
    with coding.opened(site.home, logs) as memo:
        memo.sync()
        for number in range(notes):
            note = {"text": f"Service {number} keeps its queue in Postgres", "kind": "decision"}
            memo.call("memo_remember", note, cwd=site.root)
        path = Path(edit["tool_input"]["file_path"]).relative_to(site.root).as_posix()
        memo.call("memo_remember", {"text": _SIGNS["edit"], "about": path}, cwd=site.root)
        memo.call("memo_impact", {"path": path}, cwd=site.root)  # completes the index of the code


def run(args: Namespace) -> int:
    missed = False
    with TemporaryDirectory() as home, coding.placed(args.history, args.repository) as (logs, root):
        site = _Site(Path(home), logs, root, len(TARGETS) * (args.rounds + 1))
        _fill(site, logs, edit := _edit(site), args.notes)
        events = {"start": {}, "failed": _failure(site), "edit": edit}
        with environment(site.home, logs) as env:
            timed([MEMO, "search", "why"], env, root)  # completes the index of what landed
            for job, target in TARGETS.items():
                for grows, case in ((False, "nothing new"), (True, f"{_NEW_LINES} new log lines")):
                    measure = partial(site.hook, job, events[job], env, grows)
                    ours, theirs = beside_numpy(measure, env, args.rounds)
                    missed |= ours / theirs > target
                    print(
                        f"The {job} hook, {case}: {ours:.0f} ms, importing numpy {theirs:.0f} ms: "
                        f"{ours / theirs:.2f} times. The target is at most {target}."
                    )
    return int(missed)
