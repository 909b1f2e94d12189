"""Private keys in PEM, OpenSSH and PGP armour."""

from collections.abc import Iterator

from memo_plugin.text.redact.spans import Span, compiled

_EDGE = r"-----(BEGIN|END) ?[A-Z0-9 _-]{0,100}?PRIVATE KEY(?: BLOCK)?-----"
_LONGEST_BLOCK = 20_000
_BASE64 = r"[A-Za-z0-9+/=]"
# Lines may be escaped, or numbered by the tool that showed the file. The last may be short.
_BODY = (
    r"(?:(?:\s|\\+[rn]|\d{1,6}[\t→])*+"
    rf"(?:{_BASE64}{{16,}}+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+))++"
    rf"(?:(?:\r?\n|\\+[rn])++ *+{_BASE64}{{1,15}}+(?=$|[\r\n\\\"'…]|\.\.\.))?"
)
_BODY_BACKWARDS = (
    rf"(?:\s|[rn]\\+)*+(?:{_BASE64}{{1,15}}(?:\s|[rn]\\+)++)?"
    rf"{_BASE64}{{16,}}+(?:(?:\s|\\+r?)++{_BASE64}{{16,}}+)*+"
)


def key_blocks(text: str) -> Iterator[Span]:
    """A block that lacks either edge is redacted as far as it looks like one."""
    edges = list(compiled(_EDGE).finditer(text))
    for previous, edge in zip([None, *edges], edges, strict=False):
        if edge[1] == "BEGIN":
            if body := compiled(_BODY).match(text, edge.end()):
                yield edge.start(), body.end()
            continue
        between = text[previous.end() if previous else 0 : edge.start()]
        if previous and previous[1] == "BEGIN" and len(between) < _LONGEST_BLOCK:
            # Code that only names the two edges holds no key.
            if compiled(rf"{_BASE64}{{16}}").search(between):
                yield previous.start(), edge.end()
        elif body := compiled(_BODY_BACKWARDS).match(between[::-1]):
            yield edge.start() - body.end(), edge.end()
