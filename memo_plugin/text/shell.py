"""What a shell command does, as far as its syntax tells. tree-sitter's bash grammar reads it.

A stored command may be cut short or meant for another shell, so broken syntax is no error: the
words that the grammar could not place stay with the command before them.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node

#: No more of a command is parsed, since recovering from errors can take quadratic time.
_MAX_BYTES = 50_000
#: Bash has no syntax outside ASCII, and the grammar's scanner crashes on some such characters.
_ASCII = bytes(byte if 0 < byte < 128 else ord("x") for byte in range(256))
_SIMPLE = {"command", "declaration_command", "unset_command", "test_command"}
_SIMPLE |= {"variable_assignment", "variable_assignments"}
_SUBSTITUTIONS = {"command_substitution", "process_substitution"}
_OPERATORS = {"&&", "||", "|", "|&", ";", "&", "!"}
_DELIMITER = re.compile(rb"""<<-? *['"\\]?(\w+)""")
_SILENCED = re.compile(r"\d?>&\d|[\d&]?> ?/dev/null")
#: Programs that only show what is there. They are no way to run a project, and fix nothing.
_LOOKING = re.compile(
    r"(?:cd|ls|cat|head|tail|less|wc|grep|rg|find|fd|tree|pwd|which|echo|printf|true|sleep|sort"
    r"|uniq|awk|cut|jq|nl|stat|file|diff|tee|\[\[?|read|date|basename|dirname|realpath|go env"
    r"|sed(?! -i)|git(?: -C \S+| --no-pager)* "
    r"(?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base|cat-file|reflog))(?!\S)"
)
_MADE = re.compile(r"(?m)^\[([^\]\n]+?)(?: \([^)\n]*\))? ([0-9a-f]{7,64})\] (.*)")


class Commit(NamedTuple):
    """A commit that a command made. A quiet one prints no hash."""

    hash: str | None
    message: str


@dataclass
class _Simple:
    """A simple command: one program, with its arguments and redirections."""

    source: bytes
    #: It comes first or after ``&&``, so that its status stands for all that ran before it.
    chained: bool
    words: list["Node"] = field(default_factory=list)
    redirections: list["Node"] = field(default_factory=list)
    heredoc: "Node | None" = None
    #: The rest of the text, from a quote or a substitution that is never closed.
    unclosed: bytes = b""

    def written(self, node: "Node") -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="ignore")

    def _redirected(self) -> str:
        return _SILENCED.sub("", " ".join(map(self.written, self.redirections)))

    def text(self) -> str:
        """On one line, and without the redirections that only silence it."""
        body = self.written(self.heredoc) if self.heredoc else ""
        rest = self.unclosed.decode(errors="ignore")
        parts = [*map(self.written, self.words), self._redirected(), body, rest]
        return " ".join(" ".join(parts).split())

    def only_looks(self) -> bool:
        return bool(_LOOKING.match(self.text())) and ">" not in self._redirected()

    def substitutions(self) -> Iterator["Node"]:
        waiting = [*self.words, *self.redirections, *filter(None, [self.heredoc])][::-1]
        while waiting:
            if (node := waiting.pop()).type in _SUBSTITUTIONS:
                yield node
            else:
                waiting += reversed(node.named_children)

    def value(self, word: "Node") -> str:
        """A word as its program gets it. Variables stay as they are written."""
        text = self.written(word)
        match word.type:
            case "concatenation" | "command_name":
                return "".join(map(self.value, word.children))
            case "raw_string":
                return text[1:-1]
            case "ansi_c_string":
                escapes = {"n": "\n", "t": "\t"}
                return re.sub(r"\\(.)", lambda one: escapes.get(one[1], one[1]), text[2:-1])
            case "string" if not text.startswith('"$('):
                return re.sub(r'\\\n|\\(["\\$`])', r"\1", text[1:].removesuffix('"'))
            case "string" | "command_substitution":
                # Of all that may be substituted, only `$(cat <<EOF …)` is known without running it.
                inner = _simple_commands(self.source, word)
                return next((one.written(one.heredoc) for one in inner if one.heredoc), "")
        return re.sub(r"\\(.)", r"\1", text)


@cache
def _grammar() -> "Language":
    from tree_sitter_language_pack import get_language  # slow to import

    return get_language("bash")


def _parsed(command: str) -> list[_Simple]:
    from tree_sitter import Parser

    source = command.encode(errors="replace")[:_MAX_BYTES] + b"\n"
    shown = source.translate(_ASCII)
    # The grammar would end a heredoc at any line that begins with its delimiter, as EOFError does.
    for delimiter in set(_DELIMITER.findall(shown)):
        shown = re.sub(rb"(?m)^([ \t]*)%b(?![\r\n)])" % delimiter, _blanked, shown)
    return _simple_commands(source, Parser(_grammar()).parse(shown).root_node)


def _blanked(start: re.Match[bytes]) -> bytes:
    return start[1].ljust(len(start[0]), b"x")


def _simple_commands(source: bytes, root: "Node") -> list[_Simple]:
    """Those under a node, in order. A substitution in one of their words is not entered."""
    found: list[_Simple] = []
    operator: str | None = "&&"
    fed = None  # the command whose heredoc has yet to come
    waiting = [(root, False)]
    while waiting:
        node, stray = waiting.pop()
        kind = node.type
        if kind in _OPERATORS:
            operator = kind
        elif found and stray and kind in ('"', "$("):
            found[-1].unclosed = source[node.start_byte :]
            break
        elif kind in _SIMPLE or (stray and _is_word(node)):
            if kind in _SIMPLE or operator:
                found.append(_Simple(source, chained=operator == "&&"))
            for part in node.children if kind == "command" else [node]:
                is_redirection = part.type.endswith("_redirect")
                (found[-1].redirections if is_redirection else found[-1].words).append(part)
            operator = None
        elif found and kind in ("file_redirect", "herestring_redirect", "<<", "<<-"):
            # The grammar hangs a redirection on a whole list, though it is the last command's.
            found[-1].redirections.append(node)
        elif found and kind == "heredoc_start":
            fed = found[-1]
            fed.redirections.append(node)
        elif fed and kind == "heredoc_body":
            fed.heredoc = node
        else:
            waiting += [(child, node.is_error) for child in reversed(node.children)]
    return found


def _is_word(node: "Node") -> bool:
    words = ("word", "number", "string", "string_content", "concatenation", "expansion", "_name")
    return node.type.endswith(words) or (node.is_error and not node.children)


def _expanded(commands: list[_Simple], entered: Callable[[_Simple], bool]) -> Iterator[_Simple]:
    """Each command in turn, and after an ``entered`` one those that it substitutes."""
    waiting = commands[::-1]
    while waiting:
        yield (one := waiting.pop())
        for node in reversed(list(one.substitutions())) if entered(one) else ():
            waiting += reversed(_simple_commands(one.source, node))


@lru_cache(maxsize=20_000)
def steps(command: str) -> tuple[str, ...]:
    """The parts of a command that do something, without its ``cd``, filters and silencing."""
    found = _expanded(_parsed(command), _Simple.only_looks)
    return tuple(text for one in found if not one.only_looks() and (text := one.text()))


def hides_status(command: str) -> bool:
    """Whether the status that the shell gives may be that of a later part, such as ``| tail``."""
    return not all(one.chained for one in _parsed(command))


def is_commit(command: str) -> bool:
    return bool(_commit_messages(command))


def commits(command: str, output: str, exit: int | None) -> list[Commit]:
    """The commits that a command made, each with its whole message if the command gave one."""
    if "git" not in command or not re.search(r"\b(?:commit|cherry-pick|revert|rebase)\b", command):
        return []
    given = list(filter(None, _commit_messages(command)))
    reported = [(found[2], found[3].strip()) for found in _MADE.finditer(output)]
    if not reported:
        made = exit == 0 and "--dry-run" not in command and "nothing to commit" not in output
        return [Commit(None, text) for text in given] if made else []
    return [Commit(name, _whole(subject, given)) for name, subject in reported]


def _whole(subject: str, messages: list[str]) -> str:
    """Git prints a message's first paragraph on one line."""
    start = " ".join(subject.split())[:40]
    return next((one for one in messages if " ".join(one.split()).startswith(start)), subject)


def _commit_messages(command: str) -> list[str]:
    """One for each ``git commit``, which is empty where the command does not show it."""
    if "commit" not in command:
        return []
    found = []
    for one in _expanded(_parsed(command), lambda _: True):
        words = [] if one.only_looks() else list(map(one.value, one.words))
        if (arguments := _after_git_commit(words)) is not None:
            piped = one.written(one.heredoc) if one.heredoc else ""
            found.append((_message(arguments) or piped).strip())
        elif len(words) > 2 and re.fullmatch(r"(?:\S*/)?(?:ba|z)?sh -l?c", " ".join(words[-3:-1])):
            found += _commit_messages(words[-1])
    return found


def _after_git_commit(words: list[str]) -> list[str] | None:
    """Git may follow variables or a program that runs it, and has options of its own."""
    rest = iter(words)
    if any(re.fullmatch(r"(?:.*/)?git(?:\.exe)?", word) for word in rest):
        for word in rest:
            if word in ("-C", "-c"):
                next(rest, None)
            elif not word.startswith("-"):
                return list(rest) if word == "commit" else None
    return None


def _message(arguments: list[str]) -> str:
    paragraphs, rest = [], iter(arguments)
    for word in rest:
        if re.fullmatch(r"-[a-zA-Z]*m|--message", word):
            paragraphs.append(next(rest, ""))
        elif attached := re.fullmatch(r"(?s)(?:--message=|-[aqsn]*m)(.+)", word):
            paragraphs.append(attached[1])
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))


def written_files(command: str) -> list[tuple[str, str]]:
    """The files that ``cat`` or ``tee`` fills from a heredoc, each with its path and its text.

    A path is relative to where the command began. One that the shell would expand is left out.
    """
    found, folder = [], ""
    for one in _parsed(command) if "<<" in command else ():
        program, *arguments = [one.value(word) for word in one.words] or [""]
        if program == "cd":
            folder = posixpath.join(folder, arguments[-1] if arguments else "~")
        elif one.heredoc and program in ("cat", "tee"):
            targets = [word for word in arguments if program == "tee" and word[:1] != "-"]
            targets += [
                one.value(node.children[1])
                for node in one.redirections
                if node.child_count > 1 and node.children[0].type in (">", ">>", ">|")
            ]
            paths = (posixpath.join(folder, target) for target in targets)
            text = one.written(one.heredoc)
            found += [(path, text) for path in paths if not re.search(r"[$`*]|^(~|/dev/)", path)]
    return found
