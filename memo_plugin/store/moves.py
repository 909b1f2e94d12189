"""Folders that were relinked. Logs that are read later still name the old place."""

import os
from collections.abc import Callable

import msgspec

from memo_plugin.store.archive import Reader, Writer


class Move(msgspec.Struct, array_like=True):
    """A folder's old and new path, and when the move was recorded."""

    old: str
    new: str
    time: int

    def covers(self, path: str | None) -> bool:
        return path is not None and (path + os.sep).startswith(self.old.rstrip(os.sep) + os.sep)

    def applied(self, path: str) -> str:
        return self.new + path[len(self.old) :] if self.covers(path) else path


def recorded(reader: Reader) -> list[Move]:
    return msgspec.json.decode(reader.meta("moves") or b"[]", type=list[Move])


def record(writer: Writer, move: Move) -> None:
    writer.set_meta("moves", msgspec.json.encode([*recorded(writer), move]))


def remove_into(writer: Writer, erased: Callable[[str], bool]) -> None:
    """Forget the moves that lead to an erased project, also by way of later ones."""
    moves = recorded(writer)
    kept = [move for move in moves if not erased(followed(moves, move.old, move.time))]
    writer.set_meta("moves", msgspec.json.encode(kept) if kept else None)


def clear(writer: Writer) -> None:
    writer.set_meta("moves", None)


def followed(moves: list[Move], path: str, time: int | None) -> str:
    """Where a path of that time is now. The old place may since hold another project."""
    for move in moves:
        if (time or 0) <= move.time:
            path = move.applied(path)
    return path
