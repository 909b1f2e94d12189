"""The code of a Vue single-file component."""

import html
import json
import re
from collections.abc import Iterator

from memo_plugin.code.languages.embedded import markup
from memo_plugin.code.languages.embedded.markup import WORD, Attribute, Piece, Tag

_NEXT = re.compile(r"<!--|\{\{|</template\s*>|<")
_LOOP = re.compile(r"\s(?:in|of)\s")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#39);")
_STYLE_BINDING = re.compile(r"""v-bind\(\s*(?:"([^"]*)"|'([^']*)'|([^()]*))\s*\)""")
_DIRECTIVE = re.compile(r"v-([\w-]+)")
_DYNAMIC_ARGUMENT = re.compile(r"\[([^\[\]]+)\]")
_STATEMENTS = re.compile(r";|^\s*if\b")
_BARE_NAME = re.compile(rf"{markup.LITERAL}|(?<![\w$.])([A-Za-z_$][\w$]*)")
_SHORTHANDS = {":": "bind", ".": "bind", "@": "on", "#": "slot"}
_BUILT_IN = frozenset(
    {"if", "else", "else-if", "for", "show", "bind", "on", "model", "slot"}
    | {"text", "html", "once", "memo", "pre", "cloak"}
)


def script(data: bytes) -> bytes:
    return markup.rewritten(data, _pieces)


def _pieces(text: str) -> list[Piece]:
    scripts: list[Piece] = []
    styles: list[Piece] = []
    tags: list[Tag] = []
    shown: list[Piece] = []
    at = 0
    while (at := text.find("<", at)) >= 0:
        tag = markup.read_tag(text, at, braces=False)
        if tag is None:
            at = markup.after(text, "-->", at) if text.startswith("<!--", at) else at + 1
        elif tag.name == "template" and tag.get("lang") in ("", "html") and not tag.empty:
            at = _read_template(text, tag.end, tags, shown)
        else:
            body = markup.content(text, tag)
            at = tag.end + len(body)
            if tag.name == "script":
                scripts += markup.script_block(tag, body)
            elif tag.name == "template":
                scripts.append((tag.end, markup.strings(body)))
            elif tag.name == "style":
                styles += _style_bindings(tag.end, body)
    template = _Template({word for _, code in scripts for word in WORD.findall(code)})
    from_tags = [piece for tag in tags for piece in template.tag(tag)]
    from_text = [(at, template.expression(code)) for at, code in (*shown, *styles)]
    return [*scripts, *from_tags, *from_text]


def _read_template(text: str, at: int, tags: list[Tag], shown: list[Piece]) -> int:
    """Add a template's tags and interpolations to the lists, and return where it ends."""
    depth, last_closing = 1, text.rfind("}}")
    while depth and (found := _NEXT.search(text, at)):
        at = found.end()
        if found[0] == "<!--":
            at = markup.after(text, "-->", at)
        elif found[0] == "{{":
            if at <= last_closing:
                at = markup.after(text, "}}", at)
                shown.append((found.end(), text[found.end() : at - 2]))
        elif found[0] != "<":
            depth -= 1
        elif tag := markup.read_tag(text, found.start(), braces=False):
            tags.append(tag)
            at = tag.end
            if tag.name == "template" and not tag.empty:
                depth += 1
    return at


def _style_bindings(start: int, style: str) -> Iterator[Piece]:
    for found in _STYLE_BINDING.finditer(style):
        yield start + found.start(), found[1] or found[2] or found[3] or ""


class _Template:
    """This turns a template's parts into statements. It is given the parts in their order."""

    def __init__(self, scripted: set[str]) -> None:
        #: The words of the scripts, and the names that loops and slots have bound so far.
        self._known = scripted

    def expression(self, code: str, *, handler: bool = False) -> str:
        code = markup.without_comments(_ENTITY.sub(lambda found: html.unescape(found[0]), code))
        # A name that the file does not explain is a member of the component, perhaps a mixin's.
        names = dict.fromkeys(filter(None, _BARE_NAME.findall(code)))
        members = "".join(f"this.{name};" for name in names if name not in self._known)
        if handler and _STATEMENTS.search(code):
            return f";(()=>{{{code}}});{members}"
        return markup.expression(code) + members

    def _pattern(self, code: str) -> str:
        self._known.update(WORD.findall(code))
        return markup.pattern(code)

    def _registered(self, *spellings: str) -> str:
        """One that no script names is registered globally, under a name that is only a string."""
        for name in spellings:
            if all(map(WORD.fullmatch, name.split("."))) and name.split(".")[0] in self._known:
                return markup.expression(name)
        return markup.expression(json.dumps(list(dict.fromkeys(spellings)))[1:-1])

    def _component(self, name: str) -> str:
        camel = markup.camel(name)
        return self._registered(camel[:1].upper() + camel[1:], camel, name)

    def tag(self, tag: Tag) -> Iterator[Piece]:
        is_component = "-" in tag.name or "." in tag.name or tag.name[0].isupper()
        if is_component:
            yield tag.start, self._component(tag.name)
        for attribute in tag.attributes:
            if is_component or tag.name == "component":
                name = attribute.name.removeprefix("v-bind").removeprefix("v-model").lstrip(":")
                yield attribute.at, markup.key(markup.camel(name.partition(".")[0]))
            yield from self._attribute(attribute)

    def _attribute(self, attribute: Attribute) -> Iterator[Piece]:
        name, at, value, value_at = attribute
        named = _DIRECTIVE.match(name)
        directive = named[1] if named else _SHORTHANDS.get(name[0])
        if directive and directive not in _BUILT_IN:
            yield at, self._registered(markup.camel(f"v-{directive}"), markup.camel(directive))
        if directive and (argument := _DYNAMIC_ARGUMENT.search(name)):
            yield at, self.expression(argument[1])
        elif directive == "bind" and value is None:  # `:user-name` means `:user-name="userName"`
            yield at, self.expression(markup.camel(name.rpartition(":")[2].partition(".")[0]))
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
            yield value_at, markup.expression(value)
