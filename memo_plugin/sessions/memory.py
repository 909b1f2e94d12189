"""Sessions as a kind of memory: erased, redacted and exported like the others."""

from collections.abc import Iterator, Sequence

import msgspec

from memo_plugin.model import Json
from memo_plugin.sessions import cuts, export
from memo_plugin.sessions.history import History
from memo_plugin.sessions.rewrite import name_of, redact_archive
from memo_plugin.settings import Settings
from memo_plugin.store import action_table, ancestry, edits, logs, moves
from memo_plugin.store.memory import Erasure, Item, Memory, Plan, Restorer, Selection
from memo_plugin.store.moves import Move
from memo_plugin.store.records import TITLE_SEQ, Session
from memo_plugin.store.withheld import FOREVER, Cut, Withheld, commit_names, visit_name
from memo_plugin.text.plural import count


class SessionMemory(Memory):
    """The archive and its index."""

    noun = "session"

    def __init__(self, history: History) -> None:
        self._history = history

    def items(self, selection: Selection) -> list[Item]:
        with self._history.archive.reading(filtered=False) as reader:
            planner = cuts.Planner(reader)
            planner.select(selection)
            return [_item(session, cut) for session, cut in planner.finish()]

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        planned = [item.cut for item in plan.items[self.noun] if item.cut]
        record.cuts += planned
        with self._history.archive.reading(filtered=False) as reader:
            sessions, moved = (
                reader.numbered(cut.session for cut in planned),
                moves.recorded(reader),
            )
            for cut in planned:
                if not (session := sessions.get(cut.session)):
                    continue
                # After a project or the home is erased, an open session may go on being remembered.
                until, name = max(plan.time, session.updated or 0), name_of(session)
                names = [name] if cut.whole else _visits(session, cut, moved)
                if plan.selection.id and cut.whole:
                    until = FOREVER
                    names += [one.name for one in ancestry.subagents(reader, name)]
                    for one in action_table.of_kind(
                        reader, action_table.Kind.COMMIT, [cut.session]
                    ):
                        record.commits |= commit_names(one.hash, one.text)
                record.sessions |= {one: max(until, record.sessions.get(one, 0)) for one in names}

    def erase(self, erasure: Erasure) -> None:
        record = erasure.record
        with self._history.archive.writing() as writer:
            doomed = [Cut(number, whole=True, since=0) for number in record.doomed]
            cuts.carry_out(writer, [*record.cuts, *doomed])
            if erasure.purge:
                logs.clear(writer)
                moves.clear(writer)
            else:
                moves.remove_into(writer, erasure.covers)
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
            sessions = [
                one
                for one in reader.sessions()
                if not one.member and (one.messages or action_table.of_session(reader, one.number))
            ]
            counts["sessions"] = len(sessions)
            counts["messages"] = sum(session.messages for session in sessions)
            edited = edits.by_session(reader)
            for session in sessions:
                yield from export.lines(reader, session, edited.get(session.number, []))

    def restorer(self, settings: Settings) -> Restorer:
        return export.SessionRestorer(self._history, settings)


def _item(session: Session, cut: Cut) -> Item:
    whose = f"{session.member}'s, {session.source}" if session.member else session.source
    amount = count(session.messages, "message")
    if not cut.whole:
        parts = [f"{len(cut.seqs - {TITLE_SEQ}):,} of {amount}"] if cut.seqs - {TITLE_SEQ} else []
        parts += [count(len(cut.actions), "action")] if cut.actions else []
        parts += [count(len(cut.files), "edited path")] if cut.files else []
        parts += ["its title"] if TITLE_SEQ in cut.seqs else []
        amount = f"only {', '.join(parts) or 'the name of a folder'}"
    return Item(session.id, session.label or "Untitled", f"{whose}, {amount}", cut)


def _visits(session: Session, cut: Cut, moved: list[Move]) -> list[str]:
    """Also under the folders' old names, which the log has, and which no move will lead from."""
    folders = {place.folder for at in cut.places if (place := session.place(at))}
    for move in reversed(moved):
        folders |= set(map(Move(move.new, move.old, move.time).applied, folders))
    return [visit_name(name_of(session), where) for where in (*folders, *cut.files)]
