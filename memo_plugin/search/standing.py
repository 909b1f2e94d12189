"""What became of the hits' work, and what that does to their order and to the confidence."""

import math

from memo_plugin.landed import drift
from memo_plugin.landed.verdicts import Verdicts
from memo_plugin.rank import weights
from memo_plugin.rank.ranker import Hit
from memo_plugin.sessions.hits import Drift, SessionHit
from memo_plugin.store.archive import Reader

#: A hit is a rival of another if its passage has a twentieth of the other's chance.
_COMPARABLE = math.log(20)
#: It must also have this share of what the other has of the question.
_COVERAGE = 0.75
#: How many of the first hits have their names looked up.
_DRIFTING = 3
#: The most support that abandoned work gives.
DOUBTFUL = math.nextafter(weights.STRONG, -math.inf)


def landed_first(reader: Reader, verdicts: Verdicts, found: list[Hit]) -> tuple[list[Hit], bool]:
    """Abandoned work goes behind the landed work that answers about as well.

    Also tells whether abandoned work still leads.
    """
    if not verdicts.has_repository:
        return found, False
    sessions = reader.numbered(hit.group for hit in found)
    landed = [verdicts.of(sessions[hit.group]) for hit in found]
    kept = [at for at, one in enumerate(landed) if one and not one.is_abandoned]
    abandoned = {at for at, one in enumerate(landed) if one and one.is_abandoned}

    def place(at: int) -> tuple[int, bool]:
        if at not in abandoned:
            return at, False
        return max([at, *(one for one in kept if _rivals(found[one], found[at]))]), True

    order = sorted(range(len(found)), key=place)
    return [found[at] for at in order], bool(order) and order[0] in abandoned


def _rivals(hit: Hit, other: Hit) -> bool:
    """One that lacks the question's topic is no rival, however well its other words score."""
    own, theirs = hit.passages[0], other.passages[0]
    covers = own.signals.get("coverage", 0) >= _COVERAGE * theirs.signals.get("coverage", 0)
    return covers and own.score >= theirs.score - _COMPARABLE


def mark(reader: Reader, verdicts: Verdicts, hits: list[SessionHit]) -> None:
    for hit in hits if verdicts.has_repository else ():
        if session := reader.named(hit.session_id):
            hit.landed = verdicts.of(session)


def add_drift(reader: Reader, verdicts: Verdicts, hits: list[SessionHit]) -> None:
    for hit in hits[:_DRIFTING] if verdicts.has_repository else ():
        session = reader.named(hit.session_id)
        if session and any(path in verdicts.view.project for path in session.projects):
            gone = drift.gone(verdicts, session, hit.snippet)
            hit.drift = Drift(gone) if gone else None
