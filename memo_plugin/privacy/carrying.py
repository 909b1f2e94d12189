"""Carries erasures and pauses in an export, so that the home it restores keeps them too.

Where that home has stored what the exporting one withheld, the import erases it. Sessions that
the exporting home never saw lose only their copies of it, though they may overlap a pause.
"""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import msgspec

from memo_plugin.code.worktree import cache
from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.privacy import erasure
from memo_plugin.sessions import cuts, rewrite
from memo_plugin.store import action_table, ancestry, edits, logs, repositories, withheld
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader, Writer
from memo_plugin.store.records import KEY_BYTES
from memo_plugin.store.withheld import FOREVER, Cut, Withheld, fingerprint, visit_name

_LINE_ITEMS = 10_000

_Time = Annotated[int, msgspec.Meta(ge=0, le=FOREVER)]
_Name = Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{1,64}$")]
_Mark = Annotated[bytes, msgspec.Meta(min_length=KEY_BYTES, max_length=KEY_BYTES)]


class Carried(msgspec.Struct, tag="withheld", omit_defaults=True):
    """Hashes, ids and times. The lines of one export add up."""

    #: These six are as in ``withheld.json``.
    sessions: dict[_Name, _Time] = {}
    projects: dict[_Name, _Time] = {}
    notes: set[str] = set()
    documents: set[str] = set()
    pauses: list[tuple[_Time, _Time]] = []
    commits: set[_Name] = set()
    #: Since when each session is tainted, and each origin with an heir and when they parted.
    tainted: dict[_Name, _Time] = {}
    lineage: list[tuple[_Name, _Name, _Time | None]] = []
    #: The copy hashes of withheld turns, and of those that an erasure spared.
    copies: set[_Mark] = set()
    spared: set[_Mark] = set()
    #: For an id that a host reuses, when its first and its latest session began.
    reused: dict[_Name, tuple[_Time, _Time]] = {}


def lines(context: Context) -> Iterator[Carried]:
    record = withheld.read(context.home)
    with context.history.archive.reading(filtered=False) as reader:
        tainted, (copies, spared) = ancestry.all_tainted(reader), ancestry.all_copies(reader)
        lineage, reused = ancestry.all_links(reader), logs.reused_ids(reader)
        stored = set(map(rewrite.name_of, reader.sessions()))
        # A copy that a pause withheld has the hash of its original, which must be restored.
        if kept := _stored_marks(reader).intersection(copies) if copies else set():
            copies, spared = [mark for mark in copies if mark not in kept], [*spared, *kept]
    # A purge is carried for the sessions that it met, or it would silence another machine's past.
    purged = {
        name: record.purged
        for name, since in tainted.items()
        if since <= record.purged > 0 and name not in stored
    }
    # The home that imports it is not paused by that.
    pauses = [(start, end if end < FOREVER else context.now + 1) for start, end in record.pauses]
    first = Carried(purged | record.sessions, record.projects, record.notes, record.documents)
    first.pauses, first.tainted, first.lineage = pauses, tainted, lineage
    first.spared, first.reused, first.commits = set(spared), reused, record.commits
    if first != Carried():
        yield first
    for at in range(0, len(copies), _LINE_ITEMS):
        yield Carried(copies=set(copies[at : at + _LINE_ITEMS]))


def _stored_marks(reader: Reader) -> set[bytes]:
    said = (message.copy_hash for *_, block in reader.blocks(0) for message in block)
    return {*said, *(action.mark for action in action_table.everything(reader))}


class Carrier:
    """Takes those lines in."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._pending: Carried | None = None
        self._times = Withheld()
        self._erased = 0

    def take(self, line: Carried) -> None:
        self._pending = self._pending or Carried()
        for name in line.__struct_fields__:
            ours, theirs = getattr(self._pending, name), getattr(line, name)
            (ours.extend if isinstance(ours, list) else ours.update)(theirs)

    def apply(self) -> None:
        """Erase and record what has been taken, before any session of the export is stored."""
        theirs, context = self._pending, self._context
        if theirs is None:
            return
        self._pending = None
        self._times.pauses += [one for one in theirs.pauses if one[1] < FOREVER]
        _extend(self._times.projects, theirs.projects)
        notes = theirs.notes & {one.id for one in context.notebook.read().all if not one.erased}
        documents = theirs.documents & {one.id for one in context.library.everything()}
        with context.history.archive.writing() as writer, withheld.changing(context.home) as ours:
            planned = _cuts(writer, theirs, ours)
            ours.cuts += planned
            _extend(ours.sessions, theirs.sessions)
            ours.notes |= theirs.notes
            ours.documents |= theirs.documents
            commits = theirs.commits - ours.commits
            ours.commits |= commits
            ours.doomed_code += [cache.ALL] if documents else []
            ours.unfinished |= bool(planned or notes or documents or commits)
            _record_ancestry(writer, theirs)
        self._erased += len(planned) + len(notes) + len(documents)
        erasure.finish(context)

    def finish(self) -> Json:
        """The spans of time come last, since all that the export holds has been judged by them."""
        if self._times != Withheld():
            with withheld.changing(self._context.home) as ours:
                ours.add_pauses(self._times.pauses)
                _extend(ours.projects, self._times.projects)
        return {"erased": self._erased} if self._erased else {}


def _extend(ours: dict[str, int], theirs: dict[str, int]) -> None:
    ours |= {name: max(until, ours.get(name, 0)) for name, until in theirs.items()}


def _cuts(reader: Reader, theirs: Carried, ours: Withheld) -> list[Cut]:
    """What this home has stored of the turns that it hears of for the first time."""
    news = Withheld(
        sessions={
            name: at for name, at in theirs.sessions.items() if at > ours.sessions.get(name, 0)
        },
        projects={
            name: at for name, at in theirs.projects.items() if at > ours.projects.get(name, 0)
        },
        pauses=[one for one in theirs.pauses if one not in ours.pauses],
    )
    copies = theirs.copies.difference(ancestry.all_copies(reader)[0])
    planner, registry = cuts.Planner(reader), repositories.read(reader.home)

    def goes(name: str, erased: dict[int, int], entry: cuts.Entry) -> bool:
        until = max(news.sessions.get(name, 0), erased.get(entry.place, 0))
        if isinstance(entry, StoredAction):  # an edit's text is its path
            until = max(until, news.sessions.get(visit_name(name, fingerprint(entry.text)), 0))
        paused = name in theirs.tainted and news.paused_at(entry.time)
        return paused or entry.time <= until or cuts.mark_of(entry) in copies

    for session in reader.sessions() if copies or news != Withheld() else ():
        name = rewrite.name_of(session)
        if news.sessions.get(name, -1) >= (session.updated or 0):
            planner.take_whole(session)
            continue
        erased = {
            at: max(
                news.sessions.get(visit_name(name, place.folder), 0),
                registry.erased_until(news.projects, place.project, place.identity)
                if news.projects and name in theirs.tainted
                else 0,
            )
            for at, place in enumerate(session.places)
            if place.folder
        }
        paths = edits.of_session(reader, session.number)
        paths = [path for path in paths if visit_name(name, fingerprint(path)) in news.sessions]
        planner.take(session, partial(goes, name, erased))
        planner.forget_names(session, {at for at, until in erased.items() if until}, paths)
    planned = [cut for _, cut in planner.finish()]
    for cut in planned:
        cut.spared = (cut.spared | theirs.spared) - theirs.copies
    return planned


def _record_ancestry(writer: Writer, theirs: Carried) -> None:
    stored = {rewrite.name_of(session): session for session in writer.sessions()}
    ancestry.spare_copies(writer, theirs.spared)
    ancestry.withhold_copies(writer, theirs.copies, even_spared=True)
    for origin, heir, parted in theirs.lineage:
        if origin not in ancestry.origins(writer, heir):
            number = stored[heir].number if heir in stored else None
            ancestry.link(writer, origin, ancestry.Heir(heir, number, parted))
    for name, since in theirs.tainted.items():
        known = ancestry.tainted_since(writer, name)
        if name in stored and (known is None or since < known):
            rewrite.drop_retellings(writer, stored[name], since)
        rewrite.taint(writer, name, since)
    logs.add_reused_ids(writer, theirs.reused)
