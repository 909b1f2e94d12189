"""The words under which a symbol may be used: its name, and all that stand for it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.parse.facts import Definition

_RENAMED = re.compile(rb"[ \t]+as[ \t]+(\w+)|[ \t]*(?::|=>)[ \t]*(\w+)[ \t]*[,}]")
_IMPORTING = re.compile(rb"\b(?:import|use|require|from|alias)\b")
_DEFAULT_IMPORT = re.compile(rb"\bimport[ \t]+(\w+)[^\n]*\Z")
_GETTER = re.compile(r"(?:get|set|is)([A-Z]\w*)")
#: No line is read farther than this on either side of a name.
_NEAR = 300


class Word(NamedTuple):
    """A word is a spelling to look for."""

    text: str
    #: The one file in which it holds, or ``None`` for all.
    only: str | None = None
    #: It may not stand for the symbol at all, so that its uses are possible for this reason.
    doubt: str | None = None
    #: A file that does not hold this word cannot have got the alias from the module that has it.
    module: str | None = None


def accessors(definition: Definition) -> Iterator[str]:
    """On the JVM, compilers and annotation processors give a property these other names."""
    name = definition.name
    if definition.kind == "field":
        bare = name[2:] if re.match(r"is[A-Z]", name) else name[:1].upper() + name[1:]
        yield from (prefix + bare for prefix in ("get", "set", "is", "with"))
    elif definition.kind == "method" and (getter := _GETTER.fullmatch(name)):
        yield getter[1][0].lower() + getter[1][1:]


def renamed(source: bytes, start: int, end: int) -> str | None:
    """The name that an import gives to what it takes, in a file that has no grammar."""
    found = _RENAMED.match(source, end)
    if found and found[1]:
        return found[1].decode()
    line = _line_before(source, start) + source[start : end + _NEAR].partition(b"\n")[0]
    return found[2].decode() if found and _IMPORTING.search(line) else None


def default_import(source: bytes, module_at: int) -> str | None:
    """The name that a module's default export gets, in a file that has no grammar."""
    found = _DEFAULT_IMPORT.search(_line_before(source, module_at))
    return found[1].decode() if found else None


def _line_before(source: bytes, at: int) -> bytes:
    return source[max(0, at - _NEAR) : at].rpartition(b"\n")[2]
