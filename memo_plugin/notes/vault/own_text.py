"""Telling a person's own text on a page from Memo's, and from what was erased."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memo_plugin.notes.vault import form
from memo_plugin.text.redact import storable

#: A name that Memo made from a note's text, and that must therefore go when that text does.
MADE = re.compile(r"-[0-9a-f]{10}\b")


@dataclass
class Page:
    """A file as it was read. ``id`` is that of the note which it shows."""

    name: str
    text: str
    front: str
    body: str
    id: str


def with_own(body: str, page: Page | None, patterns: Sequence[str]) -> str:
    """A new page, with the properties and remarks that the person gave the old one."""
    if page and (own := form.foreign(page.front)):
        lines = storable("\n".join(own), patterns)
        body = body.replace("\n---\n", f"\n{lines}\n---\n", 1)
    if page and (own := remarks(page)):
        body += "\n" + storable("\n".join(own), patterns) + "\n"
    return body


def without(text: str, wanted: Collection[str], erased: Sequence[str]) -> str:
    """A page without the erased texts, or Memo's links to pages that are no longer wanted."""
    stems = {name.rpartition("/")[2][:-3] for name in wanted}
    text = "\n".join(
        line
        for line in text.split("\n")
        if not (row := form.ROW.fullmatch(line))
        or not MADE.search(row["target"])
        or row["target"].rpartition("/")[2] in stems
    )
    for words in erased:
        text = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", "[erased]", text)
    return text


def remarks(page: Page) -> list[str]:
    """What a person wrote on a subject's page, below its heading."""
    if page.id:
        return []
    lines = [line for line in page.body.split("\n") if not form.ROW.fullmatch(line)]
    heading = next((at for at, line in enumerate(lines) if line.startswith("# ")), len(lines))
    text = "\n".join(lines[:heading] + lines[heading + 1 :]).strip()
    return text.split("\n") if text else []


def unrelated(text: str, erased: str) -> list[str]:
    """The lines that are no rewording of an erased one: they share under half of the words."""

    def words(line: str) -> set[str]:
        return set(re.findall(r"[\u3040-\u9fff]|\w+", line.casefold()))

    def is_near(one: set[str], other: set[str]) -> bool:
        return bool(one and other) and 2 * len(one & other) >= min(len(one), len(other))

    theirs = [words(line) for line in erased.splitlines()]
    return [line for line in text.split("\n") if not any(is_near(words(line), t) for t in theirs)]
