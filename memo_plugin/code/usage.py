"""Who uses a symbol.

It starts from every place where the symbol's name is written, as a word search would, and sets one
aside only when it surely means something else. What cannot be resolved is so never lost.
"""

import re
import threading
from bisect import bisect_left
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memo_plugin.code import syntax
from memo_plugin.code.extract import extract, inside
from memo_plugin.code.facts import CONTAINERS, FUNCTIONS, Definition
from memo_plugin.code.names import Names
from memo_plugin.code.parsed import File, Meanings, Module, Symbol, Vague
from memo_plugin.code.project import Project
from memo_plugin.code.tree import Tree

__all__ = ["Analysis", "Symbol", "Use"]

_WORD_BYTES = frozenset(byte for byte in range(128) if chr(byte).isalnum()) | {ord("_")}
_CALLED = re.compile(rb"\s*(?:<[^()]*>)?\s*[({]")
_STRUCTURAL = re.compile(rb"Protocol|ABC|abstract")


class Use(NamedTuple):
    path: str
    line: int
    #: The enclosing definition; ``None`` at the top of a file.
    owner: Symbol | None
    #: Why it is only a possible user. ``None`` for a resolved one.
    reason: str | None = None
    importing: bool = False


def occurrences(source: bytes, word: str) -> Iterator[tuple[int, int, int]]:
    """The start, end and line of each whole-word occurrence."""
    needle, line, counted = word.encode("utf-8", "replace"), 1, 0
    at = source.find(needle) if needle else -1
    while at >= 0:
        end = at + len(needle)
        before, after = source[at - 1] if at else 0, source[end] if end < len(source) else 0
        if before not in _WORD_BYTES and after not in _WORD_BYTES:
            line, counted = line + source.count(b"\n", counted, at), at
            yield at, end, line
        at = source.find(needle, end)


def _listed(places: list[int], at: int) -> bool:
    return places[bisect_left(places, at) :][:1] == [at]


def _by_line(uses: list[Use]) -> list[Use]:
    best: dict[tuple[str, int], Use] = {}
    for use in sorted(uses, key=lambda use: (use.reason is not None, use.importing)):
        best.setdefault((use.path, use.line), use)
    return [best[place] for place in sorted(best)]


class Analysis:
    """Questions about one state of a tree. Any thread may ask."""

    def __init__(self, project: Project) -> None:
        self._project, self._names = project, Names(project)
        self._lock = threading.RLock()
        self.definition = project.definition
        self.uses = lru_cache(maxsize=2000)(self._uses)

    @classmethod
    def of(cls, tree: Tree) -> "Analysis":
        if "analysis" not in tree.memo:
            tree.memo["analysis"] = cls(Project(tree))
        analysis: Analysis = tree.memo["analysis"]
        return analysis

    def symbols(self, path: str) -> list[Symbol]:
        file = self._project.file(path)
        return (
            list(dict.fromkeys(map(file.symbol, range(len(file.facts.definitions)))))
            if file
            else []
        )

    def find(self, name: str, path: str | None = None) -> list[Symbol]:
        """Definitions by a bare or qualified name, in a file or under a folder if one is given."""
        parts = re.split(r"::|\.|->|(?<=\w)#|[:/]", name.strip().removesuffix("()"))
        parts = [part for part in parts if part not in ("", "prototype")] or [""]
        folder = f"{path.strip('/')}/" if path and path != "." else ""
        found = []
        for place in sorted(self._project.tree.defining(parts[-1])):
            module = [
                part for part in re.split(r"/", place.rpartition(".")[0]) if part != "__init__"
            ]
            for symbol in self.symbols(place) if f"{place}/".startswith(folder) else ():
                own = self.definition(symbol).qualified.split(".")
                if parts in ((module + own)[-len(parts) :], (module[:-1] + own)[-len(parts) :]):
                    found.append(symbol)
        defined = [symbol for symbol in found if "prototype" not in self.definition(symbol).marks]
        found = defined or found
        # Within one file, "rate" means the function and not also Cart.rate.
        exact = [one for one in found if self.definition(one).qualified == ".".join(parts)]
        return exact if exact and (len(parts) > 1 or path in self._project.paths) else found

    def _uses(self, symbol: Symbol) -> list[Use]:
        with self._lock:
            definition, file = self.definition(symbol), self._project.file_of(symbol)
            found = list(_Search(self._project, self._names, symbol).uses())
            if definition.name in file.language.constructors:
                found += self._constructions(symbol)
            return _by_line(found)

    def _constructions(self, constructor: Symbol) -> Iterator[Use]:
        """Calls of its class, and of the subclasses that inherit it."""
        name, waiting = (
            self.definition(constructor).name,
            _holders(self._project, self._names, constructor),
        )
        for holder in waiting:
            search = _Search(self._project, self._names, holder)
            for use in search.uses():
                heir = use.owner if use.reason is None and not use.importing else None
                if heir and holder in self._names.bases(heir) and heir not in waiting:
                    if constructor in self._names.member(heir, name):
                        waiting.append(heir)
                    else:
                        yield from self._super_calls(heir, name)
                if (use.path, use.line) in search.calls:
                    yield use
                elif (use.path, use.line) in search.values:
                    yield use._replace(reason=use.reason or "its class is passed on")

    def _super_calls(self, heir: Symbol, name: str) -> Iterator[Use]:
        """``super(...)`` in a subclass's constructor, where that is how a base's is called."""
        file = self._project.file_of(heir)
        for start, end, line in occurrences(file.code, "super") if name == "constructor" else ():
            definition = self.definition(heir)
            if definition.start <= start < definition.end and _CALLED.match(file.code, end):
                yield Use(file.path, line, file.owner_at(start))

    def uses_of_removed(self, path: str, old_source: bytes, qualified: str) -> list[Use]:
        """What still refers to a symbol that a file used to define."""
        tree = self._project.tree
        language = tree.language(path)
        if language is None:
            return []
        old = File(path, language, extract(language, old_source), lambda _: old_source)
        before = Analysis(Project(tree, old))
        gone = [
            one for one in before.symbols(path) if before.definition(one).qualified == qualified
        ]
        # Places in the old file mean nothing now, so the new one is searched by itself.
        found = [use for symbol in gone for use in before.uses(symbol) if use.path != path]
        file, name = (
            self._project.file(path) if path in tree.paths else None,
            qualified.split(".")[-1],
        )
        with self._lock:
            for start, end, line in occurrences(file.code, name) if file else ():
                assert file is not None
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
                if start in file.defined_at or _listed(file.facts.labels, start):
                    continue
                for one in self._names.referent(file, start, end):
                    if isinstance(one, Symbol) and one != symbol:
                        kind = self.definition(one).kind
                        if kind in FUNCTIONS or (kind == "class" and _is_call(file, start, end)):
                            found[one] = None
        return sorted(found)

    def imports(self, path: str) -> list[tuple[str, int]]:
        """The project's files that a file imports, each with the line that does."""
        file, found = self._project.file(path), dict[str, int]()
        with self._lock:
            for statement in file.facts.imports if file else ():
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

    def importers(self, path: str) -> list[Use]:
        tree, found = self._project.tree, []
        for other in sorted(tree.paths):
            if tree.language(other):
                found += [
                    Use(other, line, None, None, True)
                    for to, line in self.imports(other)
                    if to == path
                ]
        sure = {path, *(use.path for use in found)}
        folder, _, name = path.rpartition("/")
        stem = name.partition(".")[0]
        stem = folder.rpartition("/")[2] if stem in ("__init__", "index", "mod") else stem
        for other in tree.mentioning(max(re.findall(r"\w+", stem) or [""], key=len)):
            file = self._project.file(other)
            for start, _, line in () if other in sure else occurrences(tree.source(other), stem):
                if (
                    file is None
                    or inside(file.facts.strings, start)
                    or inside(file.facts.errors, start)
                ):
                    found.append(Use(other, line, None, "string" if file else "no grammar", True))
        # Files of one package use each other without importing.
        for symbol in (
            self.symbols(path)
            if (own := self._project.file(path)) and own.family in ("go", "java")
            else ()
        ):
            uses = [use for use in self.uses(symbol) if use.reason is None and use.path not in sure]
            found += {use.path: use for use in reversed(uses)}.values()
            sure |= {use.path for use in uses}
        return _by_line(found)

    def hedges(self, symbol: Symbol) -> list[str]:
        """The ways in which it may be used that no search of the tree can show."""
        definition, file = self.definition(symbol), self._project.file_of(symbol)
        name, found = definition.qualified, []
        with self._lock:
            holders = _holders(self._project, self._names, symbol)
            bases = [base for holder in holders for base in self._names.bases(holder)]
            inherited = {one for base in bases for one in self._names.member(base, definition.name)}
        if _is_public(file, definition):
            found.append(f"{name} is public, so code outside this project may use it")
        if "decorated" in definition.marks and "property" not in definition.marks:
            found.append(f"{name} is decorated, so a framework may call it without naming it")
        special = definition.name.startswith("__") and definition.name.endswith("__")
        if special or definition.name in (*file.language.constructors, "main", "init"):
            found.append(f"The language calls {name} without naming it")
        if overridden := sorted(
            self.definition(one).qualified for one in inherited if isinstance(one, Symbol)
        ):
            found.append(f"{name} overrides {overridden[0]}, whose callers may reach it")
        elif Vague.UNKNOWN in bases:
            found.append(f"{name} may override a method of a base outside this project")
        if file.facts.errors:
            found.append(f"{symbol.path} has syntax errors, so it may be misread")
        return found


def _is_public(file: File, definition: Definition) -> bool:
    if "private" in definition.marks or definition.name.startswith(("_", "#")):
        return False
    if file.family == "go":
        return definition.name[:1].isupper()
    if file.family in ("javascript", "rust") and not definition.scope and not definition.owner:
        exports = (
            binding.value for bindings in file.facts.exports.values() for binding in bindings
        )
        listed = any(span and file.text(span) == definition.name for span in exports)
        return listed or not {"exported", "default"}.isdisjoint(definition.marks)
    return True


def _is_call(file: File, start: int, end: int) -> bool:
    code = file.code
    made = code[max(0, file.facts.members.get(end, start) - 4) : start].startswith((b"new ", b"<"))
    return (
        made
        or code[start - 1 : start] in (b"<", b"@")
        or code[end : end + 1] == b"("
        or (
            file.family != "python"
            and _CALLED.match(code, end) is not None
            and b"extends" not in code[start - 9 : start]
        )
    )


def _holders(project: Project, names: Names, symbol: Symbol) -> list[Symbol]:
    """The types that a symbol is a member of."""
    file, definition = project.file_of(symbol), project.definition(symbol)
    if definition.owner:
        return [one for one in names.owners(file, definition) if isinstance(one, Symbol)]
    scope = file.facts.scopes[definition.scope]
    return [file.symbol(scope.definition)] if scope.members and scope.definition >= 0 else []


class _Search:
    """One symbol's uses, under its own name and every other that it is given."""

    def __init__(self, project: Project, names: Names, symbol: Symbol) -> None:
        self._project, self._names, self._symbol = project, names, symbol
        self._home, self._definition = project.file_of(symbol), project.definition(symbol)
        self._is_member = self._definition.kind in ("method", "field")
        scope = self._home.facts.scopes[self._definition.scope]
        holder = self._home.facts.definitions[scope.definition] if scope.definition >= 0 else None
        self._is_nested = holder is not None and holder.kind in FUNCTIONS
        #: Words to look for, each in one file or in all.
        self._words: list[tuple[str, str | None]] = [(self._definition.name, None)]
        #: The lines on which it is called, and those on which it is handed on as a value.
        self.calls: set[tuple[str, int]] = set()
        self.values: set[tuple[str, int]] = set()

    def uses(self) -> Iterator[Use]:
        if "default" in self._definition.marks:
            self._also("default", None)
        for word, only in self._words:
            if word == "default":
                yield from self._default_importers()
                continue
            bare = max(re.findall(r"\w+", word) or [word], key=len)
            for path in [only] if only else self._project.tree.mentioning(bare):
                yield from self._in_file(path, word)

    def _also(self, word: str, path: str | None) -> None:
        if (word, path) not in self._words and (word, None) not in self._words:
            self._words.append((word, path))

    def _default_importers(self) -> Iterator[Use]:
        """A default export is imported under any name, so every file's imports are looked at."""
        for path in sorted(self._project.tree.paths):
            language = self._project.tree.language(path)
            kin = language and (language.family or language.name) == self._home.family
            file = self._project.file(path) if kin else None
            for statement in file.facts.imports if file else ():
                assert file is not None
                if statement.name in ("default", None) and self._is_it(
                    self._names.imported(file, statement)
                ):
                    line = file.source.count(b"\n", 0, statement.start) + 1
                    if statement.alias:
                        self._also(statement.alias, None if statement.exported else path)
                        yield Use(path, line, None, None, True)
                    else:
                        yield Use(path, line, file.owner_at(statement.start), "dynamic import")

    def _in_file(self, path: str, word: str) -> Iterator[Use]:
        file, own_name = self._project.file(path), word == self._definition.name
        source = file.source if file else self._project.source(path)
        for start, end, line in occurrences(source, word):
            if file is None:
                why = "not parsed" if self._project.tree.language(path) else "no grammar"
                yield from [Use(path, line, None, why)] * own_name
                continue
            verdict = self._judge(file, start, end, word)
            if verdict is None and file.facts.errors and inside(file.facts.errors, start):
                verdict = "parse error", False
            if verdict and (own_name or verdict[0] is None):
                if not verdict[1] and verdict[0] in (None, "unknown receiver", "unresolved name"):
                    self._note_manner(file, start, end, line)
                yield Use(path, line, file.owner_at(start), *verdict)

    def _note_manner(self, file: File, start: int, end: int, line: int) -> None:
        if self._definition.kind != "class":
            return
        first = file.facts.members.get(end, start)
        before, after = file.code[max(0, first - 40) : first].rstrip(), file.code[end : end + 1]
        if _is_call(file, start, end) or before.endswith(b"raise"):
            self.calls.add((file.path, line))
        elif after != b"." and before.endswith((b"=", b",", b"(", b"return")):
            self.values.add((file.path, line))

    def _judge(self, file: File, start: int, end: int, word: str) -> tuple[str | None, bool] | None:
        """Why a mention is only possible, and whether it imports; ``None`` if it is no use."""
        facts = file.facts
        if inside(facts.strings, start):
            return None if self._is_nested or self._import_at(file, start) else ("string", False)
        if inside(facts.comments, start):
            return None
        if (index := file.defined_at.get(start)) is not None:
            again = file.symbol(index) == self._symbol and index != self._symbol.index
            return (
                (None, False)
                if again and facts.definitions[index].kind in ("variable", "field")
                else None
            )
        if file.family != self._home.family:
            unbound = facts.members.get(end, start) < start or not self._names.referent(
                file, start, end
            )
            return ("another language", False) if unbound and not self._is_nested else None
        if self._import_at(file, start):
            return self._judge_import(file, start, word)
        if _listed(facts.labels, start):
            return ("keyword argument", False) if self._definition.kind == "field" else None
        meanings = self._names.referent(file, start, end)
        is_key = _listed(facts.keys, start)
        if self._is_it(meanings) and not (is_key and file.source[end : end + 1] == b":"):
            return None, self._follow(file, end)
        if is_key:
            return None if self._is_nested else ("object key", False)
        if facts.errors and file is not self._home and Vague.OTHER in meanings:
            return "parse error", False
        reason = self._doubt(file, meanings, qualified=facts.members.get(end, start) < start)
        return (reason, False) if reason else None

    def _import_at(self, file: File, at: int) -> bool:
        return any(
            one.start <= at < one.end and (one.alias or one.name) for one in file.facts.imports
        )

    def _judge_import(self, file: File, at: int, word: str) -> tuple[str | None, bool] | None:
        verdict: tuple[str | None, bool] | None = None
        for statement in file.facts.imports:
            if statement.start <= at < statement.end and statement.name == word:
                meanings = self._names.imported(file, statement)
                if self._is_it(meanings):
                    # In Python and Rust, what a file imports can be imported from it.
                    passes_on = statement.exported or bool(file.language.separator)
                    self._also(statement.alias or word, None if passes_on else file.path)
                    return None, True
                if Vague.UNKNOWN in meanings and not self._is_member:
                    verdict = "unresolved import", False
        return verdict

    def _follow(self, file: File, end: int) -> bool:
        """Look for the name that a mention gives the symbol, if any. True if it only exports."""
        for name, bindings in file.facts.exports.items():
            if any(binding.value and binding.value[1] == end for binding in bindings):
                self._also(name, None)
                return True
        if self._definition.kind in FUNCTIONS | CONTAINERS and file.code[end : end + 1] in b"\r\n;":
            number = file.scope_at(end - 1)
            for name, bindings in file.facts.scopes[number].names.items():
                for binding in bindings:
                    defined = (
                        file.facts.definitions[binding.definition]
                        if binding.definition >= 0
                        else binding
                    )
                    if defined.value and defined.value[1] == end and name.isidentifier():
                        self._also(name, None if binding.definition >= 0 else file.path)
        return False

    def _is_it(self, meanings: Meanings) -> bool:
        if self._symbol in meanings:
            return True
        # A header's declaration and the definition that it announces are one symbol.
        others = (self._project.definition(one) for one in meanings if isinstance(one, Symbol))
        return "private" not in self._definition.marks and any(
            "prototype" in other.marks and other.qualified == self._definition.qualified
            for other in others
        )

    def _doubt(self, file: File, meanings: Meanings, *, qualified: bool) -> str | None:
        if self._is_nested and not qualified:
            return None
        if Vague.UNKNOWN in meanings:
            return (
                "unknown receiver" if qualified else None if self._is_member else "unresolved name"
            )
        if not meanings:
            near = file is self._home or file.language.implicit_self
            return "unresolved name" if near or not self._is_member else None
        others = (one for one in meanings if isinstance(one, Symbol))
        return (
            "dynamic dispatch" if self._is_member and any(map(self._may_stand_in, others)) else None
        )

    def _may_stand_in(self, member: Symbol) -> bool:
        """Whether a call of another type's member can end up in this one."""
        project, names = self._project, self._names
        if project.definition(member).kind not in ("method", "field"):
            return False
        theirs, ancestors = _holders(project, names, member), _holders(project, names, self._symbol)
        if not theirs or not ancestors:
            return True
        for holder in theirs:
            definition, file = project.definition(holder), project.file_of(holder)
            head = file.source[
                definition.start : max([definition.at, *(b[1] for b in definition.bases)])
            ]
            if definition.kind != "class" or _STRUCTURAL.search(head):
                return True
        for ancestor in ancestors:
            ancestors += [
                one
                for one in names.bases(ancestor)
                if isinstance(one, Symbol) and one not in ancestors
            ]
        return not set(theirs).isdisjoint(ancestors)
