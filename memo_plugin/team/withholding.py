"""What a member erased or said during a pause in one home, none of their other homes sends.

Two homes hold the same session if they read the same logs, or one imported the other's export.
Only hashes and times travel, and each home passes on what it has heard, for a restored server.
"""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import msgspec

from memo_plugin import files
from memo_plugin.context import Context
from memo_plugin.store import sharing, withheld
from memo_plugin.store.home import Home
from memo_plugin.store.withheld import fingerprint
from memo_plugin.team.database import Server


class _Record(msgspec.Struct):
    """What one home has withheld."""

    #: As in ``Withheld``, except that a note too goes by its fingerprint.
    sessions: dict[str, int] = {}
    notes: set[str] = set()
    #: The end of each pause, by its start.
    pauses: dict[int, int] = {}
    #: The sessions that the pauses may have cut. Work on another machine went on meanwhile.
    paused: set[str] = set()

    def add(self, other: "_Record") -> None:
        for name, until in other.sessions.items():
            self.sessions[name] = max(until, self.sessions.get(name, 0))
        for start, end in other.pauses.items():
            self.pauses[start] = min(end, self.pauses.get(start, end))
        self.notes |= other.notes
        self.paused |= other.paused


_decoder = msgspec.json.Decoder(dict[str, _Record])


class Elsewhere:
    """What the member's other homes have withheld, as far as this one has heard."""

    def __init__(self, home: Home) -> None:
        data = b""
        with suppress(FileNotFoundError):
            data = _path(home).read_bytes()
        self._records = _decoded(data).values()
        self.digest = sha256(data).hexdigest()

    def has_note(self, note_id: str) -> bool:
        return any(fingerprint(note_id) in one.notes for one in self._records)

    def spans(self, session: str, folder: str | None = None) -> list[range]:
        """The times of a session that are withheld, in all its folders or in one as well."""
        names = [session, *([withheld.visit_name(session, folder)] if folder else [])]
        found = []
        for one in self._records:
            found += [range(one.sessions[name] + 1) for name in names if name in one.sessions]
            if session in one.paused:
                found += [range(*pause) for pause in one.pauses.items()]
        return found


def exchange(context: Context, server: Server, name: str) -> None:
    """``name`` is this home's."""
    path, (digest, bodies) = _path(context.home), server.withheld()
    before = path.read_bytes() if path.exists() else _encoded({})
    heard = _decoded(before)
    for body in bodies:
        for home, record in _decoded(body).items():
            heard.setdefault(home, _Record()).add(record)
    heard.pop(name, None)
    if _encoded(heard) != before:
        files.write(path, _encoded(heard))
    if (own := _own(context)) != _Record():
        heard[name] = own
    if heard and sha256(body := _encoded(heard)).digest() != digest:
        server.withhold(body)


def _own(context: Context) -> _Record:
    record = withheld.read(context.home)
    with context.history.archive.reading(filtered=False) as reader:
        paused = sharing.tainted(reader) if record.pauses else set()
    notes = set(map(fingerprint, record.notes))
    return _Record(record.sessions, notes, dict(record.pauses), paused)


def _path(home: Home) -> Path:
    return home.membership.with_name("withheld-elsewhere")


def _encoded(records: dict[str, _Record]) -> bytes:
    # Hashes and times are written in one order, so that equal records have equal bytes.
    return msgspec.json.encode(msgspec.to_builtins(records, str_keys=True, order="sorted"))


def _decoded(data: bytes) -> dict[str, _Record]:
    try:
        return _decoder.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return {}  # each home tells again at its next sync
