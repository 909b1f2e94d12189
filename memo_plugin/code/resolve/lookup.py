"""Where a name is looked for: in packages, in scopes, and in a type's parts and bases."""

from collections.abc import Iterator

from memo_plugin.code.extract import PARAMETER
from memo_plugin.code.facts import CONTAINERS, Binding, Conformance, Definition, Import, Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.meanings import (
    NOTHING,
    UNKNOWN,
    File,
    Meanings,
    Module,
    Symbol,
    Vague,
    union,
)
from memo_plugin.code.resolve.project import Project, package_at
from memo_plugin.code.resolve.values import NameResolver, Values


class Packages:
    """Finds names by their packages. One thread may use it at a time."""

    def __init__(self, project: Project, names: NameResolver) -> None:
        self._project, self._names = project, names
        self._global: list[tuple[File, Import]] | None = None

    def around(self, file: File, at: int, name: str) -> Meanings:
        """What a place sees under a name in its own package, or in one that encloses it."""
        return self._first(file, _visible(file, at), name)

    def _first(self, file: File, packages: Iterator[str], name: str) -> Meanings:
        found = (self._project.declared(file, package, name) for package in packages)
        return frozenset(next(filter(None, found), NOTHING))

    def member(self, file: File, module: Module, name: str) -> Meanings:
        """A name in a package, or in the type that a path such as ``shop.Cart`` names."""
        if found := self._project.declared(file, module.name, name):
            return frozenset(found)
        starts = (start for start, _ in file.facts.packages if file.family != "java")
        within = (f"{one}.{module.name}" for at in starts for one in _visible(file, at))
        if relative := self._first(file, within, name):
            return relative
        outer, _, last = module.name.rpartition(".")
        holders = self.member(file, Module(outer, module.importer), last) if last else NOTHING
        return self._names.members(holders, name) if holders else NOTHING

    def imported_everywhere(self, file: File, name: str) -> Meanings:
        """What C#'s ``global using`` statements bring in under a name."""
        if file.family != "csharp":
            return NOTHING
        if self._global is None:
            files = self._project.mentioning(file, "global")
            self._global = [(f, one) for f in files for one in f.facts.imports if one.exported]
        found = union(
            self.member(other, Module(one.module, other.path), one.name if one.alias else name)
            for other, one in self._global
            if one.name and (one.name == "*" or one.alias == name)
        )
        return frozenset(one for one in found if isinstance(one, Symbol))


def _visible(file: File, at: int) -> Iterator[str]:
    """C# looks in each enclosing namespace, PHP falls back on the global one, Java on none."""
    package = package_at(file, at)
    yield package
    while package and file.family != "java":
        package = package.rpartition(".")[0] if file.family == "csharp" else ""
        yield package


class Lookup:
    """Looks names up in one state of a project. One thread may use it at a time."""

    def __init__(self, project: Project, names: NameResolver, packages: Packages) -> None:
        self._project, self._names, self._packages = project, names, packages

    def types(self, meanings: Meanings) -> Meanings:
        symbols = (one for one in meanings if isinstance(one, Symbol))
        return frozenset(one for one in symbols if self._project.definition(one).kind in CONTAINERS)

    def find(self, file: File, name: str, at: int) -> tuple[list[Binding], Meanings]:
        """A name's bindings in the nearest scope that has any, and what else it means."""
        scopes, number, language = file.facts.scopes, file.scope_at(at), file.language
        if file.family == "php" and file.code[at - 1 : at] == b"\\":
            return [], frozenset(self._project.declared(file, "", name))
        if file.family == "ruby" and file.code[at - 2 : at] == b"::":
            number = 0
        # Python runs a class's body as code; the class's methods do not see its names.
        direct = bool(language.separator) and not language.packages
        members = NOTHING
        while number >= 0:
            scope = scopes[number]
            bindings = [one for one in scope.names.get(name, ()) if _reaches(file, one, at, number)]
            if bindings and (not scope.members or direct):
                if members:
                    return [], members | union(self._names.bound(file, one) for one in bindings)
                overloaded = number == 0 and language.overloads and not name[:1].isupper()
                return bindings, self._unqualified(file, name, at) if overloaded else NOTHING
            if found := self._implicit_member(file, scope.definition, name, at):
                # In C#, a member does not hide the type that it is named for.
                if file.family != "csharp" or self.types(found):
                    return [], members | found
                members = members or found
            number, direct = scope.parent, False
        found = self._unqualified(file, name, at)
        return [], members | self.types(found) if members else found

    def _implicit_member(self, file: File, index: int, name: str, at: int) -> Meanings:
        """What a definition's body sees of its own type or namespace without a receiver."""
        if index < 0 or not file.language.implicit_self:
            return NOTHING
        definition = file.facts.definitions[index]
        if any(start <= at < end for start, end in definition.bases):
            return NOTHING
        receives = definition.owner and "static" not in definition.modifiers and at > definition.at
        holders = self._names.owners(file, definition) if receives else NOTHING
        holders |= {file.symbol(index)} if definition.kind in CONTAINERS else NOTHING
        found = union(self._names.member(one, name) for one in holders if isinstance(one, Symbol))
        return found if found - UNKNOWN else NOTHING

    def _unqualified(self, file: File, name: str, at: int) -> Meanings:
        """A name that a file sees without binding it: by ``*``, or within its package."""
        language = file.language
        stars = (one for one in file.facts.imports if one.name == "*" and not one.exported)
        found = union(self.starred(Module(one.module, file.path), name) for one in stars)
        near = union(self.top_level(other, name) for other in self._project.siblings(file, name))
        if language.packages or file.facts.packages:
            near |= self._packages.around(file, at, name)
            found |= self._packages.imported_everywhere(file, name)
        if not language.overloads:
            return near or found
        near, found = self._visible(file, near), self._visible(file, found)
        return near if self.types(near) else near | found

    def _visible(self, file: File, meanings: Meanings) -> Meanings:
        """Leaves out what other files keep to themselves."""
        return frozenset(
            one
            for one in meanings
            if not isinstance(one, Symbol)
            or one.path == file.path
            or "private" not in self._project.definition(one).modifiers
        )

    def top_level(self, file: File, name: str) -> Meanings:
        bindings = file.facts.scopes[0].names.get(name, ())
        return union(self._names.bound(file, one) for one in bindings if one.definition >= 0)

    def starred(self, module: Module, name: str) -> Meanings:
        importer = self._project.file(module.importer)
        if importer and (importer.language.packages or importer.facts.packages):
            found = self._packages.member(importer, module, name) - UNKNOWN
            if found or importer.language.packages:
                return found
        return union(
            self._names.offered(file, name) for file in self._project.located(module) or ()
        )


def is_local(binding: Binding) -> bool:
    return binding.definition < 0 and binding.imported < 0


def too_early(file: File, bindings: list[Binding], at: int) -> bool:
    """Whether a name is used before its variable is declared, and so means something else."""
    hoists = file.family in ("python", "javascript")
    return not hoists and all(is_local(one) and one.at > at for one in bindings)


def _reaches(file: File, binding: Binding, at: int, scope: int) -> bool:
    """Whether a binding holds at a place. In ``rate = rate()`` the call is to the outer one."""
    if binding.imported >= 0 or binding.at == at:
        return True
    if file.family == "go" and binding.member == PARAMETER and _in_signature(file, at, scope):
        return False  # in `func find(table string) *table`, the result is of the type
    spans = [binding.value, binding.element, binding.type]
    ordered = scope > 0 and binding.element is None
    if binding.definition >= 0:
        definition = file.facts.definitions[binding.definition]
        spans = [definition.value if definition.body < 0 else None, *definition.bases]
        ordered = file.facts.scopes[scope].members
    own = any(span and span[0] <= at < span[1] for span in spans)
    # A function within the value runs later, when the name is bound.
    deferred = file.scope_at(at) != scope and binding.element is None and binding.member is None
    if own:
        return deferred and not (binding.definition >= 0 and spans[1:])
    return binding.at < at or not ordered or deferred


def _in_signature(file: File, at: int, scope: int) -> bool:
    """Whether a place in a Go function is outside its body, which is a scope of its own."""
    index = file.facts.scopes[scope].definition
    results = file.facts.definitions[index].type if index >= 0 else None
    return file.scope_at(at) == scope or (results is not None and at < results[1])


class Hierarchy:
    """Relates the types of one state of a project. One thread may use it at a time."""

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
    return "extension" in definition.modifiers
