"""Questions about a tree: its symbols, their users and callees, and its imports."""

import re
import threading
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from posixpath import splitext
from typing import NamedTuple

from memo_plugin.code.extract import extract, inside
from memo_plugin.code.facts import FUNCTIONS, Definition
from memo_plugin.code.resolve import mentions, syntax
from memo_plugin.code.resolve.dispatch import Dispatch
from memo_plugin.code.resolve.kinship import Kinship, Relative, Types
from memo_plugin.code.resolve.meanings import File, Module, Symbol, Vague
from memo_plugin.code.resolve.mentions import HeirSearch, Resolvers, Use, UseSearch
from memo_plugin.code.resolve.names import Names
from memo_plugin.code.resolve.occurrences import is_call, is_listed, occurrences, stem_of
from memo_plugin.code.resolve.project import Project
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.model import Language

#: In these, a file names every other file that it uses.
_IMPORTING_ALL = frozenset({"python", "javascript", "rust", "c"})


class Hedge(NamedTuple):
    """A hedge says what cannot be seen."""

    text: str
    #: The project's own users are likely to be among the unseen, so few users prove nothing.
    blind: bool = False


def _by_line(uses: list[Use]) -> list[Use]:
    """One use for each line, in order. A resolved use is preferred, and a call to an import."""
    best: dict[tuple[str, int], Use] = {}
    for use in sorted(uses, key=lambda use: (use.reason is not None, use.importing)):
        best.setdefault((use.path, use.line), use)
    return [best[place] for place in sorted(best)]


class Analysis:
    """An analysis answers questions about one state of a tree. Any thread may ask."""

    def __init__(self, project: Project) -> None:
        self._project, self._names = project, Names(project)
        self._kinship = Kinship(project, self._names, self._heirs)
        dispatch = Dispatch(project, self._kinship)
        self._resolvers = Resolvers(project, self._names, self._kinship, dispatch)
        self._lock = threading.RLock()
        self.tree, self.definition = project.tree, project.definition
        self.imports = cache(self._imports)
        self.uses = lru_cache(maxsize=2000)(self._uses)

    @classmethod
    def of(cls, tree: Tree) -> "Analysis":
        if "analysis" not in tree.memo:
            tree.memo["analysis"] = cls(Project(tree))
        analysis: Analysis = tree.memo["analysis"]
        return analysis

    def symbols(self, path: str) -> list[Symbol]:
        file = self._project.file(path)
        if file is None:
            return []
        return list(dict.fromkeys(map(file.symbol, range(len(file.facts.definitions)))))

    def find(self, name: str, path: str | None = None) -> list[Symbol]:
        """Definitions by a bare or qualified name, in a file or under a folder if one is given."""
        parts = re.split(r"::|\.|->|(?<=\w)#|[:/]", name.strip().removesuffix("()"))
        parts = [part for part in parts if part not in ("", "prototype")] or [""]
        folder = f"{path.strip('/')}/" if path and path != "." else ""
        found = []
        for place in sorted(self._project.tree.defining(parts[-1])):
            if not f"{place}/".startswith(folder):
                continue
            module = [part for part in place.rpartition(".")[0].split("/") if part != "__init__"]
            for symbol in self.symbols(place):
                own = self.definition(symbol).qualified.split(".")
                if parts in ((module + own)[-len(parts) :], (module[:-1] + own)[-len(parts) :]):
                    found.append(symbol)
        defined = [
            symbol for symbol in found if "prototype" not in self.definition(symbol).modifiers
        ]
        found = defined or found
        # The parts of a partial or reopened class have the same users.
        with self._lock:
            parts_of = {one: self._names.parts(one) for one in found}
        found = [one for one in found if one == min(set(parts_of[one]) & parts_of.keys())]
        # Within one file, "rate" means the function and not also Cart.rate.
        exact = [one for one in found if self.definition(one).qualified == ".".join(parts)]
        return exact if exact and (len(parts) > 1 or path in self._project.paths) else found

    def _uses(self, symbol: Symbol) -> list[Use]:
        with self._lock:
            named = UseSearch(self._resolvers, symbol).uses()
            return _by_line([*named, *mentions.unnamed_uses(self._resolvers, symbol)])

    def _heirs(self, holder: Symbol) -> Types:
        return HeirSearch(self._resolvers, holder).heirs()

    def relatives(self, symbol: Symbol) -> list[Relative]:
        """What implements a type or a member, and what a member implements."""
        with self._lock:
            return self._kinship.relatives(symbol)

    def uses_of_removed(
        self, path: str, language: Language, old_source: bytes, qualified: str
    ) -> list[Use]:
        """What still refers to a symbol that a file used to define."""
        tree = self._project.tree
        old = File(path, language, extract(language, old_source), lambda _: old_source)
        before = Analysis(Project(tree, old))
        gone = [
            one for one in before.symbols(path) if before.definition(one).qualified == qualified
        ]
        # Places in the old file mean nothing now, so the new one is searched by itself.
        found = [use for symbol in gone for use in before.uses(symbol) if use.path != path]
        file = self._project.file(path) if path in tree.paths else None
        if file is None:
            return _by_line(found)
        with self._lock:
            for start, end, line in occurrences(file.code, qualified.split(".")[-1]):
                meanings = self._names.referent(file, start, end)
                if start not in file.defined_at and (not meanings or Vague.UNKNOWN in meanings):
                    reason = "unknown receiver" if meanings else None
                    found.append(Use(path, line, file.owner_at(start), reason))
        return _by_line(found)

    def callees(self, symbol: Symbol) -> list[Symbol]:
        """The project's functions and classes that a symbol's source refers to."""
        file, definition = self._project.file_of(symbol), self.definition(symbol)
        found: dict[Symbol, None] = {}
        with self._lock:
            for word in syntax.WORD.finditer(file.code, definition.start, definition.end):
                start, end = word.span()
                if start in file.defined_at or is_listed(file.facts.labels, start):
                    continue
                for one in self._names.referent(file, start, end):
                    if isinstance(one, Symbol) and one != symbol:
                        kind = self.definition(one).kind
                        if kind in FUNCTIONS or (kind == "class" and is_call(file, start, end)):
                            found[one] = None
        return sorted(found)

    def _imports(self, path: str) -> list[tuple[str, int]]:
        """The project's files that a file imports, each with the line that does."""
        file = self._project.file(path)
        if file is None:
            return []
        found: dict[str, int] = {}
        with self._lock:
            for statement in file.facts.imports:
                module = Module(statement.module, path)
                inner = self._project.submodule(module, statement.name or "")
                paths = (
                    statement.name and self._project.paths_of(inner)
                ) or self._project.paths_of(module)
                for other in paths or ():
                    found.setdefault(
                        other, self._project.source(path).count(b"\n", 0, statement.start) + 1
                    )
        return [(other, line) for other, line in found.items() if other != path]

    def is_imported_alone(self, path: str) -> bool:
        """Go imports whole packages, which uses a file only if it is all there is, or runs."""
        file = self._project.file(path)
        if file is None or file.family != "go":
            return True
        folder = path.rpartition("/")[0]
        runs = any(one.qualified == "init" for one in file.facts.definitions)
        return runs or self._go_files[folder] == 1

    @cached_property
    def _go_files(self) -> Counter[str]:
        paths = (one for one in self.tree.paths if one.endswith(".go"))
        return Counter(one.rpartition("/")[0] for one in paths if not one.endswith("_test.go"))

    def importers(self, path: str) -> list[Use]:
        tree, found = self._project.tree, []
        for other in sorted(tree.paths) if self.is_imported_alone(path) else ():
            if tree.language(other):
                found += [
                    Use(other, line, None, None, True)
                    for to, line in self.imports(other)
                    if to == path
                ]
        sure = {path, *(use.path for use in found)}
        found += [use for use in self._mentions(path) if use.path not in sure]
        own = self._project.file(path)
        if own is None or own.family in _IMPORTING_ALL:
            return _by_line(found)
        # Elsewhere, the files of one package use each other without importing.
        for symbol in self.symbols(path):
            uses = [use for use in self.uses(symbol) if use.reason is None and use.path not in sure]
            found += {use.path: use for use in reversed(uses)}.values()
            sure |= {use.path for use in uses}
        return _by_line(found)

    def _mentions(self, path: str) -> Iterator[Use]:
        """The strings and the files without a grammar that may name a file."""
        tree, own, stem = self._project.tree, self._project.file(path), stem_of(path)
        name, suffix = path.rpartition("/")[2], splitext(path)[1]
        for other in tree.mentioning(max(re.findall(r"\w+", stem or name) or [""], key=len)):
            file, source = self._project.file(other), tree.source(other)
            # A module is loaded by its stem. To other files, "go run" is no mention of go.mod.
            by_stem = own.family != "go" if own else splitext(other)[1] == suffix
            for start, _, line in occurrences(source, stem if stem and by_stem else name):
                if (
                    file is None
                    or inside(file.facts.strings, start)
                    or inside(file.facts.errors, start)
                ):
                    yield Use(other, line, None, "string" if file else "no grammar", True)

    def hedges(self, symbol: Symbol) -> list[Hedge]:
        """The ways in which it may be used that no search of the tree can show."""
        with self._lock:
            called = any(not use.reason and not use.importing for use in self.uses(symbol))
            return list(_hedges(self._resolvers, symbol, called=called))


def _hedges(resolvers: Resolvers, symbol: Symbol, *, called: bool) -> Iterator[Hedge]:
    """``called`` says that callers were found, so that a framework is not its only way in."""
    project, names, kinship, _ = resolvers
    definition, file = project.definition(symbol), project.file_of(symbol)
    name, word = definition.qualified, definition.name
    if _is_public(file, definition):
        yield Hedge(f"{name} is public, so code outside this project may use it")
    if "decorated" in definition.modifiers and "property" not in definition.modifiers:
        text = f"{name} is decorated, so a framework may call it without naming it"
        yield Hedge(text, blind=not called)
    constructs = word in file.language.constructors
    special = word.startswith("__") and (word.endswith("__") or file.family == "php")
    if constructs or special or word in ("main", "init"):
        text = f"The language calls {name} without naming it"
        yield Hedge(text, blind=not called or (special and not constructs))
    holders = kinship.holders(symbol)
    bases = [base for holder in holders for base in kinship.with_bases(holder)[1:]]
    if overridden := [one for base in bases for one in kinship.member(base, word)]:
        base = project.definition(overridden[0]).qualified
        yield Hedge(f"{name} overrides {base}, whose callers may reach it")
    elif any(Vague.UNKNOWN in names.bases(one) for one in (*holders, *bases)):
        text = f"{name} may override a method of a base outside this project"
        yield Hedge(text, blind=not called)
    elif file.family == "go" and definition.owner and word[:1].isupper() and not called:
        yield Hedge(f"{name} may implement an interface outside this project", blind=True)
    if file.facts.errors:
        yield Hedge(f"{symbol.path} has syntax errors, so it may be misread", blind=not called)


def _is_public(file: File, definition: Definition) -> bool:
    if "private" in definition.modifiers or definition.name.startswith(("_", "#")):
        return False
    if file.family == "go":
        return definition.name[:1].isupper()
    if file.family in ("javascript", "rust") and not definition.scope and not definition.owner:
        exports = (
            binding.value for bindings in file.facts.exports.values() for binding in bindings
        )
        listed = any(span and file.text(span) == definition.name for span in exports)
        return listed or not {"exported", "default"}.isdisjoint(definition.modifiers)
    return True
