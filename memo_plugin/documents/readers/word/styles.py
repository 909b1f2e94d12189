"""What a paragraph or a run gets from its style: a heading's level, a number, and formatting."""

import re
from collections.abc import Iterable
from typing import Any

from memo_plugin.documents.readers import numerals
from memo_plugin.documents.readers.word.package import W, number, value

_HEADING = re.compile(r"heading ([1-9])|title", re.I)
_LONGEST_CHAIN = 20
_LABEL_CHARS = 100


class Styles:
    def __init__(self, roots: Iterable[Any]) -> None:
        self._styles = {
            style.get(f"{W}styleId"): style for root in roots for style in root.iter(f"{W}style")
        }
        self._settings: dict[tuple[str | None, tuple[str, ...]], str | None] = {}
        self._formats: dict[str | None, dict[str, str]] = {}

    def of_paragraph(self, paragraph: Any, *path: str) -> str | None:
        key = value(paragraph, "pPr", "pStyle"), path
        if key not in self._settings:
            found = (value(style, "pPr", *path) for style in self._chain(key[0]))
            self._settings[key] = next(filter(None, found), None)
        return value(paragraph, "pPr", *path) or self._settings[key]

    def level(self, paragraph: Any) -> int | None:
        """Ids are translated with Word, but the names of the built-in styles are not."""
        style = self._styles.get(value(paragraph, "pPr", "pStyle"))
        if style is not None and (named := _HEADING.fullmatch(value(style, "name") or "")):
            return int(named[1] or 0)
        # Levels count from 0, and 9 is body text.
        level = self.of_paragraph(paragraph, "outlineLvl") or ""
        return int(level) + 1 if re.fullmatch("[0-8]", level) else None

    def of_run(self, run: Any, paragraph_style: str | None) -> dict[str, str]:
        own = _format(run)
        return self._format(paragraph_style) | self._format(own.get("rStyle")) | own

    def _format(self, name: str | None) -> dict[str, str]:
        if name not in self._formats:
            chain = reversed(self._chain(name))
            self._formats[name] = dict(item for one in chain for item in _format(one).items())
        return self._formats[name]

    def _chain(self, name: str | None) -> list[Any]:
        chain: list[Any] = []
        while name and name in self._styles and len(chain) < _LONGEST_CHAIN:
            chain.append(self._styles[name])
            name = value(chain[-1], "basedOn")
        return chain


def _format(element: Any) -> dict[str, str]:
    return {
        one.tag.removeprefix(W): one.get(f"{W}val") or one.get(f"{W}ascii") or "1"
        for settings in element.iterchildren(f"{W}rPr")
        for one in settings
    }


class Numbering:
    """Counts the numbered paragraphs. The text cites their numbers, which the file lacks."""

    def __init__(self, roots: Iterable[Any], styles: Styles) -> None:
        self._styles = styles
        #: By list: the definition that it counts with, its levels, and where it starts afresh.
        self._lists: dict[str | None, tuple[str | None, dict[int, Any], dict[int, int]]] = {}
        self._counts: dict[str | None, dict[int, int]] = {}
        for root in roots:
            shared = {
                one.get(f"{W}abstractNumId"): _levels(one, "lvl")
                for one in root.iterfind(f"{W}abstractNum")
            }
            for one in root.iterfind(f"{W}num"):
                name = value(one, "abstractNumId")
                starts = {
                    level: start
                    for level, override in _levels(one, "lvlOverride").items()
                    if (start := number(override, "startOverride", default=-1)) >= 0
                }
                levels = shared.get(name, {}) | _levels(one, "lvl")
                self._lists[one.get(f"{W}numId")] = name, levels, starts

    def label(self, paragraph: Any) -> str:
        """Call it once for each paragraph, in order."""
        if not self._lists:
            return ""
        found = self._lists.get(self._styles.of_paragraph(paragraph, "numPr", "numId"))
        if not found:
            return ""
        name, levels, starts = found
        level = _level(self._styles.of_paragraph(paragraph, "numPr", "ilvl"))
        if level not in levels:
            return ""
        old = self._counts.get(name, {})
        counts = self._counts[name] = {at: one for at, one in old.items() if at < level}
        following = old[level] + 1 if level in old else number(levels[level], "start", default=0)
        counts[level] = starts.pop(level, following)
        if value(levels[level], "numFmt") == "bullet":
            return "- "

        def numeral(place: re.Match[str]) -> str:
            if (at := int(place[1]) - 1) not in levels:
                return ""
            style = "" if value(levels[level], "isLgl") else value(levels[at], "numFmt") or ""
            count = counts.setdefault(at, number(levels[at], "start", default=0))
            return "" if style == "none" else numerals.written(count, style)

        pattern = (value(levels[level], "lvlText") or "")[:_LABEL_CHARS]
        return (re.sub("%([1-9])", numeral, pattern) + " ").lstrip()


def _levels(element: Any, name: str) -> dict[int, Any]:
    return {_level(one.get(f"{W}ilvl")): one for one in element.iter(W + name)}


def _level(text: str | None) -> int:
    return int(text) if text and re.fullmatch("[0-8]", text) else 0
