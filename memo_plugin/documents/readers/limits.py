"""How large a document may be."""

from memo_plugin.errors import TooLarge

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


def check_characters(count: int, *, is_html: bool = False) -> None:
    # Most of a page's source is markup, which is not kept.
    most = TEXT_BYTES if is_html else CHARACTERS
    if count > most:
        raise TooLarge(f"is too large: the limit is {most:,} characters. Divide it.")


def check_unpacked(total: int, markup: int) -> None:
    for size, most, what in ((markup, MARKUP_BYTES, " of markup"), (total, UNPACKED_BYTES, "")):
        if size > most:
            raise TooLarge(f"unpacks to over the limit of {most // 10**6} MB{what}. Divide it.")
