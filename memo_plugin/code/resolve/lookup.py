"""Where a bare name is found: in scopes, in its type, in its package, or by a ``*`` import."""

from memo_plugin.code.parse.extract import PARAMETER
from memo_plugin.code.parse.facts import CONTAINERS, Binding
from memo_plugin.code.resolve.meanings import (
    NOTHING,
    UNKNOWN,
    File,
    Meanings,
    Module,
    Symbol,
    union,
)
from memo_plugin.code.resolve.packages import Packages
from memo_plugin.code.resolve.project import Project
from memo_plugin.code.resolve.values import NameResolver


class Lookup:
    """This looks names up in one state of a project. One thread may use it at a time."""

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
        receives = definition.owner and "static" not in definition.marks and at > definition.at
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
            or "private" not in self._project.definition(one).marks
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
