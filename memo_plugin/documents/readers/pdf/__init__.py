"""The text of a PDF's pages, as PDFium extracts it."""

import re
import threading
import zlib
from collections import Counter
from contextlib import closing, suppress
from typing import Any

from memo_plugin.documents.readers.outline import (
    PAGES,
    Outline,
    Parsed,
    check_characters,
    check_unpacked,
    left_out,
)
from memo_plugin.errors import Invalid, TooLarge, Unavailable

# PDFium may not be called from two threads at once, even for different documents.
_LOCK = threading.Lock()
_DAMAGED = "is damaged, or is not a PDF. Download or export it again."
_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")
_IMAGE = re.compile(rb"/Subtype\s*/Image")
_LISTED_PAGES = 10
_PACKED_STEP = 4096


def parse(data: bytes) -> Parsed:
    try:
        import pypdfium2 as pdfium
        import spellchecker  # noqa: F401
    except ImportError:
        raise Unavailable(
            "is a PDF, which needs an extra: pip install 'memo-plugin[documents]'"
        ) from None

    # PDFium would silently read what is left of a file that was cut short.
    if b"%%EOF" not in data.rstrip(b"\0")[-65536:]:
        raise Invalid(_DAMAGED)
    _check_streams(data)
    try:
        with _LOCK, closing(pdfium.PdfDocument(data)) as document:
            return _pages(document)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise Invalid("is encrypted. Save a copy without the password.") from None
        raise Invalid(_DAMAGED) from None


def _pages(document: Any) -> Parsed:
    from pypdfium2 import raw

    from memo_plugin.documents.readers.pdf import page, spelling  # they import the extra

    if len(document) > PAGES:
        raise TooLarge(f"has {len(document):,} pages; the limit is {PAGES:,}. Divide it.")
    unread = Counter({"attachment": document.count_attachments()})
    if document.get_formtype() in (raw.FORMTYPE_XFA_FULL, raw.FORMTYPE_XFA_FOREGROUND):
        unread["XFA form"] = 1
    else:
        document.init_forms()
    pages, characters = [], 0
    for at in range(len(document)):
        with closing(document[at]) as one, closing(one.get_textpage()) as textpage:
            characters += textpage.count_chars()
            check_characters(characters)
            pages.append(page.read(one, textpage, unread))
    scanned = [number for number, one in enumerate(pages, 1) if one.is_scanned]
    if scanned and not any(one.text and not one.is_scanned for one in pages):
        raise Invalid("is scanned: its pages are pictures, not text. Run OCR on it first.")
    outline, hyphens = Outline(), spelling.Hyphens([one.text for one in pages])
    for number, one in enumerate(pages, 1):
        outline.page(number, hyphens.mended(one.text))
    warnings = [_scan_warning(scanned)] if scanned else []
    return outline.parsed(document.get_metadata_value("Title"), warnings + left_out(unread))


def _scan_warning(pages: list[int]) -> str:
    listed = ", ".join(map(str, pages[:_LISTED_PAGES]))
    if len(pages) > _LISTED_PAGES:
        listed += f" and {len(pages) - _LISTED_PAGES:,} more"
    which = f"Page {listed} is" if len(pages) == 1 else f"Pages {listed} are"
    return f"{which} scanned. Text in pictures is not read; run OCR on the file to include it."


def _check_streams(data: bytes) -> None:
    """Measure the deflated streams, since PDFium unpacks them with no limit that can be set."""
    total = done = 0
    while stream := _STREAM.search(data, done):
        start = stream.end()
        header = data[done:start].rpartition(b"obj")[2]
        end = data.find(b"endstream", start)
        done = len(data) if end < 0 else end
        if _IMAGE.search(header):
            continue
        unpacker, size = zlib.decompressobj(), 0
        # A stream that is packed in another way, or encrypted, is left to PDFium.
        with suppress(zlib.error):
            for at in range(start, done, _PACKED_STEP):
                size += len(unpacker.decompress(data[at : at + _PACKED_STEP]))
                check_unpacked(total + size, size)
                if unpacker.eof:
                    break
        total += size
