"""One symbol's mentions, each judged.

It starts from every place where the symbol's name is written, as a word search would, and sets one
aside only when it surely means something else. So what cannot be resolved is never lost.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memo_plugin.code.extract import inside
from memo_plugin.code.facts import CONTAINERS, FUNCTIONS, Import, Span
from memo_plugin.code.resolve.dispatch import Dispatch
from memo_plugin.code.resolve.kinship import Kinship, Types
from memo_plugin.code.resolve.meanings import File, Meanings, Symbol, Vague
from memo_plugin.code.resolve.names import Names
from memo_plugin.code.resolve.occurrences import (
    Word,
    accessors,
    default_import,
    is_call,
    is_code_in_comment,
    is_code_in_string,
    is_document,
    is_listed,
    is_only_defined,
    occurrences,
    renamed,
    stem_of,
)
from memo_plugin.code.resolve.project import Project


class Resolvers(NamedTuple):
    """These answer what a search asks about one state of a project."""

    project: Project
    names: Names
    kinship: Kinship
    dispatch: Dispatch


class Use(NamedTuple):
    """A line that refers to a symbol, or may do so."""

    path: str
    line: int
    #: The enclosing definition; ``None`` at the top of a file.
    owner: Symbol | None
    #: Why it is only a possible user. ``None`` for a resolved one.
    reason: str | None = None
    importing: bool = False


class _Verdict(NamedTuple):
    """How a mention counts as a use. The fields are those of ``Use``."""

    reason: str | None = None
    importing: bool = False


class UseSearch:
    """Finds one symbol's uses, under its own name and every alias that it is given."""

    def __init__(self, resolvers: Resolvers, symbol: Symbol) -> None:
        self._project, self._names, self._kinship, self._dispatch = resolvers
        self._symbol, self._home = symbol, self._project.file_of(symbol)
        self._definition = self._project.definition(symbol)
        self._is_member = self._definition.kind in ("method", "field")
        #: Python has no way to give an attribute another name; a variable only copies its value.
        self._needs_receiver = self._home.family == "python" and (
            self._definition.kind == "field" or "property" in self._definition.modifiers
        )
        scope = self._home.facts.scopes[self._definition.scope]
        holder = self._home.facts.definitions[scope.definition] if scope.definition >= 0 else None
        self._is_nested = holder is not None and holder.kind in FUNCTIONS
        self._words = [Word(self._definition.name)]
        #: The lines on which it is called, and those on which it is handed on as a value.
        self.calls: set[tuple[str, int]] = set()
        self.values: set[tuple[str, int]] = set()

    def uses(self) -> Iterator[Use]:
        if "default" in self._definition.modifiers:
            self._add(Word("default"))
        if self._home.family == "java":
            self._add_accessors()
        if self._home.family == "csharp" and self._definition.name.endswith("Attribute"):
            self._add(Word(self._definition.name.removesuffix("Attribute"), doubt="attribute"))
        for word in self._words:
            if word.text == "default" and self._home.family == "javascript":
                yield from self._default_importers()
                if self._definition.name != "default":
                    continue
            for path in [word.only] if word.only else self._mentioning(word.text):
                if is_only_defined(self._project.source(path), word.text):
                    continue
                file = self._project.file(path)
                yield from self._in_file(file, word) if file else self._in_text(path, word)

    def _mentioning(self, text: str) -> list[str]:
        return self._project.tree.mentioning(max(re.findall(r"\w+", text) or [text], key=len))

    def _add(self, word: Word) -> None:
        if word.text and word not in self._words and Word(word.text) not in self._words:
            self._words.append(word)

    def _add_accessors(self) -> None:
        holders = self._kinship.holders(self._symbol)
        for name in accessors(self._definition):
            # One that is written out is a symbol of its own, and among this one's callers.
            written = (one for holder in holders for one in self._kinship.member(holder, name))
            if all(self._project.definition(one).kind != "method" for one in written):
                self._add(Word(name, doubt="generated accessor"))

    def _default_importers(self) -> Iterator[Use]:
        """A default export is imported under any name, so every file's imports are looked at."""
        stem = stem_of(self._home.path)
        for path in sorted(self._project.tree.paths):
            language = self._project.tree.language(path)
            kin = language and (language.family or language.name) == self._home.family
            file = self._project.file(path) if kin else None
            if file is None:
                continue
            for statement in file.facts.imports:
                if statement.name not in ("default", None):
                    continue
                meanings = self._names.imported(file, statement)
                if Vague.UNKNOWN in meanings and statement.alias and stem in statement.module:
                    self._add(Word(statement.alias, path, "unresolved import"))
                elif self._means_symbol(meanings):
                    line = file.source.count(b"\n", 0, statement.start) + 1
                    if statement.alias:
                        self._add(Word(statement.alias, None if statement.exported else path))
                        yield Use(path, line, None, None, True)
                    else:
                        yield Use(path, line, file.owner_at(statement.start), "dynamic import")
        for path in self._mentioning(stem):
            source = b"" if self._project.file(path) else self._project.source(path)
            for start, _, _ in occurrences(source, stem):
                if alias := default_import(source, start):
                    self._add(Word(alias, path))

    def _has_module(self, path: str, word: Word) -> bool:
        return word.module is None or path in self._mentioning(word.module)

    def _in_text(self, path: str, word: Word) -> Iterator[Use]:
        """Every mention in a file that is not parsed."""
        if not self._has_module(path, word) or (word.doubt and is_document(path)):
            return
        source = self._project.source(path)
        why = "not parsed" if self._project.tree.language(path) else "no grammar"
        for start, end, line in occurrences(source, word.text):
            yield Use(path, line, None, why)
            if not is_document(path) and (alias := renamed(source, start, end)):
                self._add(Word(alias, path))

    def _in_file(self, file: File, word: Word) -> Iterator[Use]:
        doubts_count = self._has_module(file.path, word)
        for start, end, line in occurrences(file.source, word.text):
            if word.doubt:
                verdict = _Verdict(word.doubt) if self._is_open(file, start, end) else None
            else:
                verdict = self._judge(file, start, end, word.text)
            if verdict is None and file.facts.errors and inside(file.facts.errors, start):
                verdict = _Verdict("parse error")
            if verdict and (doubts_count or verdict.reason is None):
                in_code = verdict.reason in (None, "unknown receiver", "unresolved name")
                if in_code and not verdict.importing:
                    self._note_call_or_value(file, start, end, line)
                yield Use(file.path, line, file.owner_at(start), *verdict)

    def _is_open(self, file: File, start: int, end: int) -> bool:
        """Whether a word in code may mean anything, since nothing that it means is known."""
        if file.code[start:end] != file.source[start:end] or start in file.defined_at:
            return False
        if file.family != self._home.family or inside(file.importing, start):
            return False
        meanings = self._names.referent(file, start, end)
        return not meanings or Vague.UNKNOWN in meanings

    def _note_call_or_value(self, file: File, start: int, end: int, line: int) -> None:
        if self._definition.kind != "class":
            return
        first = file.access(start, end)
        before, after = file.code[max(0, first - 40) : first].rstrip(), file.code[end : end + 1]
        selects = after == b"." or file.code[end : end + 2] == b"::"
        if is_call(file, start, end) or before.endswith(b"raise"):
            self.calls.add((file.path, line))
        elif not selects and before.endswith((b"=", b",", b"(", b"return")):
            self.values.add((file.path, line))

    def _judge(self, file: File, start: int, end: int, word: str) -> _Verdict | None:
        """Why a mention is only possible, and whether it imports; ``None`` if it is no use."""
        facts = file.facts
        if inside(facts.strings, start):
            idle = self._is_nested or inside(file.importing, start)
            is_code = not idle and is_code_in_string(file, start, end)
            return _Verdict("string") if is_code else None
        if inside(facts.comments, start):
            return _Verdict("comment") if is_code_in_comment(file, start) else None
        if (index := file.defined_at.get(start)) is not None:
            again = file.symbol(index) == self._symbol and index != self._symbol.index
            assigned = file.access(start, end) < start and file.symbol(index) != self._symbol
            if assigned and self._is_member and self._inherits(file.symbol(index)):
                return _Verdict("dynamic dispatch")
            if again and facts.definitions[index].kind in ("variable", "field"):
                return _Verdict()  # a later assignment to the symbol
            return None
        if file.family != self._home.family:
            unbound = file.access(start, end) < start or not self._names.referent(file, start, end)
            return _Verdict("another language") if unbound and not self._is_nested else None
        if inside(file.importing, start):
            return self._judge_import(file, start, word)
        if is_listed(facts.labels, start):
            return _Verdict("keyword argument") if self._definition.kind == "field" else None
        if self._needs_receiver and file is not self._home and file.access(start, end) == start:
            return None
        meanings = self._names.referent(file, start, end)
        is_key = is_listed(facts.keys, start)
        if self._means_symbol(meanings) and not (is_key and file.source[end : end + 1] == b":"):
            return _Verdict(importing=self._follow_alias(file, end))
        if is_key:
            return None if self._is_nested else _Verdict("object key")
        if facts.errors and file is not self._home and Vague.OTHER in meanings:
            return _Verdict("parse error")
        reason = self._doubt(file, meanings, (file.access(start, end), start))
        return _Verdict(reason) if reason else None

    def _judge_import(self, file: File, at: int, word: str) -> _Verdict | None:
        verdict: _Verdict | None = None
        for statement in file.facts.imports:
            if statement.start <= at < statement.end and statement.name == word:
                meanings = self._names.imported(file, statement)
                if self._means_symbol(meanings):
                    self._add(_imported_as(statement, file))
                    return _Verdict(importing=True)
                if Vague.UNKNOWN in meanings and not self._is_member:
                    verdict = _Verdict("unresolved import")
                    if statement.alias and statement.alias != word:
                        self._add(Word(statement.alias, file.path, "unresolved import"))
        return verdict

    def _follow_alias(self, file: File, end: int) -> bool:
        """Look for the name that a mention gives the symbol, if any. True if it only exports."""
        for name, bindings in file.facts.exports.items():
            if any(binding.value and binding.value[1] == end for binding in bindings):
                self._add(Word(name))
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
                        only = None if binding.definition >= 0 else file.path
                        self._add(Word(name, only, module=stem_of(file.path)))
        return False

    def _means_symbol(self, meanings: Meanings) -> bool:
        if self._symbol in meanings:
            return True
        # A header's declaration and the definition that it announces are one symbol.
        others = (self._project.definition(one) for one in meanings if isinstance(one, Symbol))
        return "private" not in self._definition.modifiers and any(
            "prototype" in other.modifiers and other.qualified == self._definition.qualified
            for other in others
        )

    def _doubt(self, file: File, meanings: Meanings, receiver: Span) -> str | None:
        qualified = receiver[0] < receiver[1]
        if self._is_nested and not qualified:
            return None
        if qualified and Vague.UNKNOWN in meanings:
            return "unknown receiver"
        if not meanings or Vague.UNKNOWN in meanings:
            # A template and a method of some languages name members without a receiver.
            implicit = file.language.implicit_self or file.language.script is not None
            near = implicit or (file is self._home and not meanings)
            return "unresolved name" if near or not self._is_member else None
        others = sorted(one for one in meanings if isinstance(one, Symbol) and self._is_member)
        doubts = (self._dispatch.doubt(self._symbol, other, file, receiver) for other in others)
        return next(filter(None, doubts), None)

    def _inherits(self, member: Symbol) -> bool:
        """Whether another member's type has this one's among its bases."""
        holders, with_bases = self._kinship.holders, self._kinship.with_bases
        return any(
            own in with_bases(one) for one in holders(member) for own in holders(self._symbol)
        )


class HeirSearch(UseSearch):
    """Finds the types that name one type among their bases, under any of its aliases."""

    def heirs(self) -> Types:
        self._heirs: Types = {}
        for _ in self.uses():
            pass
        self._heirs.pop(self._symbol, None)
        return self._heirs

    def _mentioning(self, text: str) -> list[str]:
        return self._project.tree.relaying(text)

    def _in_text(self, path: str, word: Word) -> Iterator[Use]:
        return iter(())

    def _judge(self, file: File, start: int, end: int, word: str) -> _Verdict | None:
        heirs = self._names.subtype_at(file, start)
        if not heirs and file.source[end : end + 1] in b"(.":
            return None  # most mentions are such, and none of them gives an alias
        verdict = super()._judge(file, start, end, word)
        for heir in sorted(one for one in heirs if isinstance(one, Symbol)) if verdict else ():
            bases = self._names.bases(heir)
            if self._symbol in bases:
                self._heirs[heir] = None
            elif verdict and verdict.reason:
                self._heirs.setdefault(heir, "unresolved base")
        return verdict


def _imported_as(statement: Import, file: File) -> Word:
    alias = statement.alias or statement.name or ""
    if statement.exported:
        return Word(alias)
    # In Python and Rust, what a file imports can be imported from it.
    if file.language.separator:
        return Word(alias, module=stem_of(file.path))
    return Word(alias, file.path)


#: How a class makes an instance of itself.
_OWN_INSTANCE = {
    "python": re.compile(rb"(?<![\w.])(?:cls|type\(self\)|self\.__class__)\("),
    "javascript": re.compile(rb"\bnew\s+this(?:\.constructor)?\("),
    "ruby": re.compile(rb"(?<![\w.:@$])(?:self\.(?:class\.)?)?new\b(?![:?!])"),
    "php": re.compile(rb"\bnew\s+(?:static|self)\b"),
}
#: How a method calls the one that it overrides.
_BARE_SUPER = {
    "javascript": re.compile(rb"\bsuper\s*\("),
    "ruby": re.compile(rb"(?<![\w.:@$])super\b"),
}


def unnamed_uses(resolvers: Resolvers, symbol: Symbol) -> Iterator[Use]:
    project, _, kinship, _ = resolvers
    file, name = project.file_of(symbol), project.definition(symbol).name
    constructs = name in file.language.constructors
    if constructs:
        yield from _constructions(resolvers, symbol)
    if file.family == "ruby" or (constructs and file.family in _BARE_SUPER):
        heirs = (heir for holder in kinship.holders(symbol) for heir in kinship.descendants(holder))
        for override in {one for heir in heirs for one in kinship.member(heir, name)} - {symbol}:
            bases = (b for own in kinship.holders(override) for b in kinship.with_bases(own)[1:])
            following = next((found for b in bases if (found := kinship.member(b, name))), [])
            if symbol in following:
                yield from _within(project, override, _BARE_SUPER[file.family])


def _constructions(resolvers: Resolvers, constructor: Symbol) -> Iterator[Use]:
    """Calls of its class, and of the subclasses that inherit it."""
    project, _, kinship, _ = resolvers
    name = project.definition(constructor).name
    holders = kinship.holders(constructor)
    heirs = (heir for holder in holders for heir in kinship.descendants(holder))
    for holder in [*holders, *(one for one in heirs if constructor in kinship.member(one, name))]:
        search = UseSearch(resolvers, holder)
        for use in search.uses():
            if (use.path, use.line) in search.calls:
                yield use
            elif (use.path, use.line) in search.values and not _inherits(resolvers, use, holder):
                yield use._replace(reason=use.reason or "its class is passed on")
        if pattern := _OWN_INSTANCE.get(project.file_of(holder).family):
            yield from _within(project, holder, pattern)


def _inherits(resolvers: Resolvers, use: Use, holder: Symbol) -> bool:
    return use.owner is not None and holder in resolvers.names.bases(use.owner)


def _within(project: Project, symbol: Symbol, pattern: re.Pattern[bytes]) -> Iterator[Use]:
    file, definition = project.file_of(symbol), project.definition(symbol)
    for found in pattern.finditer(file.code, definition.start, definition.end):
        line = definition.first_line + file.source.count(b"\n", definition.start, found.start())
        yield Use(file.path, line, file.owner_at(found.start()))
