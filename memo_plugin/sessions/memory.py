"""Sessions as a kind of memory: erased, redacted and exported like the others."""

from collections.abc import Iterator, Sequence
from functools import partial

import msgspec
from msgspec.structs import replace
from pyroaring import BitMap

from memo_plugin.model import Json
from memo_plugin.sessions import export
from memo_plugin.sessions.history import History
from memo_plugin.sessions.rewrite import drop_retellings, name_of, redact_archive, rewrite, taint
from memo_plugin.settings import Settings
from memo_plugin.store import action_table, ancestry, edits, logs, moves
from memo_plugin.store.archive import VisibilityFilter, Writer
from memo_plugin.store.memory import Erasure, Item, Memory, Restorer, Selection
from memo_plugin.store.records import Session, Stored, host_set, project_set
from memo_plugin.store.withheld import FOREVER, Withheld
from memo_plugin.text.plural import count


class SessionMemory(Memory):
    """The archive and its index."""

    noun = "session"

    def __init__(self, history: History) -> None:
        self._history = history

    def _selected(self, selection: Selection) -> list[Session]:
        with self._history.archive.reading(filtered=False) as reader:
            if selection.id is not None:
                named = reader.named(selection.id)
                if named is None:
                    return []
                heirs = ancestry.subagents(reader, name_of(named))
                numbers = BitMap(heir.session for heir in heirs if heir.session) - BitMap(
                    [named.number]
                )
                return [named, *reader.numbered(numbers).values()]
            if selection.projects:
                numbers = BitMap.union(
                    *(reader.members(project_set(one)) for one in selection.projects)
                )
                return list(reader.numbered(numbers).values())
            if selection.excluded:
                return reader.working_in(selection.excluded)
            return reader.sessions()

    def items(self, selection: Selection) -> list[Item]:
        visibility = VisibilityFilter(selection.excluded)
        return [
            Item(one.id, one.label or "Untitled", f"{_whose(one)}, {_amount(one, visibility)}")
            for one in self._selected(selection)
        ]

    def tombstone(self, selection: Selection, record: Withheld, now: int) -> None:
        visibility = VisibilityFilter(selection.excluded)
        for session in self._selected(selection):
            if selection.excluded and _shown_places(session, visibility):
                continue  # only some of its turns go, which the exclusion hides until then
            name = name_of(session)
            # After a project or the home is erased, an open session may go on being remembered.
            until = FOREVER if selection.id else max(now, session.updated or 0)
            record.sessions[name] = max(until, record.sessions.get(name, 0))
            record.doomed.append(session.number)
            if selection.id:
                with self._history.archive.reading() as reader:
                    record.sessions |= {
                        one.name: FOREVER for one in ancestry.subagents(reader, name)
                    }

    def erase(self, erasure: Erasure) -> None:
        with self._history.archive.writing() as writer:
            for session in erasure.sessions:
                ancestry.withhold_copies(
                    writer, [one.copy_hash for one in writer.messages(session.number)]
                )
                actions = action_table.of_session(writer, session.number)
                ancestry.withhold_copies(writer, [action.mark for action in actions])
                logs.forget_cursors(writer, session.number)
                writer.delete(session)
            for session in erasure.sessions:
                taint(writer, name_of(session), 0)
            if erasure.folders:
                _drop_actions(writer, VisibilityFilter(erasure.folders))
            if erasure.selection and erasure.selection.excluded:
                _drop_turns(writer, VisibilityFilter(erasure.folders))
            _drop_copies(writer, {session.source for session in erasure.sessions})
            if erasure.purge:
                logs.clear(writer)
                moves.clear(writer)
            elif erasure.folders:
                edits.remove_under(writer, erasure.folders)
                moves.remove_touching(writer, erasure.folders)
        self._history.scrub()

    def redact(self, patterns: Sequence[str]) -> Json:
        changed = redact_archive(self._history.archive, patterns)
        with self._history.archive.reading() as reader:
            lingering = reader.has_traces()
        if lingering:
            self._history.scrub()
        return {"messages": changed}

    def export(self, counts: Json) -> Iterator[msgspec.Struct]:
        with self._history.archive.reading() as reader:
            # A colleague's session would come back from an export as one's own.
            sessions = [one for one in reader.sessions() if one.messages and not one.member]
            counts["sessions"] = len(sessions)
            counts["messages"] = sum(session.messages for session in sessions)
            edited = edits.by_session(reader)
            for session in sessions:
                yield from export.lines(reader, session, edited.get(session.number, []))

    def restorer(self, settings: Settings) -> Restorer:
        return export.SessionRestorer(self._history, settings)


def _shown_places(session: Session, visibility: VisibilityFilter) -> set[int]:
    places = enumerate(session.places)
    return {at for at, place in places if place.folder and not visibility.hides_place(session, at)}


def _whose(session: Session) -> str:
    return f"{session.member}'s, {session.source}" if session.member else session.source


def _amount(session: Session, visibility: VisibilityFilter) -> str:
    if visibility.excluded and _shown_places(session, visibility):
        return "only its turns there"
    return count(session.messages, "message")


def _drop_actions(writer: Writer, visibility: VisibilityFilter) -> None:
    """Drop what was done in some folders, or to the files there."""
    actions = action_table.everything(writer)
    sessions = writer.numbered({action.session for action in actions})
    hidden = [
        action
        for action in actions
        if action_table.is_hidden(visibility, sessions[action.session], action)
    ]
    ancestry.withhold_copies(writer, [action.mark for action in hidden])
    action_table.remove(writer, hidden)


def _drop_turns(writer: Writer, visibility: VisibilityFilter) -> None:
    """Drop what sessions said in excluded folders, and all that may retell it."""
    for session in writer.working_in(visibility.excluded):
        visibility.partial[session.number] = replace(session)
        hidden = [
            one for one in writer.messages(session.number) if visibility.hides(session.number, one)
        ]
        ancestry.withhold_copies(writer, [message.copy_hash for message in hidden])
        rewrite(writer, session, partial(_unless_hidden, visibility, session.number))
        session.keep_places(_shown_places(session, visibility))
        writer.save(session)
        logs.forget_cursors(writer, session.number)
        taint(writer, name_of(session), min((message.time for message in hidden), default=0))


def _unless_hidden(visibility: VisibilityFilter, session: int, message: Stored) -> Stored | None:
    return None if visibility.hides(session, message) else message


def _drop_copies(writer: Writer, sources: set[str]) -> None:
    """Drop the copies of erased messages, which a fork keeps if it is read without its original."""
    if not ancestry.has_withheld_copies(writer):
        return

    def kept(message: Stored) -> Stored | None:
        return (
            None
            if message.copy_hash and ancestry.is_withheld(writer, message.copy_hash)
            else message
        )

    for source in sources:
        for number in writer.members(host_set(source)):
            for session in writer.numbered([number]).values():
                actions = action_table.of_session(writer, number)
                action_table.remove(
                    writer,
                    (one for one in actions if one.mark and ancestry.is_withheld(writer, one.mark)),
                )
                if rewrite(writer, session, kept):
                    drop_retellings(writer, session, 0)
                    taint(writer, name_of(session), 0)
