"""Reads Markdown, text, HTML, PDF and DOCX as a title and sections. Nothing here redacts."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from memo_plugin.documents.readers import html, limits, pdf, plain, word
from memo_plugin.documents.readers.outline import Parsed, Section, Unreadable
from memo_plugin.errors import MemoError

__all__ = ["Parsed", "Section", "of_text", "read"]

_MARKDOWN = (".md", ".markdown", ".mdown", ".mkd", ".mdx")
_HTML = (".html", ".htm", ".xhtml")
_TEXT = (".txt", ".text", ".log", ".out", ".rst", ".adoc", ".org", ".csv", ".tsv", ".json")
_COLOUR = re.compile(r"\x1b\[[0-9;:]*[mK]")
_HTML_START = re.compile(r"\s*<(?:!doctype\s+html|html[\s>])", re.I)


def read(path: Path) -> Parsed:
    """The document in a file. Raises ``MemoError``, with the cause, if it cannot be read."""
    suffix = path.suffix.lower()
    with _blaming(str(path)):
        if suffix == ".pdf":
            return _checked(pdf.parse(_bytes(path, limits.FILE_BYTES)))
        if suffix == ".docx":
            return _checked(word.parse(_bytes(path, limits.FILE_BYTES)))
        if suffix not in ("", *_MARKDOWN, *_HTML, *_TEXT) and not path.is_dir():
            raise Unreadable(
                f"is of a kind that Memo does not read ({suffix}). Save it as Markdown, text, "
                "HTML, PDF or DOCX. If it is text, give it on standard input."
            )
        text = plain.decode(_bytes(path, limits.TEXT_BYTES), is_html=suffix in _HTML)
        return _parse(text, suffix)


def of_text(text: str, name: str = "") -> Parsed:
    """The document in a string. The suffix of ``name`` tells the format, or it is Markdown."""
    with _blaming(name or "The text"):
        return _parse(text, PurePath(name).suffix.lower())


def _parse(text: str, suffix: str) -> Parsed:
    is_html = suffix in _HTML or (suffix not in _MARKDOWN + _TEXT and bool(_HTML_START.match(text)))
    limits.check_characters(len(text), is_html=is_html)
    if "\0" in text:
        raise Unreadable(
            "holds NUL bytes, so it is taken for binary. Save it as UTF-8 text without them, "
            "or, if it is a PDF or DOCX, give a file so named."
        )
    text = re.sub("\r{1,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))
    # A colour code would be glued to the next word, and hide it from search and redaction.
    text = _COLOUR.sub("", text).replace("\xa0", " ")
    if suffix in _TEXT:
        return _checked(plain.parse_text(text))
    if is_html:
        return _checked(html.parse(text))
    return _checked(plain.parse_markdown(text))


def _checked(parsed: Parsed) -> Parsed:
    if not parsed.sections:
        raise Unreadable("holds no text.")
    limits.check_characters(sum(len(section.text) for section in parsed.sections))
    return parsed


def _bytes(path: Path, most: int) -> bytes:
    try:
        if path.stat().st_size <= most:
            # A pipe has no size, so the reading is bounded too.
            with path.open("rb") as file:
                data = file.read(most + 1)
            if len(data) <= most:
                return data
    except OSError as error:
        raise Unreadable(f"cannot be read: {error.strerror}. Name a document's file.") from None
    raise Unreadable(f"is too large: the limit is {most // 10**6} MB. Divide it.")


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise MemoError(f"{name} {error}") from None
