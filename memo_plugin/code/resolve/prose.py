"""Tells code from prose in strings and comments, where no grammar does."""

import re
from bisect import bisect_right

from memo_plugin.code.parse.extract import inside
from memo_plugin.code.resolve.meanings import File

#: These run strings as code, so any call or assignment in a string may be real.
_EVALUATING = frozenset({"python", "javascript", "ruby", "php"})
_DOCUMENTS = (".md", ".markdown", ".rst", ".txt", ".adoc")
#: No line of a string is read farther than this on either side of a name.
_NEAR = 200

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
    before = source[max(first, start - _NEAR) : start].rpartition(b"\n")[2]
    after = source[end : min(last, end + _NEAR)].partition(b"\n")[0]
    if inside(file.facts.prose, start) and _SENTENCE_WORD.match(source, start - 1):
        return any(sign in before for sign in (b">>>", b"...", b"="))
    alone = last - first <= _NEAR and len(source[first:last].split()) == 1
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
    if _DIRECTIVE.search(source[max(opening, comment, start - _NEAR) : start]):
        return True
    return file.family == "rust" and _in_doc_test(source, opening)


def _in_doc_test(source: bytes, line: int) -> bool:
    fenced = False
    while source[line : line + _NEAR].lstrip().startswith((b"///", b"//!")):
        fenced ^= _FENCE.match(source, line) is not None
        if not line:
            break
        line = source.rfind(b"\n", 0, line - 1) + 1
    return fenced
