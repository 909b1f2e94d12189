"""What a shell command does, as far as its words tell."""

import re
import shlex
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

_MAX_COMMIT_CHARS = 20_000
_PIECE = re.compile(r"""'[^']*'|"(?:[^"\\]|\\.)*"|\\.|&&|\|\||[;|\n]|[^'"\\&;|\n]+|.""", re.DOTALL)
_SILENCED = re.compile(r"\s*(?:\d?>&\d|[\d&]?> ?/dev/null)")
#: Programs that only show what is there. They are no way to run a project, and fix nothing.
_LOOKING = re.compile(
    r"(?:cd|ls|cat|head|tail|less|wc|grep|rg|find|fd|tree|pwd|which|echo|printf|true|sleep|sort"
    r"|uniq|awk|cut|jq|nl|stat|file|diff|tee|sed(?! -i)|git(?: -C \S+| --no-pager)* "
    r"(?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base|cat-file|reflog))(?:\s[^>]*)?",
    re.DOTALL,
)
_GIT_COMMIT = re.compile(r"\bgit(?:\s+-[Cc]\s+\S+|\s+--[\w-]+(?:=\S+)?)*\s+commit\b(?!-)")
_HEREDOC = re.compile(r"""<<-?\s*['"\\]?(\w+)['"]?[^\n]*\n(.*?)(?:\n\s*\1\b|\Z)""", re.DOTALL)
_MADE = re.compile(r"(?m)^\[([^\]\n]+?)(?: \([^)\n]*\))? ([0-9a-f]{7,64})\] (.*)")


class Commit(NamedTuple):
    """A commit that a command made. A quiet one prints no hash."""

    hash: str | None
    message: str


@lru_cache(maxsize=20_000)
def steps(command: str) -> tuple[str, ...]:
    """The parts of a command that do something, without its ``cd``, filters and silencing."""
    parts = [""]
    for piece in _PIECE.findall(command):
        if piece in ("&&", "||", ";", "|", "\n"):
            parts.append("")
        else:
            parts[-1] += piece
    bare = (" ".join(_SILENCED.sub("", part).split()) for part in parts)
    return tuple(part for part in bare if part and part[0] != "#" and not _LOOKING.fullmatch(part))


def hides_status(command: str) -> bool:
    """Whether the status that the shell gives may be that of a later part, such as ``| tail``."""
    return any(piece in ("||", ";", "|", "\n") for piece in _PIECE.findall(command.strip()))


def is_commit(command: str) -> bool:
    return _GIT_COMMIT.search(command) is not None


def commits(command: str, output: str, exit: int | None) -> list[Commit]:
    """The commits that a command made, each with its whole message if the command gave one."""
    if "git" not in command or not re.search(
        r"\bgit\b.*\b(?:commit|cherry-pick|revert|rebase)\b", command
    ):
        return []
    starts = [found.end() for found in _GIT_COMMIT.finditer(command)]
    given = [text for start in starts if (text := _message(command[start:][:_MAX_COMMIT_CHARS]))]
    reported = [(found[2], found[3].strip()) for found in _MADE.finditer(output)]
    if not reported:
        made = exit == 0 and "--dry-run" not in command and "nothing to commit" not in output
        return [Commit(None, text) for text in given] if made else []
    return [Commit(name, _whole(subject, given)) for name, subject in reported]


def _whole(subject: str, messages: list[str]) -> str:
    """Git prints a message's first paragraph on one line."""
    start = " ".join(subject.split())[:40]
    return next((one for one in messages if " ".join(one.split()).startswith(start)), subject)


def _message(arguments: str) -> str:
    heredoc = _HEREDOC.search(arguments)
    if heredoc and not re.search(r"&&|[;\n]", arguments[: heredoc.start()]):
        return heredoc[2].strip()
    words = shlex.shlex(arguments, posix=True, punctuation_chars="&|;<>\n")
    words.whitespace, words.whitespace_split, words.commenters = " \t\r", True, ""
    paragraphs: list[str] = []
    with suppress(ValueError):  # a quote that never closes
        for word in words:
            if word and not word.strip("&|;<>\n"):
                break
            if re.fullmatch(r"-[a-zA-Z]*m|--message", word):
                paragraphs.append(next(words, ""))
            elif attached := re.fullmatch(r"(?s)(?:--message=|-[aqsn]*m)(.+)", word):
                paragraphs.append(attached[1])
    # In $'...' the shell turns \n into a new line.
    spelled = (
        one[1:].replace("\\n", "\n") if re.match(r"\$[^({]", one) else one for one in paragraphs
    )
    return "\n\n".join(one for one in spelled if not one.startswith("$(")).strip()
