"""A type's parts, bases and extensions, wherever they are declared."""

from collections.abc import Iterator

from memo_plugin.code.parse.facts import CONTAINERS, Conformance, Definition, Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.meanings import NOTHING, File, Meanings, Symbol, Vague, union
from memo_plugin.code.resolve.project import Project, package_at
from memo_plugin.code.resolve.values import NameResolver, Values


class Hierarchy:
    """This relates the types of one state of a project. One thread may use it at a time."""

    def __init__(self, project: Project, names: NameResolver, values: Values) -> None:
        self._project, self._names, self._values = project, names, values
        self._conformances: dict[tuple[str, str], list[tuple[File, Conformance]]] = {}

    def parts(self, symbol: Symbol) -> list[Symbol]:
        """A type, and then the other definitions that open it: partial and reopened classes."""
        file, definition = self._project.file_of(symbol), self._project.definition(symbol)
        if not file.language.reopens or definition.kind not in CONTAINERS:
            return [symbol]
        package = package_at(file, definition.at)
        found = self.by_full_name(file, package, definition.qualified)
        return [symbol, *sorted(found - {symbol})]

    def by_full_name(self, file: File, package: str, qualified: str) -> set[Symbol]:
        return {
            other.symbol(index)
            for other, index in self._project.named(file, qualified.rpartition(".")[2])
            if (definition := other.facts.definitions[index]).qualified == qualified
            and package_at(other, definition.at) == package
        }

    def ordered_bases(self, symbol: Symbol) -> Iterator[Meanings]:
        """Mixins come before the base class, as they do when a method is looked up."""
        parts = self.parts(symbol)
        for part in parts:
            for file, conformance in self._conformances_of(part):
                yield from self._listed(file, conformance.base, parts)
        for part in parts:
            for span in self._project.definition(part).bases:
                yield from self._listed(self._project.file_of(part), span, parts)

    def _listed(self, file: File, span: Span, parts: list[Symbol]) -> Iterator[Meanings]:
        for base in syntax.types(file.code, *span):
            yield self._values.of_type(file, base.name).difference(parts)

    def _conformances_of(self, symbol: Symbol) -> Iterator[tuple[File, Conformance]]:
        file, definition = self._project.file_of(symbol), self._project.definition(symbol)
        for one in reversed(file.facts.conformances):
            if one.subject is None and symbol in self._subjects(file, one):
                yield file, one
        if file.language.extensions and not file.language.packages:
            for other, one in self._naming(file, definition.name):
                if symbol in self._subjects(other, one):
                    yield other, one

    def _naming(self, file: File, name: str) -> list[tuple[File, Conformance]]:
        key = file.family, name
        if key not in self._conformances:
            self._conformances[key] = [
                (other, one)
                for other in self._project.mentioning(file, name)
                for one in other.facts.conformances
                if one.subject and name in other.text(one.subject)
            ]
        return self._conformances[key]

    def _subjects(self, file: File, conformance: Conformance) -> Meanings:
        if conformance.subject:
            return self._values.of_type(file, conformance.subject)
        scopes, number = file.facts.scopes, file.scope_at(conformance.base[0])
        while number > 0 and not (scopes[number].members and scopes[number].definition >= 0):
            number = scopes[number].parent
        return frozenset({file.symbol(scopes[number].definition)}) if number else NOTHING

    def subtype_at(self, file: File, at: int) -> Meanings:
        def holds(span: Span) -> bool:
            if not span[0] <= at < span[1]:
                return False
            # In `Base<Item>`, nothing inherits from Item.
            return any(one.name[0] <= at < one.name[1] for one in syntax.types(file.code, *span))

        heads = (file.symbol(index) for span, index in file.bases if holds(span))
        apart = (self._subjects(file, one) for one in file.facts.conformances if holds(one.base))
        return frozenset(heads) | union(apart)

    def defined_apart(self, symbol: Symbol, name: str) -> Meanings:
        """Members outside their type's body, and a namespace that several files open."""
        file, holder = self._project.file_of(symbol), self._project.definition(symbol)
        if file.family == "python":
            return NOTHING
        found, full_name = set(), f"{holder.qualified}.{name}"
        if file.language.reopens:
            found = self.by_full_name(file, package_at(file, holder.at), full_name)
        for other, index in self._project.named(file, name):
            definition = other.facts.definitions[index]
            if holder.kind == "namespace":
                belongs = definition.qualified == full_name
            elif other is file and definition.scope == holder.body and _extends(definition):
                belongs = True
            else:
                named = definition.owner == holder.name or _extends(definition)
                belongs = named and symbol in self._names.owners(other, definition)
            if belongs:
                found.add(other.symbol(index))
        return frozenset(found)

    def extends_foreign(self, file: File, name: str) -> bool:
        """Whether the project gives a method of this name to a type that is not its own."""
        return any(
            Vague.UNKNOWN in (owners := self._names.owners(other, definition))
            or not any(isinstance(one, Symbol) for one in owners)
            for other, index in self._project.named(file, name)
            if (definition := other.facts.definitions[index]).owner
        )


def _extends(definition: Definition) -> bool:
    return "extension" in definition.marks
