"""Which sessions and messages a call may see."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap, FrozenBitMap

from memo_plugin.errors import Hint, Invalid, NotFound, OutOfScope
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.model import Caller, MessageKind
from memo_plugin.rank.corpus import Corpus, Mask, Numbers
from memo_plugin.store import edits, logs
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import RECEIVED, Session, branch_set, host_set, project_set
from memo_plugin.store.repositories import Project

#: Stands for the host of a caller that did not say which it is.
ANY_HOST = "mcp"
#: An unfinished turn that began this recently may be the one that is calling.
UNDER_WAY_MS = 300_000
_SHORTEST_PREFIX = 4

Role = Literal["user", "assistant"]


class Unsure(Caller, kw_only=True):
    """A caller whose session is not known for certain, so no turn under way may answer it."""

    #: The host whose turns are left out. ``None`` means every host.
    suspect: str | None
    #: By host and session, when the last finished turn ended, where the log tells.
    settled: dict[tuple[str, str], int]


@dataclass(frozen=True)
class Scope:
    """The project, host and span of time that a call is limited to."""

    #: ``None`` means every project.
    project: Project | None
    since: int | None = None
    until: int | None = None
    host: str | None = None
    branch: str | None = None
    #: If given, only these sessions.
    among: FrozenBitMap | None = None
    #: If given, only what the person said, or only what the agent did.
    role: Role | None = None

    @property
    def timeless(self) -> bool:
        return self.since is None and self.until is None

    def holds(self, time: int) -> bool:
        return (self.since or 0) <= time and (self.until is None or time <= self.until)

    def within(self, since: int, until: int) -> "Scope":
        """The part of it that lies in a period."""
        return replace(
            self,
            since=since if self.since is None else max(since, self.since),
            until=until if self.until is None else min(until, self.until),
        )

    def sessions(self, reader: Reader) -> BitMap:
        found = reader.visible()
        if self.project is not None:
            paths = [None, *(path for path in reader.projects() if path in self.project)]
            found &= BitMap.union(*(reader.members(project_set(path)) for path in paths))
        if self.host is not None:
            found &= reader.members(host_set(self.host))
        if self.branch is not None:
            found &= reader.members(branch_set(self.branch))
        if self.among is not None:
            found &= self.among
        return found

    def own_sessions(self, reader: Reader) -> BitMap:
        """Without those of colleagues."""
        return self.sessions(reader) - reader.members(RECEIVED)

    def find(self, reader: Reader, session_id: str) -> Session:
        session = reader.named(session_id) or self._beginning_with(reader, session_id)
        if session is None or not session.visible:
            raise NotFound(
                f"No session {session_id[:80]!r} is remembered.",
                culprit=session_id,
                hint=Hint.SEARCH_FOR_ID,
            )
        if self.project is not None and not any(map(self.project.sees, session.projects)):
            raise OutOfScope(
                f"The session {session_id!r} belongs to another project.",
                culprit=session_id,
                hint=Hint.WIDEN_SCOPE,
            )
        return session

    def _beginning_with(self, reader: Reader, start: str) -> Session | None:
        if len(start) < _SHORTEST_PREFIX:
            return None
        found = [one for one in reader.beginning_with(start, 200) if one.visible]
        if self.project is not None:
            found = [one for one in found if any(map(self.project.sees, one.projects))] or found[:1]
        # A subagent's id may begin with its parent's.
        found = [one for one in found if not any(one.parent == other.key for other in found)]
        if len(found) > 1:
            raise Invalid(
                f"Several sessions begin with {start!r}, such as {found[0].id[:80]} "
                f"and {found[1].id[:80]}.",
                culprit=start,
                hint="Give more of the id.",
            )
        return found[0] if found else None

    def corpus(
        self,
        reader: Reader,
        snapshot: Snapshot,
        own: Session | None,
        caller: Caller | None = None,
    ) -> Corpus:
        """``own`` is the caller's session, of which only what compaction removed is seen."""
        members = np.frombuffer(self.sessions(reader).to_array(), np.uint32).astype(np.intp)
        allowed = np.zeros(len(snapshot.first), bool)
        allowed[members[: np.searchsorted(members, len(allowed))]] = True
        if hidden := [doc for doc in reader.hidden_docs() if doc < snapshot.end]:
            snapshot = snapshot.without(np.array(hidden, np.intp))
        if self.branch is not None:
            snapshot = snapshot.without(_off_branch(reader, snapshot, allowed, self.branch))
        columns = snapshot.columns
        if own and own.number < len(allowed):
            if own.compacted is None:
                allowed[own.number] = False
            else:
                docs = np.flatnonzero(columns.group == own.number)
                present = (columns.time[docs] > own.compacted) | (columns.seq[docs] < 0)
                snapshot = snapshot.without(docs[present])
        if isinstance(caller, Unsure):
            snapshot = snapshot.without(_under_way(reader, snapshot, allowed, caller))
        if self.role is not None:
            snapshot = snapshot.without(_of_others(reader, snapshot, allowed, self.role))
        edited = partial(edits.of_session, reader)
        corpus = Corpus(snapshot, lambda doc: reader.message(doc).text, allowed, edited)
        return corpus if self.timeless else during(corpus, self.since, self.until)


def _of_others(reader: Reader, snapshot: Snapshot, allowed: Mask, role: Role) -> Numbers:
    """The documents that are not of a role. A subagent's prompts are no person's words."""
    columns = snapshot.columns
    others = columns.kind != int(MessageKind.of(role))
    if role == "user":
        others |= np.isin(columns.group, reader.spawned())
    return np.flatnonzero(others & allowed[columns.group])


def _off_branch(reader: Reader, snapshot: Snapshot, allowed: Mask, branch: str) -> Numbers:
    """The messages that some sessions said on another branch. A title is of every branch."""
    mixed = np.zeros_like(allowed)
    sessions = reader.numbered(np.flatnonzero(allowed).tolist())
    for number, session in sessions.items():
        mixed[number] = any(place.branch != branch for place in session.places)

    def is_off(doc: int) -> bool:
        message = reader.message(doc)
        place = sessions[snapshot.columns.group.item(doc)].place(message.place)
        return message.seq >= 0 and not (place and place.branch == branch)

    return np.array(list(filter(is_off, snapshot.documents_of(mixed).tolist())), np.intp)


def _under_way(
    reader: Reader, snapshot: Snapshot, allowed: NDArray[np.bool_], caller: Unsure
) -> NDArray[np.intp]:
    """The documents of the unfinished turns that began lately, and their sessions' titles."""
    since = int(caller.now.timestamp() * 1000) - UNDER_WAY_MS
    columns, found = snapshot.columns, [np.empty(0, np.intp)]
    lively = np.flatnonzero(allowed & (snapshot.last >= since))
    for number, session in reader.numbered(lively.tolist()).items():
        if session.member or caller.suspect not in (None, session.source):
            continue
        docs = np.flatnonzero(columns.group == number)
        seq, kind, time = columns.seq[docs], columns.kind[docs], columns.time[docs]
        settled = caller.settled.get((session.source, session.key))
        if settled is None:
            # Without a word from the log, a prompt is finished once it has an answer.
            unfinished = seq > seq[kind == MessageKind.ASSISTANT].max(initial=-1)
        else:
            unfinished = time > settled
        prompts = seq[unfinished & (kind == MessageKind.USER) & (time >= since)]
        if len(prompts):
            # A host makes the title out of a prompt.
            found.append(docs[(seq >= prompts.min()) | (seq < 0)])
    return np.concatenate(found)


def during(corpus: Corpus, since: int | None, until: int | None) -> Corpus:
    """The messages of a corpus from one time to another, both included."""
    since, until = -(2**62) if since is None else since, 2**62 if until is None else until
    snapshot, columns = corpus.snapshot, corpus.snapshot.columns
    allowed = corpus.allowed & (snapshot.last >= since) & (snapshot.first <= until)
    outside = (columns.time < since) | (columns.time > until)
    snapshot = snapshot.without(np.flatnonzero(outside & allowed[columns.group]))
    return Corpus(snapshot, corpus.text, allowed, corpus.edited)


def own_session(reader: Reader, caller: Caller) -> Session | None:
    if caller.session is None:
        return None
    if caller.host is not None:
        session = reader.keyed(caller.host, logs.current_key(reader, caller.host, caller.session))
    else:
        session = reader.named(caller.session)
    return None if session and session.member else session
