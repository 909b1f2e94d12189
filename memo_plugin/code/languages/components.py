"""The code of a Vue or Svelte component, with each piece on the line that it has in the file.

A script is copied as it is. Each expression of the template becomes a statement, so that its
names resolve as any others do.
"""

import html
import json
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

#: A piece of code, and where in the file it begins.
Piece = tuple[int, str]

WORD = re.compile(r"(?<![\w$])[A-Za-z_$][\w$]*")
#: Strings and comments, whose brackets count for nothing.
LITERAL = r"""(?<!\\)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`)"""
_COMMENT = re.compile(rf"({LITERAL})|(?<!\\)//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_BRACE = re.compile(rf"{LITERAL}|(?<!\\)//[^\n]*|/\*.*?(?:\*/|\Z)|[{{}}]", re.DOTALL)
_TAG_NAME = re.compile(r"<([A-Za-z][\w.:-]*)")
_GAP = re.compile(r"(?:\s|/(?!>))*")
_NAME = re.compile(r"([^\s=>/]+|=)(\s*=\s*)?")
_VALUE_END = {'"': re.compile(r'["{]'), "'": re.compile(r"['{]"), "": re.compile(r"[\s>{]|/>")}
_READABLE = ("", "js", "jsx", "javascript", "ts", "tsx", "typescript")


class Attribute(NamedTuple):
    """An attribute of a tag. Svelte's ``{name}`` is one with a value and no name."""

    name: str
    at: int
    value: str | None = None
    value_at: int = 0


class Tag(NamedTuple):
    """An opening tag."""

    name: str
    start: int
    end: int
    attributes: list[Attribute]
    #: It closes itself, and so has no content.
    empty: bool

    def get(self, name: str) -> str:
        return next((one.value or "" for one in self.attributes if one.name == name), "")


def _closing_brace(text: str, opening: int) -> int:
    depth = 0
    for token in _BRACE.finditer(text, opening):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if not depth:
            return token.start()
    return len(text)


def _value_end(text: str, at: int, quote: str, *, braces: bool) -> int:
    while found := _VALUE_END[quote].search(text, at):
        if found[0] != "{":
            return found.start()
        at = _closing_brace(text, found.start()) + 1 if braces else found.end()
    return len(text)


def _read_tag(text: str, start: int, *, braces: bool) -> Tag | None:
    """With ``braces``, an expression in braces may hold quotes, spaces and ``>``."""
    opening = _TAG_NAME.match(text, start)
    if not opening:
        return None
    at, attributes = opening.end(), []
    while at < len(text):
        gap = _GAP.match(text, at)
        at = gap.end() if gap else at
        if braces and text.startswith("{", at):
            end = _closing_brace(text, at) + 1
            attributes.append(Attribute("", at, text[at:end], at))
        elif (name := _NAME.match(text, at)) is None:
            break
        elif name[2]:
            quote = text[name.end()] if text.startswith(("'", '"'), name.end()) else ""
            first = name.end() + len(quote)
            last = _value_end(text, first, quote, braces=braces)
            attributes.append(Attribute(name[1], at, text[first:last], first))
            end = last + len(quote)
        else:
            attributes.append(Attribute(name[1], at))
            end = name.end()
        at = end
    empty = text.startswith("/>", at)
    return Tag(opening[1], start, at + (2 if empty else 1), attributes, empty)


def _content(text: str, tag: Tag) -> str:
    """What an element holds, for those such as ``script`` whose content is not markup."""
    if tag.empty:
        return ""
    closing = re.compile(rf"</{re.escape(tag.name)}\s*>").search(text, tag.end)
    return text[tag.end : closing.start() if closing else len(text)]


def _after(text: str, closing: str, start: int) -> int:
    found = text.find(closing, start)
    return len(text) if found < 0 else found + len(closing)


def _script_block(tag: Tag, body: str) -> Iterator[Piece]:
    if source := tag.get("src"):
        yield tag.start, f"import {json.dumps(source)};"
    if tag.get("lang").lower() in _READABLE and "json" not in tag.get("type"):
        yield tag.end, body
    else:
        yield tag.end, _strings(body)


def _without_comments(code: str) -> str:
    """A comment at an expression's end would swallow the bracket that is put after it."""
    return _COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), code)


def _expression(code: str) -> str:
    return f";[{_without_comments(code)}];"


def _pattern(code: str) -> str:
    """Names that a loop or a slot binds, which may have types and default values."""
    return f";(({_without_comments(code)})=>0);"


def _strings(code: str) -> str:
    """Code that no grammar here reads. Its words stay, as strings, and so are possible uses."""
    lines = (WORD.findall(line) for line in code.split("\n"))
    return "\n".join(f";{json.dumps(words)};" if words else "" for words in lines)


def _camel(name: str) -> str:
    first, *rest = name.split("-")
    return first + "".join(part[:1].upper() + part[1:] for part in rest)


def _key(name: str) -> str:
    """A component's attribute, which may be the name of a field among its properties."""
    return f";[{{{name}:0}}];" if WORD.fullmatch(name) else ""


def _rewritten(data: bytes, pieces: Callable[[str], list[Piece]]) -> bytes:
    """The pieces of a file, each on the line on which it begins there."""
    text = data.decode("utf-8-sig", "surrogateescape")
    parts, done, line, written = [], 0, 0, 0
    for at, code in sorted(pieces(text), key=lambda piece: piece[0]):
        line, done = line + text.count("\n", done, at), at
        parts += ["\n" * (line - written), code]
        written = max(line, written) + code.count("\n")
    return "".join([*parts, "\n"]).encode("utf-8", "surrogateescape")


_VUE_NEXT = re.compile(r"<!--|\{\{|</template\s*>|<")
_LOOP = re.compile(r"\s(?:in|of)\s")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#39);")
_STYLE_BINDING = re.compile(r"""v-bind\(\s*(?:"([^"]*)"|'([^']*)'|([^()]*))\s*\)""")
_DIRECTIVE = re.compile(r"v-([\w-]+)")
_DYNAMIC_ARGUMENT = re.compile(r"\[([^\[\]]+)\]")
_STATEMENTS = re.compile(r";|^\s*if\b")
_BARE_NAME = re.compile(rf"{LITERAL}|(?<![\w$.])([A-Za-z_$][\w$]*)")
_SHORTHANDS = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_BUILT_IN = frozenset(
    {"if", "else", "else-if", "for", "show", "bind", "on", "model", "slot"}
    | {"text", "html", "once", "memo", "pre", "cloak"}
)


def vue_script(data: bytes) -> bytes:
    return _rewritten(data, _vue_pieces)


def _vue_pieces(text: str) -> list[Piece]:
    scripts: list[Piece] = []
    styles: list[Piece] = []
    tags: list[Tag] = []
    shown: list[Piece] = []
    at = 0
    while (at := text.find("<", at)) >= 0:
        tag = _read_tag(text, at, braces=False)
        if tag is None:
            at = _after(text, "-->", at) if text.startswith("<!--", at) else at + 1
        elif tag.name == "template" and tag.get("lang") in ("", "html") and not tag.empty:
            at = _read_template(text, tag.end, tags, shown)
        else:
            body = _content(text, tag)
            at = tag.end + len(body)
            if tag.name == "script":
                scripts += _script_block(tag, body)
            elif tag.name == "template":
                scripts.append((tag.end, _strings(body)))
            elif tag.name == "style":
                styles += _style_bindings(tag.end, body)
    template = _VueTemplate({word for _, code in scripts for word in WORD.findall(code)})
    from_tags = [piece for tag in tags for piece in template.tag(tag)]
    from_text = [(at, template.expression(code)) for at, code in (*shown, *styles)]
    return [*scripts, *from_tags, *from_text]


def _read_template(text: str, at: int, tags: list[Tag], shown: list[Piece]) -> int:
    """Add a template's tags and interpolations to the lists, and return where it ends."""
    depth, last_closing = 1, text.rfind("}}")
    while depth and (found := _VUE_NEXT.search(text, at)):
        at = found.end()
        if found[0] == "<!--":
            at = _after(text, "-->", at)
        elif found[0] == "{{":
            if at <= last_closing:
                at = _after(text, "}}", at)
                shown.append((found.end(), text[found.end() : at - 2]))
        elif found[0] != "<":
            depth -= 1
        elif tag := _read_tag(text, found.start(), braces=False):
            tags.append(tag)
            at = tag.end
            if tag.name == "template" and not tag.empty:
                depth += 1
    return at


def _style_bindings(start: int, style: str) -> Iterator[Piece]:
    for found in _STYLE_BINDING.finditer(style):
        yield start + found.start(), found[1] or found[2] or found[3] or ""


class _VueTemplate:
    """Turns a template's parts into statements. It is given the parts in their order."""

    def __init__(self, scripted: set[str]) -> None:
        #: The words of the scripts, and the names that loops and slots have bound so far.
        self._known = scripted

    def expression(self, code: str, *, handler: bool = False) -> str:
        code = _without_comments(_ENTITY.sub(lambda found: html.unescape(found[0]), code))
        # A name that the file does not explain is a member of the component, perhaps a mixin's.
        names = dict.fromkeys(filter(None, _BARE_NAME.findall(code)))
        members = "".join(f"this.{name};" for name in names if name not in self._known)
        if handler and _STATEMENTS.search(code):
            return f";(()=>{{{code}}});{members}"
        return _expression(code) + members

    def _pattern(self, code: str) -> str:
        self._known.update(WORD.findall(code))
        return _pattern(code)

    def _registered(self, *spellings: str) -> str:
        """One that no script names is registered globally, under a name that is only a string."""
        for name in spellings:
            if all(map(WORD.fullmatch, name.split("."))) and name.split(".")[0] in self._known:
                return _expression(name)
        return _expression(json.dumps(list(dict.fromkeys(spellings)))[1:-1])

    def _component(self, name: str) -> str:
        camel = _camel(name)
        return self._registered(camel[:1].upper() + camel[1:], camel, name)

    def tag(self, tag: Tag) -> Iterator[Piece]:
        is_component = "-" in tag.name or "." in tag.name or tag.name[0].isupper()
        if is_component:
            yield tag.start, self._component(tag.name)
        for attribute in tag.attributes:
            if is_component or tag.name == "component":
                name = attribute.name.removeprefix("v-bind").removeprefix("v-model").lstrip(":")
                yield attribute.at, _key(_camel(name.partition(".")[0]))
            yield from self._attribute(attribute)

    def _attribute(self, attribute: Attribute) -> Iterator[Piece]:
        name, at, value, value_at = attribute
        named = _DIRECTIVE.match(name)
        directive = named[1] if named else _SHORTHANDS.get(name[0])
        if directive and directive not in _BUILT_IN:
            yield at, self._registered(_camel(f"v-{directive}"), _camel(directive))
        if directive and (argument := _DYNAMIC_ARGUMENT.search(name)):
            yield at, self.expression(argument[1])
        elif directive == "bind" and value is None:  # `:user-name` means `:user-name="userName"`
            yield at, self.expression(_camel(name.rpartition(":")[2].partition(".")[0]))
        if not value:
            return
        if directive == "for" and (word := _LOOP.search(value)):
            bound = value[: word.start()].rstrip()
            yield value_at, self._pattern(bound.replace("(", " ", 1).removesuffix(")"))
            yield value_at + word.end(), self.expression(value[word.end() :])
        elif directive == "slot" or name == "slot-scope":
            yield value_at, self._pattern(value)
        elif directive:
            yield value_at, self.expression(value, handler=directive == "on")
        elif name == "is":
            yield value_at, self._component(value.removeprefix("vue:"))
        elif name == "ref" and value in self._known:
            yield value_at, _expression(value)


_SVELTE_NEXT = re.compile(r"<!--|[<{]")
_BLOCK_END = re.compile(r"\{\s*/[a-z]+\s*\}")
_KEYWORD = re.compile(r"\s*(:else\s+if\b|[#:@][a-z]+)")
_BINDS = {"#each": re.compile(r"\sas\s(?!const\b)"), "#await": re.compile(r"\s(?:then|catch)\b")}
#: These directives name a function, whatever their value.
_CALLING = ("use", "transition", "in", "out", "animate")
#: Without a value, these stand for the variable of the same name.
_SHORTHAND = ("bind", "class", "style")


def svelte_script(data: bytes) -> bytes:
    return _rewritten(data, lambda text: list(_svelte_pieces(text)))


def _svelte_pieces(text: str) -> Iterator[Piece]:
    at = 0
    while found := _SVELTE_NEXT.search(text, at):
        at = found.end()
        if found[0] == "<!--":
            at = _after(text, "-->", at)
        elif found[0] == "{":
            if not _BLOCK_END.match(text, found.start()):
                at = _closing_brace(text, found.start())
                yield from _braced(found.end(), text[found.end() : at])
        elif tag := _read_tag(text, found.start(), braces=True):
            at = tag.end
            if tag.name in ("script", "style") or (tag.name == "template" and tag.get("lang")):
                body = _content(text, tag)
                at += len(body)
                if tag.name != "style":
                    yield from _script_block(tag, body)
            else:
                yield from _svelte_tag(tag)


def _braced(at: int, code: str) -> Iterator[Piece]:
    """What stands in a pair of braces: an expression, or the head of a block."""
    keyword = ""
    if found := _KEYWORD.match(code):
        keyword, at, code = found[1], at + found.end(), code[found.end() :]
    if keyword == "#snippet":
        yield at, f";function {_without_comments(code)}{{}}"
    elif keyword == "@const":
        yield at, f";{{const {_without_comments(code)}}}"
    elif keyword in (":then", ":catch"):
        yield at, _pattern(code)
    elif keyword in _BINDS and (word := _BINDS[keyword].search(code)):
        yield at, _expression(code[: word.start()])
        bound, opening, key = code[word.end() :].partition("(")
        if "=" in bound:  # The bracket belongs to a default value, and not to the key.
            yield at + word.end(), _strings(code[word.end() :])
            return
        yield at + word.end(), _pattern(bound)
        if opening:
            yield at + word.end() + len(bound), _expression(opening + key)
    elif code.strip():
        yield at, _expression(code)


def _svelte_tag(tag: Tag) -> Iterator[Piece]:
    is_component = tag.name[0].isupper() or "." in tag.name
    if is_component:
        yield tag.start, _expression(tag.name)
    for name, at, value, value_at in tag.attributes:
        directive, _, target = name.partition("|")[0].rpartition(":")
        if directive in _CALLING or (directive in _SHORTHAND and value is None):
            yield at, _expression(target)
        if is_component and directive in ("", "bind"):
            yield at, _key(target)
        yield from _interpolated(value_at, value or "")


def _interpolated(start: int, value: str) -> Iterator[Piece]:
    end = 0
    while (opening := value.find("{", end)) >= 0:
        end = _closing_brace(value, opening)
        yield from _braced(start + opening + 1, value[opening + 1 : end])
