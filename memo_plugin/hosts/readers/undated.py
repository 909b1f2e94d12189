"""Times and ids for the messages of hosts that log none.

A message is dated by the reading that first saw it. The cursor remembers those readings, so that
a message keeps its time, and so that one said during a pause is still known as such afterwards.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from memo_plugin.model import Action, Json, Message

Entry = Message | Action


class _Reading(NamedTuple):
    """How far one reading saw the log. The entries new to it were made between two times."""

    entries: int
    #: Of the kinds and lengths of those entries, to tell a grown log from a rewritten one.
    checksum: int
    earliest: int
    latest: int


def name(messages: Sequence[Message]) -> None:
    """Give an id to each message that has neither an id nor a time to be known by."""
    repeats: Counter[str] = Counter()
    for message in messages:
        if message.id is None and message.time is None:
            content = digest(message.role, message.text)
            message.id = f"{content} {repeats[content]}"
            repeats[content] += 1


def digest(role: str, text: str) -> str:
    from hashlib import blake2b  # slow to import

    return blake2b(f"{role} {text}".encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def date(
    entries: Sequence[Entry], created: int | None, modified: int, seen: Json, session: str
) -> None:
    """Date the entries that have no time, and note this reading in ``seen``."""
    last = max((at for at, entry in enumerate(entries) if entry.time), default=-1)
    _date_between_neighbours(entries[: last + 1], created)
    if rest := entries[last + 1 :]:
        since = (entries[last].time if last >= 0 else created) or modified
        key = _key(session)
        known = [_Reading(*reading) for reading in seen.get(key, ())]
        readings = seen[key] = _readings(rest, known, since, max(since, modified))
        start = 0
        for reading in readings:
            _date_by(reading, rest[start : reading.entries], opening=not start)
            start = reading.entries


def renamed(seen: Json, former: str, session: str) -> Json:
    """The readings, once a session goes by another id."""
    if (old := _key(former)) not in seen:
        return seen
    return {_key(session) if key == old else key: readings for key, readings in seen.items()}


def _key(session: str) -> str:
    return f"{crc32(session.encode('utf-8', 'surrogatepass')):x}"


def _date_between_neighbours(entries: Sequence[Entry], created: int | None) -> None:
    before, waiting = created, []
    for entry in entries:
        if not entry.time:
            waiting.append(entry)
            continue
        earliest = min(before or entry.time, entry.time)
        for undated in waiting:
            undated.time, undated.between = earliest, (earliest, entry.time)
        before, waiting = entry.time, []


def _readings(
    entries: Sequence[Entry], known: list[_Reading], since: int, modified: int
) -> list[_Reading]:
    """The earlier readings that still hold, and then this one if it saw more."""
    checksums = list(
        accumulate(map(_outline, entries), lambda sum, one: crc32(one, sum), initial=0)
    )
    kept: list[_Reading] = []
    for reading in known:
        if checksums[reading.entries : reading.entries + 1] != [reading.checksum]:
            # The log was rewritten from here on, so what follows may be as old as this reading.
            since = reading.earliest
            break
        kept.append(reading)
        since = reading.latest
    if not kept or kept[-1].entries < len(entries):
        kept.append(_Reading(len(entries), checksums[-1], since, max(since, modified)))
    return kept


def _outline(entry: Entry) -> bytes:
    """No text goes into a cursor, not even as a hash, which would let a short one be guessed."""
    if isinstance(entry, Action):
        return entry.kind.encode()
    return f"{entry.role} {len(entry.text)}".encode()


def _date_by(reading: _Reading, entries: Sequence[Entry], *, opening: bool) -> None:
    """A millisecond apart, which keeps their order. The opening ones are dated by the start."""
    between = reading.earliest, reading.latest
    first = reading.earliest if opening else max(reading.earliest, reading.latest - len(entries))
    for offset, entry in enumerate(entries):
        entry.time, entry.between = min(first + offset, reading.latest), between
    entries[-1].time = reading.latest
