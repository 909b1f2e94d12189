"""JavaScript's and TypeScript's imports: modules, CommonJS, tsconfig paths and workspaces."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from memo_plugin.code.languages.common import Imported, Layout, field, joined, text, upwards
from memo_plugin.model import Files, Json

_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue")
_NOT_JSON = re.compile(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\])*")|,(?=\s*[\]}])')
_REQUIRED = re.compile(r"""\(\s*["'`]([^"'`]+)["'`][^()]*\)(?:\.(\w+))?""")
_BUILT_IN = frozenset(
    {"assert", "child_process", "crypto", "fs", "http", "os", "path", "url", "util"}
)


def imports(node: Any) -> Iterator[Imported]:
    if node.type in ("variable_declarator", "call_expression"):
        yield from _required(node)
        return
    module, bound = field(node, "source")[1:-1], False
    waiting = list(node.named_children)
    for part in waiting:
        if part.type in ("import_clause", "named_imports", "export_clause"):
            waiting += part.named_children
            continue
        if part.type == "identifier":
            yield module, "default", text(part)
        elif part.type in ("namespace_import", "namespace_export"):
            yield module, None, text(part.named_children[-1]) if part.named_children else "default"
        elif part.type in ("import_specifier", "export_specifier"):
            yield module, field(part, "name"), field(part, "alias") or field(part, "name")
        elif part.type == "import_require_clause":
            yield field(part, "source")[1:-1], None, text(part.named_children[0])
        else:
            continue
        bound = True
    if not bound:
        yield module, "*" if any(child.type == "*" for child in node.children) else None, None


def _required(node: Any) -> Iterator[Imported]:
    pattern = node.child_by_field_name("name")
    found = _REQUIRED.search(field(node, "value") or text(node))
    if found is None:
        return
    module = found[1]
    if pattern is None:
        holder = (
            node.parent.parent
            if node.parent.type in ("await_expression", "member_expression")
            else node.parent
        )
        if holder.type != "variable_declarator":
            yield module, None, None
    elif pattern.type == "identifier":
        yield module, found[2], text(pattern)
    else:
        for part in pattern.named_children:
            name = field(part, "key") or field(part, "left") or text(part)
            yield module, name, field(part, "value") or name


class JavaScript(Layout):
    """Finds the file that a JavaScript or TypeScript import names."""

    def __init__(self, files: Files) -> None:
        super().__init__(files)
        self._configs: dict[str, list[tuple[str, list[str]]]] = {}

    def _json(self, path: str) -> Json:
        """A config file, which may have comments and trailing commas."""
        bare = _NOT_JSON.sub(lambda found: found[1] or "", self.read(path))
        try:
            value = json.loads(_LAST_COMMA.sub(lambda found: found[1] or "", bare))
        except (ValueError, RecursionError):
            return {}
        return value if isinstance(value, dict) else {}

    def _file(self, path: str) -> list[str]:
        # TypeScript sources import each other by the names that they will be compiled to.
        stem = re.sub(r"\.[cm]?jsx?$", "", path)
        index = joined(path, "index")
        return self.existing(path, *(base + end for base in (stem, index) for end in _SUFFIXES))

    def _aliases(self, config: str) -> list[tuple[str, list[str]]]:
        """A tsconfig's patterns and their targets, with those of the files that it names."""
        if config not in self._configs:
            self._configs[config] = found = []
            settings, folder = self._json(config), upwards(config)[0]
            options = _of(dict, settings.get("compilerOptions"))
            base = joined(folder, _of(str, options.get("baseUrl")))
            for pattern, targets in _of(dict, options.get("paths")).items():
                found.append((pattern, [joined(base, str(one)) for one in _of(list, targets)]))
            found.sort(key=lambda alias: -len(alias[0].partition("*")[0]))
            if "baseUrl" in options:
                found.append(("*", [joined(base, "*")]))
            extended = settings.get("extends")
            referred = [_of(dict, one).get("path") for one in _of(list, settings.get("references"))]
            for other in [*(_of(list, extended) or [extended]), *referred]:
                if not other:
                    continue
                path = joined(folder, _of(str, other))
                for parent in self.existing(path, f"{path}.json"):
                    found += self._aliases(parent)
        return self._configs[config]

    @cached_property
    def _packages(self) -> dict[str, Json]:
        return {path: self._json(path) for path in self.ending("package.json")}

    def _in_package(self, module: str) -> list[str] | None:
        for path, manifest in self._packages.items():
            name, folder = manifest.get("name"), upwards(path)[0]
            if isinstance(name, str) and f"{module}/".startswith(f"{name}/"):
                inner = module[len(name) + 1 :]
                mains = [] if inner else [_of(str, manifest.get(key)) for key in ("source", "main")]
                places = [joined("src", inner), *filter(None, mains), inner, joined("lib", inner)]
                found = (self._file(joined(folder, place)) for place in places)
                return next(filter(None, found), None)
        return []

    def locate(self, module: str, importer: str) -> list[str] | None:
        folders = upwards(importer)
        if "\0" in module:
            return []
        if module.startswith("."):
            return self._file(joined(folders[0], module)) or None
        configs = (joined(f, name) for f in folders for name in ("tsconfig.json", "jsconfig.json"))
        for config in (path for path in configs if path in self.files.paths):
            for pattern, targets in self._aliases(config):
                head, star, tail = pattern.partition("*")
                if module.startswith(head) and module.endswith(tail) and (star or module == head):
                    middle = module[len(head) : len(module) - len(tail)]
                    for target in targets:
                        if found := self._file(target.replace("*", middle)):
                            return found
        own = self._in_package(module)
        return own if own != [] or self._is_foreign(module) else None

    def _is_foreign(self, module: str) -> bool:
        """Any other bare name may be a bundler's alias for one of the project's folders."""
        name_parts = 2 if module.startswith("@") else 1  # as in "@scope/package"
        name = "/".join(module.split("/")[:name_parts])
        kinds = ("dependencies", "devDependencies", "peerDependencies")
        declared = (_of(dict, one.get(kind)) for one in self._packages.values() for kind in kinds)
        return name.startswith("node:") or name in _BUILT_IN or any(name in one for one in declared)


def _of(kind: type, value: object) -> Any:
    """A config's value if it has the right type, else an empty one."""
    return value if isinstance(value, kind) else kind()
