"""What the syncs and imports could not read, in words for a reply."""

from memo_plugin.store import logs
from memo_plugin.store.archive import Reader
from memo_plugin.store.logs import Bookmark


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


def of_logs(troubled: list[Bookmark]) -> list[str]:
    """One warning for all of them, if there are any."""
    if not troubled:
        return []
    first = troubled[0]
    example = f"{first.source} {first.label}: {first.problem}"[:340]
    if len(troubled) == 1:
        return [f"1 log could not be read in full ({example})"]
    return [f"{len(troubled)} logs could not be read in full (such as {example})"]
