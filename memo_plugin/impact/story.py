"""A file's story: who changed it, why, and what was tried and taken back."""

from collections.abc import Collection

from msgspec.structs import replace

from memo_plugin.actions import passages
from memo_plugin.actions.timeline import Timeline
from memo_plugin.landed.verdicts import Verdicts
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store.archive import Reader

#: So many of the latest editors are looked through for attempts.
_MOST_JUDGED = 60


def of_file(
    reader: Reader,
    verdicts: Verdicts,
    editors: Collection[int],
    path: str,
    limit: int,
    chars: int | None,
) -> dict[int, SessionHit]:
    """The newest first, each at the passage that led to its largest edit of the file.

    Abandoned work keeps some of the room, since git has no record of most of it.
    """
    told = [
        (session, own)
        for session in reader.latest(editors, max(limit, _MOST_JUDGED))
        if (
            own := [e for e in verdicts.edits(session).get(path, ()) if e.session == session.number]
        )
    ]
    told.sort(key=lambda one: one[1][-1].time, reverse=True)
    landed = [verdicts.of(session, path) for session, _ in told]
    abandoned = [at for at, one in enumerate(landed) if one and one.is_abandoned]
    standing = [at for at in range(len(told)) if at not in abandoned]
    chosen = standing[: limit - min(len(abandoned), limit // 2)]
    found = {}
    for at in sorted([*chosen, *abandoned][:limit]):
        session, own = told[at]
        edit = max(own, key=lambda one: len(one.added) + len(one.removed))
        asked = f"why {session.label}"
        hit = passages.of_edit(Timeline(reader, session), edit, asked, chars)
        found[session.number] = replace(hit, landed=landed[at])
    return found
