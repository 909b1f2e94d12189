"""Where a word is written in a file, and what the text around it shows where no grammar does:
a call, another name for it, or code within a string or a comment.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.extract import inside
from memo_plugin.code.facts import Definition
from memo_plugin.code.resolve.meanings import File

_WORD_BYTES = frozenset(byte for byte in range(128) if chr(byte).isalnum()) | {ord("_")}
_DEFINING = (b"def ", b"func ", b"fn ", b"fun ", b"function ")
CALLED = re.compile(rb"\s*(?:<[^()]*>)?\s*[({]")


def _spans(source: bytes, word: str) -> Iterator[tuple[int, int]]:
    needle = word.encode("utf-8", "replace")
    at = source.find(needle) if needle else -1
    while at >= 0:
        end = at + len(needle)
        before, after = source[at - 1] if at else 0, source[end] if end < len(source) else 0
        if before not in _WORD_BYTES and after not in _WORD_BYTES:
            yield at, end
        at = source.find(needle, end)


def occurrences(source: bytes, word: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and line of each whole-word occurrence."""
    line, counted = 1, 0
    for start, end in _spans(source, word):
        line, counted = line + source.count(b"\n", counted, start), start
        yield start, end, line


def is_only_defined(source: bytes, word: str) -> bool:
    """Whether a word is never written but to define a function, which no parse need confirm."""
    return all(
        source[end : end + 1] == b"(" and source.endswith(_DEFINING, 0, start)
        for start, end in _spans(source, word)
    )


def is_listed(places: list[int], at: int) -> bool:
    index = bisect_left(places, at)
    return index < len(places) and places[index] == at


def is_call(file: File, start: int, end: int) -> bool:
    code = file.code
    made = code[max(0, file.access(start, end) - 4) : start].startswith((b"new ", b"<"))
    return (
        made
        or (file.family == "ruby" and code[end : end + 4] == b".new")
        or code[start - 1 : start] in (b"<", b"@")
        or code[end : end + 1] == b"("
        or (
            file.family != "python"
            and CALLED.match(code, end) is not None
            and b"extends" not in code[start - 9 : start]
        )
    )


def stem_of(path: str) -> str:
    """The word by which an import names a file."""
    folder, _, name = path.rpartition("/")
    stem = name.partition(".")[0]
    return folder.rpartition("/")[2] if stem in ("__init__", "index", "mod") else stem


_RENAMED = re.compile(rb"[ \t]+as[ \t]+(\w+)|[ \t]*(?::|=>)[ \t]*(\w+)[ \t]*[,}]")
_IMPORTING = re.compile(rb"\b(?:import|use|require|from|alias)\b")
_DEFAULT_IMPORT = re.compile(rb"\bimport[ \t]+(\w+)[^\n]*\Z")
_GETTER = re.compile(r"(?:get|set|is)([A-Z]\w*)")
#: No line is read farther than this on either side of a name.
_NEAR = 300


class Word(NamedTuple):
    """A spelling to look for."""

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


#: These run strings as code, so any call or assignment in a string may be real.
_EVALUATING = frozenset({"python", "javascript", "ruby", "php"})
_DOCUMENTS = (".md", ".markdown", ".rst", ".txt", ".adoc")
#: No line of a string is read farther than this on either side of a name.
_NEAR_IN_STRING = 200

_SENTENCE_WORD = re.compile(rb'[\s"][A-Za-z][a-z]*(?:[\s,;]|[.:][\s"])')
_PLACEHOLDER = re.compile(rb"(?:\{|<%)[^}]*\Z")
_STATEMENT = re.compile(rb"=|>>>|\.\.\. |\bimport\b|\bnew \Z|[(\[`]\Z|[.:@#$]\Z")
_EXPRESSION = re.compile(rb"[(\[`]|\.\w|\s*=")
_NAME_LIST = re.compile(rb"""["']+\s*\.split\(""")
_TYPE_LIST = re.compile(rb"[|\[\]]")
_DIRECTIVE = re.compile(rb"^\s*(?:#\s*type:|//go:|//export )|@\w+\s*\{[^}]*\Z")
_FENCE = re.compile(rb"\s*//[/!]\s*```")


def is_document(path: str) -> bool:
    """Whether a file is written for people, so that no change of it or to it breaks a program."""
    name = path.rpartition("/")[2].lower()
    return name.endswith(_DOCUMENTS) and not name.startswith(("cmakelists", "requirements"))


def is_code_in_string(file: File, start: int, end: int) -> bool:
    """Whether a name in a string may be looked up or run, and is not a word of a message."""
    source, edges = file.source, file.facts.strings
    index = bisect_right(edges, start)
    first, last = edges[index - 1], edges[index]
    before = source[max(first, start - _NEAR_IN_STRING) : start].rpartition(b"\n")[2]
    after = source[end : min(last, end + _NEAR_IN_STRING)].partition(b"\n")[0]
    if inside(file.facts.prose, start) and _SENTENCE_WORD.match(source, start - 1):
        return any(sign in before for sign in (b">>>", b"...", b"="))
    alone = last - first <= _NEAR_IN_STRING and len(source[first:last].split()) == 1
    if alone or _PLACEHOLDER.search(before) or _NAME_LIST.match(source, last):
        return True
    if before.endswith((b'"', b"'")) and after.startswith((b'"', b"'", b",")):
        return file.family in _EVALUATING or before[:-1].endswith((b":", b"="))
    if file.family in _EVALUATING:
        is_type = _TYPE_LIST.search(before.rstrip()[-1:] + after.lstrip()[:1])
        return bool(is_type or _STATEMENT.search(before) or _EXPRESSION.match(after))
    # A query names a field as `u.name`. With brackets it is a message, as in "Rate() = 1".
    return before.endswith((b".", b"@", b"#")) and not after.startswith(b"(")


def is_code_in_comment(file: File, start: int) -> bool:
    """Whether a tool reads a name in a comment: a directive, a type, or an example that is run."""
    source = file.source
    opening = source.rfind(b"\n", 0, start) + 1
    comment = file.facts.comments[bisect_right(file.facts.comments, start) - 1]
    if _DIRECTIVE.search(source[max(opening, comment, start - _NEAR_IN_STRING) : start]):
        return True
    return file.family == "rust" and _in_doc_test(source, opening)


def _in_doc_test(source: bytes, line: int) -> bool:
    fenced = False
    while source[line : line + _NEAR_IN_STRING].lstrip().startswith((b"///", b"//!")):
        fenced ^= _FENCE.match(source, line) is not None
        if not line:
            break
        line = source.rfind(b"\n", 0, line - 1) + 1
    return fenced
