"""A file's language, and its code if it holds other things too, as a notebook does.

Everything that parses, searches or shows such a file works on that code, so that offsets agree.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memo_plugin.model import Language

#: Such a file is read up to this size, since a notebook is mostly its outputs.
MAX_HOLDER_BYTES = 64 * 2**20


class Origin(NamedTuple):
    """Where a line of a notebook's code stands in the notebook."""

    line: int
    #: Counted from 1, over cells of all kinds.
    cell: int


class Script(bytes):
    """Code that can say more about the file that it was taken from."""

    #: For each line of the code in turn. Empty where the lines are the file's own.
    origins: Sequence[Origin] = ()
    #: The language's grammar does not apply, so only words can be matched.
    foreign: bool = False
    #: The rest of the file is derived from this, so that a change there means nothing.
    complete: bool = False


def by_suffix(languages: Mapping[str, Language]) -> dict[str, Language]:
    return {suffix: one for one in languages.values() for suffix in one.suffixes}


def claiming(path: str, suffixes: Mapping[str, Language]) -> Language | None:
    """The longest suffix decides, so that a plugin may claim ``.d.ts`` from ``.ts``."""
    name = path.rpartition("/")[2]
    at = name.find(".")
    while at >= 0 and name[at:] not in suffixes:
        at = name.find(".", at + 1)
    return suffixes[name[at:]] if at >= 0 else None


def foreign(text: bytes) -> Script:
    script = Script(text)
    script.foreign = True
    return script


def is_foreign(code: bytes) -> bool:
    return isinstance(code, Script) and code.foreign


def code_of(language: Language | None, data: bytes) -> bytes:
    if language is None or language.script is None or not data:
        return data
    try:
        return language.script(data)
    except Exception:  # A plugin's function failed. The file's words are still matched.
        return foreign(data)


def substance(data: bytes, code: bytes) -> bytes:
    """What must differ for a file to have changed: a notebook's cells, or all of another file."""
    return code if isinstance(code, Script) and code.complete else data


def place(code: bytes, line: int) -> dict[str, int]:
    """For a line of the code, the ``line`` in its file, and in a notebook the ``cell``."""
    if isinstance(code, Script) and 0 < line <= len(code.origins):
        return code.origins[line - 1]._asdict()
    return {"line": line}


def code_line(code: bytes, line: int) -> int:
    """The first line of the code that stands on a line of its file, or 0 if none does."""
    if not (isinstance(code, Script) and code.origins):
        return line
    pairs = enumerate(zip(code.origins, code.split(b"\n"), strict=False), 1)
    return next((number for number, (origin, text) in pairs if text and origin.line == line), 0)
