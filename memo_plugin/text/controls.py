"""The characters that command a terminal or reorder a line, and so are never shown raw."""

from memo_plugin.text.patterns import lazy

# They only hint at a direction, and are common in Arabic and Hebrew, so they leave no trace.
_MARKS = "\u061c\u200e\u200f"
# Control characters but tab and newline, those that reorder a line, and lone surrogates.
_UNSAFE = lazy(f"[\0-\x08\x0b-\x1f\x7f-\x9f{_MARKS}\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Pasted terminal output is full of these, and is easier to read without them.
_COLOURS = lazy(r"\x1b\[[0-9;]*m|\x1b\(B")


def harmless(text: str) -> str:
    """Without colours, and with a replacement character for each other control."""
    plain = _COLOURS.sub("", text).replace("\r\n", "\n")
    return _UNSAFE.sub(lambda unsafe: "" if unsafe[0] in _MARKS else "\ufffd", plain)


def one_line(text: str) -> str:
    """Harmless, with each run of white space as one space."""
    return " ".join(harmless(text.replace("\r", " ")).split())


def escaped(json: str) -> str:
    """The same JSON value, with escapes for the controls that JSON allows raw."""
    # Some readers end a line at these two.
    json = json.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029")
    return _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", json)
