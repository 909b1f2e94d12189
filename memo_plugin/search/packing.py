"""Shares out a reply's room among the passages of its hits, the worthiest first."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from memo_plugin.search.repository import CommitHit, WritingHit
from memo_plugin.sessions.hits import Event, SessionHit
from memo_plugin.text import terms

#: A passage that has this share of a writing's words says it too.
_SAID_SHARE = 0.8


class Packed(NamedTuple):
    sessions: list[SessionHit]
    writings: list[WritingHit]


class _Offer(NamedTuple):
    """A session's hit, further passages of it, or a writing. ``at`` is its place in its list."""

    worth: float
    at: int
    events: Sequence[Event] = ()
    writing: WritingHit | None = None


def packed(
    hits: list[SessionHit],
    room: float,
    size: Callable[[object], int],
    *,
    keep: int = 1,
    writings: Sequence[WritingHit] = (),
) -> Packed:
    """The hits and passages that fit, in their order. The first ``keep`` hits stay in any case.

    A passage comes whole and with its companions, or not at all. The repository's ``writings``
    compete for the same room, and give way to a session that says the same.
    """
    offers, heads = [], []
    for at, hit in enumerate(hits):
        own, *further = _bundles(hit.events)
        heads.append(replace(hit, events=own, worth=None))
        worth = float("inf") if at < keep or hit.worth is None else hit.worth
        offers.append(_Offer(worth, at))
        offers += [_Offer(min(worth, one[0].worth or 0), at, one) for one in further]
    for at, one in enumerate(writings):
        offers.append(_Offer(one.worth or 0, at, writing=replace(one, worth=None)))
    shown: dict[int, SessionHit] = {}
    written: dict[int, WritingHit] = {}
    for worth, at, events, writing in sorted(offers, key=lambda offer: -offer.worth):
        if writing:
            if size(writing) <= room and not any(_says(hit, writing) for hit in shown.values()):
                written[at], room = writing, room - size(writing)
        elif at in shown or not events:
            events = [replace(one, worth=None) for one in events]
            cost = size(events or [heads[at]])
            if cost <= room or worth == float("inf"):
                room -= cost
                shown.setdefault(at, heads[at]).events += events
                for said in [key for key, one in written.items() if _says(shown[at], one)]:
                    room += size(written.pop(said))
    return Packed([shown[at] for at in sorted(shown)], [written[at] for at in sorted(written)])


def _says(hit: SessionHit, writing: WritingHit) -> bool:
    passages: list[SessionHit | Event] = [hit, *hit.events]
    subject = writing.subject if isinstance(writing, CommitHit) else None
    if subject and any(one.role == "commit" and subject in one.snippet for one in passages):
        return True
    words = _words(writing.snippet or subject or "")
    said = _words(" ".join(one.snippet for one in passages))
    return len(words & said) >= _SAID_SHARE * len(words)


def _words(text: str) -> set[tuple[bytes, bytes]]:
    """Pairs of neighbours, since any long passage on the topic has most of the single words."""
    words = terms.chunks(text.lower())
    return set(zip(words, words[1:] or words, strict=False))


def _bundles(events: list[Event]) -> list[list[Event]]:
    """The companions of a hit's own passage, and then each further passage with its own."""
    bundles: list[list[Event]] = [[]]
    for one in events:
        bundles += [] if one.worth is None else [[]]
        bundles[-1].append(one)
    return bundles
