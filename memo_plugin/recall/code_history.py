"""What sessions and notes remember of some code."""

import re
from collections.abc import Sequence

from memo_plugin.code import anchors
from memo_plugin.errors import Damaged
from memo_plugin.model import Json
from memo_plugin.notes.log import Note
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranker import Ranking
from memo_plugin.recall import note_views, replies
from memo_plugin.recall.context import Context
from memo_plugin.sessions import edits, hits
from memo_plugin.sessions.scope import own_session
from memo_plugin.store.reader import Reader

_SNIPPET_CHARS = 240
#: A large diff is recalled by its first names and files.
_MOST_NAMES, _MOST_PATHS = 8, 50


def history(context: Context, names: Sequence[str], paths: Sequence[str], limit: int) -> Json:
    """``history``, and ``warnings`` if it may lack something."""
    try:
        return _history(context, names, paths, limit)
    except Damaged:
        context.history.index.discard()
        return _history(context, names, paths, limit)


def _history(context: Context, names: Sequence[str], paths: Sequence[str], limit: int) -> Json:
    reply: Json = {}
    with context.history.view() as (reader, snapshot):
        own = own_session(reader, context.caller)
        corpus = context.scope("project").corpus(reader, snapshot, own, context.caller)
        edited = edits.editors(reader, context.project, paths[:_MOST_PATHS])
        found: dict[int, Json] = {}
        for phrase in _phrases(names[:_MOST_NAMES], paths):
            if len(found) < limit and corpus.allowed.any():
                for number, hit in _discussing(context, reader, corpus, phrase, limit).items():
                    found.setdefault(number, hit)
        silent = edited.keys() - found.keys() - {own.number if own else -1}
        editing = _newest(reader, corpus, silent, limit)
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
    ranking = Ranking(corpus, f'"{phrase}"', None, context.settings.disabled_signals)
    found = ranking.groups(limit) if ranking.query.required else []
    shown = hits.ranked(reader, ranking, found, _SNIPPET_CHARS, project=False, events=False)
    return {hit.group: one for hit, one in zip(found, shown, strict=True)}


def _newest(reader: Reader, corpus: Corpus, numbers: set[int], limit: int) -> dict[int, Json]:
    allowed = corpus.allowed.copy()
    allowed[:] = False
    allowed[[number for number in numbers if number < len(allowed)]] = True
    allowed &= corpus.allowed
    if not allowed.any():
        return {}
    among = Corpus(corpus.snapshot, corpus.text, allowed)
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

    scored = [(closeness(note), note) for note in book.current(context.project)]
    scored.sort(key=lambda row: (row[0], row[1].time), reverse=True)
    return [note_views.shown(context, book, note) for score, note in scored if score]
