"""Stores the actions that the gate allows."""

from msgspec.structs import replace

from memo_plugin.sessions.arrival import Arrival
from memo_plugin.sessions.gate import Gate, Verdict
from memo_plugin.sessions.places import position
from memo_plugin.store import actions, edits, moves
from memo_plugin.store.actions import Deed, Kind
from memo_plugin.store.moves import Move
from memo_plugin.store.records import Place, Session
from memo_plugin.store.withheld import FOREVER
from memo_plugin.store.writer import Writer


def store(
    writer: Writer,
    gate: Gate,
    moved: list[Move],
    session: Session,
    arrival: Arrival,
    verdict: Verdict,
    places: list[Place | None],
) -> None:
    whole = arrival.transcript.whole and bool(arrival.keys)
    old = {deed.key: deed for deed in actions.of_session(writer, session.number)} if whole else {}
    new: list[Deed] = []
    for done, place in zip(arrival.done, places, strict=True):
        deed = done.deed
        if deed.kind == Kind.EDIT:
            deed.text = moves.followed(moved, deed.text, deed.time)
        # As with messages, what was stored before its folder was excluded stays, unseen.
        stays = deed.key in old and gate.excludes_deed(deed, place)
        if stays or gate.allows_deed(session, arrival, done, place, verdict):
            deed.session, deed.place = session.number, position(session, place)
            new.append(deed)
    if whole:
        first, last = arrival.transcript.span or (0, FOREVER)
        same = {
            deed.key for deed in new if deed.key in old and replace(old[deed.key], number=0) == deed
        }
        actions.remove(
            writer,
            (one for key, one in old.items() if key not in same and first <= one.time <= last),
        )
        _drop_unused_places(writer, session, new)
    for deed in new:
        actions.add(writer, deed)
        if deed.kind == Kind.EDIT:
            edits.add(writer, deed.text, session.number)


def _drop_unused_places(writer: Writer, session: Session, new: list[Deed]) -> None:
    deeds = [*new, *actions.of_session(writer, session.number)]
    used = {one.place for one in writer.messages(session.number)} | {one.place for one in deeds}
    session.keep_places(used or {0})
