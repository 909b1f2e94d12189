"""Whether a use of one type's member can end up, at run time, in another type's."""

import re
from functools import cache

from memo_plugin.code.extract import PARAMETER
from memo_plugin.code.facts import Binding, Span
from memo_plugin.code.resolve.kinship import Kinship
from memo_plugin.code.resolve.meanings import File, Symbol
from memo_plugin.code.resolve.occurrences import occurrences
from memo_plugin.code.resolve.project import Project

#: Here classes can be put together at run time, and a declared type does not bind a value.
_DYNAMIC = frozenset({"python", "javascript", "ruby"})
#: Here a class can inherit methods from two others.
_MULTIPLE = frozenset({"python", "c", "ruby", "php", "javascript"})
_ABSTRACT = re.compile(rb"Protocol|ABC|abstract")
_CONSTRUCTED = re.compile(rb"\(|<[^()\n]*>\(|\.new\b")
_COMBINED = re.compile(rb"(?:\btype|new_class|Object\.assign|[mM]ixins?)\s*\(|__bases__")


class Dispatch:
    """Judges uses that were resolved to a namesake of the member asked about."""

    def __init__(self, project: Project, kinship: Kinship) -> None:
        self._project, self._kinship = project, kinship
        self._stands_alone = cache(self._is_only_constructed)

    def doubt(self, member: Symbol, namesake: Symbol, file: File, receiver: Span) -> str | None:
        """Why a use of ``namesake`` may reach ``member``; ``None`` if it surely does not."""
        if self._project.definition(namesake).kind not in ("method", "field"):
            return None
        ours, theirs = self._kinship.holders(member), self._kinship.holders(namesake)
        word = file.text(receiver).rstrip(".:->?! \t\r\n").partition("(")[0]
        if word in file.language.supers:
            return self._after_super(ours, file, receiver[0])
        if not ours or not theirs or any(map(self._is_abstract, theirs)):
            return "dynamic dispatch"
        for own in ours:
            for other in theirs:
                if other in self._kinship.with_bases(own):
                    return "dynamic dispatch"
                if own in self._kinship.with_bases(other):
                    continue  # the namesake overrides it
                if self._are_combined(own, other):
                    return "mixin"
                if file.family not in _DYNAMIC:
                    continue
                if word in ("", *file.language.selves):
                    if self._may_be_combined(own, other):
                        return "mixin"
                elif self._is_passed_in(file, word, receiver[0]) and self._quacks(own, other):
                    return "duck typing"
        return None

    def _is_abstract(self, holder: Symbol) -> bool:
        definition, file = self._project.definition(holder), self._project.file_of(holder)
        head_end = max([definition.at, *(end for _, end in definition.bases)])
        abstract = _ABSTRACT.search(file.code, definition.start, head_end)
        return definition.kind != "class" or abstract is not None

    def _after_super(self, ours: list[Symbol], file: File, at: int) -> str | None:
        """With several bases, ``super`` leads to whichever comes next in the instance's class."""
        method = file.owner_at(at)
        for caller in self._kinship.holders(method) if method else ():
            for own in ours:
                related = caller in self._kinship.with_bases(own)
                related |= own in self._kinship.with_bases(caller)
                if not related and self._are_combined(own, caller):
                    return "mixin"
        return None

    def _are_combined(self, own: Symbol, other: Symbol) -> bool:
        """Whether some class of the project inherits from both."""
        if self._project.file_of(own).family not in _MULTIPLE:
            return False
        # Either's heirs tell, so those of the one that fewer files inherit from are sought.
        rare, common = sorted((own, other), key=self._inheriting_files)
        heirs = self._kinship.descendants(rare)
        return any(common in self._kinship.with_bases(heir) for heir in heirs)

    def _inheriting_files(self, holder: Symbol) -> int:
        return len(self._project.tree.relaying(self._project.definition(holder).name))

    def _may_be_combined(self, own: Symbol, other: Symbol) -> bool:
        """Two kinds of one base are alternatives. A class that nobody constructs may be a mixin."""
        kin = not set(self._kinship.with_bases(own)).isdisjoint(self._kinship.with_bases(other))
        return not kin and not self._stands_alone(own)

    def _is_only_constructed(self, holder: Symbol) -> bool:
        """Whether it or an heir is constructed, and neither is handed to what builds classes."""
        constructed = False
        for one in (holder, *self._kinship.descendants(holder)):
            name = self._project.definition(one).name
            for path in filter(self._project.tree.language, self._project.tree.mentioning(name)):
                source = self._project.source(path)
                for start, end, _ in occurrences(source, name):
                    before = source[max(0, start - 200) : start].rpartition(b"\n")[2]
                    if _CONSTRUCTED.match(source, end):
                        constructed |= not before.endswith(b"class ")
                    elif _COMBINED.search(before):
                        return False
        return constructed

    def _quacks(self, own: Symbol, other: Symbol) -> bool:
        """Whether one type offers all that another does, or nothing else, as a fake would."""
        ours, theirs = (
            {name for name in self._kinship.methods(one) if not name.startswith(("_", "#"))}
            for one in (own, other)
        )
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)

    def _is_passed_in(self, file: File, receiver: str, at: int) -> bool:
        """Whether a receiver's type is only declared, so that its value was made elsewhere."""
        root, _, field = receiver.partition(".")
        bindings = _bindings(file, field if root in file.language.selves else receiver, at)
        for binding in bindings:
            if binding.definition < 0:
                if binding.type or binding.element or binding.member == PARAMETER:
                    return True
                continue
            defined = file.facts.definitions[binding.definition]
            given = defined.value and _bindings(file, file.text(defined.value), defined.value[0])
            if defined.type or any(one.member == PARAMETER for one in given or ()):
                return True
        return False


def _bindings(file: File, name: str, at: int) -> list[Binding]:
    scopes, number = file.facts.scopes, file.scope_at(at)
    while number >= 0 and name not in scopes[number].names:
        number = scopes[number].parent
    return scopes[number].names[name] if number >= 0 else []
