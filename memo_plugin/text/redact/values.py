"""What every rule asks of a value: whether it looks like a secret, a stand-in, a name or code."""

import re
import sys
from collections.abc import Iterator
from functools import cache

PLACEHOLDER = "[redacted]"

#: Where a secret starts and ends in the text.
Span = tuple[int, int]

#: Patterns are compiled on first use, since most processes never meet a secret.
compiled = cache(re.compile)


UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"

_STAND_IN = (
    r"(?i)\[(?:redacted|private|key)\]|redacted\W*$|\$\{[\w{!#]|\$\([\w<. ]|\$[a-z_]+$"
    r"|[$£€¥][\d.,]+$|</\w+>|\{[\w.]+(?:![rs])?\}(?:\W?\{[\w.]+\})*$"
    r"|(?-i:\$[A-Z_][A-Z0-9_]*(?:$|[/:][\w$/]+$))|\$env:|%\(\w+\)|%\w+%$"
    r"|%[sdvq](?:\\n)*$|\{\{|#\{[\w.@]+[}\[(]|\{[\w.]*\}$|<[\w .-]*>?$|(.)\1*+$|(?-i:[~.]{0,2}/[A-Z]?[a-z._-]+/)|https?://"
    r"|(?:.{0,20}[\W_])?(?:your[\w -]|xxxx|placeholder|here$)|.{0,16}(?:\.\.\.|…|\*\*\*)"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes|text|any|number"
    r"|required|optional|yes|no|include|omit|same-origin|await|new|password|token|secret)"
    r"(?:\|[a-z]+)*\W*$"
    r"|(?-i:[A-Z_]+_(?:PASSWORD|TOKEN|SECRET|KEY)$)"
)
_TALK = (
    r"(?i)(?:flag|option|argument|arg|param|parameter|switch|and|the|for|with|without|that|which"
    r"|will|was|does|can|takes|means|sets|prompt|instead|command|when|then|but|from|not|also|pass"
    r"|passwd|pwd|directive|setting|line|value|must|should|enabled|disabled|are|has)s?\W*$"
    r"|[<>|&]{1,2}(?:$|[\s/&])|\d>|(?:env|file|fd):|[\d.]+:[\d:]+(?:/tcp)?$|\[[a-z]+\]$"
)
#: No more of a value is looked at, so that judging one takes constant time.
_SAMPLE = 200
# A digit before a letter, or a change of case that begins no word.
_SEAM = r"\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))|[A-Z](?=[A-Z][a-z](?![a-z]))"
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_SAYABLE = r"(?i)(?=.{3})[^aeiouy]{0,3}(?:[aeiouy]{1,3}[^aeiouy]{0,4}+)++"


def is_stand_in(value: str) -> bool:
    # Were a value with a placeholder in it a secret, each pass could make it swallow more.
    return PLACEHOLDER in value or compiled(_STAND_IN).match(value) is not None


def captured(
    pattern: str, text: str, start: int = 0, end: int = sys.maxsize, *, searched: str = ""
) -> Iterator[Span]:
    """Each match's last group, but for stand-ins. ``searched`` is the text in lower case."""
    for found in compiled(f"(?a){pattern}").finditer(searched or text, start, end):
        span = found.span(found.lastindex or 0)
        if not is_stand_in(text[slice(*span)]):
            yield span


def is_talk(value: str) -> bool:
    """Whether it is prose about a flag or a setting, the shell's syntax, or a pair of ports."""
    return compiled(_TALK).match(value) is not None


def seams(value: str) -> int:
    """How often it changes between kinds of character in a way that names seldom do."""
    return len(compiled(_SEAM).findall(value[:_SAMPLE]))


def reads_as_words(value: str) -> bool:
    """Most of its letters and digits belong to pieces that could be spoken."""
    sample = value[:_SAMPLE]
    words = filter(compiled(_SAYABLE).fullmatch, compiled(_PIECE).findall(sample))
    spoken = sum(len(word) for word in words)
    return spoken > 0.6 * sum(map(str.isalnum, sample)) and seams(sample) <= 1 + len(sample) // 16


def is_scrambled(value: str) -> bool:
    """Drawn at random, as far as one can tell. A long name with a digit in it is not."""
    if value.endswith(("Key", "Token", "Secret", "Password")):
        return False
    return seams(value) >= 2 + min(len(value), _SAMPLE) // 32 and not reads_as_words(value)


def is_slug(value: str) -> bool:
    """Short pieces in one case, as in the name of a model, a file or a constant."""
    if compiled(UUID).fullmatch(value):
        return False
    pieces = r"(?:[a-z0-9]{1,14}[_./:-]+)+[a-z0-9]{1,14}|(?:[A-Z0-9]{1,14}_+)+[A-Z0-9]{1,14}"
    return seams(value) <= 2 and compiled(pieces).fullmatch(value[:_SAMPLE]) is not None


def looks_random(value: str) -> bool:
    """Not a word or a number: it mixes letters with digits or signs, or flips case very often."""
    core = value[:_SAMPLE].strip("*_.,;:!?()")
    if len(core) < 6 or not any(map(str.isalpha, core)):
        return False
    if compiled(r"[\d!@#$%^&*+=]").search(core):
        return True
    # Names in camel case have humps too, but hardly ever capitals in a row as well.
    humps = len(compiled(r"[a-z][A-Z]").findall(core))
    return len(core) >= 16 and humps >= 3 and len(compiled(r"[A-Z](?=[A-Z])").findall(core)) >= 3


def is_chinese_prose(value: str) -> bool:
    """It has no spaces, so a whole sentence would pass for one odd word."""
    return compiled(r"[\u2e80-\ud7ff]{3}").search(value[:_SAMPLE]) is not None


def looks_like_password(value: str) -> bool:
    """Looser than ``looks_random``: any sign or accent that a word or a name would not have."""
    if looks_random(value):
        return True
    sample = value[:_SAMPLE]
    if len(sample) < 6 or is_chinese_prose(sample):
        return False
    odd = compiled(r"[^A-Za-z_./:'’*-]").findall(sample.strip(".,;:!?()*"))
    signs = [character for character in odd if not character.isalpha()]
    return bool(signs) or seams(sample) >= 2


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
