"""What may be stored: nothing that was erased, said during a pause, or in an excluded place."""

from memo_plugin.model import Message
from memo_plugin.settings import Settings
from memo_plugin.store import projects
from memo_plugin.store.withheld import Withheld, fingerprint


class Consent:
    """The erasures, pauses and exclusions as they stand at one moment."""

    def __init__(self, withheld: Withheld, settings: Settings) -> None:
        self._withheld = withheld
        self._excluded = settings.excluded_projects

    def excludes(self, *folders: str | None) -> bool:
        return projects.within(self._excluded, *folders)

    def erased_until(self, source: str, key: str, *, parent: str | None) -> int:
        sessions = self._withheld.sessions
        names = [name for name in (key, parent) if name and sessions]
        return max((sessions.get(fingerprint(source, name), 0) for name in names), default=0)

    def swept_until(self, *places: str | None) -> int:
        """An erased project or home also covers the logs that had not been read by then."""
        erased = self._withheld.projects
        times = [erased.get(fingerprint(place), 0) for place in places if place and erased]
        return max([self._withheld.purged, *times])

    def allows(self, message: Message, erased_until: int) -> bool:
        erased = erased_until > 0 and (message.time or 0) <= erased_until
        return not erased and not self._withheld.paused_at(message.time)
