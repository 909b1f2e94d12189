"""What is kept of a parsed file. Places are byte offsets; what stands there is read when asked."""

from msgspec import Struct

#: Raise it when extraction or a built-in query file changes, and every tree is read again.
VERSION = 3

Span = tuple[int, int]
FUNCTIONS = frozenset({"function", "method"})
#: Kinds of definition that have members.
CONTAINERS = frozenset({"class", "interface", "namespace"})
#: The name of a class that has none.
ANONYMOUS = "<anonymous>"


class Definition(Struct, array_like=True, gc=False):
    """A place where a file defines a function, a type or a variable."""

    name: str
    #: With its enclosing definitions, such as ``Cart.total``.
    qualified: str
    #: function, method, class, interface, namespace, type, variable or field.
    kind: str
    #: Where the name stands, and its line from 1.
    at: int
    line: int
    #: The whole source, from its doc comment and decorators on, and its first and last lines.
    start: int
    end: int
    first_line: int
    last_line: int
    #: One more than its branches.
    complexity: int = 1
    #: The scope that it opens, or -1, and the scope that it is bound in.
    body: int = -1
    scope: int = 0
    #: Its declared or returned type, its value, and what it inherits from.
    type: Span | None = None
    value: Span | None = None
    bases: list[Span] = []
    #: The type that it belongs to, where that is named rather than enclosing (Go, Rust, C++).
    owner: str | None = None
    #: Such as "property", "static", "decorated", "exported" and "prototype".
    modifiers: list[str] = []


class Import(Struct, array_like=True, gc=False):
    """One name that an import statement or a re-export binds."""

    #: As the source spells it; the language's ``locate`` makes files of it.
    module: str
    #: What is taken from the module. ``None`` is the module itself, and ``*`` all its names.
    name: str | None
    #: The name that it is known by here. ``*`` imports have none.
    alias: str | None
    #: The statement.
    start: int = 0
    end: int = 0
    #: It is offered to other files and not bound in this one.
    exported: bool = False


class Binding(Struct, array_like=True, gc=False):
    """A binding gives a name its meaning, which is unknown if no field but ``at`` is set."""

    at: int
    #: Places in ``Facts.definitions`` and ``Facts.imports``.
    definition: int = -1
    imported: int = -1
    type: Span | None = None
    value: Span | None = None
    #: An element of this sequence, as in a loop.
    element: Span | None = None
    #: Where not the whole value is bound, but its member of this name.
    member: str | None = None
    #: Where the value is a call with several results, which of them is bound.
    position: int = -1


class Scope(Struct, array_like=True, gc=False):
    """A stretch of a file in which names are bound."""

    start: int
    end: int
    parent: int
    #: The definition whose body it is, or -1.
    definition: int = -1
    names: dict[str, list[Binding]] = {}
    #: Its names are members of a type.
    members: bool = False
    #: It may be run on any receiver, as Kotlin's lambdas and Ruby's blocks may.
    open: bool = False


class Conformance(Struct, array_like=True, gc=False):
    """A conformance gives a type a base elsewhere than in the head of its definition."""

    base: Span
    #: The type's name. Without one, it is the type whose body holds the conformance.
    subject: Span | None = None


class Facts(Struct, array_like=True, gc=False):
    """The facts are all that is kept of one parsed file."""

    #: In the order of their names. The file's own scope is the first.
    definitions: list[Definition] = []
    scopes: list[Scope] = []
    imports: list[Import] = []
    #: Names offered under another name than their own, such as ``default``.
    exports: dict[str, list[Binding]] = {}
    #: For each member access, where it begins, by where its last name ends.
    members: dict[int, int] = {}
    #: Starts and ends in turn, in order.
    strings: list[int] = []
    comments: list[int] = []
    #: The strings that document, such as Python's docstrings.
    prose: list[int] = []
    errors: list[int] = []
    #: Where names stand that refer to nothing, such as a keyword argument's.
    labels: list[int] = []
    #: Where names stand that may mean any type's member, such as an object literal's keys.
    keys: list[int] = []
    conformances: list[Conformance] = []
    #: Where each declared package begins, and its name with dots between the parts. In order.
    packages: list[tuple[int, str]] = []
