"""What the archive still holds but no reply may show, because of today's settings.

Excluding a folder hides what was stored from it earlier, and is undone by removing the setting.
"""

from dataclasses import dataclass, field

from memo_plugin.store.projects import Folders
from memo_plugin.store.records import Session, Stored


@dataclass
class Veil:
    """The default hides nothing."""

    excluded: Folders = field(default_factory=lambda: Folders(()))
    #: The sessions that took place wholly in excluded folders.
    whole: set[int] = field(default_factory=set)
    #: The sessions that did so in part, or that descend from one that did at all.
    partial: dict[int, Session] = field(default_factory=dict)
    #: Whether actions are shown.
    activity: bool = True

    def hides(self, number: int, message: Stored) -> bool:
        session = self.partial.get(number)
        if session is None:
            return number in self.whole
        return session.retells(message.kind) or self.hides_place(session, message.place)

    def hides_place(self, session: Session, at: int) -> bool:
        places = session.places
        return at < len(places) and self.excluded.holds(places[at].folder, places[at].project)
