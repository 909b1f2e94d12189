"""Taking in an import file."""

from collections.abc import Iterable

from memo_plugin.model import Json, Transcript
from memo_plugin.sessions.history import BATCH_CHARS, History
from memo_plugin.sessions.ingest import import_file
from memo_plugin.sessions.ingest.arrival import Arrival, Keys
from memo_plugin.sessions.ingest.gate import Gate
from memo_plugin.sessions.ingest.intake import Intake
from memo_plugin.settings import Settings
from memo_plugin.store import logs
from memo_plugin.store.archive import Writer
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text.private import Spans

SOURCE = "import"
_LISTED_ERRORS = 100


class Import:
    """One import. It is stored in batches, so that a large file needs little memory."""

    def __init__(self, history: History, settings: Settings) -> None:
        self._history, self._settings = history, settings
        self._batch: list[Arrival] = []
        self._chars = self._rows = self._added = self._withheld = self._bad = 0
        self._changed: set[int] = set()
        self._errors: list[str] = []
        self._warnings: list[str] = []
        self._name: str | None = None
        self._spans: dict[tuple[str, str], Spans] = {}

    def run(self, rows: Iterable[import_file.Item]) -> Json:
        keys, chars = Keys(), 0
        # Gathered by session, since interleaved rows would each make a block of their own.
        gathered: dict[tuple[str, str], Transcript] = {}
        folders: dict[tuple[str, str], str] = {}
        for row in rows:
            if isinstance(row, import_file.Bad):
                self.refuse(row.line, row.reason, row.unit)
                continue
            if isinstance(row, import_file.LeftOut):
                kinds = (f"{kind}: {count:,}" for kind, count in row.counts.most_common())
                self._warnings.append(f"Left out of the export, by kind: {'; '.join(kinds)}.")
                continue
            name = (row.source or SOURCE, row.session)
            transcript = gathered.get(name) or gathered.setdefault(
                name, Transcript(session=name[1])
            )
            transcript.messages.append(row.message)
            # A line without a folder stays where the session's last line was.
            row.message.cwd = row.cwd or folders.get(name)
            if row.cwd:
                folders[name] = row.cwd
            transcript.cwd = transcript.cwd or row.cwd
            transcript.title = row.title or transcript.title
            chars += len(row.message.text) + 100
            if chars >= BATCH_CHARS and not row.more:
                self._add_all(gathered, keys)
                self._flush()
                chars = 0
        self._add_all(gathered, keys)
        return self.finish()

    def _add_all(self, gathered: dict[tuple[str, str], Transcript], keys: Keys) -> None:
        for name, transcript in gathered.items():
            spans = [self._spans.setdefault(name, Spans())]
            self._batch.append(
                Arrival(name[0], transcript, self._settings, naming=keys, spans=spans)
            )
        gathered.clear()

    def refuse(self, line: int, reason: str, unit: str = "line") -> None:
        self._bad += 1
        if len(self._errors) < _LISTED_ERRORS:
            self._errors.append(f"{unit} {line}: {reason}")

    def add(self, arrival: Arrival) -> None:
        self._batch.append(arrival)
        self._chars += arrival.chars
        if self._chars >= BATCH_CHARS:
            self._flush()

    def _record_progress(self, writer: Writer, last: bool) -> None:
        """A file is known by how it begins, since it may be a pipe, or be moved before a retry."""
        if self._name is None and self._batch:
            first = self._batch[0]
            times = [str(message.time) for message in first.transcript.messages[:1]]
            self._name = fingerprint(first.source, first.transcript.session, *times)
        if self._name:
            logs.record_import(writer, self._name, None if last else self._rows)

    def _flush(self, *, last: bool = False) -> None:
        with self._history.archive.writing() as writer:
            intake = Intake(writer, Gate(writer, self._history.withheld(), self._settings))
            for arrival in self._batch:
                self._rows += len(arrival.keys)
                intake.store(arrival)
            self._record_progress(writer, last)
        self._batch, self._chars = [], 0
        self._added += intake.added
        self._withheld += intake.withheld
        self._changed |= intake.changed
        self._history.catch_up(bulk=True)

    def finish(self) -> Json:
        self._flush(last=True)
        self._history.catch_up()
        self._history.scrub_traces()
        warnings = [*self._warnings, *self._history.news_for_writer()]
        return {
            "sessions": len(self._changed),
            "messages": self._added,
            "skipped": self._rows - self._added - self._withheld,
            "withheld": self._withheld,
            "notes": 0,
            "bad": self._bad,
            "errors": self._errors,
        } | ({"warnings": warnings} if warnings else {})
