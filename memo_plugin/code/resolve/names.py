"""What a name refers to, through scopes, imports and members, and what an expression's type is.

Where the answer is not clear it includes ``UNKNOWN``, which makes a mention a possible user.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator

from memo_plugin.code.parse.extract import PARAMETER, RETURNED
from memo_plugin.code.parse.facts import CONTAINERS, FUNCTIONS, Binding, Definition, Import, Span
from memo_plugin.code.resolve import syntax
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
)
from memo_plugin.code.resolve.project import Project

_MAX_DEPTH = 60
_EMPTY = frozenset({"None", "null", "undefined", "nil", "void", "never", "NULL", "nullptr"})
_PRIMITIVE = frozenset({"str", "bytes", "int", "float", "bool", "string", "number", "boolean"})
_TRANSPARENT = frozenset(
    "Optional Union Type type Final ClassVar Promise Awaitable Readonly Partial Box Rc Arc"  # noqa: SIM905
    " unique_ptr shared_ptr".split()
)
_BUILT_IN_MANY = frozenset("list List set Set frozenset dict Dict Array Vec vector".split())  # noqa: SIM905
_MANY = _BUILT_IN_MANY | {"Sequence", "Iterable", "Iterator", "Mapping", "ReadonlyArray", "deque"}


def union(parts: Iterable[Meanings]) -> Meanings:
    return frozenset().union(*parts)


class Names:
    """Answers are kept, since a project does not change. One thread may use it at a time."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._known: dict[Hashable, Meanings] = {}
        self._open: set[Hashable] = set()
        self._cuts = 0

    def _once(self, key: Hashable, work: Callable[[], Meanings], circular: Meanings) -> Meanings:
        if key in self._known:
            return self._known[key]
        if key in self._open or len(self._open) > _MAX_DEPTH:
            self._cuts += key in self._open and circular is NOTHING
            return circular if key in self._open else UNKNOWN
        self._open.add(key)
        cuts = self._cuts
        try:
            found = work()
        finally:
            self._open.discard(key)
        # Within a circle of imports, "nothing" holds only for the question that entered it.
        if found or cuts == self._cuts or not self._open:
            self._known[key] = found
        return found

    def referent(self, file: File, start: int, end: int) -> Meanings:
        """What the name from ``start`` to ``end`` refers to. Nothing, if no scope binds it."""
        name, first = file.text((start, end)), file.access(start, end)
        if first < start:
            return self.members(self.value(file, (first, start)), name)
        return self._lookup(file, name, start, self._bound)

    def _lookup(
        self, file: File, name: str, at: int, read: Callable[[File, Binding], Meanings]
    ) -> Meanings:
        scopes, number = file.facts.scopes, file.scope_at(at)
        direct = True
        while number >= 0:
            scope = scopes[number]
            bindings = [one for one in scope.names.get(name, ()) if _reaches(file, one, at, number)]
            # Python runs a class's body as code; the class's methods do not see its names.
            visible = not scope.members or (direct and bool(file.language.separator))
            if bindings and visible:
                declared = [one for one in bindings if one.type and read != self._bound]
                return union(read(file, one) for one in declared or bindings) or UNKNOWN
            if found := self._around(file, scope.definition, name):
                return found if read == self._bound else self._values(found)
            number, direct = scope.parent, False
        found = self._unqualified(file, name)
        return found if read == self._bound else self._values(found)

    def _around(self, file: File, index: int, name: str) -> Meanings:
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
        return union(self._top(other, name) for other in siblings) or found

    def _top(self, file: File, name: str) -> Meanings:
        bindings = file.facts.scopes[0].names.get(name, ())
        return union(self._bound(file, one) for one in bindings if one.definition >= 0)

    def _starred(self, module: Module, name: str) -> Meanings:
        return union(self.offered(file, name) for file in self._project.located(module) or ())

    def offered(self, file: File, name: str) -> Meanings:
        """What a file offers to others under a name."""

        def work() -> Meanings:
            facts = file.facts
            found = union(self._exported(file, one) for one in facts.exports.get(name, ()))
            bindings = facts.scopes[0].names.get(name, ())
            found = found or union(self._bound(file, one) for one in bindings)
            stars = (Module(one.module, file.path) for one in facts.imports if one.name == "*")
            passed = () if found or name == "default" else stars
            return found or union(self._starred(module, name) for module in passed)

        return self._once(("offered", file.path, name), work, NOTHING)

    def _exported(self, file: File, binding: Binding) -> Meanings:
        if binding.value is None:
            return self._bound(file, binding)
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
        return self._once(key, lambda: self.referent(file, start, span[1]), NOTHING)

    def imported(self, file: File, statement: Import) -> Meanings:
        module = Module(statement.module, file.path)
        if statement.name is not None:
            return self.member(module, statement.name)
        # CommonJS hands over whatever was assigned to module.exports.
        files = self._project.located(module) or ()
        return frozenset({module}) | union(self.offered(other, "default") for other in files)

    def _bound(self, file: File, binding: Binding) -> Meanings:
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
            return self.members(self.value(file, value), binding.member)
        aliased = self._aliased(file, value) if value else NOTHING
        return own | {one for one in aliased if self._is_code(one)}

    def _is_code(self, meaning: Meaning) -> bool:
        kinds = FUNCTIONS | CONTAINERS
        if not isinstance(meaning, Symbol):
            return False
        definition = self._project.definition(meaning)
        return definition.kind in kinds and "property" not in definition.marks

    def _held(self, file: File, binding: Binding) -> Meanings:
        """The value of a bound name."""
        if binding.type:
            return self.typed(file, binding.type)
        if binding.element:
            return self._step(self.value(file, binding.element), syntax.INDEX)
        if binding.member == PARAMETER:
            return self._step(self._project.provided(file, binding), syntax.CALL) or UNKNOWN
        if binding.definition >= 0 or binding.imported >= 0 or binding.member:
            return self._values(self._bound(file, binding))
        return self.value(file, binding.value) if binding.value else UNKNOWN

    def _values(self, meanings: Meanings) -> Meanings:
        return union(self._value_of(one) for one in meanings)

    def _value_of(self, meaning: Meaning) -> Meanings:
        """A class stands for its instances too."""
        if not isinstance(meaning, Symbol):
            return frozenset({meaning})
        file, definition = self._project.file_of(meaning), self._project.definition(meaning)
        if "property" in definition.marks:
            return self._returned(meaning)
        if definition.kind in FUNCTIONS | CONTAINERS or definition.body >= 0:
            return frozenset({meaning})
        bindings = file.facts.scopes[definition.scope].names.get(definition.name, ())
        same = [file.facts.definitions[one.definition] for one in bindings if one.definition >= 0]
        if declared := [one.type for one in same if one.type]:
            return union(self.typed(file, span) for span in declared) or frozenset({meaning})
        return union(self.value(file, one.value) if one.value else UNKNOWN for one in same)

    def _returned(self, function: Symbol) -> Meanings:
        file, definition = self._project.file_of(function), self._project.definition(function)
        if definition.type:
            return self.typed(file, definition.type)
        returns = file.facts.scopes[definition.body].names.get(RETURNED, ())
        return union(self.value(file, one.value) for one in returns if one.value) or UNKNOWN

    def value(self, file: File, span: Span) -> Meanings:
        return self._once(("value", file.path, span), lambda: self._value(file, span), UNKNOWN)

    def _value(self, file: File, span: Span) -> Meanings:
        chain = syntax.chain(file.code, *span)
        if chain is None or chain.obscure:
            return UNKNOWN
        if chain.cast:
            return self.typed(file, chain.cast)
        if chain.root == "name":
            found = self._root(file, chain.span)
        else:
            is_object = file.code[chain.span[0] - 1 : chain.span[0]] == b"{"
            literal = UNKNOWN if is_object and not file.language.separator else OTHER
            found = self.value(file, chain.span) if chain.root == "group" else literal
        for step in chain.steps:
            found = self._step(found or UNKNOWN, step)
        return found | self.value(file, chain.otherwise) if chain.otherwise else found

    def _root(self, file: File, span: Span) -> Meanings:
        name, language = file.text(span), file.language
        if name in _EMPTY:
            return NOTHING
        if name in language.selves or name in language.supers:
            selves = self._self(file, span[0])
            if name in language.supers:
                selves = union(self.bases(one) for one in selves if isinstance(one, Symbol))
            if selves:
                return selves
        found = self._lookup(file, name, span[0], self._held)
        if not found and language.separator == "::":
            return frozenset({Module(name, file.path)})
        return found or UNKNOWN

    def _self(self, file: File, at: int) -> Meanings:
        scopes, number = file.facts.scopes, file.scope_at(at)
        in_method = False
        while number > 0:
            index = scopes[number].definition
            if index >= 0 and file.facts.definitions[index].owner:
                return self.owners(file, file.facts.definitions[index])
            # An object literal is `this` for its methods, but not for its other values.
            if scopes[number].members and (index >= 0 or in_method):
                return frozenset({file.symbol(index)}) if index >= 0 else UNKNOWN
            in_method = in_method or index >= 0
            number = scopes[number].parent
        return NOTHING

    def owners(self, file: File, definition: Definition) -> Meanings:
        """The types that a method is defined apart from."""
        at = file.facts.scopes[definition.scope].start
        key = ("owners", file.path, definition.at)
        name = definition.owner or ""
        return (
            self._once(key, lambda: self._lookup(file, name, at, self._bound), NOTHING) or UNKNOWN
        )

    def _step(self, values: Meanings, step: str) -> Meanings:
        if step == syntax.INDEX:
            return union(one.elements if isinstance(one, Many) else UNKNOWN for one in values)
        if step == syntax.CALL:
            return union(self._called(one) for one in values)
        members = self.members(values, step)
        # What a built-in's member holds or returns may well be one of the project's things.
        return self._values(members - OTHER) | (UNKNOWN if Vague.OTHER in members else NOTHING)

    def _called(self, value: Meaning) -> Meanings:
        if not isinstance(value, Symbol):
            return UNKNOWN
        definition = self._project.definition(value)
        if definition.kind not in FUNCTIONS:
            return frozenset({value})
        # An old-style constructor function stands for its instances, as a class does.
        constructs = definition.name[:1].isupper() and definition.type is None
        return self._returned(value) | ({value} if constructs else NOTHING)

    def typed(self, file: File, span: Span) -> Meanings:
        """The values that a declared type allows."""

        def work() -> Meanings:
            return union(self._type(file, one) for one in syntax.types(file.source, *span))

        return self._once(("type", file.path, span), work, UNKNOWN)

    def _type(self, file: File, declared: syntax.Type) -> Meanings:
        if declared.array:
            return frozenset({Many(self.typed(file, declared.name), True)})
        words = [word.span() for word in syntax.WORD.finditer(file.source, *declared.name)]
        if not words:
            return UNKNOWN
        name = file.text(words[-1])
        found = self._root(file, words[0]) if name != "Self" else self._self(file, words[0][0])
        for word in words[1:] if name != "Self" else ():
            found = self._step(found, file.text(word))
        if found and all(isinstance(one, Symbol) for one in found):
            return found
        if name in _TRANSPARENT and declared.arguments:
            return union(self.typed(file, argument) for argument in declared.arguments)
        if name in _MANY and declared.arguments:
            elements = self.typed(file, declared.arguments[-1])
            keyed = len(declared.arguments) > 1  # looping gives keys, and indexing values
            return frozenset(
                {Many(elements | UNKNOWN if keyed else elements, name in _BUILT_IN_MANY)}
            )
        if name in _PRIMITIVE or name in _BUILT_IN_MANY:
            return OTHER
        # A foreign type may be a protocol, or a base of the project's own.
        return frozenset(Vague.UNKNOWN if isinstance(one, Module) else one for one in found)

    def bases(self, symbol: Symbol) -> Meanings:
        return union(self._ordered_bases(symbol))

    def _ordered_bases(self, symbol: Symbol) -> Iterator[Meanings]:
        file = self._project.file_of(symbol)
        for span in self._project.definition(symbol).bases:
            for base in syntax.types(file.code, *span):
                yield self.typed(file, base.name) - {symbol}

    def members(self, values: Meanings, name: str) -> Meanings:
        return union(self.member(one, name) for one in values) or UNKNOWN

    def member(self, value: Meaning, name: str) -> Meanings:
        if isinstance(value, Many):
            return OTHER if value.built_in else UNKNOWN
        if isinstance(value, Vague):
            return frozenset({value})
        work = self._of_module if isinstance(value, Module) else self._of_symbol
        return self._once(("member", value, name), lambda: work(value, name), NOTHING)  # type: ignore[arg-type]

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
            self._top(file, file.path.rpartition("/")[2].split(".")[0]) for file in files
        )
        return self.members(classes, name)

    def _of_symbol(self, symbol: Symbol, name: str) -> Meanings:
        if name == "prototype":
            return frozenset({symbol})
        file, definition = self._project.file_of(symbol), self._project.definition(symbol)
        if definition.body >= 0 and definition.kind not in FUNCTIONS:
            bindings = file.facts.scopes[definition.body].names.get(name, ())
            if found := union(self._bound(file, one) for one in bindings):
                return found
        found = self._defined_apart(symbol, file, definition, name)
        for bases in () if found else self._ordered_bases(symbol):
            if found := self.members(bases, name) - UNKNOWN - OTHER:
                break
        return found or UNKNOWN

    def _defined_apart(self, symbol: Symbol, file: File, holder: Definition, name: str) -> Meanings:
        """Methods outside their type's body, and a namespace that several files open."""
        found = set()
        for other in self._project.defining(file, name) if file.family != "python" else ():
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
