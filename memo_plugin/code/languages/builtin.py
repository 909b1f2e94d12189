"""The built-in languages, offered through the same hook as any plugin's."""

from memo_plugin.code.languages import c, go, java, javascript, python, rust
from memo_plugin.code.languages.common import grammar, queries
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
        imports=c.imports,
        resolver=c.C,
        family="c",
        supers=(),
        implicit_self=True,
    )


@hookimpl
def memo_languages() -> list[Language]:
    return [
        Language(
            name="python",
            suffixes=(".py", ".pyi", ".pyw"),
            grammar=grammar("python"),
            queries=queries("python"),
            imports=python.imports,
            resolver=python.Python,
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
            imports=go.imports,
            resolver=go.Go,
            selves=(),
            supers=(),
        ),
        Language(
            name="rust",
            suffixes=(".rs",),
            grammar=grammar("rust"),
            queries=queries("rust"),
            imports=rust.imports,
            resolver=rust.Rust,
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
            imports=java.imports,
            resolver=java.Java,
            separator=".",
            implicit_self=True,
        ),
        _c("c", (".c",)),
        # A header may be either, and the C++ grammar reads nearly all C.
        _c("cpp", (".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"), "cpp"),
    ]
