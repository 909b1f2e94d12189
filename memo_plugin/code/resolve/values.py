"""Type inference: what an expression, a variable or a declared type may hold.

Where the answer is not clear it includes ``UNKNOWN``, which makes a mention a possible user.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Protocol

from memo_plugin.code.extract import PARAMETER, RETURNED
from memo_plugin.code.facts import CONTAINERS, FUNCTIONS, Binding, Definition, Span
from memo_plugin.code.resolve import syntax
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
from memo_plugin.text.unicode import from_utf8

_KEYWORD = re.compile(rb"\s*(\w+)\s*=(?!=)")


class _Relay(NamedTuple):
    """The way from a parameter to a function's result."""

    parameter: str
    #: As in a chain. A number takes that item of a tuple.
    steps: tuple[str | int, ...]


def _find_relays(file: File, function: Definition) -> list[_Relay]:
    names = file.facts.scopes[function.body].names
    followed: set[int] = set()

    def follow(span: Span, later: tuple[str | int, ...]) -> Iterator[_Relay]:
        chain = syntax.chain(file.code, *span)
        if not chain or chain.obscure or chain.root != "name":
            return
        name, steps = file.text(chain.span), (*chain.steps, *later)
        for binding in names.get(name, ()):
            if binding.member == PARAMETER:
                yield _Relay(name, steps)
            elif binding.value and binding.at < span[0] and binding.at not in followed:
                followed.add(binding.at)
                item = (binding.position,) if binding.position >= 0 else ()
                if len(followed) < 50:
                    yield from follow(binding.value, (*item, *steps))

    returned = (one.value for one in names.get(RETURNED, ()) if one.value)
    return [relay for span in returned for relay in follow(span, ())]


def _argument(
    home: File, function: Definition, parameter: str, code: bytes, call: Span
) -> Span | None:
    """What a call passes for a parameter. ``call`` is the inside of its parentheses."""
    opening = home.code.find(b"(", function.at)
    declared = syntax.items(
        home.code, opening + 1, syntax.closing(home.code, opening, function.end) - 1
    )
    names = [re.split("[:=]", from_utf8(home.code[slice(*one)]))[0].strip() for one in declared]
    positional = [name for name in names if name != "/"]
    if function.kind == "method" and positional[:1] in (["self"], ["cls"]):
        del positional[0]
    counted = True
    for index, (start, end) in enumerate(syntax.items(code, *call)):
        if keyword := _KEYWORD.match(code, start, end):
            if keyword[1] == parameter.encode():
                return keyword.end(), end
            continue
        name = positional[index] if index < len(positional) else "*"
        # After a star on either side, a place no longer tells the parameter.
        counted &= not name.startswith("*") and not code[start:end].lstrip().startswith(b"*")
        if counted and name == parameter:
            return start, end
    return None


_EMPTY = frozenset({"None", "null", "undefined", "nil", "void", "never", "NULL", "nullptr"})
_PRIMITIVE = frozenset({"str", "bytes", "int", "float", "bool", "string", "number", "boolean"})
#: Generic types whose values behave as those of their argument.
_TRANSPARENT = frozenset(
    "Optional Union Type type Final ClassVar Promise Awaitable Readonly Partial Box Rc Arc"  # noqa: SIM905
    " unique_ptr shared_ptr".split()
)
#: Members that make an instance of their class.
_CONSTRUCTS = frozenset({("ruby", "new"), ("swift", "init")})
#: Ruby reopens built-in classes, any Swift type may be a literal, and a PHP string names a class.
_OPEN_LITERALS = frozenset({"ruby", "swift", "php"})
_BUILT_IN_MANY = frozenset("list List set Set frozenset dict Dict Array Vec vector".split())  # noqa: SIM905
_MANY = _BUILT_IN_MANY | {"Sequence", "Iterable", "Iterator", "Mapping", "ReadonlyArray", "deque"}
_MANY |= {"IEnumerable", "IList", "IReadOnlyList", "ICollection", "Collection", "MutableList"}


def in_open_scope(file: File, at: int) -> bool:
    """Whether a place is in a block that may be run on another receiver than its class's."""
    scopes, number = file.facts.scopes, file.scope_at(at)
    while number > 0 and not scopes[number].open and not scopes[number].members:
        number = scopes[number].parent
    return scopes[number].open


class NameResolver(Protocol):
    """What inference needs of ``Names``, which in turn needs it for ``a.b``."""

    def value_of_name(self, file: File, name: str, at: int) -> Meanings: ...

    def bound(self, file: File, binding: Binding) -> Meanings: ...

    def offered(self, file: File, name: str) -> Meanings: ...

    def member(self, value: Meaning, name: str) -> Meanings: ...

    def members(self, values: Meanings, name: str) -> Meanings: ...

    def owners(self, file: File, definition: Definition) -> Meanings: ...

    def bases(self, symbol: Symbol) -> Meanings: ...


class Values:
    """Infers values in one state of a project. One thread may use it at a time."""

    def __init__(self, project: Project, names: NameResolver, answers: Answers) -> None:
        self._project, self._names, self._answers = project, names, answers
        self._relays: dict[Symbol, list[_Relay]] = {}

    def of_binding(self, file: File, binding: Binding) -> Meanings:
        """The value of a bound name."""
        if binding.type:
            return self.of_type(file, binding.type)
        if binding.position >= 0 and binding.value:
            return self._unpacked(file, binding.value, binding.position)
        if binding.element:
            return self._step(self.of_expression(file, binding.element), syntax.INDEX)
        if binding.member == PARAMETER:
            return self._step(self._project.fixture(file, binding), syntax.CALL) or UNKNOWN
        if binding.definition >= 0 or binding.imported >= 0 or binding.member:
            return self.of_all(self._names.bound(file, binding))
        return self.of_expression(file, binding.value) if binding.value else UNKNOWN

    def _unpacked(self, file: File, span: Span, position: int) -> Meanings:
        """One of the values that a Go expression gives, or an item of a Python tuple."""

        def work() -> Meanings:
            if file.family == "python":
                start, end = span
                if file.code[start] == ord("(") and syntax.closing(file.code, start, end) == end:
                    start, end = start + 1, end - 1
                if len(items := syntax.items(file.code, start, end)) > 1:
                    known = (
                        position < len(items) and b"*" not in file.code[start : items[position][1]]
                    )
                    return self.of_expression(file, items[position]) if known else UNKNOWN
            chain = syntax.chain(file.code, *span)
            if chain is None or chain.obscure or chain.steps[-1:] != [syntax.CALL]:
                return UNKNOWN if position else self.of_expression(file, span)
            called = self._of_chain(file, chain._replace(steps=chain.steps[:-1]))
            return union(self._result(one, position) for one in called)

        return self._answers.once(("unpacked", file.path, span, position), work, UNKNOWN)

    def _result(self, function: Meaning, position: int) -> Meanings:
        if not isinstance(function, Symbol):
            return UNKNOWN
        file, definition = self._project.file_of(function), self._project.definition(function)
        if file.family == "python":
            names = file.facts.scopes[definition.body].names if definition.body >= 0 else {}
            returned = (one.value for one in names.get(RETURNED, ()) if one.value)
            return union(self._unpacked(file, span, position) for span in returned) | UNKNOWN
        results = syntax.results(file.code, *definition.type) if definition.type else []
        return self.of_type(file, results[position]) if position < len(results) else UNKNOWN

    def of_all(self, meanings: Meanings) -> Meanings:
        return union(self._of_meaning(one) for one in meanings)

    def _of_meaning(self, meaning: Meaning) -> Meanings:
        """The value of what a name refers to. A class stands for its instances too."""
        if not isinstance(meaning, Symbol):
            return frozenset({meaning})
        definition = self._project.definition(meaning)
        if "property" in definition.modifiers:
            return self._returned(meaning)
        if definition.kind in FUNCTIONS | CONTAINERS or definition.body >= 0:
            return frozenset({meaning})
        return self._stored(meaning)

    def _stored(self, meaning: Meaning) -> Meanings:
        """What is assigned to a variable or a field, leaving aside a method of the same name."""
        if not isinstance(meaning, Symbol):
            return UNKNOWN
        file, definition = self._project.file_of(meaning), self._project.definition(meaning)
        bindings = file.facts.scopes[definition.scope].names.get(definition.name, ())
        same = [file.facts.definitions[one.definition] for one in bindings if one.definition >= 0]
        same = [one for one in same if one.body < 0] if not definition.owner else [definition]
        if declared := [one.type for one in same if one.type]:
            return union(self.of_type(file, span) for span in declared) or frozenset({meaning})
        return union(self.of_expression(file, one.value) if one.value else UNKNOWN for one in same)

    def _returned(self, function: Symbol) -> Meanings:
        file, definition = self._project.file_of(function), self._project.definition(function)
        if file.family == "go":
            return self._result(function, 0)
        if definition.type:
            return self.of_type(file, definition.type)
        if definition.body < 0:
            return UNKNOWN
        returns = file.facts.scopes[definition.body].names.get(RETURNED, ())
        return union(self.of_expression(file, one.value) for one in returns if one.value) or UNKNOWN

    def of_expression(self, file: File, span: Span) -> Meanings:
        return self._answers.once(
            ("value", file.path, span), lambda: self._of_expression(file, span), UNKNOWN
        )

    def _of_expression(self, file: File, span: Span) -> Meanings:
        if file.family == "go" and (made := syntax.made(file.code, *span)):
            return self.of_type(file, made)
        word = syntax.MARKED_WORD if file.family == "ruby" else syntax.WORD
        chain = syntax.chain(file.code, *span, word)
        return UNKNOWN if chain is None or chain.obscure else self._of_chain(file, chain)

    def _of_chain(self, file: File, chain: syntax.Chain) -> Meanings:
        if chain.cast:
            return self.of_type(file, chain.cast)
        if chain.root == "name":
            found = self._root(file, chain.span)
        elif chain.root == "type":
            found = self.of_type(file, chain.span)
        elif chain.root == "literal" and file.family in _OPEN_LITERALS:
            found = UNKNOWN
        else:
            is_object = file.code[chain.span[0] - 1 : chain.span[0]] == b"{"
            literal = UNKNOWN if is_object and not file.language.separator else OTHER
            found = self.of_expression(file, chain.span) if chain.root == "group" else literal
        for index, step in enumerate(chain.steps):
            if file.family == "python" and chain.calls and index in chain.calls:
                relayed = union(self._relayed(one, file, chain.calls[index]) for one in found)
                found = self._step(found or UNKNOWN, step) | relayed
            elif (file.family, step) not in _CONSTRUCTS:
                name = step.lstrip("$") if file.family == "php" else step
                found = self._step(found or UNKNOWN, name)
        return found | self.of_expression(file, chain.otherwise) if chain.otherwise else found

    def _relayed(self, function: Meaning, file: File, call: Span) -> Meanings:
        """What a Python function makes of the arguments of one call, and then returns."""
        if not isinstance(function, Symbol):
            return NOTHING
        home, definition = self._project.file_of(function), self._project.definition(function)
        if definition.kind not in FUNCTIONS or definition.type or definition.body < 0:
            return NOTHING
        if function not in self._relays:
            self._relays[function] = _find_relays(home, definition)
        found = NOTHING
        for parameter, steps in self._relays[function]:
            if span := _argument(home, definition, parameter, file.code, call):
                found |= self._along(self.of_expression(file, span), steps) | UNKNOWN
        return found

    def _along(self, values: Meanings, steps: tuple[str | int, ...]) -> Meanings:
        for step, following in pairwise((*steps, None)):
            if isinstance(following, int):
                if step != syntax.CALL:
                    return UNKNOWN
                values = union(self._result(one, following) for one in values)
            elif isinstance(step, str):
                values = self._step(values, step)
        return UNKNOWN if steps and isinstance(steps[0], int) else values

    def _root(self, file: File, span: Span) -> Meanings:
        name, language = file.text(span), file.language
        if name in _EMPTY:
            return NOTHING
        if name.startswith("@"):
            fields = self._names.members(self.of_self(file, span[0]), name.lstrip("@"))
            return union(map(self._stored, fields)) or UNKNOWN
        if name in language.selves or name in language.supers:
            selves = self.of_self(file, span[0])
            selves |= UNKNOWN if in_open_scope(file, span[0]) else NOTHING
            if name in language.supers:
                selves = union(self._names.bases(one) for one in selves if isinstance(one, Symbol))
            if selves:
                return selves
        found = self._names.value_of_name(file, name, span[0])
        if not found and (language.separator == "::" or language.packages):
            return frozenset({Module(name, file.path)})
        return found or UNKNOWN

    def of_self(self, file: File, at: int) -> Meanings:
        scopes, number = file.facts.scopes, file.scope_at(at)
        in_method = False
        while number > 0:
            index = scopes[number].definition
            if index >= 0 and file.facts.definitions[index].owner and not scopes[number].members:
                return self._names.owners(file, file.facts.definitions[index])
            # An object literal is `this` for its methods, but not for its other values.
            if scopes[number].members and (index >= 0 or in_method):
                return frozenset({file.symbol(index)}) if index >= 0 else UNKNOWN
            in_method = in_method or index >= 0
            number = scopes[number].parent
        return NOTHING

    def _step(self, values: Meanings, step: str) -> Meanings:
        if step == syntax.INDEX:
            return union(one.elements if isinstance(one, Many) else UNKNOWN for one in values)
        if step == syntax.CALL:
            return union(self._called(one) for one in values)
        members = self._names.members(values, step)
        if members == UNKNOWN:
            members |= union(self._of_subclasses(one, step) for one in values)
        # What a built-in's member holds or returns may well be one of the project's things.
        return self.of_all(members - OTHER) | (UNKNOWN if Vague.OTHER in members else NOTHING)

    def _of_subclasses(self, holder: Meaning, name: str) -> Meanings:
        """What a Python class lacks may be supplied by the classes in its file that extend it."""
        if not isinstance(holder, Symbol):
            return NOTHING
        file = self._project.file_of(holder)
        if file.family != "python" or self._project.definition(holder).kind != "class":
            return NOTHING

        def work() -> Meanings:
            heirs = (file.symbol(i) for i, one in enumerate(file.facts.definitions) if one.bases)
            return frozenset(one for one in heirs if holder in self._names.bases(one))

        heirs = self._answers.once(("subclasses", holder), work, UNKNOWN)
        return self._names.members(heirs, name)

    def _called(self, value: Meaning) -> Meanings:
        if not isinstance(value, Symbol):
            return UNKNOWN
        definition = self._project.definition(value)
        if definition.kind not in FUNCTIONS:
            return frozenset({value})
        # An old-style constructor function stands for its instances, as a class does.
        constructs = definition.name[:1].isupper() and definition.type is None
        return self._returned(value) | ({value} if constructs else NOTHING)

    def of_type(self, file: File, span: Span) -> Meanings:
        """The values that a declared type allows."""

        def work() -> Meanings:
            return union(self._of_type(file, one) for one in syntax.types(file.source, *span))

        return self._answers.once(("type", file.path, span), work, UNKNOWN)

    def _of_type(self, file: File, declared: syntax.Type) -> Meanings:
        if declared.array:
            return frozenset({Many(self.of_type(file, declared.name) or UNKNOWN, True)})
        words = [word.span() for word in syntax.WORD.finditer(file.source, *declared.name)]
        if not words:
            return UNKNOWN
        name = file.text(words[-1])
        if name == "Self":
            found = self.of_self(file, words[0][0])
        else:
            found = self._root(file, words[0])
            for word in words[1:]:
                found = self._step(found, file.text(word))
        if found and all(isinstance(one, Symbol) for one in found):
            return found
        if name in _TRANSPARENT and declared.arguments:
            return union(self.of_type(file, argument) for argument in declared.arguments)
        if name in _MANY and declared.arguments:
            elements = self.of_type(file, declared.arguments[-1])
            keyed = len(declared.arguments) > 1  # looping gives keys, and indexing values
            return frozenset(
                {Many(elements | UNKNOWN if keyed else elements, name in _BUILT_IN_MANY)}
            )
        if name in _PRIMITIVE or name in _BUILT_IN_MANY:
            return OTHER
        # A foreign type may be a protocol, or a base of the project's own.
        return frozenset(Vague.UNKNOWN if isinstance(one, Module) else one for one in found)
