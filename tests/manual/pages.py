"""Reads the README and ``docs/``, whose examples this folder's tests run.

These tests use only the names that those pages show, and change when the pages do.
"""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def text(page):
    return (ROOT / page).read_text("utf-8")


def blocks(page, *languages):
    return [code for language, code in _BLOCK.findall(text(page)) if language in languages]


def spans(markdown):
    """The code within sentences and tables."""
    return re.findall(r"`([^`\n]+)`", _BLOCK.sub("", markdown))


def anchors(page):
    """What a link may have after its ``#``."""
    headings = re.findall(r"^#+ (.*)", _BLOCK.sub("", text(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def rows(page, heading):
    """The cells of each row under the head of the table whose first column has this heading."""
    table = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", text(page), re.MULTILINE)[1]
    return [row.strip("| ").split(" | ") for row in table.splitlines()]
