"""What the sessions remember of some code."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from pyroaring import BitMap

from memo_plugin.actions import authors, edits, passages
from memo_plugin.actions.timeline import Timeline
from memo_plugin.context import Context
from memo_plugin.impact import story
from memo_plugin.impact.subjects import Subject
from memo_plugin.landed.verdicts import SEARCH_SECONDS, Verdicts
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranking import Options, rank
from memo_plugin.results import Caveats
from memo_plugin.search import standing
from memo_plugin.sessions import listing, showing
from memo_plugin.sessions.corpus import corpus_of
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.sessions.scope import own_session
from memo_plugin.settings import Settings
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text.redact import sanitize

_SNIPPET_CHARS, _STORY_CHARS = 240, 300
#: A large diff is recalled by its first names and files.
_MOST_NAMES, _MOST_PATHS = 8, 50


class History(NamedTuple):
    """The sessions that wrote, discussed or edited some code, and why they may not be all."""

    sessions: list[SessionHit]
    #: Of a single file, how many sessions that edited it found no room.
    more_editors: int
    caveats: Caveats


def of(context: Context, subject: Subject, limit: int, chars: int | None = _STORY_CHARS) -> History:
    """``chars`` caps the passages of a file's story."""
    found = context.history.index.mending(lambda: _sessions(context, subject, limit, chars))
    context.notes.flag_replaced(found.sessions)
    caveats = found.caveats
    if caveats.indexing:  # in this reply, that field is about the code
        caveats.indexing = None
        caveats.warn("Sessions are still being indexed, so the history may lack some")
    if len(subject.names) > _MOST_NAMES or len(subject.paths) > _MOST_PATHS:
        caveats.warn(f"The history covers the first {_MOST_NAMES} symbols and {_MOST_PATHS} files")
    return found


def _sessions(context: Context, subject: Subject, limit: int, chars: int | None) -> History:
    names, paths, sources = subject.names, subject.paths, subject.sources
    with context.history.view() as (reader, snapshot):
        own = own_session(reader, context.caller)
        corpus = corpus_of(context.sessions.scope(), reader, snapshot, own, context.caller)
        others = set(np.flatnonzero(corpus.allowed).tolist()) - {own.number if own else -1}
        about = " ".join(names[:_MOST_NAMES])
        verdicts = Verdicts(context, reader, SEARCH_SECONDS)
        edited = edits.editors(reader, context.project, paths[:_MOST_PATHS])
        editors, told = edited.keys() & others, {}
        if subject.whole and len(paths) == 1:
            told = story.of_file(reader, verdicts, editors, paths[0], limit, chars)
        found = _writing(context.settings, reader, others, sources, about, max(1, limit // 2))
        for phrase in _phrases(names[:_MOST_NAMES], paths):
            if max(len(found), len(told)) < limit and corpus.allowed.any():
                for number, hit in _discussing(
                    context.settings, reader, corpus, phrase, limit
                ).items():
                    found.setdefault(number, hit)
        found = {number: hit for number, hit in found.items() if number not in told}
        silent = {number: edited[number] for number in editors - found.keys() - told.keys()}
        limit -= len(told)
        editing = _editing(reader, corpus, silent, about, limit, whole_files=not sources)
        standing.mark(reader, verdicts, [*found.values(), *editing.values()])
        caveats = context.caveats(reader, snapshot.end)
    # Each kind keeps some room, since a common word would crowd out every edit.
    kept = list(found.items())[: limit - min(len(editing), limit // 2)]
    chosen = [*told.items(), *[*kept, *editing.items()][:limit]]
    hits = [replace(hit, edited=edited.get(number, hit.edited)) for number, hit in chosen]
    return History(hits, len(editors - dict(chosen).keys()) if told else 0, caveats)


def _phrases(names: Sequence[str], paths: Sequence[str]) -> list[str]:
    """The whole names, and then their last parts."""
    short = [
        re.split("/" if name in paths or "/" in name else r"\.|::", name)[-1] for name in names
    ]
    return [one.replace('"', " ") for one in dict.fromkeys([*names, *short]) if one.strip()]


def _discussing(
    settings: Settings, reader: Reader, corpus: Corpus, phrase: str, limit: int
) -> dict[int, SessionHit]:
    ranking = rank(corpus, f'"{phrase}"', Options(limit, disabled=settings.disabled_signals))
    found = ranking.hits if ranking.query.required else []
    shown = showing.ranked(reader, ranking, found, None, project=False)
    alone = (replace(one, events=[], worth=None) for one in shown)
    return {hit.group: one for hit, one in zip(found, alone, strict=True)}


def _writing(
    settings: Settings,
    reader: Reader,
    among: set[int],
    sources: Mapping[str, str],
    about: str,
    limit: int,
) -> dict[int, SessionHit]:
    """The sessions that wrote the lines of some code, each at the passage that led to it."""
    patterns = settings.redact_patterns
    redacted = {path: sanitize(text, patterns) for path, text in sources.items()}
    links = authors.writers(reader, BitMap(among), redacted)[:limit]
    sessions = reader.numbered(link.session for link in links)
    return {
        link.session: replace(
            _at_edit(Timeline(reader, sessions[link.session]), link.edit, about), basis="lines"
        )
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
) -> dict[int, SessionHit]:
    """The newest sessions that edited the files. Without their actions, only that much is known."""
    found: dict[int, SessionHit] = {}
    for session in reader.latest(edited, limit):
        timeline, path = Timeline(reader, session), f"/{edited[session.number]}"
        actions = [
            one for one in timeline.of_kind(Kind.EDIT) if one.text.replace("\\", "/").endswith(path)
        ]
        # An edit whose lines are known, and are none of the symbol's, was about something else.
        if not actions:
            found |= _newest(reader, corpus, {session.number}, 1)
        elif whole_files or not all(action.added for action in actions):
            found[session.number] = _at_edit(timeline, actions[-1], about)
    return found


def _at_edit(timeline: Timeline, edit: StoredAction, about: str) -> SessionHit:
    return replace(passages.of_edit(timeline, edit, about, _SNIPPET_CHARS), events=[])


def _newest(reader: Reader, corpus: Corpus, numbers: set[int], limit: int) -> dict[int, SessionHit]:
    among = corpus.only(numbers)
    if not among.size:
        return {}
    by_id = {session.id: number for number, session in reader.numbered(numbers).items()}
    shown = listing.recent(reader, among, limit, _SNIPPET_CHARS, project=False)
    return {by_id[hit.session_id]: hit for hit in shown}
