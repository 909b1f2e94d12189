"""Which parts of which files a host's edit tool is about to change, or has changed."""

import re
from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import Any, NamedTuple

_PATCHED = r"(?m)^\*\*\* (?:Update|Add|Delete) File: (.+?)\r?$"
_MOVED = r"(?m)^\*\*\* Move to: (.+)$"


class Change(NamedTuple):
    """One replacement in one file."""

    path: str
    #: The text that goes, or ``None`` for the whole file, and the text that comes.
    old: str | None
    new: str

    def _sides(self, source: bytes) -> tuple[bytes, bytes]:
        """The text that goes and the text that comes, with the file's own line ends."""
        old, new = source if self.old is None else self.old.encode(), self.new.encode()
        if self.old is not None and old not in source:
            old, new = (text.replace(b"\n", b"\r\n") for text in (old, new))
        return old, new

    def applied(self, source: bytes) -> bytes:
        return source.replace(*self._sides(source), 1)

    def span(self, source: bytes) -> tuple[int, int] | None:
        """Where the file will differ, without the context that the edit only quotes."""
        old, new = self._sides(source)
        at = source.find(old)
        if at < 0 or not old or old == new:
            return None
        before = _shared(old, new)
        after = _shared(old[before:][::-1], new[before:][::-1])
        return at + before, at + len(old) - after


def _shared(one: bytes, other: bytes) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def whole_lines(source: str, old: str, new: str) -> tuple[str, str]:
    """A replacement, widened to the lines of ``source`` that it falls in, which it may only cut."""
    start = source.find(old) if old else -1
    if start < 0:
        return old, new
    end = source.rfind(old) + len(old)
    stop = end if old.endswith("\n") and new.endswith("\n") else source.find("\n", end)
    lines = source[source.rfind("\n", 0, start) + 1 : stop if stop >= 0 else None]
    return lines, lines.replace(old, new)


def changes(arguments: Any) -> Iterator[Change]:
    if isinstance(arguments, dict) and (
        path := arguments.get("file_path") or arguments.get("path")
    ):
        for edit in arguments.get("edits") or [arguments]:
            old = edit.get("old_string", edit.get("old_str"))
            yield Change(
                path,
                old,
                edit.get("new_string") or edit.get("new_str") or edit.get("content") or "",
            )
        return
    if isinstance(arguments, dict) and ("filePath" in arguments or "replacements" in arguments):
        yield from map(_vscode_change, arguments.get("replacements") or [arguments])
        return
    for value in arguments.values() if isinstance(arguments, dict) else [arguments]:
        for text in value if isinstance(value, list) else [value]:
            yield from _patch(text) if isinstance(text, str) else ()


def _vscode_change(edit: dict[str, Any]) -> Change:
    if "content" in edit:
        return Change(edit["filePath"], None, edit["content"])
    # An insertion does not say where it goes, so it has no old text and touches no symbol.
    return Change(edit["filePath"], edit.get("oldString", ""), edit.get("newString", ""))


def _patch(text: str) -> Iterator[Change]:
    """Codex's ``apply_patch``."""
    _, *parts = re.split(_PATCHED, text)
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        if "\n " not in body and "\n-" not in body:
            yield Change(path, None, "")
        for hunk in re.split(r"(?m)^@@.*$", body):
            lines = hunk.splitlines()
            old, new = (
                "\n".join(row[1:] for row in lines if row[:1] in signs)
                for signs in ((" ", "-"), (" ", "+"))
            )
            if old:
                yield Change(path, old, new)


def patched_texts(patch: str) -> Iterator[tuple[str, str, str]]:
    """Each file of an ``apply_patch``, with the lines that go and come. The end may be missing."""
    _, *parts = re.split(_PATCHED, patch.partition("\n*** End Patch")[0])
    for path, body in zip(parts[::2], parts[1::2], strict=True):
        if moved := re.search(_MOVED, body):
            yield path.strip(), "", ""
        yield (moved[1] if moved else path).strip(), *differing(body)


def differing(hunks: str) -> tuple[str, str]:
    """The lines that hunks remove, and those that they add."""
    lines = hunks.replace("\r\n", "\n").split("\n")
    old, new = ("\n".join(line[1:] for line in lines if line[:1] == sign) for sign in "-+")
    return old, new
