"""What every reader makes, a title and sections, and how large a document may be."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from memo_plugin.documents.wording import visible
from memo_plugin.errors import TooLarge
from memo_plugin.text.markdown import HEADING_CHARS
from memo_plugin.text.plural import count as counted
from memo_plugin.text.redact import PRIVATE_TAG

#: A PDF or DOCX file, which is often mostly pictures.
FILE_BYTES = 100_000_000
#: A Markdown, text or HTML file.
TEXT_BYTES = 20_000_000
#: The text of a document of any kind.
CHARACTERS = 8_000_000
PAGES = 5000
#: All that a DOCX unpacks to, or all but the pictures of a PDF.
UNPACKED_BYTES = 200_000_000
#: The XML of a DOCX, or one stream of a PDF. Once parsed, it takes many times its size.
MARKUP_BYTES = 50_000_000
#: What programs write where the author gave no title: a stock phrase, or the name of a source file.
_NO_TITLE = re.compile(
    r"\W*(?:(?:untitled|unknown|unspecified|anonymous|no title|title|none|new|word)[ _-]?)?"
    r"(?:document|page|presentation|slide)?[ _-]?\d{0,2}\W*"
    r"|Microsoft (?:Word|PowerPoint|Excel) - .*|PowerPoint Presentation|about:blank"
    r"|.*\.(?:docx?|odt|rtf|dvi|tex|indd|qxd|pptx?|xlsx?|pdf|e?ps|tmp)",
    re.I,
)


def check_characters(count: int, *, is_html: bool = False) -> None:
    # Most of a page's source is markup, which is not kept.
    most = TEXT_BYTES if is_html else CHARACTERS
    if count > most:
        raise TooLarge(f"is too large: the limit is {most:,} characters. Divide it.")


def check_unpacked(total: int, markup: int) -> None:
    for size, most, what in ((markup, MARKUP_BYTES, " of markup"), (total, UNPACKED_BYTES, "")):
        if size > most:
            raise TooLarge(f"unpacks to over the limit of {most // 10**6} MB{what}. Divide it.")


@dataclass(frozen=True)
class Section:
    """A page, or what stands under one heading."""

    text: str
    #: With the headings above it, as in "Setup > Linux".
    heading: str | None = None
    #: Counted from 1.
    page: int | None = None


@dataclass(frozen=True)
class Parsed:
    """A document's text, in reading order."""

    title: str | None
    sections: list[Section]
    #: What could not be read, in sentences for the user.
    warnings: list[str] = field(default_factory=list)


def left_out(counts: Mapping[str, int]) -> list[str]:
    """The warning, if one is due, for how many of each thing a reader passed over."""
    named = [counted(number, noun) for noun, number in counts.items() if number]
    return [f"Not read: {', '.join(named)}."] if named else []


class Outline:
    """Takes headings and text in reading order, and makes sections of them.

    A ``<private>`` span may run over headings and pages. Each piece that it touches gets tags of
    its own, so the piece can be redacted alone.
    """

    def __init__(self) -> None:
        self._title: str | None = None
        self._sections: list[Section] = []
        self._above: list[tuple[int, str]] = []
        self._texts: list[str] = []
        self._open_spans = self._characters = 0

    def heading(self, level: int, title: str) -> None:
        title = " ".join(visible(title).split())
        if not title or len(title) > HEADING_CHARS:
            self.text(title)
            return
        self._end_section(level)
        title = self._sealed(title)
        if level <= 1 and not self._above:
            self._title = title
        self._above = [*(outer for outer in self._above if outer[0] < level), (level, title)]

    def text(self, text: str) -> None:
        if text.strip():
            self._characters += len(text)
            check_characters(self._characters)
            self._texts.append(visible(text).rstrip().lstrip("\n"))

    def appendix(self, title: str, text: str) -> None:
        """Text that stands under none of the document's own headings."""
        self._end_section(0)
        self._above = [(1, title)]
        self.text(text)

    def page(self, number: int, text: str) -> None:
        if text.strip():
            self._sections.append(Section(self._sealed(visible(text).strip()), None, number))

    def parsed(self, title: str | None = None, warnings: Iterable[str] = ()) -> Parsed:
        """The document. Without a ``title``, a first heading of the top level serves as one."""
        self._end_section(0)
        title = " ".join(visible(title or "").split())
        if _NO_TITLE.fullmatch(title[:HEADING_CHARS]):
            title = None
        return Parsed(title or self._title, self._sections, list(warnings))

    def _end_section(self, next_level: int) -> None:
        heading = " > ".join(title for _, title in self._above) or None
        if self._texts:
            self._sections.append(Section(self._sealed("\n\n".join(self._texts)), heading))
            self._texts.clear()
        elif self._above and next_level <= self._above[-1][0]:
            # With no text and no subsection, the heading's words would otherwise be lost.
            self._sections.append(Section(self._above[-1][1], heading))

    def _sealed(self, text: str) -> str:
        # One pair of tags stands for any depth, so that deep nesting does not multiply the text.
        pieces, done = ["<private>"] if self._open_spans else [], 0
        for tag in PRIVATE_TAG.finditer(text):
            before = self._open_spans
            self._open_spans = max(0, before - 1) if tag[1] else before + 1
            if before and self._open_spans:
                pieces.append(text[done : tag.start()])
                done = tag.end()
        return "".join([*pieces, text[done:], "</private>" if self._open_spans else ""])
