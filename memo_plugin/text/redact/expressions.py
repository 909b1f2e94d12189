"""Whether an unquoted value is code that fetches a secret, and not the secret itself."""

from memo_plugin.text.redact.spans import compiled
from memo_plugin.text.redact.values import is_scrambled, looks_random, reads_as_words, seams

_ACCESS = r"(?:[?!]?\.|::|->)"
_NAME = r"[&*@!+$]?[A-Za-z_]++[,;:)\]}!?.]*"
_PATH = rf"[&*@!+$]?[A-Za-z_]\w{{0,60}}+(?:{_ACCESS}[A-Za-z_]\w{{0,60}}+)++[,;:)\]}}!?.]*"
# A call, a subscript, a generic type or a literal, up to the first space in it.
_BRACKETED = (
    rf"(?a)[&*!$@]?(?P<head>[A-Za-z_]\w*+(?:{_ACCESS}\w*+)*+!?)?"
    r"(?P<tail>(?:[(\[{]|(?<=\w)<(?=[A-Za-z]))(?:[\w.,$*=:+/\[\](){}<>-]|%s"
    r"|(?<=[(\[{,)\]])[;?!&|]|(?<=[(\[{,=:+bfr])(['\"`])(?:(?!\3).)*+\3?)*+[;?!`\"']{0,3})"
)
_OPENERS = {")": "(", "]": "[", "}": "{"}
_LONGEST = 300


def _depth(code: str) -> int | None:
    """How many brackets are left open, or ``None`` if they cross."""
    opened = []
    for character in code:
        if character in "([{":
            opened.append(character)
        elif character in _OPENERS and opened and opened.pop() != _OPENERS[character]:
            return None
    return len(opened)


def _is_bracketed(value: str) -> bool:
    found = compiled(_BRACKETED).fullmatch(value)
    if not found:
        return False
    head = found["head"] or ""
    tail = compiled(r"(['\"`]).*?(?:\1|$)").sub("", found["tail"])
    depth = _depth(tail)
    if depth is None or compiled(r"\)\w|\]\d|\}\w|\)!$").search(tail):
        return False
    if len(head) >= 3 and reads_as_words(head):
        return not is_scrambled(tail)
    if found["tail"].count('"') % 2 and seams(found["tail"]):
        return False
    # With a short name or none, only the brackets tell code from a password.
    if (depth == 0 and not tail.startswith("<")) or tail.endswith((",", "(", "[", "{", ":", ">")):
        return seams(head + tail) <= 1
    return seams(head + tail) == 0 and (len(tail) < 6 or reads_as_words(tail))


def is_expression(value: str) -> bool:
    value = value[:_LONGEST]
    if compiled(_NAME).fullmatch(value):
        return not (is_scrambled(value) or (value.isalpha() and looks_random(value)))
    if compiled(_PATH).fullmatch(value):
        return not is_scrambled(value)
    return _is_bracketed(value)
