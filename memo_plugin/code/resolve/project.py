"""A tree's parsed files, and each language's resolver."""

from bisect import bisect_right
from collections.abc import Iterable

from memo_plugin.code.facts import FUNCTIONS, Binding, Definition
from memo_plugin.code.languages.common import joined, upwards
from memo_plugin.code.resolve.meanings import NOTHING, File, Meanings, Module, Symbol
from memo_plugin.code.resolve.syntax import WORD
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.model import Resolver

_FEW_FILES = 3


def package_at(file: File, at: int) -> str:
    """The package that is declared for a place, or the empty string."""
    packages = file.facts.packages
    index = bisect_right(packages, at, key=lambda package: package[0])
    return packages[index - 1][1] if index else ""


class Project:
    """A project gives a tree's files as parsed, and finds those that an import leads to."""

    def __init__(self, tree: Tree, instead: File | None = None) -> None:
        """``instead`` stands in for the file at its path, which need not exist."""
        self.tree = tree
        self.paths = {*tree.paths, instead.path} if instead else tree.paths
        self._files: dict[str, File | None] = {instead.path: instead} if instead else {}
        self._instead = instead
        self._resolvers: dict[str, Resolver] = {}
        self._located: dict[Module, list[File] | None] = {}
        self._defining: dict[str, set[str]] = {}
        self._named: dict[tuple[str, str], list[tuple[File, int]]] = {}

    def source(self, path: str) -> bytes:
        file = self._files.get(path)
        return file.source if file else self.tree.source(path)

    def file(self, path: str) -> File | None:
        if path not in self._files:
            language, facts = self.tree.language(path), self.tree.facts(path)
            parsed = File(path, language, facts, self.tree.source) if language and facts else None
            self._files[path] = parsed
        return self._files[path]

    def _parsed(self, paths: Iterable[str]) -> list[File]:
        return [file for path in paths if (file := self.file(path))]

    def file_of(self, symbol: Symbol) -> File:
        file = self.file(symbol.path)
        assert file is not None, "symbols come only from parsed files"
        return file

    def definition(self, symbol: Symbol) -> Definition:
        return self.file_of(symbol).facts.definitions[symbol.index]

    def _resolver(self, file: File) -> Resolver:
        if file.family not in self._resolvers:
            self._resolvers[file.family] = file.language.resolver(self)
        return self._resolvers[file.family]

    def paths_of(self, module: Module) -> list[str] | None:
        importer = self.file(module.importer)
        if importer is None:
            return None
        if importer.language.packages or importer.facts.packages:
            package, _, name = module.name.rpartition(".")
            if found := self.declared(importer, package, name):
                return sorted({symbol.path for symbol in found})
        return self._resolver(importer).locate(module.name, module.importer)

    def located(self, module: Module) -> list[File] | None:
        """Empty for a module outside the project; ``None`` where that cannot be told."""
        if module not in self._located:
            paths = self.paths_of(module)
            files = None if paths is None else self._parsed(paths)
            self._located[module] = None if paths and not files else files
        return self._located[module]

    def submodule(self, module: Module, name: str) -> Module:
        importer = self.file(module.importer)
        # In a language without submodules, the NUL makes a name that no resolver finds.
        separator = (importer and importer.language.separator) or "\0"
        joint = "" if module.name.endswith(separator) else separator
        return Module(module.name + joint + name, module.importer)

    def _definers(self, name: str) -> set[str]:
        if name not in self._defining:
            stand_in = [self._instead.path] if self._instead else []
            self._defining[name] = {*self.tree.defining(name), *stand_in}
        return self._defining[name]

    def defining(self, file: File, name: str) -> list[File]:
        """The files of a file's family of languages that define a name."""
        found = self._parsed(sorted(self._definers(name)))
        return [other for other in found if other.family == file.family]

    def named(self, file: File, name: str) -> list[tuple[File, int]]:
        """Every definition of a name in a file's family of languages: its file and its index."""
        key = file.family, name
        if key not in self._named:
            self._named[key] = [
                (other, index)
                for other in self.defining(file, name)
                for index, definition in enumerate(other.facts.definitions)
                if definition.name == name
            ]
        return self._named[key]

    def declared(self, file: File, package: str, name: str) -> set[Symbol]:
        """What the files that declare a package define under a name, at their top level."""
        return {
            other.symbol(index)
            for other, index in self.named(file, name)
            if (definition := other.facts.definitions[index]).scope == 0
            and package_at(other, definition.at) == package
        }

    def mentioning(self, file: File, word: str) -> list[File]:
        """The files of a file's own language that hold a word."""
        paths = self.tree.mentioning(word)
        own = (path for path in paths if path.endswith(file.language.suffixes))
        return self._parsed(dict.fromkeys([file.path, *own]))

    def holding(self, files: list[File], name: str) -> list[File]:
        """Narrows a package's many files to those that define a name."""
        few = len(files) <= _FEW_FILES
        return [file for file in files if few or file.path in self._definers(name)]

    def siblings(self, file: File, name: str) -> list[File]:
        paths, definers = self._resolver(file).siblings(file.path), self._definers(name)
        return self._parsed(path for path in paths if path in definers)

    def fixture(self, file: File, parameter: Binding) -> Meanings:
        """The pytest fixture that supplies a parameter of its name."""
        base = file.path.rpartition("/")[2]
        is_test = base.startswith(("test", "conftest")) or base.endswith("_test.py")
        if file.family != "python" or not is_test:
            return NOTHING
        above = (joined(folder, "conftest.py") for folder in upwards(file.path))
        word = WORD.match(file.source, parameter.at)
        name = file.text(word.span()) if word else ""
        for other in self._parsed([file.path, *(path for path in above if path in self.paths)]):
            for binding in other.facts.scopes[0].names.get(name, ()):
                if binding.definition < 0:
                    continue
                definition = other.facts.definitions[binding.definition]
                if definition.kind in FUNCTIONS and "provider" in definition.modifiers:
                    return frozenset({other.symbol(binding.definition)})
        return NOTHING
