"""The notes' side of the exchange with a team."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec

from memo_plugin import files
from memo_plugin.context import Context
from memo_plugin.errors import Invalid, MemoError
from memo_plugin.notes import log, trails
from memo_plugin.notes.log import Note
from memo_plugin.store.withheld import fingerprint
from memo_plugin.team.notes import wire
from memo_plugin.team.notes.receiving import Intake
from memo_plugin.team.notes.sending import Offer
from memo_plugin.team.records import Arrived, Item, Kind, Parcel, Share
from memo_plugin.team.withholding import Elsewhere

_PARCEL_ITEMS, _PREVIEW_CHARS = 500, 100


class _Sent(msgspec.Struct):
    """What the server has from this home. It holds only hashes, and outlives a purge."""

    #: By key, a hash of the body. It is empty while the server may or may not have the item.
    marks: dict[str, str] = {}
    #: The state of the notes and the settings when last there was nothing left to send.
    state: str = ""


class NoteReplica:
    """The caller lets only one process at a time exchange with the team."""

    kind: Kind = "note"

    def __init__(self, context: Context) -> None:
        self._context = context
        self._changed = False

    def preview(self, share: Share) -> list[str]:
        return [
            f"{body.kind} {key}: {' '.join(body.text.split())[:_PREVIEW_CHARS]}"
            for key, body in Offer(self._context, share).bodies().items()
            if body.text
        ]

    def outgoing(self, share: Share) -> Iterator[Parcel]:
        sent, state = self._read(share), self._state(share)
        if sent.state == state:
            return
        bodies = Offer(self._context, share).bodies()
        items = [Item(kind="note", key=key, body=None) for key in sent.marks if key not in bodies]
        for key in sorted(bodies, key=lambda key: bool(bodies[key].text)):
            item = Item(kind="note", key=key, body=msgspec.json.encode(bodies[key]))
            if sent.marks.get(key) != _mark(item):
                items.append(item)
        # Recorded first, so that whatever reaches the server can be withdrawn after a crash.
        sent.marks |= {item.key: "" for item in items}

        def confirm(batch: list[Item]) -> None:
            for item in batch:
                if item.body is None:
                    sent.marks.pop(item.key, None)
                else:
                    sent.marks[item.key] = _mark(item)
            sent.state = state if all(sent.marks.values()) else ""
            self._write(share, sent)

        confirm([])
        waiting = iter(items)
        while batch := list(islice(waiting, _PARCEL_ITEMS)):
            yield Parcel(batch, partial(confirm, batch))

    def take(self, share: Share, arrived: Sequence[Arrived]) -> list[str]:
        intake, known = Intake(self._context, share), self._context.notebook.read().by_id
        taken: dict[str, Note] = {}
        warnings = []
        for item in arrived:
            name = wire.received_id(share, item.member, item.key)
            try:
                if item.body is not None:
                    taken[name] = intake.note(item)
                elif old := taken.get(name) or known.get(name):
                    taken[name] = _withdrawn(old)
            except MemoError as error:
                warnings.append(f"The note {name} of {item.member!r:.80} is left out: {error}")
        self._store(list(taken.values()))
        return warnings

    def _store(self, notes: list[Note]) -> None:
        known = self._context.notebook.read().by_id
        notes = [one for one in notes if known.get(one.id, one).member is not None]
        gone = {one.id for one in notes if one.erased and known.get(one.id, one).text}
        if gone:
            # The pages go first, since the notes' text tells what on an edited page must go.
            self._context.vault.scrub(gone=gone)
            self._context.notebook.uses.forget(gone)
        if notes:
            self._context.notebook.put(notes)
            self._changed = True

    def settle(self) -> None:
        if self._changed:
            self._context.keep_vault()
            self._changed = False

    def forget_sent(self, share: Share) -> None:
        self._path(share).unlink(missing_ok=True)

    def resend(self, share: Share, keys: Sequence[str]) -> None:
        sent = self._read(share)
        if lost := sent.marks.keys() & keys:
            self._write(share, _Sent(sent.marks | dict.fromkeys(lost, "")))

    def drop_received(self, share: Share) -> None:
        notes = self._context.notebook.read()
        theirs = [note for note in notes.all if wire.is_received(share, note)]
        self._store(list(map(_withdrawn, theirs)))
        self.settle()
        # An empty line stays where it joins two notes of one's own, or keeps a note hidden.
        joining: set[str] = set()
        for note in notes.all:
            if note.member is None:
                passed: list[str] = []
                for one in trails.earlier(note, notes.by_id):
                    if one.member is None:
                        joining.update(passed)
                        break
                    passed.append(one.id)
        needless = {note.id for note in theirs if not note.hidden} - joining
        if needless:
            self._context.notebook.remove(needless)

    def _state(self, share: Share) -> str:
        home = self._context.home
        stamps = [_stamp(path) for path in (home.notes, home.withheld, home.projects)]
        return fingerprint(repr((stamps, share, self._context.settings, Elsewhere(home).digest)))

    def _path(self, share: Share) -> Path:
        return self._context.home.path / "team" / f"notes-{fingerprint(share.identity)}.json"

    def _read(self, share: Share) -> _Sent:
        try:
            return msgspec.json.decode(self._path(share).read_bytes(), type=_Sent)
        except FileNotFoundError:
            return _Sent()
        except (msgspec.DecodeError, UnicodeError):
            raise Invalid(
                f"{self._path(share)} is damaged.", hint="Run `memo team unshare`, and share again."
            ) from None

    def _write(self, share: Share, sent: _Sent) -> None:
        path = self._path(share)
        path.parent.mkdir(mode=0o700, exist_ok=True)
        files.write(path, msgspec.json.encode(sent))


def _withdrawn(note: Note) -> Note:
    return msgspec.structs.replace(log.emptied(note), withdrawn=True)


def _mark(item: Item) -> str:
    return fingerprint((item.body or b"").decode())


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
