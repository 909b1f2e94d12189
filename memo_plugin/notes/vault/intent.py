"""Telling a page that a person meant as a note from a template, a tool's file or a conflict."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from memo_plugin.errors import Invalid
from memo_plugin.notes.vault import form
from memo_plugin.notes.vault.pages import NOTES

_TEMPLATES = re.compile(r"(?i)(?:^|/)[\W\d_]*templates?/")
#: Logseq's backups, the Git plugin's report, daily notes and a repository's own pages.
_INCIDENTAL = re.compile(
    r"(?i)^logseq/|^(?:readme|license|conflict-files-obsidian-git)\.md$"
    r"|(?:^|/)\d{4}[-_]\d\d[-_]\d\d\.md$"
)
#: Excalidraw and Kanban, among others, keep their data in pages that they mark so.
_PLUGIN_PROPERTY = re.compile(r"""(?m)^["']?[\w-]+-plugin["']?\s*:""")
_FOLDER_SETTING = re.compile(r"(?i)(?:folder|dir|directory)_?(?:path|name)?$")
_PLACEHOLDER = re.compile(r"(?i)\{\{\s*(?:date|time|title|value)\b[^{}\n]*\}\}|<%[-_*+\s]*tp\.\w+")
_CODE = re.compile(r"(?ms)^(`{3,}|~{3,}).*?^\1|`[^`\n]+`")
_MARKER = re.compile(r"(?m)^(?:<{7}|>{7}|\|{7})(?: |$)")
#: As Syncthing, Dropbox, Nextcloud, ownCloud and Obsidian Sync name the copy that lost.
_CONFLICT_COPY = re.compile(r"(?i)[-_.]conflict-\d{8}|\([^/()]*conflicted copy[^/]*\)")


class Conflict(Invalid):
    """A page holds two versions, or is one of two, and only a person can choose."""


class Tools:
    """The files that editors and their plugins keep in a vault."""

    def __init__(self, vault: Path) -> None:
        self._vault = vault

    def own(self, name: str, front: str) -> bool:
        """A page in ``notes/`` or with a ``kind`` is the person's, unless it is a template."""
        if _TEMPLATES.search(name) or _PLUGIN_PROPERTY.search(front):
            return True
        path = name.casefold()
        naming = [
            setting
            for setting, place in self._places
            if path.startswith(f"{place}/") or path in (place, f"{place}.md")
        ]
        if any("template" in setting.lower() for setting in naming):
            return True
        meant = name.startswith(f"{NOTES}/") or form.scalar(front, "kind")
        return not meant and bool(
            _INCIDENTAL.search(name) or any(map(_FOLDER_SETTING.search, naming))
        )

    @cached_property
    def _places(self) -> list[tuple[str, str]]:
        """Obsidian's and its plugins' settings, each with the path that its value would be."""
        top, found = self._vault / ".obsidian", []
        for path in (*top.glob("plugins/*/data.json"), *top.glob("*.json")):
            if path.parent == top and path.stem not in ("templates", "daily-notes", "zk-prefixer"):
                continue
            try:
                settings = list(_strings("", json.loads(path.read_bytes())))
            except (OSError, ValueError, RecursionError):
                continue  # Obsidian does without a file that it cannot read, too
            for setting, value in settings:
                place = value.replace("\\", "/").removeprefix("./").strip("/ ").casefold()
                if place != NOTES:
                    found.append(("templates" if path.stem == "templates" else setting, place))
        return found


def _strings(setting: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield setting, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _strings(name, inner)
    elif isinstance(value, list):
        for inner in value:
            # Templater pairs a template with the folder that it serves, which is the person's.
            yield from (one for one in _strings(setting, inner) if "template" in one[0].lower())


def without_code(text: str) -> str:
    """What a person quotes as code is an example, be it of a placeholder or of a conflict."""
    return _CODE.sub("", text)


def refuse_markers(text: str, before: str = "") -> None:
    """``before`` is the text of the page's note, which may itself quote a conflict."""
    if len(_MARKER.findall(text)) > len(_MARKER.findall(before)):
        raise Conflict("It has a merge's conflict markers.", hint="Keep one side, and save it.")


def refuse_copy(name: str) -> None:
    if _CONFLICT_COPY.search(name):
        raise Conflict(
            "It is a sync service's copy of a page in conflict.",
            hint="Move what you want of it to that page, and delete it.",
        )


def refuse_placeholders(text: str, before: str = "") -> None:
    if found := [one for one in _PLACEHOLDER.findall(without_code(text)) if one not in before]:
        raise Invalid(
            f"It has a template's placeholder, {found[0][:40]}.",
            hint="Fill that in, or put it between backticks.",
        )
