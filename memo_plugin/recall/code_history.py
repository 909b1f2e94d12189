"""What sessions and notes remember of some code."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
from pyroaring import BitMap

from memo_plugin.code import anchors
from memo_plugin.errors import Damaged
from memo_plugin.model import Json
from memo_plugin.notes.log import Note
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.rankers import Options, rank
from memo_plugin.recall import note_views, replies
from memo_plugin.recall.context import Context
from memo_plugin.sessions import edits, hits, work_hits
from memo_plugin.sessions.scope import own_session
from memo_plugin.sessions.work import authors
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store.actions import Deed, Kind
from memo_plugin.store.reader import Reader
from memo_plugin.text import clues
from memo_plugin.text.redact import storable

_SNIPPET_CHARS = 240
#: A large diff is recalled by its first names and files.
_MOST_NAMES, _MOST_PATHS = 8, 50


def history(
    context: Context,
    names: Sequence[str],
    paths: Sequence[str],
    limit: int,
    sources: Mapping[str, str],
) -> Json:
    """``history``, and ``warnings`` if it may lack something. ``sources`` is the code, by path."""
    try:
        return _history(context, names, paths, limit, sources)
    except Damaged:
        context.history.index.discard()
        return _history(context, names, paths, limit, sources)


def _history(
    context: Context,
    names: Sequence[str],
    paths: Sequence[str],
    limit: int,
    sources: Mapping[str, str],
) -> Json:
    reply: Json = {}
    with context.history.view() as (reader, snapshot):
        own = own_session(reader, context.caller)
        corpus = context.scope("project").corpus(reader, snapshot, own, context.caller)
        others = set(np.flatnonzero(corpus.allowed).tolist()) - {own.number if own else -1}
        about = " ".join(names[:_MOST_NAMES])
        found = _writing(context, reader, others, sources, about, max(1, limit // 2))
        for phrase in _phrases(names[:_MOST_NAMES], paths):
            if len(found) < limit and corpus.allowed.any():
                for number, hit in _discussing(context, reader, corpus, phrase, limit).items():
                    found.setdefault(number, hit)
        edited = edits.editors(reader, context.project, paths[:_MOST_PATHS])
        silent = {number: edited[number] for number in (edited.keys() & others) - found.keys()}
        editing = _editing(reader, corpus, silent, about, limit, whole_files=not sources)
        replies.admit(reply, context, reader, snapshot.end)
    # Each kind keeps some room, since a common word would crowd out every edit.
    kept = list(found.items())[: limit - min(len(editing), limit // 2)]
    reply["history"] = [
        hit | ({"edited": edited[number]} if number in edited else {})
        for number, hit in [*kept, *editing.items()][:limit]
    ]
    note_views.mark_replaced(context.notebook.read(), reply["history"], context.project)
    if reply.pop("indexing", None):
        replies.warn(reply, "Sessions are still being indexed, so `history` may lack some")
    if len(names) > _MOST_NAMES or len(paths) > _MOST_PATHS:
        replies.warn(
            reply, f"`history` covers the first {_MOST_NAMES} symbols and {_MOST_PATHS} files"
        )
    return reply


def _phrases(names: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The whole names, and then their last parts."""
    short = [
        re.split("/" if name in paths or "/" in name else r"\.|::", name)[-1] for name in names
    ]
    return [one.replace('"', " ") for one in dict.fromkeys([*names, *short]) if one.strip()]


def _discussing(
    context: Context, reader: Reader, corpus: Corpus, phrase: str, limit: int
) -> dict[int, Json]:
    ranking = rank(
        corpus, f'"{phrase}"', Options(limit, disabled=context.settings.disabled_signals)
    )
    found = ranking.hits if ranking.query.required else []
    shown = hits.ranked(reader, ranking, found, _SNIPPET_CHARS, project=False, events=False)
    return {hit.group: one for hit, one in zip(found, shown, strict=True)}


def _writing(
    context: Context,
    reader: Reader,
    among: set[int],
    sources: Mapping[str, str],
    about: str,
    limit: int,
) -> dict[int, Json]:
    """The sessions that wrote the lines of some code, each at the passage that led to it."""
    patterns = context.settings.redact_patterns
    lines = {path: clues.lines(storable(text, patterns)) for path, text in sources.items()}
    links = authors.writers(reader, BitMap(among), lines)
    links = [one for one in links if one.chars >= clues.DISTINCTIVE_CHARS][:limit]
    sessions = reader.numbered(link.session for link in links)
    return {
        link.session: _at_edit(Timeline(reader, sessions[link.session]), link.edit, about)
        | {"basis": "lines"}
        for link in links
        if link.edit
    }


def _editing(
    reader: Reader,
    corpus: Corpus,
    edited: dict[int, str],
    about: str,
    limit: int,
    *,
    whole_files: bool,
) -> dict[int, Json]:
    """The newest sessions that edited the files. Without their actions, only that much is known."""
    found: dict[int, Json] = {}
    for session in reader.latest(edited, limit):
        timeline, path = Timeline(reader, session), f"/{edited[session.number]}"
        deeds = [
            one for one in timeline.of_kind(Kind.EDIT) if one.text.replace("\\", "/").endswith(path)
        ]
        # An edit whose lines are known, and are none of the symbol's, was about something else.
        if not deeds:
            found |= _newest(reader, corpus, {session.number}, 1)
        elif whole_files or not all(deed.added for deed in deeds):
            found[session.number] = _at_edit(timeline, deeds[-1], about)
    return found


def _at_edit(timeline: Timeline, edit: Deed, about: str) -> Json:
    hit = work_hits.of_edit(timeline, edit, about, _SNIPPET_CHARS)
    hit.pop("events", None)
    return hit


def _newest(reader: Reader, corpus: Corpus, numbers: set[int], limit: int) -> dict[int, Json]:
    among = corpus.only(numbers)
    if not among.size:
        return {}
    by_id = {session.id: number for number, session in reader.numbered(numbers).items()}
    shown = hits.recent(reader, among, limit, _SNIPPET_CHARS, project=False)
    return {by_id[hit["sessionId"]]: hit for hit in shown}


def notes(context: Context, names: Sequence[str], paths: Sequence[str]) -> list[Json]:
    """Current notes about the symbols, and after them those about their files. Newest first."""
    book, files, symbols = context.notebook.read(), set(paths), set(names)
    endings = {name.split(".", cut)[-1] for name in symbols - files for cut in range(4)}

    def closeness(note: Note) -> int:
        best = 0
        for thing in note.about:
            tied = anchors.places(note.anchors.get(thing, ""))
            spelled = thing.removesuffix("()").replace("::", ".").removeprefix("./").rstrip("/")
            by_name = spelled in endings or any(spelled.endswith(f".{one}") for one in symbols)
            # An anchor tells namesakes apart, unless its code has gone and this may be its heir.
            elsewhere = files and tied and not note_views.staleness(context, note)
            if any(path in files and name in symbols for path, name in tied) or (
                by_name and not elsewhere
            ):
                return 2
            whole = {path for path, name in tied if not name or path in symbols}
            if spelled in files or spelled in symbols - endings or not files.isdisjoint(whole):
                best = 1
        return best

    scored = [(closeness(note), note) for note in book.current(context.project, context.now)]
    scored.sort(key=lambda row: (row[0], row[1].time), reverse=True)
    return [note_views.shown(context, book, note) for score, note in scored if score]
