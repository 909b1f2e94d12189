"""What the syncs and imports could not read, in words for a reply."""

from collections.abc import Iterable

from memo_plugin.store import logs
from memo_plugin.store.archive import Reader
from memo_plugin.store.logs import Bookmark
from memo_plugin.store.records import Session
from memo_plugin.text.plural import count

_NAMED = 3


def standing(reader: Reader) -> list[str]:
    """What may be missing from every answer, until someone mends it.

    A log that only has a broken line is not among these. Nobody can mend that, so it is told once.
    """
    found = logs.listing_problems(reader)
    found += of_logs([bookmark for bookmark in logs.troubled(reader) if bookmark.failed])
    if imports := logs.unfinished_imports(reader):
        found.append(
            f"An import is unfinished after {imports[0]:,} messages, so later ones are missing. "
            "Unless it is still running, import the same file again"
        )
    return found


def of_vanished(sessions: list[Session]) -> str:
    """What a sync hid, and how to get it back."""
    hosts = " and ".join(sorted({session.source for session in sessions}))
    named = ", ".join(session.id[:80] for session in sessions[:_NAMED])
    more = " and more, which `memo doctor` lists" if len(sessions) > _NAMED else ""
    return (
        f"Hid {count(len(sessions), 'session')} no longer found in your {hosts} logs: "
        f"{named}{more}. `memo forget --undo ID` brings one back for good"
    )


def vanished(sessions: Iterable[Session]) -> list[Session]:
    """Those that only the loss of their logs hides, without the subagents that go with them."""
    found = [one for one in sessions if one.vanished and one.messages and not one.hidden]
    names = {(one.source, one.key) for one in found}
    return [one for one in found if (one.source, one.parent) not in names]


def of_logs(troubled: list[Bookmark]) -> list[str]:
    """One warning for all of them, if there are any."""
    if not troubled:
        return []
    first = troubled[0]
    example = f"{first.source} {first.label}: {first.problem}"[:340]
    if len(troubled) == 1:
        return [f"1 log could not be read in full ({example})"]
    return [f"{len(troubled)} logs could not be read in full (such as {example})"]
