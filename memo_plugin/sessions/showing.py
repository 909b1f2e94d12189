"""Makes hits of stored messages, and of what the ranker found."""

import math

from msgspec import UNSET
from msgspec.structs import asdict, replace

from memo_plugin.rank.ranker import Hit
from memo_plugin.rank.ranking import Ranked
from memo_plugin.rank.reading import Passage
from memo_plugin.rank.scoring import Scored
from memo_plugin.sessions.hits import Event, Mode, SessionHit
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session, Stored
from memo_plugin.text.matches import passage
from memo_plugin.text.times import day

#: A further passage that scores this much less than the best is not worth its room.
_FAR_BEHIND = 6.0
#: What each passage of a hit takes from the worth of its next, so that other sessions get room.
_CROWDING = 0.08
#: About what stands around a passage in a reply, in characters.
_FRAME_CHARS = 150
#: A hit that only repeats a better one, or is far behind, gets what room is left.
_REPEATED = 100.0
_TITLE_CHARS = 64


def event(message: Stored, snippet: str) -> Event:
    # A match in the title points at the session's start.
    return Event(
        max(0, message.seq), message.kind.role, message.time, snippet, bool(message.rewound)
    )


def hit(session: Session, message: Stored, mode: Mode, snippet: str, project: bool) -> SessionHit:
    """With ``project``, it says which project the message is from."""
    place = session.place(message.place)
    return SessionHit(
        session_id=session.id,
        host=session.source,
        title=passage(session.label, 0, 0, _TITLE_CHARS),
        date=day(message.time),
        mode=mode,
        member=session.member or None,
        subagent=bool(session.parent),
        branch=(place and place.branch) or None,
        project=(place.project if place else session.project) if project else UNSET,
        **asdict(event(message, snippet)),
    )


def worth(score: float, snippets: list[str]) -> float:
    """A score is the logarithm of a chance, so this is that of the chance per character."""
    return score - math.log(sum(len(one) + _FRAME_CHARS for one in snippets))


def ranked(
    reader: Reader, ranking: Ranked, found: list[Hit], chars: int | None, *, project: bool
) -> list[SessionHit]:
    """Each hit with all the passages that may be worth showing. ``chars`` caps each."""
    sessions = reader.numbered(one.group for one in found)
    floor = max((one.passages[0].score for one in found), default=0) - _FAR_BEHIND
    said: set[Passage] = set()

    def events(scored: Scored, place: int) -> list[Event]:
        spans = [span for span in (scored.passage, *scored.companions) if span not in said]
        said.update(spans)
        shown = [event(reader.message(span.doc), ranking.snippet(span, chars)) for span in spans]
        score = scored.score - _CROWDING * place - _REPEATED * (not scored.fresh)
        shown[0].worth = worth(score, [one.snippet for one in shown])
        return shown

    shown = []
    for one in found:
        # A hit whose best is said by a better hit is shown by what it adds, if anything.
        fresh = [each for each in one.passages if each.fresh and each.score >= floor]
        best = one.passages[0] if one.phrase or not fresh else fresh[0]
        first, *more = events(best, 0)
        for place, scored in enumerate(fresh):
            if scored.passage not in said:
                more += events(scored, place)
        mode: Mode = "meaning" if best.by_meaning else "phrase" if best.phrase else "terms"
        at = hit(
            sessions[one.group], reader.message(best.passage.doc), mode, first.snippet, project
        )
        shown.append(replace(at, events=more, worth=first.worth))
    return shown
