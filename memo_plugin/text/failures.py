"""A failed command's output: which lines tell, and the form in which two errors are compared."""

import re
from functools import lru_cache
from itertools import chain
from pathlib import PureWindowsPath
from typing import NamedTuple

from memo_plugin.text.patterns import lazy

#: About this much of a failure is kept.
MAX_CHARS = 2100
_LINE_CHARS = 400
#: Longer output is searched at its two ends, so that gigabytes cost no more than this.
_WINDOW_CHARS = 100_000
_CONTROLS = lazy(
    r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\n]*\x07|\x1b[()][0-9A-Z]|[\0-\x08\x0b-\x1f\x7f]"
)
_TELLING = lazy(
    r"(?i:error|fail|fatal|panic|exception|assert|cannot|can't|could not|unable|not found|no such"
    r"|undefined|unknown|unexpected|expected|denied|refused|invalid|missing|conflict|timed? ?out"
    r"|错误|失败|异常)|^E  |^\s*(?:[●✕✗×✖]|not ok )|\.\w{1,5}[:(]\d+"
)
_PATH = lazy(r"(?:[A-Za-z]:)?[\w.@~+-]*+(?:[/\\]++[\w.@~+-]*+)++|[\w.-]++(?=[:(]\d)")
_SUBTEST = lazy(r"(?<!\S)Test[A-Z_]\w*/\S+")
_HASH = lazy(r"\b0x[0-9a-f]+\b|\b(?=[a-f-]*\d)[0-9a-f][0-9a-f-]{5,}\b|\b\d[\w.]*")
_WORD = lazy(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")


class Shape(NamedTuple):
    """A line without what differs from one machine or run to the next."""

    words: tuple[str, ...]
    #: The last parts of its paths, which tell otherwise equal errors apart.
    files: frozenset[str]


def window(output: str) -> str:
    """The two ends of a command's output, in whole lines and without colour codes."""
    if len(output) > 2 * _WINDOW_CHARS:
        head, tail = output[:_WINDOW_CHARS], output[-_WINDOW_CHARS:]
        output = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
    output = output.replace("\r\n", "\n").replace("\r", "\n")
    # Looking for a control character is several times quicker than trying the pattern everywhere.
    plain = output.replace("\n", "").replace("\t", "").isprintable()
    return output if plain else _CONTROLS.sub("", output)


def is_salient(line: str) -> bool:
    return _TELLING.search(line) is not None


def salient_lines(output: str) -> str:
    """All of a short output. Of a long one, the lines that name an error and those near them."""
    lines = [line.rstrip() for line in output.split("\n") if line.strip()]
    if sum(len(line) + 1 for line in lines) <= MAX_CHARS:
        return "\n".join(lines)
    lines = list(dict.fromkeys(line[:_LINE_CHARS] for line in lines))
    telling = [at for at, line in enumerate(lines) if is_salient(line)]
    # The first error is usually the cause and the last the summary, so both ends take turns.
    from_both_ends = [at for pair in zip(telling, reversed(telling), strict=True) for at in pair]
    near = [at + step for at in from_both_ends for step in (1, -1)]
    kept: set[int] = set()
    room = MAX_CHARS
    for at in (*from_both_ends, *near, *reversed(range(len(lines)))):
        if 0 <= at < len(lines) and at not in kept and len(lines[at]) < room:
            kept.add(at)
            room -= len(lines[at]) + 1
    return "\n".join(lines[at] for at in sorted(kept))


@lru_cache(maxsize=4096)  # the failures of one project repeat their lines
def shape(line: str) -> Shape:
    paths = _PATH.findall(_unnested(line).lower())
    return Shape(words(line), frozenset(re.split(r"[/\\]", path)[-1] for path in paths))


def _unnested(line: str) -> str:
    """The name of a test within a test looks like a path, as in ``TestRate/for_books``."""
    line = line[: 5 * _LINE_CHARS]
    return _SUBTEST.sub(lambda name: name[0].replace("/", " "), line) if "Test" in line else line


def without_folders(output: str) -> str:
    """The output with each path cut down to its file's name, less the extension."""
    return re.sub(r"\S+", lambda piece: _without_folders(piece[0]), output)


def _without_folders(piece: str) -> str:
    # Looking for paths takes the square of a piece's length.
    return _PATH.sub(lambda path: PureWindowsPath(path[0]).stem, piece[:_LINE_CHARS])


def words(line: str) -> tuple[str, ...]:
    """The words of a line's shape."""
    # No path, hash or word holds a space, and pieces come again far more often than lines.
    pieces = _unnested(line).lower().split()
    return tuple(chain.from_iterable(map(_words_of_piece, pieces)))


@lru_cache(maxsize=8192)
def _words_of_piece(piece: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(_HASH.sub(" ", _PATH.sub(" ", piece))))
