"""The text of a DOCX: its body, and then its notes, headers and footers."""

import zipfile
import zlib
from collections.abc import Iterator

from memo_plugin.documents.readers.outline import Outline, Parsed, check_characters, left_out
from memo_plugin.documents.readers.word.package import Package, W
from memo_plugin.documents.readers.word.styles import Numbering, Styles
from memo_plugin.documents.readers.word.text import Text, children
from memo_plugin.errors import Invalid, TooLarge, Unavailable

#: Office keeps both encrypted documents and old .doc files in this container.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_DAMAGED = "is damaged, or is not a DOCX. Save it again from its editor."
_TITLE = "{http://purl.org/dc/elements/1.1/}title"


def parse(data: bytes) -> Parsed:
    from lxml import etree  # slow to import

    if data.startswith(_COMPOUND_FILE):
        raise Invalid("is encrypted, or is an old .doc. Save it as DOCX without a password.")
    try:
        return _document(data)
    except RecursionError:
        raise TooLarge("nests its tables or equations too deeply to read.") from None
    except (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, EOFError, OSError, ValueError):
        raise Invalid(_DAMAGED) from None
    except NotImplementedError:
        raise Invalid("is packed in a way that Word does not use. Save it again.") from None


def _document(data: bytes) -> Parsed:
    try:
        from mammoth.docx.dingbats import dingbats
    except ImportError:
        raise Unavailable(
            "is a DOCX, which needs an extra: pip install 'memo-plugin[documents]'"
        ) from None

    package = Package(data)
    main = next(iter(package.linked("", "officeDocument")), None)
    if not main or (body := package.xml(main).find(f"{W}body")) is None:
        raise Invalid(_DAMAGED)
    # Counting is far quicker than reading, so a text that is too long is refused at once.
    check_characters(sum(map(len, body.itertext(f"{W}t", with_tail=False))))
    styles = Styles(package.each(main, "styles"))
    text = Text(styles, Numbering(package.each(main, "numbering"), styles), dingbats)
    outline = Outline()
    for block in children(body, "p", "tbl", "altChunk"):
        if (level := styles.level(block)) is not None:
            outline.heading(level, text.of(block))
        else:
            outline.text(text.of(block))
    margins = (text.of(one) for kind in ("header", "footer") for one in package.each(main, kind))
    for heading, lines in (
        ("Notes", _notes(package, main, text)),
        ("Headers and footers", margins),
    ):
        if kept := [line for line in dict.fromkeys(map(str.strip, lines)) if _has_words(line)]:
            outline.appendix(heading, "\n".join(kept))
    text.unread["comment"] = sum(map(len, package.each(main, "comments")))
    titles = (one.findtext(_TITLE) for one in package.each("", "core-properties"))
    parsed = outline.parsed(next(titles, None), left_out(text.unread))
    if not parsed.sections and text.unread["picture"]:
        raise Invalid("is scanned: it holds pictures, not text. Run OCR on it first.")
    if not parsed.sections and parsed.warnings:
        raise Invalid(f"holds no text that Memo reads. {parsed.warnings[0]}")
    return parsed


def _has_words(line: str) -> bool:
    """A footer is often only a page's number."""
    return any(map(str.isalpha, line)) or line.startswith("[^")


def _notes(package: Package, main: str, text: Text) -> Iterator[str]:
    """The footnotes and endnotes that the text refers to, in its order."""
    notes = {
        (kind, note.get(f"{W}id")): note
        for kind in ("footnote", "endnote")
        for root in package.each(main, f"{kind}s")
        for note in root
    }
    for key, (label, is_private) in list(text.notes.items()):
        if key in notes:
            line = f"[^{label}]: {text.of(notes[key]).strip()}"
            yield f"<private>{line}</private>" if is_private else line
