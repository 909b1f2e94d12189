"""The tally as a kind of memory. It belongs to one machine, so an export leaves it out."""

from collections.abc import Sequence

from memo_plugin.model import Json
from memo_plugin.search.feedback_log import Search, Tally, redacted
from memo_plugin.store.memory import Erasure, Memory, Selection
from memo_plugin.store.withheld import Withheld, fingerprint


class TallyMemory(Memory):
    """The recorded searches."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally

    def condemn(self, selection: Selection, record: Withheld, now: int) -> None:
        """Searches go with the sessions, notes and projects that the record names."""

    def erase(self, erasure: Erasure) -> None:
        """A question tells of what it found, and of the session that asked it."""
        record = erasure.record
        names = {name for session in erasure.sessions for name in (session.id, session.key)}

        def kept(search: Search) -> Search | None:
            swept = max(record.purged, record.projects.get(fingerprint(search.project), 0))
            named = {search.session, search.right, search.arguments.get("sessionId")}
            named.update(name for name, _ in search.hits)
            untouched = names.isdisjoint(named) and record.notes.isdisjoint(search.notes)
            gone = erasure.purge or erasure.folders.holds(search.project) or search.time <= swept
            return search if untouched and not gone else None

        self._tally.rewrite(kept)

    def redact(self, patterns: Sequence[str]) -> Json:
        self._tally.rewrite(lambda search: redacted(search, patterns))
        return {}
