"""BM25 over files, by SQLite's FTS5. It shares no code with Memo."""

import re
import sqlite3
from pathlib import Path

_MAX_BYTES = 2 * 2**20
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])")


class Files:
    """Indexes each text file's path and content, stemmed, with identifiers split into words."""

    def __init__(self, root: Path) -> None:
        self._root, self._database = root, sqlite3.connect(":memory:")
        self._database.execute(
            "CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, chars UNINDEXED, text,"
            " tokenize='porter unicode61')"
        )
        self._rows: dict[tuple[str, str], int | None] = {}

    def close(self) -> None:
        self._database.close()

    def update(self, blobs: dict[str, str]) -> None:
        for gone in self._rows.keys() - blobs.items():
            self._database.execute("DELETE FROM files WHERE rowid = ?", (self._rows.pop(gone),))
        for path, blob in blobs.items() - self._rows.keys():
            self._rows[path, blob] = self._insert(path)

    def _insert(self, path: str) -> int | None:
        file = self._root / path
        if not file.is_file() or file.stat().st_size > _MAX_BYTES:
            return None
        text = file.read_bytes().decode(errors="replace")
        if "\0" in text:
            return None
        row = path, len(path) + len(text), _HUMP.sub(" ", f"{path}\n{text}")
        return self._database.execute("INSERT INTO files VALUES (?, ?, ?)", row).lastrowid

    def ranked(self, question: str) -> list[tuple[str, int]]:
        """Paths, best first, each with the characters that it takes to show the file."""
        words = re.findall(r"[^\W_]+", _HUMP.sub(" ", question))
        if not words:
            return []
        query = "SELECT path, chars FROM files WHERE files MATCH ? ORDER BY rank, path"
        return self._database.execute(query, (" OR ".join(f'"{w}"' for w in words),)).fetchall()


def filling(ranked: list[tuple[str, int]], chars: int) -> list[str]:
    """The files whose text fills so many characters. One that is only begun counts too."""
    shown = []
    for path, size in ranked:
        if chars <= 0:
            break
        shown.append(path)
        chars -= size
    return shown
