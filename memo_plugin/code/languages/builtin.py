"""The built-in languages, offered through the same hook as any plugin's."""

from msgspec.structs import replace

from memo_plugin.code.languages import components, javascript, notebook, resolvers
from memo_plugin.code.languages.common import Declared, grammar, queries
from memo_plugin.hookspecs import Language, hookimpl


def _script(name: str, suffixes: tuple[str, ...], *more: str) -> Language:
    return Language(
        name=name,
        suffixes=suffixes,
        grammar=grammar(name),
        queries=queries(*more, "javascript"),
        imports=javascript.imports,
        resolver=javascript.JavaScript,
        family="javascript",
        constructors=("constructor",),
    )


def _c(name: str, suffixes: tuple[str, ...], *more: str) -> Language:
    return Language(
        name=name,
        suffixes=suffixes,
        grammar=grammar(name),
        queries=queries(*more, "c"),
        imports=resolvers.c_imports,
        resolver=resolvers.C,
        family="c",
        supers=(),
        implicit_self=True,
    )


def _plain() -> list[Language]:
    return [
        Language(
            name="python",
            suffixes=(".py", ".pyi", ".pyw"),
            grammar=grammar("python"),
            queries=queries("python"),
            imports=resolvers.python_imports,
            resolver=resolvers.Python,
            version=2,
            selves=("self", "cls"),
            constructors=("__init__", "__new__", "__post_init__"),
            separator=".",
        ),
        _script("javascript", (".js", ".jsx", ".mjs", ".cjs"), "javascript-only", "jsx"),
        _script("typescript", (".ts", ".mts", ".cts"), "typescript"),
        _script("tsx", (".tsx",), "typescript", "jsx"),
        Language(
            name="go",
            suffixes=(".go",),
            grammar=grammar("go"),
            queries=queries("go"),
            imports=resolvers.go_imports,
            resolver=resolvers.Go,
            version=2,
            selves=(),
            supers=(),
        ),
        Language(
            name="rust",
            suffixes=(".rs",),
            grammar=grammar("rust"),
            queries=queries("rust"),
            imports=resolvers.rust_imports,
            resolver=resolvers.Rust,
            selves=("self", "Self"),
            supers=(),
            separator="::",
            extensions=True,
        ),
        Language(
            name="java",
            suffixes=(".java",),
            grammar=grammar("java"),
            queries=queries("java"),
            imports=resolvers.java_imports,
            resolver=resolvers.Java,
            separator=".",
            implicit_self=True,
        ),
        Language(
            name="kotlin",
            suffixes=(".kt", ".kts"),
            grammar=grammar("kotlin"),
            queries=queries("kotlin"),
            imports=resolvers.kotlin_imports,
            resolver=resolvers.Java,
            family="java",
            separator=".",
            implicit_self=True,
            packages=True,
            extensions=True,
            overloads=True,
        ),
        Language(
            name="csharp",
            suffixes=(".cs",),
            grammar=grammar("csharp"),
            queries=queries("csharp"),
            imports=resolvers.csharp_imports,
            resolver=Declared,
            supers=("base",),
            separator=".",
            implicit_self=True,
            packages=True,
            extensions=True,
            reopens=True,
            overloads=True,
        ),
        Language(
            name="swift",
            suffixes=(".swift",),
            grammar=grammar("swift"),
            queries=queries("swift"),
            imports=resolvers.swift_imports,
            resolver=resolvers.Swift,
            selves=("self", "Self"),
            constructors=("init",),
            implicit_self=True,
            extensions=True,
            overloads=True,
        ),
        Language(
            name="ruby",
            suffixes=(".rb", ".rake", ".gemspec", ".ru"),
            grammar=grammar("ruby"),
            queries=queries("ruby"),
            imports=resolvers.ruby_imports,
            resolver=resolvers.Ruby,
            selves=("self",),
            supers=(),
            constructors=("initialize",),
            implicit_self=True,
            extensions=True,
            reopens=True,
        ),
        Language(
            name="php",
            suffixes=(".php",),
            grammar=grammar("php"),
            queries=queries("php"),
            imports=resolvers.php_imports,
            resolver=resolvers.Php,
            selves=("$this", "self", "static"),
            supers=("parent",),
            constructors=("__construct",),
            separator=".",
            packages=True,
        ),
        _c("c", (".c",)),
        # A header may be either, and the C++ grammar reads nearly all C.
        _c("cpp", (".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), "cpp"),
    ]


@hookimpl
def memo_languages() -> list[Language]:
    """Components and notebooks hold their code among other things, and borrow a grammar."""
    plain = {language.name: language for language in _plain()}
    return [
        *plain.values(),
        # The TSX grammar reads all that a Vue script may be written in, but for `<T>value` casts.
        replace(plain["tsx"], name="vue", suffixes=(".vue",), script=components.vue_script),
        replace(
            plain["typescript"],
            name="svelte",
            suffixes=(".svelte",),
            script=components.svelte_script,
        ),
        replace(
            plain["python"],
            name="notebook",
            suffixes=(".ipynb",),
            family="python",
            script=notebook.script,
        ),
    ]
