"""A single export, which touches only the pages that are exactly as Memo wrote them."""

import unicodedata
from collections.abc import Iterator
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import Invalid
from memo_plugin.model import Json
from memo_plugin.notes.vault.pages import (
    ABOUT,
    MAX_PAGE_BYTES,
    NOTES,
    SEAL,
    is_ours,
    render,
    sealed,
)


def export(notes: list[Json], folder: Path) -> Json:
    """Make the folder show these notes, which are given as ``pages.records`` gives them."""
    if folder.exists() and not folder.is_dir():
        raise Invalid(f"{folder} is a file.", culprit=folder, hint="Name a folder for the vault.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    pages = dict(render(notes))
    report: Json = {"notes": len(notes), "written": 0, "removed": 0}
    warnings = []
    for name, path in _existing(folder):
        data = b"" if name in pages else _contents(path)
        if is_ours(name, data):
            path.unlink()
            report["removed"] += 1
        elif SEAL.match(data.replace(b"\r\n", b"\n")):
            warnings.append(f"{path} is no longer wanted, but was edited, so it is left alone.")
    for name, body in pages.items():
        path, page = folder / name, sealed(name, body.encode(errors="replace"))
        old = _contents(path)
        if (path.exists() or path.is_symlink()) and not is_ours(name, old):
            warnings.append(f"{path} is not as Memo wrote it. Move it away to get Memo's page.")
        elif old != page:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            files.write(path, page, durable=False)
            report["written"] += 1
    return report | ({"warnings": warnings} if warnings else {})


def _existing(folder: Path) -> Iterator[tuple[str, Path]]:
    for part in (NOTES, ABOUT):
        for path in sorted((folder / part).glob("*.md")):
            yield f"{part}/{unicodedata.normalize('NFC', path.name)}", path


def _contents(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > MAX_PAGE_BYTES:
        return b""
    return path.read_bytes()
