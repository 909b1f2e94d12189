"""How each language's imports are read, and which files they lead to.

JavaScript's, which reads configuration files, is a module of its own.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, text, upwards
from memo_plugin.model import Files


def c_imports(node: Any) -> Iterator[Imported]:
    yield field(node, "path")[1:-1], "*", None


class C(Layout):
    """Finds the headers that a C or C++ file includes."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        # The include path is not known, so a header that is not beside the file may be anywhere.
        return self.existing(joined(upwards(importer)[0], module)) or self.ending(module)


def csharp_imports(node: Any) -> Iterator[Imported]:
    target = text([child for child in node.named_children if not child.is_extra][-1])
    path, *arguments = re.findall(r"[\w.]+", target.replace("global::", "")) or [""]
    namespace, _, name = path.rpartition(".")
    if alias := field(node, "name"):
        yield namespace, name, alias
    else:
        yield path, "*", None
        if any(child.type == "static" for child in node.children):
            yield namespace, name, None
    for argument in arguments:  # as in `using Carts = List<Shop.Cart>`
        namespace, _, name = argument.rpartition(".")
        yield namespace, name, None


#: The package clause, after the comments that may stand before it.
_CLAUSE = re.compile(r"(?>\s|//[^\n]*|/\*.*?\*/)*+package\s+(\w+)", re.DOTALL)


def go_imports(node: Any) -> Iterator[Imported]:
    path, alias = field(node, "path")[1:-1], field(node, "name")
    last = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
    yield (path, "*", None) if alias == "." else (path, None, alias or last)


class Go(Layout):
    """Finds a Go package's files, by the module paths in ``go.mod``."""

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._siblings: dict[str, list[str]] = {}
        self._clauses: dict[str, str] = {}

    @cached_property
    def _modules(self) -> dict[str, str]:
        named = (
            (re.search(r'(?m)^module\s+"?([^\s"]+)', self.read(p)), p)
            for p in self.ending("go.mod")
        )
        return {found[1]: upwards(path)[0] for found, path in named if found}

    def _package(self, folder: str) -> list[str]:
        return [path for path in self.folders.get(folder, ()) if path.endswith(".go")]

    def locate(self, module: str, importer: str) -> list[str] | None:
        for name in sorted(self._modules, key=len, reverse=True):
            if f"{module}/".startswith(f"{name}/"):
                found = self._package(joined(self._modules[name], module[len(name) + 1 :]))
                return [path for path in found if not path.endswith("_test.go")] or None
        if "std" in self._modules:  # The standard library's import paths do not name its module.
            found = self._package(joined(self._modules["std"], module))
            return [path for path in found if not path.endswith("_test.go")]
        if self._modules or "\0" in module:
            return []
        tails = [
            folder for folder in self.folders if folder and f"/{module}".endswith(f"/{folder}")
        ]
        return self._package(max(tails, key=len)) if tails else None

    def siblings(self, path: str) -> list[str]:
        """Only tests see a test file's names, and ``package shop_test`` is a package apart."""
        if path not in self._siblings:
            in_test, own = path.endswith("_test.go"), self._clause(path)
            self._siblings[path] = [
                other
                for other in self._package(upwards(path)[0])
                if (in_test or not other.endswith("_test.go")) and self._clause(other) == own
            ]
        return self._siblings[path]

    def _clause(self, path: str) -> str:
        if path not in self._clauses:
            found = _CLAUSE.match(self.read(path))
            self._clauses[path] = found[1] if found else ""
        return self._clauses[path]


def java_imports(node: Any) -> Iterator[Imported]:
    path = "".join(re.sub(r"^import\s+(static\s+)?|;", "", text(node)).split())
    yield from dotted(path)


def dotted(path: str, alias: str | None = None) -> Iterator[Imported]:
    """An import such as ``shop.Cart.empty``, which also uses the types on the way."""
    *parts, name = path.split(".")
    yield ".".join(parts), name, None if name == "*" else alias or name
    for index, part in enumerate(parts):
        if part[:1].isupper():
            yield ".".join(parts[:index]), part, None


class Java(Layout):
    """Finds the files of a Java class or package."""

    def _package(self, tail: str) -> list[str]:
        folders = (folder for folder in self.folders if f"/{folder}".endswith(f"/{tail}"))
        return [path for f in folders for path in self.folders[f] if path.endswith(".java")]

    def locate(self, module: str, importer: str) -> list[str] | None:
        tail = module.replace(".", "/")
        found = self.ending(f"{tail}.java") or self._package(tail)
        return found or ([] if module.startswith(("java.", "javax.")) else None)

    def siblings(self, path: str) -> list[str]:
        """A package's tests lie in another tree than its code."""
        folder = upwards(path)[0]
        tail = f"/{folder}".rpartition("/java/")[2].lstrip("/")
        return self._package(tail) if tail else self.folders[folder]


def kotlin_imports(node: Any) -> Iterator[Imported]:
    parts = {child.type: child for child in node.named_children}
    path = "".join(text(parts.get("identifier")).replace("`", "").split())
    if "wildcard_import" in parts:
        path += ".*"
    alias = parts.get("import_alias")
    yield from dotted(path, text(alias.children[-1]) if alias else None)


_FILE = re.compile(r"""["']/?([^"']+\.php)["']""")


def php_imports(node: Any) -> Iterator[Imported]:
    if node.type != "namespace_use_declaration":
        if found := _FILE.search(text(node)):
            yield f"./{found[1]}", None, None
        return
    group = node.child_by_field_name("body")
    prefix = next((text(one) for one in node.named_children if one.type == "namespace_name"), "")
    for clause in (group or node).named_children:
        if clause.type == "namespace_use_clause":
            path = f"{prefix} {text(clause.named_children[0])}"
            *namespace, name = re.findall(r"\w+", path) or [""]
            yield ".".join(namespace), name, field(clause, "alias") or name


class Php(Layout):
    """Finds the file that is required."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        if not module.startswith("./"):
            return None
        beside = self.existing(joined(upwards(importer)[0], module))
        return beside or self.ending(joined(module)) or None


_ENDINGS = ("/__init__.py", ".py", "/__init__.pyi", ".pyi")


def python_imports(node: Any) -> Iterator[Imported]:
    source = "".join(field(node, "module_name").split())
    for entry in node.children_by_field_name("name"):
        name, alias = field(entry, "name") or text(entry), field(entry, "alias")
        if source:
            yield source, name, alias or name
        elif alias or "." not in name:
            yield name, None, alias or name
        else:
            top = name.partition(".")[0]
            yield top, None, top
            yield name, None, None
    if any(child.type == "wildcard_import" for child in node.children):
        yield source, "*", None


class Python(Layout):
    """Finds a Python module's file."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        name = module.lstrip(".")
        tail, dots, folders = name.replace(".", "/"), len(module) - len(name), upwards(importer)
        if dots:
            base = joined(folders[min(dots, len(folders)) - 1], tail)
            found = self.existing(*((base + ending).lstrip("/") for ending in _ENDINGS))
            return found or ([] if base in self.folders else None)
        # The import path is not known. Any folder that is no package may be on it.
        roots = {
            path[: -len(tail + ending)].rstrip("/"): path
            for ending in reversed(_ENDINGS)
            for path in self.ending(tail + ending)
        }
        usable = [root for root in roots if not root or not self.existing(f"{root}/__init__.py")]
        nearest = [root for root in folders if root in usable][:1]
        if usable:
            return [roots[root] for root in nearest or usable]
        # A script in a package can import its neighbours, and the project itself may be a package.
        inner = tail.partition("/")[2]
        rooted = (
            inner and self.existing("__init__.py") and self.existing(*(inner + e for e in _ENDINGS))
        )
        return None if folders[0] in roots or rooted else []


def ruby_imports(node: Any) -> Iterator[Imported]:
    arguments = node.child_by_field_name("arguments").named_children
    path = next(text(one)[1:-1] for one in arguments if one.type == "string")
    yield f"./{path}" if field(node, "method") == "require_relative" else path, None, None


class Ruby(Layout):
    """Finds the file that is required."""

    @cached_property
    def _all(self) -> list[str]:
        return sorted(path for path in self.files.paths if path.endswith((".rb", ".rake")))

    def locate(self, module: str, importer: str) -> list[str] | None:
        path = module.removesuffix(".rb") + ".rb"
        if module.startswith("."):
            return self.existing(joined(upwards(importer)[0], path)) or None
        # The load path is not known, but it nearly always holds a gem's `lib`.
        return self.ending(f"lib/{path}") or self.ending(path)

    def siblings(self, path: str) -> list[str]:
        return self._all


_ROOTS = ("lib.rs", "main.rs")


def rust_imports(node: Any) -> Iterator[Imported]:
    if node.type == "mod_item":
        yield f"self::{field(node, 'name')}", None, field(node, "name")
        return
    inline, outer = False, node.parent
    while outer is not None:
        if outer.type == "mod_item":
            inline = True
        outer = outer.parent
    for parts, alias in _paths(node.child_by_field_name("argument"), []):
        # Within `mod tests { ... }`, `super` is still this file.
        if inline and parts[0] == "super":
            parts = ["self", *parts[1:]]
        if parts[-1] == "self" and len(parts) > 1:
            parts = parts[:-1]
        if len(parts) == 1:
            yield parts[0], None, alias or parts[0]
        else:
            yield "::".join(parts[:-1]), parts[-1], None if parts[-1] == "*" else alias or parts[-1]


def _paths(node: Any, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    def split(path: str) -> list[str]:
        return [*prefix, *filter(None, "".join(path.split()).split("::"))]

    if node is None or node.is_extra:
        return
    if node.type == "use_list":
        for child in node.named_children:
            yield from _paths(child, prefix)
    elif node.type == "scoped_use_list":
        yield from _paths(node.child_by_field_name("list"), split(field(node, "path")))
    elif node.type == "use_as_clause":
        yield split(field(node, "path")), field(node, "alias")
    elif parts := split(text(node)):
        yield parts, ""


class Rust(Layout):
    """Finds a Rust module's file, in any crate of the project."""

    @cached_property
    def _crates(self) -> dict[str, str]:
        pattern = re.compile(r'(?m)^name\s*=\s*"([^"]+)"')
        named = ((pattern.search(self.read(path)), path) for path in self.ending("Cargo.toml"))
        return {n[1].replace("-", "_"): joined(upwards(path)[0], "src") for n, path in named if n}

    def _file(self, base: str) -> list[str]:
        return self.existing(f"{base}.rs", *(joined(base, name) for name in ("mod.rs", *_ROOTS)))

    def locate(self, module: str, importer: str) -> list[str] | None:
        first, *rest = parts = module.split("::")
        folders, name = upwards(importer), importer.rpartition("/")[2]
        own = folders[0] if name in ("mod.rs", *_ROOTS) else importer.removesuffix(".rs")
        if first == "crate":
            roots = (f for f in folders if self.existing(*(joined(f, root) for root in _ROOTS)))
            base = next(roots, folders[0])
        elif first in ("self", "super"):
            base, rest = own, [part for part in parts if part != "self"]
        elif first in self._crates:
            base = self._crates[first]
        elif self._file(joined(own, first)):
            base, rest = own, parts
        else:
            # Another crate, or else a type or a module that an import brought into scope.
            return [] if first in ("std", "core", "alloc") else None
        steps = (".." if part == "super" else part for part in rest)
        return ([importer] if module == "self" else self._file(joined(base, *steps))) or None


_TARGET = re.compile(r"(?:^|/)(?:Sources|Tests)/([^/]+)/")


def swift_imports(node: Any) -> Iterator[Imported]:
    path = next((child for child in node.named_children if child.type == "identifier"), None)
    module, _, name = text(path).partition(".")
    yield (module, name, name) if name else (module, "*", None)


class Swift(Layout):
    """Takes a module to be a folder in a package's ``Sources`` or ``Tests``.

    Xcode's project files are not read, so all the files outside packages count as one module.
    """

    @cached_property
    def _modules(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in sorted(self.files.paths):
            if path.endswith(".swift"):
                found.setdefault(self._module(path), []).append(path)
        return found

    def _module(self, path: str) -> str:
        for target in _TARGET.finditer(path):
            if f"{path[: target.start()]}/Package.swift".lstrip("/") in self.files.paths:
                return target[1]
        return ""

    def locate(self, module: str, importer: str) -> list[str] | None:
        return self._modules.get(module)

    def siblings(self, path: str) -> list[str]:
        return self._modules.get(self._module(path), [])
