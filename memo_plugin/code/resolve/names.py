"""What a name refers to, through scopes, imports and members.

Where the answer is not clear it includes ``UNKNOWN``, which makes a mention a possible user.
"""

from memo_plugin.code.extract import PARAMETER
from memo_plugin.code.facts import CONTAINERS, FUNCTIONS, Binding, Definition, Import, Span
from memo_plugin.code.resolve import syntax
from memo_plugin.code.resolve.lookup import Hierarchy, Lookup, Packages, is_local, too_early
from memo_plugin.code.resolve.meanings import (
    NOTHING,
    OTHER,
    UNKNOWN,
    Answers,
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
from memo_plugin.code.resolve.values import Values, in_open_scope


class Names:
    """Resolves the names of one state of a project. One thread may use it at a time."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._answers = Answers()
        self._values = Values(project, self, self._answers)
        self._hierarchy = Hierarchy(project, self, self._values)
        self._packages = Packages(project, self)
        self._lookup = Lookup(project, self, self._packages)

    def referent(self, file: File, start: int, end: int) -> Meanings:
        """What the name from ``start`` to ``end`` refers to. Nothing, if no scope binds it."""
        name, first = file.text((start, end)), file.access(start, end)
        before = file.code[max(0, start - 3) : start]
        if file.family == "php" and before.endswith(b"$"):
            if before != b"::$":
                return OTHER  # a variable
            start -= 1
        if file.family == "ruby":
            if (word := syntax.MARKED_WORD.match(file.code, start)) and word.end() > end:
                return OTHER  # `save!` is not `save`
            if before.endswith(b"@"):
                return self.members(self._values.of_self(file, start), name)
        if first < start:
            found = self._referent_of_member(file, (first, start), name)
        elif file.language.implicit_self and before.endswith(b".") and before[-2:] != b"..":
            return UNKNOWN  # Swift's `.total` is a member of whatever type is expected
        else:
            found = self._referent_of_name(file, name, start)
            found |= UNKNOWN if self._may_be_member(file, name, start, end) else NOTHING
        if file.language.reopens:
            symbols = [one for one in found if isinstance(one, Symbol)]
            found = found.union(*map(self._hierarchy.parts, symbols))
        return found

    def _referent_of_member(self, file: File, receiver: Span, name: str) -> Meanings:
        found = self.members(self._values.of_expression(file, receiver), name)
        if file.language.packages:  # a path that led nowhere need not have been a package
            found = frozenset(Vague.UNKNOWN if isinstance(one, Module) else one for one in found)
        if file.language.extensions and self._hierarchy.extends_foreign(file, name):
            return found | UNKNOWN
        return found

    def _may_be_member(self, file: File, name: str, start: int, end: int) -> bool:
        """Whether a bare name may mean a member, whatever the scopes around it say."""
        if not file.language.implicit_self or file.family == "c":
            return False
        bindings, _ = self._lookup.find(file, name, start)
        if any(map(is_local, bindings)):
            # A variable does not hide a method from a call.
            return file.code[end : end + 1] == b"(" or too_early(file, bindings, start)
        return not name[:1].isupper() and in_open_scope(file, start)

    def value_of_name(self, file: File, name: str, at: int) -> Meanings:
        """What a bare name holds at a place. Nothing, if no scope binds it."""
        bindings, found = self._lookup.find(file, name, at)
        if not bindings:
            # A property that is named for its type holds what that name does.
            types = self._lookup.types(found)
            return self._values.of_all(types if types and self._typed(found, name) else found)
        if file.family in ("ruby", "php") and is_local(bindings[0]):
            # In a loop, a later assignment comes first, and a parameter's type does not bind it.
            bindings = file.facts.scopes[file.scope_at(bindings[0].at)].names.get(name, bindings)
        else:
            bindings = [one for one in bindings if one.type] or bindings
        found = union(self._values.of_binding(file, one) for one in bindings) or UNKNOWN
        return found | UNKNOWN if too_early(file, bindings, at) else found

    def _typed(self, meanings: Meanings, name: str) -> bool:
        return any(
            (span := self._project.definition(one).type)
            and self._project.file_of(one).text(span).rstrip("?") == name
            for one in meanings
            if isinstance(one, Symbol)
        )

    def _referent_of_name(self, file: File, name: str, at: int) -> Meanings:
        bindings, found = self._lookup.find(file, name, at)
        if not bindings:
            return found
        return found | (union(self.bound(file, one) for one in bindings) or UNKNOWN)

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
            return union(self._lookup.starred(module, name) for module in stars)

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
            return self._project.fixture(file, binding) or OTHER
        elif binding.position >= 0:
            return OTHER
        elif binding.member and value:
            return self.members(self._values.of_expression(file, value), binding.member)
        aliased = self._aliased(file, value) if value else NOTHING
        if file.family == "ruby" and binding.definition < 0:
            return own
        return own | {one for one in aliased if self._is_code(one)}

    def _is_code(self, meaning: Meaning) -> bool:
        kinds = FUNCTIONS | CONTAINERS
        if not isinstance(meaning, Symbol):
            return False
        definition = self._project.definition(meaning)
        return definition.kind in kinds and "property" not in definition.modifiers

    def owners(self, file: File, definition: Definition) -> Meanings:
        """The types that a method is defined apart from."""
        at = definition.at if file.language.packages else file.facts.scopes[definition.scope].start
        key = ("owners", file.path, definition.at)
        name = definition.owner or ""
        return (
            self._answers.once(key, lambda: self._referent_of_name(file, name, at), NOTHING)
            or UNKNOWN
        )

    def bases(self, symbol: Symbol) -> Meanings:
        """What a type inherits from, conforms to or mixes in, wherever that is declared."""
        return union(self._hierarchy.ordered_bases(symbol))

    def subtype_at(self, file: File, at: int) -> Meanings:
        """The types that are declared to have what is named at a place among their bases."""
        return self._hierarchy.subtype_at(file, at)

    def parts(self, symbol: Symbol) -> list[Symbol]:
        """A symbol, and then the other definitions of it if it is a partial or reopened type."""
        return self._hierarchy.parts(symbol)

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
        importer = self._project.file(module.importer)
        if importer and (importer.language.packages or importer.facts.packages):
            if found := self._packages.member(importer, module, name):
                return found
            if importer.language.packages:
                return frozenset({Module(f"{module.name}.{name}".lstrip("."), module.importer)})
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
        if any(self._answers.is_pending(("offered", file.path, name)) for file in files):
            return NOTHING  # a file imports the name back from the index that gathers it
        # Java's static imports take members of the class that the file is named for.
        classes = union(
            self._lookup.top_level(file, file.path.rpartition("/")[2].split(".")[0])
            for file in files
        )
        return self.members(classes, name)

    def _of_symbol(self, symbol: Symbol, name: str) -> Meanings:
        if name == "prototype":
            return frozenset({symbol})
        file, definition = self._project.file_of(symbol), self._project.definition(symbol)
        found, language = NOTHING, file.language
        if definition.body >= 0 and definition.kind not in FUNCTIONS:
            bindings = file.facts.scopes[definition.body].names.get(name, [])
            if language.implicit_self:  # a variable in a Ruby class's body is not its member
                bindings = [one for one in bindings if not is_local(one)]
            found = union(self.bound(file, one) for one in bindings)
        if not found or language.overloads or language.reopens:
            found |= self._hierarchy.defined_apart(symbol, name)
        if found:
            return found | UNKNOWN if self._overloads_inherited(symbol, found, name) else found
        for bases in self._hierarchy.ordered_bases(symbol):
            symbols = [one for one in bases if isinstance(one, Symbol)]
            if file.family == "go" and any(
                self._project.definition(one).name == name for one in symbols
            ):
                return bases  # an embedded field goes by the name of its type
            if found := self.members(bases, name) - UNKNOWN - OTHER:
                return found
        return UNKNOWN

    def _overloads_inherited(self, holder: Symbol, own: Meanings, name: str) -> bool:
        """Whether a class's methods may stand beside those of a base class, not in their place."""
        if not self._project.file_of(holder).language.overloads or name == "init":
            return False
        methods = (self._project.definition(one) for one in own if isinstance(one, Symbol))
        if all(one.kind != "method" or "override" in one.modifiers for one in methods):
            return False
        classes = (one for one in self.bases(holder) if isinstance(one, Symbol))
        return any(
            self._project.definition(base).kind == "class" and self.member(base, name) - UNKNOWN
            for base in classes
        )
