"""The sessions' side of the exchange with a team."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from memo_plugin.context import Context
from memo_plugin.model import MessageKind
from memo_plugin.sessions.history import BATCH_CHARS
from memo_plugin.sessions.ingest.gate import Gate
from memo_plugin.sessions.ingest.intake import Intake
from memo_plugin.settings import Settings, load
from memo_plugin.store import repositories, sharing, withheld
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import share_set
from memo_plugin.team.records import Arrived, Kind, Parcel, Share
from memo_plugin.team.sessions import parts, receiving
from memo_plugin.team.sessions.receiving import Change
from memo_plugin.team.sessions.selection import Selection
from memo_plugin.team.sessions.sending import Sending
from memo_plugin.text.plural import count
from memo_plugin.text.times import day
from memo_plugin.text.titles import first_opening


class SessionReplica:
    """Implements ``records.Replica``."""

    kind: Kind = "session"

    def __init__(self, context: Context) -> None:
        self._home, self._history = context.home, context.history
        self._unindexed_chars = 0

    def preview(self, share: Share) -> list[str]:
        lines = []
        with self._history.archive.reading() as reader:
            selection = self._select(share, reader)
            for session in reader.numbered(selection.numbers()).values():
                rows = selection.rows(session)
                if said := [row for row in rows if isinstance(row, parts.Said)]:
                    titles = (row.title for row in rows if isinstance(row, parts.Titled))
                    prompts = ((MessageKind.of(row.role), row.text) for row in said)
                    opening = first_opening(prompts, briefed=bool(session.parent))
                    label = next(titles, None) or opening or "Untitled"
                    amount = count(len(said), "message")
                    lines.append(f"{day(said[0].time)}  {label[:80]} ({session.source}, {amount})")
        return lines

    def outgoing(self, share: Share) -> Iterator[Parcel]:
        select = partial(self._select, share)
        return Sending(self._history.archive, share.identity, select).parcels()

    def take(self, share: Share, arrived: Sequence[Arrived]) -> list[str]:
        settings = load(self._home.config)
        unpacker = receiving.Unpacker(share, settings)
        refused: Counter[tuple[str, str]] = Counter()
        batch: list[Change] = []
        for item in arrived:
            try:
                batch.append(unpacker.change(item))
            except parts.Refused as reason:
                refused[item.member, str(reason)] += 1
                continue
            self._unindexed_chars += batch[-1].arrival.chars if batch[-1].arrival else 0
            # Counted across calls, so that small pages do not make small segments of the index.
            if self._unindexed_chars >= BATCH_CHARS:
                self._store(batch, settings)
                batch, self._unindexed_chars = [], 0
                self._history.catch_up(bulk=True)
        if batch:
            self._store(batch, settings)
        return [
            f"Left out {count(number, 'part')} of {member}'s sessions: {reason}."
            for (member, reason), number in refused.items()
        ]

    def settle(self) -> None:
        self._unindexed_chars = 0
        self._history.catch_up()
        self._history.scrub_traces()

    def forget_sent(self, share: Share) -> None:
        with self._history.archive.writing() as writer:
            sharing.forget_sent(writer, share.identity)

    def resend(self, share: Share, keys: Sequence[str]) -> None:
        with self._history.archive.writing() as writer:
            sharing.doubt_sent(writer, share.identity, keys)

    def drop_received(self, share: Share) -> None:
        with self._history.archive.writing() as writer:
            numbers = writer.members(share_set(share.identity))
            receiving.remove(writer, writer.numbered(numbers).values())
        self.settle()

    def _select(self, share: Share, reader: Reader) -> Selection:
        return Selection(reader, share, load(self._home.config), repositories.read(self._home))

    def _store(self, batch: list[Change], settings: Settings) -> None:
        with self._history.archive.writing() as writer:
            # A pause is about what is said on this machine.
            record = replace(withheld.read(self._home), pauses=[])
            intake = Intake(writer, Gate(writer, record, settings))
            for change in batch:
                receiving.store(writer, intake, change)
