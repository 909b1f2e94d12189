"""Reads one page of a PDF: its text, the values of its form, and a count of what else it holds."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from ctypes import POINTER, c_float, cast, create_string_buffer
from typing import Any, NamedTuple

from pypdfium2 import raw

from memo_plugin.documents.readers import notation
from memo_plugin.documents.readers.pdf import columns, marks, spelling
from memo_plugin.documents.readers.pdf.layer import BREAK, Box, Layer
from memo_plugin.text.redact import PRIVATE_TAG

#: A scanner may stamp a page number or its name on a page, in up to this much real text.
_STAMP_CHARS = 40
#: In points: the thickest line that may strike text out.
_THIN = 3
_PASSWORD_FIELD = 1 << 13
_SILENT = (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP)


class Page(NamedTuple):
    text: str
    is_scanned: bool


def read(page: Any, textpage: Any, unread: Counter[str]) -> Page:
    layer = Layer(textpage)
    if len(text := layer.text.strip()) <= _STAMP_CHARS and _is_picture(page, 0.5 if text else 0):
        return Page(text, is_scanned=True)
    is_all_text = raw.FPDFPage_CountObjects(page) == layer.run_count
    lines = [] if is_all_text else list(_drawn_lines(page, unread))
    fields = list(dict.fromkeys(_annotations(page, lines, unread)))
    spelling.mend_letters(layer)
    # Text that is moved or marked could leave the private span that it was written in.
    is_private = bool(PRIVATE_TAG.search(text.replace(BREAK, "")))
    order = [] if is_private or layer.is_plain else columns.reading_order(layer)
    if not layer.is_plain:
        marks.mark_scripts(layer, lines)
    if not is_private:
        marks.mark_struck(layer, lines)
    text = notation.spelled(layer.mended(order).replace("\r", "")).strip()
    if values := "\n".join(fields):
        text += f"\n\n<private>{values}</private>" if is_private else f"\n\n{values}"
    return Page(text, is_scanned=False)


def _is_picture(page: Any, share: float) -> bool:
    """Whether pictures cover more than ``share`` of the page."""
    boxes = (image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > share * page.get_width() * page.get_height())


def _drawn_lines(page: Any, unread: Counter[str]) -> Iterator[Box]:
    """The thin level ones. Pictures are counted on the way."""
    handle = page.raw
    left, bottom, right, top = (c_float() for _ in range(4))
    for at in range(raw.FPDFPage_CountObjects(handle)):
        kind = raw.FPDFPageObj_GetType(drawn := raw.FPDFPage_GetObject(handle, at))
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            unread["picture"] += 1
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            raw.FPDFPageObj_GetBounds(drawn, left, bottom, right, top)
            if top.value - bottom.value <= _THIN < right.value - left.value:
                yield Box(left.value, top.value, right.value, bottom.value)


def _annotations(page: Any, lines: list[Box], unread: Counter[str]) -> Iterator[str]:
    """The filled fields. A reviewer's strokes are added to ``lines``, and comments are counted."""
    for at in range(raw.FPDFPage_GetAnnotCount(page)):
        with closing(_Annotation(raw.FPDFPage_GetAnnot(page, at))) as one:
            kind = raw.FPDFAnnot_GetSubtype(one.handle)
            if kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
                yield from one.field(page.formenv)
            elif kind == raw.FPDF_ANNOT_WIDGET:
                unread["form field"] += 1
            elif kind == raw.FPDF_ANNOT_FILEATTACHMENT:
                unread["attachment"] += 1
            elif kind not in _SILENT and _string(
                raw.FPDFAnnot_GetStringValue, one.handle, b"Contents"
            ):
                unread["comment"] += 1
            if kind == raw.FPDF_ANNOT_STRIKEOUT:
                lines += one.strokes()


class _Annotation(NamedTuple):
    handle: Any

    def close(self) -> None:
        raw.FPDFPage_CloseAnnot(self.handle)

    def field(self, form: Any) -> Iterator[str]:
        flags = raw.FPDFAnnot_GetFormFieldFlags(form, self.handle)
        value = _string(raw.FPDFAnnot_GetFormFieldValue, form, self.handle)
        if value and not flags & _PASSWORD_FIELD:
            name = _string(raw.FPDFAnnot_GetFormFieldAlternateName, form, self.handle)
            name = name or _string(raw.FPDFAnnot_GetFormFieldName, form, self.handle)
            yield f"{name.removesuffix(':')}: {value}"

    def strokes(self) -> Iterator[Box]:
        corners = raw.FS_QUADPOINTSF()
        for at in range(raw.FPDFAnnot_CountAttachmentPoints(self.handle)):
            raw.FPDFAnnot_GetAttachmentPoints(self.handle, at, corners)
            y = (corners.y1 + corners.y3) / 2
            yield Box(min(corners.x1, corners.x2), y, max(corners.x1, corners.x2), y)


def _string(function: Callable[..., int], *arguments: Any) -> str:
    """PDFium is asked for the size first, and then for the text."""
    buffer = create_string_buffer(size := function(*arguments, None, 0))
    function(*arguments, cast(buffer, POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0").replace("\r", "\n").strip()
