"""The small history that the jobs work on, and the ways in which it reaches a home."""

import json
from datetime import UTC, datetime
from pathlib import Path
from random import Random
from unittest import mock

from bench import transcripts
from memo_plugin.app import Engine
from memo_plugin.hosts.claude_code import SOURCE as CLAUDE_CODE
from memo_plugin.hosts.codex import SOURCE as CODEX
from memo_plugin.model import Caller, Json, Source
from memo_plugin.plugins import Plugins
from memo_plugin.privacy import erasure

WORDS = ["walnut", "ledger", "queue", "parser", "cache", "socket", "lantern", "缓存过期", "retry"]
ERROR = "KeyError: no rate for country code in table"
LINE = "return lookup_reduced_rate(country, fallback=STANDARD_RATE)"
SUBJECT = "Use the reduced rate for books"
_SESSIONS, _MESSAGES = 5, 4


def mark(name: str) -> str:
    """A word that only the session, note or document of this name holds."""
    return f"mark{name}"


def text(name: str, seq: int) -> str:
    return " ".join([*Random(f"{name} {seq}").choices(WORDS, k=6), mark(name)])


def _time(name: str) -> int:
    return 1_778_000_000_000 + Random(name).randrange(10**9)


class Site:
    """A project and its hosts' logs. All the homes of one job share them."""

    def __init__(self, folder: Path, models: Path | None = None) -> None:
        self.folder, self.models, self.project = folder, models, folder / "shop"
        self.project.mkdir(parents=True)
        self.caller = Caller(cwd=str(self.project), now=datetime(2026, 6, 1, tzinfo=UTC))
        self._logs = {
            name: writer(name, self.project, root=folder / source.name, time=_time(name))
            for name, writer, source in (
                ("loga", transcripts.ClaudeCode, CLAUDE_CODE),
                ("logb", transcripts.ClaudeCode, CLAUDE_CODE),
                ("logc", transcripts.Codex, CODEX),
            )
        }
        self._turns = 0
        self._plugins = Plugins()
        self._plugins.sources.clear()  # the logs of whoever runs this stay out

    def open(self, home: Path) -> Engine:
        # Finding plugins reads a file of each installed package, and would draw most of the kills.
        with mock.patch("memo_plugin.app.Plugins", lambda disabled: self._plugins):
            return Engine(home)

    def call(self, engine: Engine, tool: str, **arguments: object) -> Json:
        return engine.call(f"memo_{tool}", arguments, self.caller)

    def log(self, name: str) -> transcripts.ClaudeCode:
        """A further session."""
        self._offer_logs()
        root = self.folder / CLAUDE_CODE.name
        return transcripts.ClaudeCode(name, self.project, root=root, time=_time(name))

    def _offer_logs(self) -> None:
        for one in (CLAUDE_CODE, CODEX):
            folder = str(self.folder / one.name)
            self._plugins.sources[one.name] = Source(
                name=one.name, logs=one.logs, read=one.read, version=one.version, folder=folder
            )

    def work(self) -> None:
        """Each log gains a turn in which a test fails, an edit mends it, and that is committed."""
        self._offer_logs()
        self._turns += 1
        path = str(self.project / "tax.py")
        for name, log in self._logs.items():
            test, error = f"pytest tests/{mark(name)}.py", f"{ERROR} {mark(name)}"
            subject = f"{SUBJECT} {mark(name)} {self._turns}"
            commit = f"git commit -am '{subject}'"
            printed = f"[main {Random(subject).randbytes(4).hex()}] {subject}\n 1 file changed"
            log.user(text(name, 2 * self._turns))
            if hasattr(log, "ran"):
                log.ran(test, error, 1).edit(path).ran(test, "3 passed").ran(commit, printed)
            else:
                log.call("Bash", {"command": test}, f"Exit code 1\n{error}", error=True)
                log.call("Edit", {"file_path": path, "old_string": "return 0", "new_string": LINE})
                log.shell(test, "3 passed").shell(commit, printed)
            log.assistant(text(name, 2 * self._turns + 1))

    def sync(self, engine: Engine) -> None:
        engine.sync()

    def search(self, engine: Engine) -> None:
        """A search brings the repository's indexes to its HEAD."""
        self.call(engine, "search", query="walnut ledger")

    def load(self, engine: Engine, prefix: str) -> None:
        """Import the sessions ``prefix0``, ``prefix1`` and so on."""
        path = self.folder / f"{prefix}.jsonl"
        if not path.exists():
            rows = (
                {"session": name, "role": "user", "text": text(name, seq)}
                | {"time": _time(name) + seq * 1000, "cwd": str(self.project)}
                for name in (f"{prefix}{number}" for number in range(_SESSIONS))
                for seq in range(_MESSAGES)
            )
            path.write_text("\n".join(map(json.dumps, rows)))
        engine.import_sessions(path)

    def note(self, engine: Engine, name: str) -> None:
        self.call(engine, "remember", text=mark(name))

    def add(self, engine: Engine, name: str, edition: int = 0) -> None:
        """Add a document. Another edition of the same name replaces it."""
        path = self.project / f"{name}.md"
        sections = (f"## Part {at}\n\n{text(name, 10 * edition + at)}\n" for at in range(3))
        path.write_text("\n".join(sections), encoding="utf-8")
        engine.add_document(self.caller, path, name, None)

    def erase(self, engine: Engine, name: str) -> None:
        """Erase the session, note or document of this name, or finish a killed erasure of it."""
        context = engine.context(self.caller)
        erasure.finish(context)
        with engine.history.archive.reading() as reader:
            ids = [session.id for session in reader.sessions() if session.key == name]
        ids += [note.id for note in engine.notebook.read().all if note.text == mark(name)]
        ids += [one.id for one in engine.library.everything() if one.title == name]
        for chosen in ids:
            erasure.erase(context, erasure.select_one(context, chosen))
