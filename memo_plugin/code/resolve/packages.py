"""Names in packages that files declare, as in C#, Java, Kotlin and PHP."""

from collections.abc import Iterator

from memo_plugin.code.parse.facts import Import
from memo_plugin.code.resolve.meanings import NOTHING, File, Meanings, Module, Symbol, union
from memo_plugin.code.resolve.project import Project, package_at
from memo_plugin.code.resolve.values import NameResolver


class Packages:
    """This finds names by their packages. One thread may use it at a time."""

    def __init__(self, project: Project, names: NameResolver) -> None:
        self._project, self._names = project, names
        self._global: list[tuple[File, Import]] | None = None

    def around(self, file: File, at: int, name: str) -> Meanings:
        """What a place sees under a name in its own package, or in one that encloses it."""
        return self._first(file, _visible(file, at), name)

    def _first(self, file: File, packages: Iterator[str], name: str) -> Meanings:
        found = (self._project.declared(file, package, name) for package in packages)
        return frozenset(next(filter(None, found), NOTHING))

    def member(self, file: File, module: Module, name: str) -> Meanings:
        """A name in a package, or in the type that a path such as ``shop.Cart`` names."""
        if found := self._project.declared(file, module.name, name):
            return frozenset(found)
        starts = (start for start, _ in file.facts.packages if file.family != "java")
        within = (f"{one}.{module.name}" for at in starts for one in _visible(file, at))
        if relative := self._first(file, within, name):
            return relative
        outer, _, last = module.name.rpartition(".")
        holders = self.member(file, Module(outer, module.importer), last) if last else NOTHING
        return self._names.members(holders, name) if holders else NOTHING

    def imported_everywhere(self, file: File, name: str) -> Meanings:
        """What C#'s ``global using`` statements bring in under a name."""
        if file.family != "csharp":
            return NOTHING
        if self._global is None:
            files = self._project.mentioning(file, "global")
            self._global = [(f, one) for f in files for one in f.facts.imports if one.exported]
        found = union(
            self.member(other, Module(one.module, other.path), one.name if one.alias else name)
            for other, one in self._global
            if one.name and (one.name == "*" or one.alias == name)
        )
        return frozenset(one for one in found if isinstance(one, Symbol))


def _visible(file: File, at: int) -> Iterator[str]:
    """C# looks in each enclosing namespace, PHP falls back on the global one, Java on none."""
    package = package_at(file, at)
    yield package
    while package and file.family != "java":
        package = package.rpartition(".")[0] if file.family == "csharp" else ""
        yield package
