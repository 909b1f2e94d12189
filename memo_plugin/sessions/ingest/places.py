"""Where each message of an arrival took place."""

import os
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache

from msgspec.structs import replace

from memo_plugin.model import Action, Message
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.sessions.ingest.bounds import sanitize_name
from memo_plugin.store import moves, projects, repositories
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Place, Session
from memo_plugin.text.redact import sanitize


class Places:
    """From the folder that a log names to the place that is stored with a message.

    It asks the disk once for each folder, so it serves one transaction.
    """

    def __init__(self, reader: Reader) -> None:
        self.moves = moves.recorded(reader)
        self._project = cache(projects.project)
        self._identity = cache(repositories.live_identity)
        self._checkouts = cache(lambda folder: projects.checkouts(projects.worktree(folder)))

    def of(
        self, session: Session, arrival: Arrival, messages: Sequence[Message | Action]
    ) -> list[Place | None]:
        """The place of each message. ``None`` if its session belongs to every project."""
        known: dict[tuple[str | None, str | None], Place | None] = {}
        for message in messages:
            if message.branch is None and arrival.reader and arrival.activity:
                message.branch = self._branch(message.cwd or arrival.transcript.cwd, message.time)
            if (message.cwd, message.branch) not in known:
                earlier = [*session.places, *filter(None, known.values())]
                place = self._find(session, arrival, message, earlier)
                known[message.cwd, message.branch] = place and self._rooted(place, session, arrival)
        return [known[message.cwd, message.branch] for message in messages]

    def _branch(self, folder: str | None, time: int | None) -> str | None:
        """Where the log names no branch, git's own record of that time may."""
        if not (folder and time and os.path.isabs(folder)):
            return None
        checkouts = self._checkouts(folder)
        at = bisect_right(checkouts, time, key=lambda checkout: checkout[0])
        return checkouts[at - 1][1] if at else None

    def _find(
        self, session: Session, arrival: Arrival, message: Message | Action, earlier: list[Place]
    ) -> Place | None:
        transcript = arrival.transcript
        branch = message.branch and sanitize(sanitize_name(message.branch), arrival.patterns)
        given = message.cwd or transcript.cwd
        if not given:
            if place := next((one for one in earlier if one.folder), None):
                return replace(place, branch=branch)
            if arrival.original:
                return arrival.original.places.get("")
            return None if transcript.everywhere else next(iter(earlier), Place("", ""))
        if arrival.original and given in arrival.original.places:
            return replace(arrival.original.places[given], branch=branch)
        # A person who imports means their own folder. A log knows nothing of ours.
        folder = projects.anchored(sanitize_name(given), os.sep if arrival.reader else os.curdir)
        folder = moves.followed(self.moves, folder, session.created or message.time)
        # A folder's project is resolved once, since the folder may be gone the next time.
        place = next((one for one in earlier if one.folder == folder), None)
        place = replace(place or self._resolve(folder, earlier), branch=branch)
        if given == transcript.cwd:
            remote = transcript.remote and repositories.remote_identity(transcript.remote)
            commit = transcript.commit and sanitize_name(transcript.commit)
            place = replace(place, identity=place.identity or remote, commit=place.commit or commit)
        return place

    def _rooted(self, place: Place, session: Session, arrival: Arrival) -> Place:
        """A folder that has left the window still counts, since the session may have seen it."""
        roots = {one.folder: one for one in place.roots}
        for name in arrival.transcript.roots:
            folder = projects.anchored(sanitize_name(name), os.sep)
            folder = moves.followed(self.moves, folder, session.created)
            if folder not in roots and folder != place.folder:
                roots[folder] = self._resolve(folder, [])
        return replace(place, roots=tuple(roots.values()))

    def _resolve(self, folder: str, earlier: list[Place]) -> Place:
        project = self._project(folder)
        if identity := self._identity(project):
            return Place(folder, project, identity=identity)
        # Outside git, a session that goes into a subfolder is still in its own project.
        for place in earlier:
            if place.folder and projects.within([place.project], folder):
                return Place(folder, place.project, identity=place.identity)
        return Place(folder, project)


def position(session: Session, place: Place | None) -> int:
    """A place's position in the session's list, to which it is added if it is new."""
    if place is None:
        return 0
    for at, known in enumerate(session.places):
        if (known.folder, known.branch) == (place.folder, place.branch):
            session.places[at] = place
            return at
    if not any(known.folder for known in session.places):
        session.places.clear()  # what had no known folder was said in the first that is known
    session.places.append(place)
    if session.cwd is None and place.folder:
        session.cwd, session.project = place.folder, place.project
    return len(session.places) - 1
