"""What a name refers to, through scopes, imports and members.

Where the answer is not clear it includes ``UNKNOWN``, which makes a mention a possible user.
"""

from collections.abc import Iterator

from memo_plugin.code.parse.extract import PARAMETER
from memo_plugin.code.parse.facts import CONTAINERS, FUNCTIONS, Binding, Definition, Import, Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.answers import Answers
from memo_plugin.code.resolve.meanings import (
    NOTHING,
    OTHER,
    UNKNOWN,
    File,
    Many,
    Meaning,
    Meanings,
    Module,
    Symbol,
    Vague,
    union,
)
from memo_plugin.code.resolve.project import Project
from memo_plugin.code.resolve.values import Values


class Names:
    """This resolves the names of one state of a project. One thread may use it at a time."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._answers = Answers()
        self._values = Values(project, self, self._answers)

    def referent(self, file: File, start: int, end: int) -> Meanings:
        """What the name from ``start`` to ``end`` refers to. Nothing, if no scope binds it."""
        name, first = file.text((start, end)), file.access(start, end)
        if first < start:
            return self.members(self._values.of_expression(file, (first, start)), name)
        return self._referent_of_name(file, name, start)

    def value_of_name(self, file: File, name: str, at: int) -> Meanings:
        """What a bare name holds at a place. Nothing, if no scope binds it."""
        bindings, found = self._lookup(file, name, at)
        if not bindings:
            return self._values.of_all(found)
        declared = [one for one in bindings if one.type]
        return union(self._values.of_binding(file, one) for one in declared or bindings) or UNKNOWN

    def _referent_of_name(self, file: File, name: str, at: int) -> Meanings:
        bindings, found = self._lookup(file, name, at)
        if not bindings:
            return found
        return union(self.bound(file, one) for one in bindings) or UNKNOWN

    def _lookup(self, file: File, name: str, at: int) -> tuple[list[Binding], Meanings]:
        """A name's bindings in the nearest scope that has any, or else what it means unbound."""
        scopes, number = file.facts.scopes, file.scope_at(at)
        direct = True
        while number >= 0:
            scope = scopes[number]
            bindings = [one for one in scope.names.get(name, ()) if _reaches(file, one, at, number)]
            # Python runs a class's body as code; the class's methods do not see its names.
            visible = not scope.members or (direct and bool(file.language.separator))
            if bindings and visible:
                return bindings, NOTHING
            if found := self._implicit_member(file, scope.definition, name):
                return [], found
            number, direct = scope.parent, False
        return [], self._unqualified(file, name)

    def _implicit_member(self, file: File, index: int, name: str) -> Meanings:
        """What a definition's body sees of its own type or namespace without a receiver."""
        if index < 0 or not file.language.implicit_self:
            return NOTHING
        definition = file.facts.definitions[index]
        holders = self.owners(file, definition) if definition.owner else NOTHING
        holders = frozenset({file.symbol(index)}) if definition.kind in CONTAINERS else holders
        return union(self.member(one, name) for one in holders if isinstance(one, Symbol)) - UNKNOWN

    def _unqualified(self, file: File, name: str) -> Meanings:
        """A name that a file sees without binding it: by ``*``, or within its package."""
        stars = (one for one in file.facts.imports if one.name == "*" and not one.exported)
        found = union(self._starred(Module(one.module, file.path), name) for one in stars)
        siblings = self._project.siblings(file, name)
        return union(self._top_level(other, name) for other in siblings) or found

    def _top_level(self, file: File, name: str) -> Meanings:
        bindings = file.facts.scopes[0].names.get(name, ())
        return union(self.bound(file, one) for one in bindings if one.definition >= 0)

    def _starred(self, module: Module, name: str) -> Meanings:
        return union(self.offered(file, name) for file in self._project.located(module) or ())

    def offered(self, file: File, name: str) -> Meanings:
        """What a file offers to others under a name."""

        def work() -> Meanings:
            facts = file.facts
            found = union(self._exported(file, one) for one in facts.exports.get(name, ()))
            bindings = facts.scopes[0].names.get(name, ())
            found = found or union(self.bound(file, one) for one in bindings)
            if found or name == "default":  # `export *` does not pass a default export on
                return found
            stars = (Module(one.module, file.path) for one in facts.imports if one.name == "*")
            return union(self._starred(module, name) for module in stars)

        return self._answers.once(("offered", file.path, name), work, NOTHING)

    def _exported(self, file: File, binding: Binding) -> Meanings:
        if binding.value is None:
            return self.bound(file, binding)
        return self._aliased(file, binding.value) or UNKNOWN

    def _aliased(self, file: File, span: Span) -> Meanings:
        """What an expression refers to, if it is no more than a path of names."""
        chain = syntax.chain(file.code, *span)
        if not chain or chain.root != "name" or chain.obscure or chain.otherwise or chain.cast:
            return NOTHING
        if syntax.CALL in chain.steps or syntax.INDEX in chain.steps:
            return NOTHING
        start = span[1] - len(chain.steps[-1].encode()) if chain.steps else chain.span[0]
        key = ("aliased", file.path, span)
        return self._answers.once(key, lambda: self.referent(file, start, span[1]), NOTHING)

    def imported(self, file: File, statement: Import) -> Meanings:
        module = Module(statement.module, file.path)
        if statement.name is not None:
            return self.member(module, statement.name)
        # CommonJS hands over whatever was assigned to module.exports.
        files = self._project.located(module) or ()
        return frozenset({module}) | union(self.offered(other, "default") for other in files)

    def bound(self, file: File, binding: Binding) -> Meanings:
        """What a bound name refers to. Another name for a function or a class is that thing."""
        if binding.imported >= 0:
            return self.imported(file, file.facts.imports[binding.imported])
        own, value = OTHER, binding.value
        if binding.definition >= 0:
            own = frozenset({file.symbol(binding.definition)})
            value = file.facts.definitions[binding.definition].value
        elif binding.member == PARAMETER:
            return self._project.provided(file, binding) or OTHER
        elif binding.member and value:
            return self.members(self._values.of_expression(file, value), binding.member)
        aliased = self._aliased(file, value) if value else NOTHING
        return own | {one for one in aliased if self._is_code(one)}

    def _is_code(self, meaning: Meaning) -> bool:
        kinds = FUNCTIONS | CONTAINERS
        if not isinstance(meaning, Symbol):
            return False
        definition = self._project.definition(meaning)
        return definition.kind in kinds and "property" not in definition.marks

    def owners(self, file: File, definition: Definition) -> Meanings:
        """The types that a method is defined apart from."""
        at = file.facts.scopes[definition.scope].start
        key = ("owners", file.path, definition.at)
        name = definition.owner or ""
        return (
            self._answers.once(key, lambda: self._referent_of_name(file, name, at), NOTHING)
            or UNKNOWN
        )

    def bases(self, symbol: Symbol) -> Meanings:
        return union(self._ordered_bases(symbol))

    def _ordered_bases(self, symbol: Symbol) -> Iterator[Meanings]:
        file = self._project.file_of(symbol)
        for span in self._project.definition(symbol).bases:
            for base in syntax.types(file.code, *span):
                yield self._values.of_type(file, base.name) - {symbol}

    def members(self, values: Meanings, name: str) -> Meanings:
        return union(self.member(one, name) for one in values) or UNKNOWN

    def member(self, value: Meaning, name: str) -> Meanings:
        if isinstance(value, Many):
            return OTHER if value.built_in else UNKNOWN
        if isinstance(value, Vague):
            return frozenset({value})
        work = self._of_module if isinstance(value, Module) else self._of_symbol
        return self._answers.once(("member", value, name), lambda: work(value, name), NOTHING)  # type: ignore[arg-type]

    def _of_module(self, module: Module, name: str) -> Meanings:
        files = self._project.located(module)
        if files is None:
            return UNKNOWN
        found = union(self.offered(file, name) for file in self._project.holding(files, name))
        if found:
            return found
        inner = self._project.submodule(module, name)
        if not files or self._project.located(inner):
            return frozenset({inner})
        if name == "default":  # a default import of CommonJS is the module
            return frozenset({module})
        # Java's static imports take members of the class that the file is named for.
        classes = union(
            self._top_level(file, file.path.rpartition("/")[2].split(".")[0]) for file in files
        )
        return self.members(classes, name)

    def _of_symbol(self, symbol: Symbol, name: str) -> Meanings:
        if name == "prototype":
            return frozenset({symbol})
        file, definition = self._project.file_of(symbol), self._project.definition(symbol)
        if definition.body >= 0 and definition.kind not in FUNCTIONS:
            bindings = file.facts.scopes[definition.body].names.get(name, ())
            if found := union(self.bound(file, one) for one in bindings):
                return found
        if found := self._defined_apart(symbol, file, definition, name):
            return found
        for bases in self._ordered_bases(symbol):
            if found := self.members(bases, name) - UNKNOWN - OTHER:
                return found
        return UNKNOWN

    def _defined_apart(self, symbol: Symbol, file: File, holder: Definition, name: str) -> Meanings:
        """Methods outside their type's body, and a namespace that several files open."""
        if file.family == "python":
            return NOTHING
        found = set()
        for other in self._project.defining(file, name):
            for index, definition in enumerate(other.facts.definitions):
                if definition.name != name:
                    continue
                if holder.kind == "namespace":
                    belongs = definition.qualified == f"{holder.qualified}.{name}"
                else:
                    named = definition.owner == holder.name
                    belongs = named and symbol in self.owners(other, definition)
                if belongs:
                    found.add(other.symbol(index))
        return frozenset(found)


def _reaches(file: File, binding: Binding, at: int, scope: int) -> bool:
    """Whether a binding holds at a place. In ``rate = rate()`` the call is to the outer one."""
    if binding.imported >= 0 or binding.at == at:
        return True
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
