"""The part of the index that a scope lets the ranker see."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from memo_plugin.index.snapshot import Snapshot
from memo_plugin.model import Caller, MessageKind, Speaker
from memo_plugin.rank.corpus import Corpus, Mask, Numbers
from memo_plugin.sessions.scope import UNDER_WAY_MS, Scope, Unsure
from memo_plugin.store import edits
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session


def corpus_of(
    scope: Scope,
    reader: Reader,
    snapshot: Snapshot,
    own: Session | None,
    caller: Caller | None = None,
) -> Corpus:
    """``own`` is the caller's session, of which only what compaction removed is seen."""
    members = np.frombuffer(scope.sessions(reader).to_array(), np.uint32).astype(np.intp)
    allowed = np.zeros(len(snapshot.first), bool)
    allowed[members[: np.searchsorted(members, len(allowed))]] = True
    if hidden := [doc for doc in reader.hidden_docs() if doc < snapshot.end]:
        snapshot = snapshot.without(np.array(hidden, np.intp))
    if scope.branch is not None:
        snapshot = snapshot.without(_off_branch(reader, snapshot, allowed, scope.branch))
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
    if scope.role is not None:
        snapshot = snapshot.without(_of_others(reader, snapshot, allowed, scope.role))
    edited = partial(edits.of_session, reader)
    corpus = Corpus(snapshot, lambda doc: reader.message(doc).text, allowed, edited)
    return corpus if scope.timeless else during(corpus, scope.since, scope.until)


def _of_others(reader: Reader, snapshot: Snapshot, allowed: Mask, role: Speaker) -> Numbers:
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
