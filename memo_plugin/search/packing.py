"""Shares out a reply's room among the passages of its hits, the worthiest first."""

from collections.abc import Callable

from msgspec.structs import replace

from memo_plugin.sessions.hits import Event, SessionHit


def packed(
    hits: list[SessionHit], room: float, size: Callable[[object], int], *, keep: int = 1
) -> list[SessionHit]:
    """The hits and passages that fit, in their order. The first ``keep`` hits stay in any case.

    A passage comes whole and with its companions, or not at all.
    """
    offers: list[tuple[float, int, list[Event]]] = []
    heads = []
    for at, hit in enumerate(hits):
        own, *further = _bundles(hit.events)
        heads.append(replace(hit, events=own, worth=None))
        worth = float("inf") if at < keep or hit.worth is None else hit.worth
        offers.append((worth, at, []))
        offers += [(min(worth, one[0].worth or 0), at, one) for one in further]
    shown: dict[int, SessionHit] = {}
    for worth, at, events in sorted(offers, key=lambda offer: -offer[0]):
        if events and at not in shown:
            continue
        events = [replace(one, worth=None) for one in events]
        cost = size(events or [heads[at]])
        if cost <= room or worth == float("inf"):
            room -= cost
            shown.setdefault(at, heads[at]).events += events
    return [shown[at] for at in sorted(shown)]


def _bundles(events: list[Event]) -> list[list[Event]]:
    """The companions of a hit's own passage, and then each further passage with its own."""
    bundles: list[list[Event]] = [[]]
    for one in events:
        bundles += [] if one.worth is None else [[]]
        bundles[-1].append(one)
    return bundles
