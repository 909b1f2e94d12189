"""From a cell as IPython takes it to plain Python, line for line."""

import re
import textwrap

#: These magics run the Python that follows them.
_RUNNERS = ("time", "timeit", "prun", "capture", "debug", "memit", "lprun", "python", "python3")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)")
_RUNNER = re.compile(rf"%%?(?:{'|'.join(_RUNNERS)})\s+(?:-[nrpsl]\s*\w+\s+|-[a-zA-Z]+\s+)*")
_ESCAPE = re.compile(r"(\s*+(?:[\w, .]+=\s*)?)([%!?].*|[\w.*]+\?\??\s*$)")
_TOKEN = re.compile(r"""\\.|\"\"\"|'''|[#"'()\[\]{}]""")


def python(lines: list[str]) -> list[str]:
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
    """This follows brackets and strings, since a `%` within a statement begins no magic."""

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
