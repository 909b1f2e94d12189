"""Uses that do not write a symbol's name: calls of a constructor's class, and of ``super``."""

import re
from collections.abc import Iterator

from memo_plugin.code.resolve.meanings import Symbol
from memo_plugin.code.resolve.mentions import Resolvers, Use, UseSearch
from memo_plugin.code.resolve.project import Project

#: How a class makes an instance of itself.
_OWN_INSTANCE = {
    "python": re.compile(rb"(?<![\w.])(?:cls|type\(self\)|self\.__class__)\("),
    "javascript": re.compile(rb"\bnew\s+this(?:\.constructor)?\("),
    "ruby": re.compile(rb"(?<![\w.:@$])(?:self\.(?:class\.)?)?new\b(?![:?!])"),
    "php": re.compile(rb"\bnew\s+(?:static|self)\b"),
}
#: How a method calls the one that it overrides.
_BARE_SUPER = {
    "javascript": re.compile(rb"\bsuper\s*\("),
    "ruby": re.compile(rb"(?<![\w.:@$])super\b"),
}


def uses(resolvers: Resolvers, symbol: Symbol) -> Iterator[Use]:
    project, _, kinship, _ = resolvers
    file, name = project.file_of(symbol), project.definition(symbol).name
    constructs = name in file.language.constructors
    if constructs:
        yield from _constructions(resolvers, symbol)
    if file.family == "ruby" or (constructs and file.family in _BARE_SUPER):
        heirs = (heir for holder in kinship.holders(symbol) for heir in kinship.descendants(holder))
        for override in {one for heir in heirs for one in kinship.member(heir, name)} - {symbol}:
            bases = (b for own in kinship.holders(override) for b in kinship.lineage(own)[1:])
            following = next((found for b in bases if (found := kinship.member(b, name))), [])
            if symbol in following:
                yield from _within(project, override, _BARE_SUPER[file.family])


def _constructions(resolvers: Resolvers, constructor: Symbol) -> Iterator[Use]:
    """Calls of its class, and of the subclasses that inherit it."""
    project, _, kinship, _ = resolvers
    name = project.definition(constructor).name
    holders = kinship.holders(constructor)
    heirs = (heir for holder in holders for heir in kinship.descendants(holder))
    for holder in [*holders, *(one for one in heirs if constructor in kinship.member(one, name))]:
        search = UseSearch(resolvers, holder)
        for use in search.uses():
            if (use.path, use.line) in search.calls:
                yield use
            elif (use.path, use.line) in search.values and not _inherits(resolvers, use, holder):
                yield use._replace(reason=use.reason or "its class is passed on")
        if pattern := _OWN_INSTANCE.get(project.file_of(holder).family):
            yield from _within(project, holder, pattern)


def _inherits(resolvers: Resolvers, use: Use, holder: Symbol) -> bool:
    return use.owner is not None and holder in resolvers.names.bases(use.owner)


def _within(project: Project, symbol: Symbol, pattern: re.Pattern[bytes]) -> Iterator[Use]:
    file, definition = project.file_of(symbol), project.definition(symbol)
    for found in pattern.finditer(file.code, definition.start, definition.end):
        line = definition.first_line + file.source.count(b"\n", definition.start, found.start())
        yield Use(file.path, line, file.owner_at(found.start()))
