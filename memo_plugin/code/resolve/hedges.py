"""The ways in which a symbol may be used that no search of the tree can show."""

from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.parse.facts import Definition
from memo_plugin.code.resolve.meanings import File, Symbol, Vague
from memo_plugin.code.resolve.mentions import Resolvers


class Hedge(NamedTuple):
    """A hedge says what cannot be seen."""

    text: str
    #: The project's own users are likely to be among the unseen, so few users prove nothing.
    blind: bool = False


def hedges(resolvers: Resolvers, symbol: Symbol, *, called: bool) -> Iterator[Hedge]:
    """``called`` says that callers were found, so that a framework is not its only way in."""
    project, names, kinship, _ = resolvers
    definition, file = project.definition(symbol), project.file_of(symbol)
    name, word = definition.qualified, definition.name
    if _is_public(file, definition):
        yield Hedge(f"{name} is public, so code outside this project may use it")
    if "decorated" in definition.marks and "property" not in definition.marks:
        text = f"{name} is decorated, so a framework may call it without naming it"
        yield Hedge(text, blind=not called)
    constructs = word in file.language.constructors
    special = word.startswith("__") and (word.endswith("__") or file.family == "php")
    if constructs or special or word in ("main", "init"):
        text = f"The language calls {name} without naming it"
        yield Hedge(text, blind=not called or (special and not constructs))
    holders = kinship.holders(symbol)
    bases = [base for holder in holders for base in kinship.lineage(holder)[1:]]
    if overridden := [one for base in bases for one in kinship.member(base, word)]:
        base = project.definition(overridden[0]).qualified
        yield Hedge(f"{name} overrides {base}, whose callers may reach it")
    elif any(Vague.UNKNOWN in names.bases(one) for one in (*holders, *bases)):
        text = f"{name} may override a method of a base outside this project"
        yield Hedge(text, blind=not called)
    elif file.family == "go" and definition.owner and word[:1].isupper() and not called:
        yield Hedge(f"{name} may implement an interface outside this project", blind=True)
    if file.facts.errors:
        yield Hedge(f"{symbol.path} has syntax errors, so it may be misread", blind=not called)


def _is_public(file: File, definition: Definition) -> bool:
    if "private" in definition.marks or definition.name.startswith(("_", "#")):
        return False
    if file.family == "go":
        return definition.name[:1].isupper()
    if file.family in ("javascript", "rust") and not definition.scope and not definition.owner:
        exports = (
            binding.value for bindings in file.facts.exports.values() for binding in bindings
        )
        listed = any(span and file.text(span) == definition.name for span in exports)
        return listed or not {"exported", "default"}.isdisjoint(definition.marks)
    return True
