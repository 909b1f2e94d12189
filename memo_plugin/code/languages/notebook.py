"""The code of a Jupyter notebook.

Jupyter saves each line of a cell on a line of the file, and the code keeps those line numbers.
Where a file packs several into one, the script's ``origins`` lead back to the file.
"""

import codecs
import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from memo_plugin.code import scripts
from memo_plugin.code.scripts import Origin, Script

_SOURCE_KEY = re.compile(rb'"(?:source|input)"\s*:\s*')
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"')
_WHITE_ESCAPE = re.compile(rb"\\[nrt\\]")
# Python's own writer emits these, though JSON has no such numbers.
_NOT_A_NUMBER = re.compile(rb"(%b)|NaN|-?Infinity" % _STRING.pattern)


class _StoredCell(msgspec.Struct):
    cell_type: str = "code"
    source: msgspec.Raw = msgspec.Raw()
    #: The name of a code cell's source in version 3 of the format.
    input: msgspec.Raw = msgspec.Raw()


class _Worksheet(msgspec.Struct):
    cells: list[msgspec.Raw] = []


class _Notebook(msgspec.Struct):
    cells: list[msgspec.Raw] = []
    worksheets: list[_Worksheet] = []
    metadata: dict[str, Any] | None = None


class Cell(NamedTuple):
    """A cell's lines as they were typed, and the line of the file that holds each."""

    is_code: bool
    lines: list[str]
    numbers: list[int]


def script(data: bytes) -> bytes:
    try:
        cells, is_python = read(data)
    except ValueError:  # As after a merge conflict. An escape must not hide the word after it.
        return scripts.foreign(_WHITE_ESCAPE.sub(b"  ", data))
    lines: list[str] = []
    origins: list[Origin] = []
    for number, cell in enumerate(cells, 1):
        if not cell.lines:
            continue
        # At least one blank line, or a cell's prose would document the next cell's function.
        gap = max(cell.numbers[0] - 1 - len(lines), 1 if lines else 0)
        origins += [Origin(cell.numbers[0], number)] * gap
        origins += [Origin(line, number) for line in cell.numbers]
        lines += [""] * gap
        if not cell.is_code:
            lines += [f"# {line}" for line in cell.lines]
        else:
            lines += plain_python(cell.lines) if is_python else cell.lines
    code = Script("\n".join([*lines, ""]).encode("utf-8", "replace"))
    code.origins, code.foreign, code.complete = origins, not is_python, True
    return code


def read(data: bytes) -> tuple[list[Cell], bool]:
    """The cells, and whether their code is Python. Raises ``ValueError`` for any other file."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        notebook = msgspec.json.decode(data, type=_Notebook)
    except ValueError:
        data = _NOT_A_NUMBER.sub(lambda found: found[1] or b"null", data)
        notebook = msgspec.json.decode(data, type=_Notebook)
    stored = [*notebook.cells, *(cell for sheet in notebook.worksheets for cell in sheet.cells)]
    return list(_cells(data, stored)), _is_python(notebook.metadata or {})


def _is_python(metadata: dict[str, Any]) -> bool:
    for section, name in (("kernelspec", "language"), ("language_info", "name")):
        if isinstance(metadata.get(section), dict) and (language := metadata[section].get(name)):
            return "python" in str(language).lower()
    return True


def _cells(data: bytes, stored: list[msgspec.Raw]) -> Iterator[Cell]:
    end, counted, line = 0, 0, 1
    for raw in map(bytes, stored):
        start = data.index(raw, end)
        end = start + len(raw)
        cell = msgspec.json.decode(raw, type=_StoredCell)
        source = bytes(cell.source) or bytes(cell.input)
        keys = (key.end() for key in _SOURCE_KEY.finditer(data, start, end))
        first = next((at for at in keys if data.startswith(source, at)), start)
        parts = []
        for string in _STRING.finditer(source):
            at = first + string.start()
            line, counted = line + data.count(b"\n", counted, at), at
            parts.append((line, json.loads(string[0])))
        yield Cell(cell.cell_type == "code", *_lines(parts))


def _lines(parts: list[tuple[int, str]]) -> tuple[list[str], list[int]]:
    """Join a source's strings, which need not be one line each, and split them into lines."""
    lines: list[list[str]] = []
    numbers, unfinished = [], False
    for number, part in parts:
        for piece in re.findall(r"[^\n]*\n|[^\n]+", part):
            if not unfinished:
                lines.append([])
                numbers.append(number)
            lines[-1].append(piece)
            unfinished = not piece.endswith("\n")
    return ["".join(pieces).rstrip("\r\n") for pieces in lines], numbers


#: These magics run the Python that follows them.
_RUNNERS = ("time", "timeit", "prun", "capture", "debug", "memit", "lprun", "python", "python3")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUNNER = re.compile(rf"%%?(?:{'|'.join(_RUNNERS)})\s+(?:-[nrpsl]\s*\w+\s+|-[a-zA-Z]+\s+)*")
_ESCAPE = re.compile(r"(\s*+(?:[\w, .]+=\s*)?)([%!?].*|[\w.*]+\?\??\s*$)")
_TOKEN = re.compile(r"""\\.|\"\"\"|'''|[#"'()\[\]{}]""")


def plain_python(lines: list[str]) -> list[str]:
    text = "\n".join(lines)
    magic = _CELL_MAGIC.match(text)
    if magic and magic[1] not in _RUNNERS:
        return [_quoted(line) for line in lines]
    found, statement = [], _Statement()
    for line in textwrap.dedent(text).split("\n"):
        escape = None if statement.is_open else _ESCAPE.match(line)
        if statement.in_magic:
            found.append(statement.magic_indent + _quoted(line))
        elif escape is None:
            found.append(line)
        elif (runner := _RUNNER.match(escape[2])) and not escape[2].startswith("%%"):
            found.append(escape[1] + escape[2][runner.end() :])
            escape = None
        else:
            found.append(escape[1] + _quoted(escape[2]))
            statement.magic_indent = line[: len(line) - len(line.lstrip())]
        statement.in_magic = (statement.in_magic or bool(escape)) and line.endswith("\\")
        statement.read(found[-1])
    return found


def _quoted(command: str) -> str:
    """A shell command or a magic as a string, in which a name is a possible use."""
    # It stays as typed, so that a secret in it is still recognised and redacted.
    return "[r'''" + command.replace("'''", "'") + " ''']" if command.strip() else ""


class _Statement:
    """Follows brackets and strings, since a `%` within a statement begins no magic."""

    def __init__(self) -> None:
        self._depth, self._quote, self._continued = 0, "", False
        #: The last line was a magic that ended in a backslash.
        self.in_magic, self.magic_indent = False, ""

    @property
    def is_open(self) -> bool:
        return bool(self._depth or self._quote or self._continued)

    def read(self, line: str) -> None:
        self._continued = line.endswith("\\")
        for token in _TOKEN.findall(line):
            if self._quote:
                if token.startswith(self._quote):
                    self._quote = ""
            elif token == "#":
                self._continued = False
                break
            elif token[0] in "\"'":
                self._quote = token
            elif token in "([{":
                self._depth += 1
            elif token in ")]}":
                self._depth = max(0, self._depth - 1)
        if len(self._quote) == 1 and not self._continued:
            self._quote = ""
