"""Reconciles a whole reading of a session with what is stored of it.

A host cannot take back what Memo stored, so what its log has lost stays. Only a better reader
removes anything: what the earlier one should not have stored.
"""

from bisect import bisect_right
from collections.abc import Callable, Collection, Hashable, Iterable
from enum import Enum, auto
from functools import cached_property
from itertools import groupby, takewhile
from operator import eq
from typing import TypeVar

from msgspec.structs import replace

from memo_plugin.model import MessageKind
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.records import Stored, digest
from memo_plugin.store.withheld import FOREVER
from memo_plugin.text import redact

_Item = TypeVar("_Item")
#: Messages by their keys, in order.
Rows = dict[bytes, Stored]


class Change(Enum):
    """What differs from the last reading, and so may explain what this one lacks."""

    LOG = auto()
    READER = auto()
    BOTH = auto()


class Revision:
    """``old`` is stored. ``logged`` is all that the log has now, whether or not it may be kept."""

    def __init__(self, old: Rows, logged: Rows, arrival: Arrival, change: Change) -> None:
        self._old, self._logged, self._arrival = old, logged, arrival
        self._change = change
        self._first, self._last = arrival.transcript.span or (0, FOREVER)
        self._end = max((row.time for row in old.values()), default=0)
        messages = zip(arrival.keys, arrival.transcript.messages, strict=True)
        self._undated = {key for key, message in messages if message.between}
        #: For each logged message that is stored, the key under which it is.
        self._stored_as: dict[bytes, bytes] = {}
        self._match()
        self._lost = self._find_lost()

    def is_stored(self, key: bytes) -> bool:
        return key in self._stored_as

    def messages(self, new: Rows, elsewhere: Collection[bytes]) -> Rows:
        """The session from now on. What is not stored yet keeps the seq that it came with.

        ``new`` has the logged messages that may be stored. Another session has those ``elsewhere``.
        """
        rows = dict(self._lost)
        for key, logged in self._logged.items():
            old = self._old[self._stored_as[key]] if key in self._stored_as else None
            if key in new:
                rows[key] = new[key]
                if old:
                    # The time of an undated message is a guess, and the first guess was the best.
                    guessed = key in self._undated and self._change is not Change.READER
                    time = old.time if guessed and old.text == logged.text else new[key].time
                    rows[key] = replace(new[key], seq=old.seq, time=time)
            elif old and key not in elsewhere and self._outlasts_refusal(key):
                rows[key] = old
        return rows

    def actions(
        self, old: list[StoredAction], new: list[StoredAction]
    ) -> tuple[list[StoredAction], list[StoredAction]]:
        """Those to remove and those to add, once the messages are reconciled."""
        logged = {one.action.key: one.action for one in self._arrival.done}
        fresh = {action.key: action for action in new}
        # A host that moves a session to another of its stores may give its calls other ids.
        stored = {action.key for action in old}
        renamed = [one for one in new if one.key not in stored and one.time <= self._end]
        unclaimed = _grouped(renamed, lambda action: (action.kind, action.text))
        removed, added = [], []
        for action in old:
            now = logged.get(action.key)
            if action.key in fresh and fresh[action.key] == replace(action, number=0):
                continue
            if now and (now.kind, now.text) == (action.kind, action.text):
                if action.key in fresh or self._change is Change.READER:
                    removed.append(action)
            elif not now and (twins := unclaimed.get((action.kind, action.text))):
                twins.pop(0)
                removed.append(action)
            elif not self._was_lost(action.time):
                removed.append(action)
            elif now:
                removed.append(action)
                added.append(replace(action, key=_moved_key(action.key, action.number)))
        return removed, [*added, *new]

    def cleared_until(self) -> int | None:
        """Up to when the model no longer sees the session, since the log has begun anew."""
        times = (row.time for row in self._lost.values() if row.lost and not row.rewound)
        return max(times, default=None)

    def _outlasts_refusal(self, key: bytes) -> bool:
        """A rewritten log's undated messages seem to span every pause since they were said."""
        return self._change is Change.LOG or (self._change is Change.BOTH and key in self._undated)

    def _match(self) -> None:
        """By key, else by time, else by place: keys follow from ids or words, which may change."""
        for key, row in self._logged.items():
            if key in self._old and self._is_revised(self._old[key], row):
                self._stored_as[key] = key
        taken = set(self._stored_as)
        left = {key: row for key, row in self._old.items() if key not in taken}
        by_time = _grouped(left, lambda key: (left[key].kind, left[key].time))
        by_text = _grouped(left, lambda key: (left[key].kind, left[key].text))
        following = dict(zip([None, *self._old], self._old, strict=False))
        last: bytes | None = None
        for key, row in self._logged.items():
            if key not in self._stored_as and (row.time <= self._end or key in self._undated):
                timely = by_time.get((row.kind, row.time), [])
                nearby = [*timely, *filter(None, [following.get(last)])]
                # The same words are the same message only in what is the same conversation.
                nearby += by_text.get((row.kind, row.text), []) if last else []
                found = [one for one in nearby if one in left and _continues(left[one], row)]
                if self._change is not Change.LOG and self._arrival.transcript.span:
                    found += [one for one in timely if one in left]
                if found:
                    self._stored_as[key] = found[0]
                    del left[found[0]]
            last = self._stored_as.get(key, last)

    def _is_revised(self, old: Stored, new: Stored) -> bool:
        """Whether two messages under one key are one. A host may give an id to the next."""
        if self._change is Change.READER or (self._change is Change.BOTH and old.time == new.time):
            return True
        # The unfinished last line of a reply may turn out to be markup.
        finished = old.text.rpartition("\n")[0] if old.kind == MessageKind.ASSISTANT else ""
        return _continues(old, new) or bool(finished and new.text.startswith(finished))

    def _find_lost(self) -> Rows:
        """The stored messages that the log no longer has, and that stay."""
        found = set(self._stored_as.values())
        copies = {(MessageKind.of(one.role), one.text) for one in self._arrival.transcript.copies}
        runs = [list(run) for _, run in groupby(self._old, found.__contains__)]
        asked = (self._old[key].kind == MessageKind.USER for key in found)
        prompted = any(asked) or not self._arrival.recast.isdisjoint(self._stored_as)
        lost: Rows = {}
        for run in (run for run in runs if run[0] not in found):
            rows = {key: self._old[key] for key in run}
            rows = {key: row for key, row in rows.items() if (row.kind, row.text) not in copies}
            by_host = self._is_hosts_doing([row for row in rows.values() if not row.lost])
            # A log loses its end when the person goes back, and its start when it is cleared.
            rewound = run is runs[-1] and prompted
            for key, row in rows.items():
                if not row.lost and self._first <= row.time <= self._last:
                    if not by_host:
                        continue
                    row = replace(row, lost=True, rewound=row.rewound or rewound)
                lost[_moved_key(key, row.seq) if key in self._logged else key] = row
        return lost

    def _is_hosts_doing(self, run: list[Stored]) -> bool:
        """A reader mistakes single messages, whereas a host drops whole turns."""
        if self._change is not Change.BOTH:
            return self._change is Change.LOG
        kinds = {row.kind for row in run}
        if self._arrival.transcript.parent:  # a subagent's prompts may have been withheld
            kinds.add(MessageKind.USER)
        return not self._stored_as or kinds >= {MessageKind.USER, MessageKind.ASSISTANT}

    def _was_lost(self, time: int) -> bool:
        """Whether an action went from the log, as the message before it did."""
        if self._change is Change.LOG or not self._first <= time <= self._last:
            return True
        at = bisect_right(self._timeline, time, key=lambda pair: pair[0])
        return bool(at) and self._timeline[at - 1][1]

    @cached_property
    def _timeline(self) -> list[tuple[int, bool]]:
        lost = {row.seq for row in self._lost.values()}
        return sorted((row.time, row.seq in lost) for row in self._old.values())


def _continues(old: Stored, new: Stored) -> bool:
    """Whether a message has all of an earlier one, as a reply does that has grown."""
    if old.kind != new.kind:
        return False
    if new.text.startswith(old.text):
        return True
    # Half a secret is not recognised, and must go when the whole of it is.
    at = sum(takewhile(bool, map(eq, old.text, new.text)))
    masks = redact.PLACEHOLDER, redact.PRIVATE
    if not (new.text.startswith(masks, at) or old.text.startswith(masks, at)):
        return False
    _, *after = old.text[at:].split() or [""]
    return after[-1] in new.text[at:] if after else at > 0 or old.text in masks


def _moved_key(key: bytes, number: int) -> bytes:
    """A key for what is stored under one that the host has given to something else."""
    return digest(f"{key.hex()} {number}")


def _grouped(
    items: Iterable[_Item], name: Callable[[_Item], Hashable]
) -> dict[Hashable, list[_Item]]:
    groups: dict[Hashable, list[_Item]] = {}
    for item in items:
        groups.setdefault(name(item), []).append(item)
    return groups
