"""A session's items, and the session that it was forked from, which Continue does not record."""

from bisect import bisect_left
from contextlib import suppress
from functools import cached_property, lru_cache
from hashlib import blake2b
from itertools import takewhile
from operator import eq
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.hosts.readers.fields import blocks, dig, text_of
from memo_plugin.hosts.readers.folders import once_per_sync
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import Json

#: Of the older sessions that open with the same words, this many of the newest are compared.
_CANDIDATES = 20


def role(item: Json) -> object:
    return dig(item.get("message"), "role")


def text(item: Json) -> str:
    return text_of(dig(item, "message", "content"))


def calls(item: Json) -> list[Json]:
    """Older versions allowed one call in a message."""
    return blocks(item.get("toolCallStates") or [item.get("toolCallState")])


def marks(items: list[Json]) -> list[str]:
    """For each item, a digest of the conversation up to it, which only a copy shares.

    Unrelated sessions often open with one prompt, so its digest takes in the first reply. There
    are none until that has come.
    """
    digest, found = blake2b(digest_size=16), []
    for item in items:
        said = role(item), text(item), [call.get("toolCallId") for call in calls(item)]
        digest.update(ascii(said).encode())
        found.append(digest.hexdigest())
    reply = next((at for at, item in enumerate(items) if role(item) == "assistant"), None)
    if reply is None:
        return []
    return [f"{found[reply]} {at}" for at in range(reply)] + found[reply:]


class _Sessions:
    """What ``sessions.json`` lists, the oldest first."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        #: Each session's position, and when it began.
        self.listed: dict[str, tuple[int, str]] = {}
        with suppress(FileNotFoundError):
            for at, entry in enumerate(blocks(load_json(folder / "sessions.json"))):
                name, created = str(entry.get("sessionId")), str(entry.get("dateCreated"))
                self.listed.setdefault(name, (at, created))

    @cached_property
    def _by_opening(self) -> dict[int | None, list[str]]:
        found: dict[int | None, list[str]] = {}
        for name in (name for name in self.listed if Path(name).name == name):
            found.setdefault(_opening(self._folder / f"{name}.json"), []).append(name)
        return found

    def candidates(self, path: Path) -> list[Path]:
        """The last sessions before this one that open as it does."""
        alike = self._by_opening.get(_opening(path), [])
        end = len(alike)
        if own := self.listed.get(path.stem):
            end = bisect_left(alike, own, key=self.listed.__getitem__)
        return [path.with_name(f"{name}.json") for name in alike[max(0, end - _CANDIDATES) : end]]


def began(path: Path) -> int | None:
    _, created = once_per_sync(_Sessions, path.parent).listed.get(path.stem, (0, ""))
    return int(created) if created.isdecimal() and len(created) < 15 else None


def origin(path: Path, own: list[str]) -> tuple[str, int] | None:
    """The older session that shares the most items with this one, and how many."""
    best = None
    for other in once_per_sync(_Sessions, path.parent).candidates(path):
        with suppress(OSError, MemoError):
            theirs = marks(blocks(dig(load_json(other), "history")))
            shared = sum(takewhile(bool, map(eq, own, theirs)))
            if shared > (best[1] if best else 0):
                best = other.stem, shared
    return best


def _opening(path: Path) -> int | None:
    try:
        return _opening_at(path, path.stat().st_mtime_ns)
    except OSError:
        return None


@lru_cache(maxsize=16384)
def _opening_at(path: Path, modified: int) -> int:
    """A hash of the history's first bytes, which spares parsing every other session."""
    with path.open("rb") as file:
        return hash(file.read(8192).partition(b'"history"')[2][:160])
