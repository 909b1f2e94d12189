"""Divides Markdown into sections at its headings, and each section into paragraphs."""

import re
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from memo_plugin.text.patterns import lazy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

# Wider than Markdown's thematic break, since plain text also draws lines with "=".
_RULE = lazy(r" {0,3}[-*_=][-*_= ]{2,}")
_BULLET = lazy(r"(?:[-*+]|\d+\.) (?=```|~~~)")
#: Group 1 is what it holds. It must open with a key, since a page may also open with a rule.
FRONT_MATTER = lazy(
    r"(?:---[ \t]*\n(?=[\w-]+:|---)|\+\+\+[ \t]*\n)(.*?)^(?:---|\.\.\.|\+\+\+)[ \t]*$", re.S | re.M
)
#: A longer heading is taken for text, since it would be repeated with each piece below it.
HEADING_CHARS = 300
_LIST_OR_QUOTE = ("- ", "* ", "+ ", ">")
#: From this indentation on, a line is code.
_CODE_INDENT = " " * 4


class Section(NamedTuple):
    """A heading and the text up to the next heading of any level."""

    #: The index of its first line.
    start: int
    #: From 1 to 6, or 0 for the untitled text before the first heading.
    level: int
    title: str
    #: Fenced code stays inside its paragraph, blank lines and all. Horizontal rules are left out.
    paragraphs: list[str]


class _Heading(NamedTuple):
    level: int
    title: str
    underlined: bool


def sections(lines: list[str]) -> list[Section]:
    """The sections in order. The first is the untitled one, which may be empty."""
    lines = [line.rstrip() for line in lines]
    headings, fenced = _parse(lines)
    found = [Section(0, 0, "", [])]
    paragraph: list[str] = []

    def end_paragraph() -> None:
        if paragraph:
            found[-1].paragraphs.append("\n".join(paragraph))
            paragraph.clear()

    underline = None
    for number, line in enumerate(lines):
        if heading := headings.get(number):
            end_paragraph()
            found.append(Section(number, heading.level, heading.title, []))
            underline = number + 1 if heading.underlined else None
        elif number in fenced:
            paragraph.append(line)
        elif not line or number == underline or _RULE.fullmatch(line):
            end_paragraph()
        else:
            paragraph.append(line)
    end_paragraph()
    return found


def _parse(lines: list[str]) -> tuple[dict[int, _Heading], set[int]]:
    """The headings by the index of their title's line, and the indexes of fenced lines."""
    # The parser would take a stray carriage return for a line end, and number lines otherwise.
    tokens = _parser().parse("\n".join(lines).replace("\r", " ") + "\n")
    headings: dict[int, _Heading] = {}
    fenced: set[int] = set()
    for position, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "fence":
            fenced.update(range(start, end))
        elif token.type == "heading_open":
            level = int(token.tag.removeprefix("h"))
            if token.markup.startswith("#"):
                title = tokens[position + 1].content
                if title and not lines[start].expandtabs(4).startswith(_CODE_INDENT):
                    headings[start] = _Heading(level, title, underlined=False)
            elif _is_underlined_title(lines[start:end]):
                headings[end - 2] = _Heading(level, lines[end - 2].strip(), underlined=True)
    return headings, fenced


def _is_underlined_title(lines: list[str]) -> bool:
    """Whether what CommonMark takes for an underlined heading is likely meant as one."""
    *above, title, underline = lines
    # Dashes below several lines of text are a rule. A title may have a rule above it, though.
    if above and not _RULE.fullmatch(above[-1]):
        return False
    title = title.strip()
    if title.startswith(_LIST_OR_QUOTE) or _RULE.fullmatch(title):
        return False
    if underline.expandtabs(4).startswith(_CODE_INDENT):
        return False
    # One or two dashes below a longer line open a list item or an email's signature.
    return "=" in underline or len(underline.strip()) >= min(3, len(title))


@cache
def _parser() -> "MarkdownIt":
    """A parser of flat blocks only, so that its cost is linear in the size of any file.

    Without rules for lists, quotes, HTML and indented code, it also finds a fence however it is
    indented, and a heading right below a tag, as people write them.
    """
    from markdown_it import MarkdownIt  # slow to import, and most commands read no Markdown

    parser = MarkdownIt("zero").enable(["fence", "heading", "lheading", "hr"])
    parser.disable(["inline", "text_join"])
    parser.block.ruler.after("fence", "bulleted_fence", _bulleted_fence, {"alt": ["paragraph"]})
    return parser


def _bulleted_fence(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
    """The parser's rule for a fence that opens on the line of a list's bullet."""
    from markdown_it.rules_block import fence

    bullet = _BULLET.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not bullet:
        return False
    state.tShift[line] += len(bullet[0])
    found = fence(state, line, end, silent)
    state.tShift[line] -= len(bullet[0])
    return found
