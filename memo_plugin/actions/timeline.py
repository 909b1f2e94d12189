"""One session's messages and actions together, in the order in which they happened."""

from functools import cached_property
from typing import TYPE_CHECKING

from memo_plugin.model import MessageKind
from memo_plugin.store import action_table, projects
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session, Stored

if TYPE_CHECKING:
    from memo_plugin.actions.reruns import Runs

#: Clocks differ, and git counts whole seconds.
SLACK_MS = 120_000
#: The kind of message that is said along with each kind of action.
_TOLD_BY = {Kind.COMMAND: MessageKind.COMMAND, Kind.COMMIT: MessageKind.COMMIT}


class Timeline:
    """Reads each part of the session when it is first needed."""

    def __init__(self, reader: Reader, session: Session) -> None:
        self._reader, self.session = reader, session

    @cached_property
    def messages(self) -> list[Stored]:
        """By time, since a message that a better reader found later has a later seq."""
        return sorted(self._reader.messages(self.session.number), key=lambda one: one.time)

    @cached_property
    def actions(self) -> list[StoredAction]:
        return action_table.of_session(self._reader, self.session.number)

    @cached_property
    def runs(self) -> "Runs":
        from memo_plugin.actions.reruns import Runs  # slow to import, and only failures need it

        return Runs(self.session, self.actions)

    def of_kind(self, kind: Kind) -> list[StoredAction]:
        return [action for action in self.actions if action.kind == kind]

    def message_at(self, action: StoredAction) -> Stored:
        """The message that tells of an action, or else the last one before it."""
        earlier = [one for one in self.messages if one.time <= action.time] or self.messages[:1]
        told = _TOLD_BY.get(Kind(action.kind))
        own = (one for one in reversed(earlier) if one.kind == told and action.text in one.text)
        return next(own, earlier[-1])

    def relative(self, path: str) -> str | None:
        """An edited file's path within the session's working tree, if it lies there."""
        spelled = path.replace("\\", "/")
        for top in self._tops:
            if projects.comparable(path).startswith(projects.comparable(top) + "/"):
                return spelled[len(top.rstrip("/\\")) + 1 :]
        return None

    def files(self, actions: list[StoredAction]) -> list[str]:
        """The files that some edits changed, as far as possible by their relative paths."""
        paths = (action.text for action in actions if action.kind == Kind.EDIT)
        return list(dict.fromkeys(self.relative(path) or path for path in paths))

    @cached_property
    def _tops(self) -> list[str]:
        """The innermost first, since a worktree may lie inside its main checkout."""
        tops = set()
        for place in filter(lambda place: place.folder, self.session.places):
            top = projects.repository(projects.resolved(place.folder))
            if top is None:
                # The folder is gone, so the outermost one that the session was in stands for it.
                folders = (one.folder for one in self.session.places if one.folder)
                top = min((one for one in folders if place.folder.startswith(one)), key=len)
            tops.add(projects.spelled(top))
        return sorted(tops, key=len, reverse=True)
