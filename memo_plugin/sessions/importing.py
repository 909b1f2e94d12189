"""Taking in an import file."""

from pathlib import Path

from memo_plugin.model import Json, Progress, Transcript
from memo_plugin.sessions.history import BATCH_CHARS, History
from memo_plugin.sessions.intake import Arrival, Intake, Keys
from memo_plugin.sources import imports

SOURCE = "import"
_LISTED_ERRORS = 100


class Import:
    def __init__(self, history: History) -> None:
        self._history = history
        self._keys = Keys()
        self._batch: dict[tuple[str, str], Transcript] = {}
        self._chars = self._rows = self._added = self._bad = 0
        self._changed: set[int] = set()
        self._errors: list[str] = []

    def run(self, path: Path, progress: Progress | None) -> Json:
        for row in imports.read(path, progress):
            if isinstance(row, imports.Bad):
                self._refuse(row)
            else:
                self._add(row)
        self._flush()
        self._history.catch_up()
        return {
            "sessions": len(self._changed),
            "messages": self._added,
            "skipped": self._rows - self._added,
            "bad": self._bad,
            "errors": self._errors,
        }

    def _refuse(self, bad: imports.Bad) -> None:
        self._bad += 1
        if len(self._errors) < _LISTED_ERRORS:
            self._errors.append(f"line {bad.line}: {bad.reason}")

    def _add(self, row: imports.Row) -> None:
        name = (row.source or SOURCE, row.session)
        if name not in self._batch:
            self._batch[name] = Transcript(session=row.session)
        transcript = self._batch[name]
        transcript.messages.append(row.message)
        transcript.cwd = transcript.cwd or row.cwd
        transcript.title = row.title or transcript.title
        self._rows += 1
        self._chars += len(row.message.text) + 100
        if self._chars >= BATCH_CHARS:
            self._flush()
            self._history.catch_up(bulk=True)

    def _flush(self) -> None:
        arrivals = [
            Arrival(source, transcript, self._keys.of(source, transcript), imported=True)
            for (source, _), transcript in self._batch.items()
        ]
        self._batch, self._chars = {}, 0
        with self._history.archive.writing() as writer:
            intake = Intake(writer)
            for arrival in arrivals:
                intake.store(arrival)
        self._added += intake.added
        self._changed |= intake.changed
