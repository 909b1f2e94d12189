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

from memo_plugin.text.patterns import lazy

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
_DELIMITER = lazy(rb"""<<-? *['"\\]?(\w+)""")
_SILENCED = lazy(r"\d?>&\d|[\d&]?> ?/dev/null")
#: Programs that only show what is there. They are no way to run a project, and fix nothing.
_LOOKING = lazy(
    r"(?:cd|ls|cat|head|tail|less|wc|grep|rg|find|fd|tree|pwd|which|echo|printf|true|sleep|sort"
    r"|uniq|awk|cut|jq|nl|stat|file|diff|tee|\[\[?|read|date|basename|dirname|realpath|go env"
    r"|egrep|tr|column|more|ps|lsof|du|df|type|test|set|pushd|popd|exit|wait|findstr"
    r"|(?i:(?:select|where|sort|measure|tee|foreach)-object|select|select-string|sls|out-string"
    r"|out-null|out-host|format-\w+|get-\w+|write-(?:host|output)|set-location|test-path)"
    r"|sed(?! -i)|git(?: -C \S+| --no-pager)* "
    r"(?:status|diff|log|show|blame|grep|ls-\w+|rev-\w+|merge-base|cat-file|reflog))(?!\S)"
)
_SCRIPT = r"(?:\S*/)?(?:ba|z)?sh -l?c"
_PIPES = ("|", "|&")
_GROUPS = {"subshell", "compound_statement"}
#: The status of a loop or a condition says little of the commands in it.
_BRANCHING = {"for_statement", "c_style_for_statement", "while_statement", "if_statement"}


class Part(NamedTuple):
    """One program of a command, and how it is joined to the next."""

    #: As the program gets them, after any variables that are set for it.
    words: tuple[str, ...]
    text: str
    redirections: str
    heredoc: str
    only_looks: bool
    #: Where it runs, as far as the command's own ``cd`` tells.
    folder: str
    #: The operator after it. A new line is ``;``, a substitution has ``)``, and the end has none.
    then: str
    #: Whether a status of 0 for the whole command shows that this part succeeded.
    decides: bool

    @property
    def is_piped(self) -> bool:
        return self.then in _PIPES


class _Within(NamedTuple):
    """What surrounds a simple command."""

    #: Where the brackets or braces around it end, and where the subshell does. 0 is outside any.
    group: int = 0
    subshell: int = 0
    branching: bool = False

    def entering(self, node: "Node") -> "_Within":
        if node.type in _GROUPS:
            subshell = node.end_byte if node.type == "subshell" else self.subshell
            return self._replace(group=node.end_byte, subshell=subshell)
        return self._replace(branching=True) if node.type in _BRANCHING else self


@dataclass
class _Simple:
    """A simple command: one program, with its arguments and redirections."""

    source: bytes
    within: _Within
    #: The operators on each side of it.
    before: str | None
    after: str | None = None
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
    waiting = [(root, False, _Within())]
    while waiting:
        node, stray, within = waiting.pop()
        kind = node.type
        if kind in _OPERATORS:
            operator = kind
            if found and kind != "!":
                found[-1].after = kind
        elif found and stray and kind in ('"', "$("):
            found[-1].unclosed = source[node.start_byte :]
            break
        elif kind in _SIMPLE or (stray and _is_word(node)):
            if kind in _SIMPLE or operator:
                found.append(_Simple(source, within, operator))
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
            inner = within.entering(node)
            waiting += [(child, node.is_error, inner) for child in reversed(node.children)]
    return found


def _is_word(node: "Node") -> bool:
    words = ("word", "number", "string", "string_content", "concatenation", "expansion", "_name")
    return node.type.endswith(words) or (node.is_error and not node.children)


def _expanded(commands: list[_Simple], opens: Callable[[_Simple], bool]) -> Iterator[_Simple]:
    """Each command in turn, and after one that it ``opens`` those that it substitutes."""
    waiting = commands[::-1]
    while waiting:
        yield (one := waiting.pop())
        for node in reversed(list(one.substitutions())) if opens(one) else ():
            waiting += reversed(_simple_commands(one.source, node))


@lru_cache(maxsize=20_000)
def steps(command: str) -> tuple[str, ...]:
    """The parts of a command that do something, without its ``cd``, filters and silencing."""
    found = _expanded(_parsed(command), _Simple.only_looks)
    return tuple(text for one in found if not one.only_looks() and (text := one.text()))


@lru_cache(maxsize=64)  # one command is asked about several times in a row, and may be long
def parts(command: str) -> tuple[Part, ...]:
    """Every program that a command runs, in order. Those that it substitutes come last."""
    own = _parsed(command)
    found: list[Part] = []
    folders = {0: ""}
    deciding = _deciding(own, pipefail=bool(re.search(r"\bset -\w*o pipefail", command)))
    for one, decides in zip(own, deciding, strict=True):
        folder = folders.setdefault(one.within.subshell, folders[0])
        then = one.after or ";"
        part = _part(one, folder, "" if one is own[-1] and then == ";" else then, decides)
        if len(part.words) > 1 and part.words[0].lower() in ("cd", "pushd", "set-location"):
            folders[one.within.subshell] = entered(folder, part.words[-1] or part.text)
        if len(part.words) > 2 and re.fullmatch(_SCRIPT, " ".join(part.words[-3:-1])):
            found += _inlined(part)
        else:
            found.append(part)
    outermost = set(map(id, own))
    substituted = (one for one in _expanded(own, lambda _: True) if id(one) not in outermost)
    return (*found, *(_part(one, folders[0], ")", decides=False) for one in substituted))


def entered(folder: str, path: str) -> str:
    """The folder that ``cd`` leads to."""
    path = path.replace("\\", "/")
    is_absolute = re.match(r"[~$]|[A-Za-z]:", path)
    return posixpath.normpath(path if is_absolute else posixpath.join(folder, path))


def _part(one: _Simple, folder: str, then: str, decides: bool) -> Part:
    words = tuple(map(one.value, one.words))
    redirections = " ".join(map(one.written, one.redirections))
    heredoc = one.written(one.heredoc) if one.heredoc else ""
    return Part(words, one.text(), redirections, heredoc, one.only_looks(), folder, then, decides)


def _inlined(shell: Part) -> Iterator[Part]:
    """The parts of the script that ``bash -c`` is given."""
    for one in parts(shell.words[-1]):
        yield one._replace(
            folder=entered(shell.folder, one.folder),
            redirections=f"{one.redirections} {shell.redirections}".strip(),
            then=one.then or shell.then,
            decides=one.decides and shell.decides,
        )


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


def _deciding(commands: list[_Simple], pipefail: bool) -> list[bool]:
    found: list[bool] = []
    reaches, following = True, None  # whether a failure from here on reaches the end
    for one in reversed(commands):
        hidden = one.after in _PIPES and not pipefail
        if following is None:
            reaches = one.after != "&"
        elif one.after not in ("&&", *_PIPES):
            reaches = False
        elif hidden and one.within.group not in (0, following.within.group):
            reaches = False  # the pipe takes the whole group
        surely_ran = one.before not in ("||", "!") and not one.within.branching
        found.append(reaches and surely_ran and not hidden)
        following = one
    return found[::-1]
