"""What ``memo_impact`` is asked about: a symbol or a file. A diff is in ``changes``."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memo_plugin.code import extract
from memo_plugin.code.checkout import last_name, near_names
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.meanings import Symbol
from memo_plugin.code.resolve.mentions import Use
from memo_plugin.code.resolve.occurrences import is_document, stem_of
from memo_plugin.code.resolve.reach import Node
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Argument, Invalid, Notice
from memo_plugin.impact.results import ChangedFile, FileRisk, Place
from memo_plugin.text.unicode import from_utf8

_NAMED, _MOST_HEDGED, _MOST_MEMBERS = 5, 20, 500


@dataclass
class Subject:
    """The code whose users are sought, and what the reply says of that code itself."""

    nodes: list[Node] = field(default_factory=list)
    #: If the nodes are files, the symbols in them.
    members: list[Symbol] = field(default_factory=list)
    #: Uses that no node leads to, such as those of a removed symbol.
    uses: list[Use] = field(default_factory=list)
    definitions: list[Place] = field(default_factory=list)
    callees: list[Place] = field(default_factory=list)
    hedges: list[str | Notice] = field(default_factory=list)
    #: What sessions and notes would call it, and the files that it lies in.
    names: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    #: It is a file or a folder, and ``names`` has its path.
    whole: bool = False
    #: By path, the text of its definitions, by which the sessions that wrote it are found.
    sources: dict[str, str] = field(default_factory=dict)
    #: Whether it was found, so that finding no user means something.
    known: bool = True
    #: Some of its users are likely to be hidden from Memo.
    blind: bool = False
    #: What implements it, and what it implements.
    implementations: list[Place] = field(default_factory=list)
    #: For a diff of several files: each with its own risk, the riskiest first.
    summary: list[FileRisk] | None = None
    files: list[ChangedFile] | None = None
    ambiguous: bool = False
    #: What an unknown name may have meant.
    suggestions: list[str] | None = None


def some(items: Sequence[str]) -> str:
    rest = len(items) - _NAMED
    return ", ".join(items[:_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def place(analysis: Analysis, symbol: Symbol, **more: object) -> Place:
    definition = analysis.definition(symbol)
    where = analysis.tree.place(symbol.path, definition.line)
    return Place.at(symbol.path, where, definition.qualified, **more)


def _defined(analysis: Analysis, symbol: Symbol) -> Place:
    definition = analysis.definition(symbol)
    return place(analysis, symbol, kind=definition.kind, complexity=definition.complexity)


@extract.collector_paused()
def of_symbols(analysis: Analysis, symbols: list[Symbol]) -> Subject:
    callees = dict.fromkeys(callee for one in symbols for callee in analysis.callees(one))
    hedges = dict.fromkeys(hedge for one in symbols for hedge in analysis.hedges(one))
    blind = [hedge for hedge in hedges if hedge.blind]
    return Subject(
        nodes=list(symbols),
        definitions=[_defined(analysis, one) for one in symbols],
        callees=[place(analysis, one) for one in callees],
        hedges=[hedge.text for hedge in list(dict.fromkeys([*blind, *hedges]))[:_NAMED]],
        blind=bool(blind),
        implementations=_implementations(analysis, symbols),
        names=list(dict.fromkeys(analysis.definition(one).qualified for one in symbols)),
        paths=list(dict.fromkeys(one.path for one in symbols)),
    )


def _implementations(analysis: Analysis, symbols: list[Symbol]) -> list[Place]:
    relatives = [relative for one in symbols for relative in analysis.relatives(one)]
    relatives.sort(key=lambda one: (one.reason is not None, one.relation != "base", one.symbol))
    places: dict[Symbol, Place] = {}
    for one, relation, reason in relatives:
        places.setdefault(one, place(analysis, one, relation=relation, reason=reason))
    return list(places.values())


def skipped_users(tree: Tree, names: Iterable[str]) -> list[str]:
    """The generated and oversized files that hold one of the names."""
    words = list(dict.fromkeys(map(last_name, names)))[:_MOST_HEDGED]
    return sorted({path for word in words for path in tree.skipped_mentioning(word)})


def hedge_skipped(subject: Subject, paths: list[str]) -> None:
    if paths:
        subject.hedges.append(f"Files that were skipped mention it too: {some(paths)}")
        subject.blind = True


def symbol(tree: Tree, analysis: Analysis, name: str, path: str | None) -> Subject:
    subject = of_symbols(analysis, analysis.find(name, path))
    distinct = {(one.path, one.symbol) for one in subject.definitions}
    if len(distinct) > 1:
        subject.ambiguous = True
        said = f"{name} has {len(distinct)} definitions, and this is the impact of them all."
        mend = "Narrow it with ", Argument("path"), " or a qualified name"
        subject.hedges.insert(0, Notice(said, hint=mend))
    subject.sources = _sources(tree, analysis, analysis.find(name, path))
    if not distinct:
        subject = _unknown(tree, analysis, name, path)
    hedge_skipped(subject, skipped_users(tree, [name]))
    return subject


def at_line(tree: Tree, analysis: Analysis, path: str, line: int) -> Subject | None:
    """The innermost symbol that a line lies in."""
    if path not in tree.entries:
        return None
    line = tree.source_line(path, line)
    spans = {one: analysis.definition(one) for one in analysis.symbols(path)}
    around = [one for one, found in spans.items() if found.first_line <= line <= found.last_line]
    if not around:
        return None
    inner = max(around, key=lambda one: spans[one].start)
    subject = of_symbols(analysis, [inner])
    subject.sources = _sources(tree, analysis, [inner])
    hedge_skipped(subject, skipped_users(tree, subject.names))
    return subject


def _sources(tree: Tree, analysis: Analysis, symbols: list[Symbol]) -> dict[str, str]:
    found: dict[str, str] = {}
    for one in symbols[:_MOST_HEDGED]:
        definition = analysis.definition(one)
        text = from_utf8(tree.source(one.path)[definition.start : definition.end])
        found[one.path] = f"{found.get(one.path, '')}\n{text}"
    return found


def _unknown(tree: Tree, analysis: Analysis, name: str, path: str | None) -> Subject:
    word = last_name(name)
    where = f" in {path}" if path else ""
    hedges: list[str | Notice] = [
        f"No definition of {name} was found{where}, so its users are unknown"
    ]
    others = analysis.find(word) if word else []
    if others:
        hedges.append(f"{word} is defined in {some(sorted({one.path for one in others}))}")
    elif word and (mentions := sorted(tree.mentioning(word))):
        hedges.append(f"The word {word} occurs in {some(mentions)}")
    near = [analysis.definition(one).qualified for one in others] + near_names(tree, name)
    suggestions = [one for one in dict.fromkeys(near) if one != name][:_NAMED]
    return Subject(hedges=hedges, names=[name], known=False, suggestions=suggestions)


def file(tree: Tree, analysis: Analysis, path: str) -> Subject:
    """A file's callers import it or use its symbols. Its callees are what it imports."""
    paths = sorted(one for one in tree.paths if f"{one}/".startswith(f"{path}/"))
    if not paths and not tree.indexing:
        raise Invalid(
            f"{path} is ignored, binary, generated or too large, so it is not indexed.",
            culprit=path,
            hint="Name a source file.",
        )
    subject = Subject(nodes=list(paths), names=[path], paths=paths, whole=True, known=bool(paths))
    imported = {target for one in paths for target, _ in analysis.imports(one)} - set(paths)
    subject.callees = [Place(path=one, line=1, symbol=None) for one in sorted(imported)]
    symbols = [one for each in paths for one in analysis.symbols(each)]
    tops = [one for one in symbols if "." not in analysis.definition(one).qualified]
    subject.definitions = [_defined(analysis, one) for one in tops]
    inside = set(paths)
    for use in (use for one in paths[:_MOST_HEDGED] for use in analysis.importers(one)):
        if use.path not in inside:
            subject.uses.append(use._replace(owner=None, importing=False))
    if len(paths) > _MOST_HEDGED:
        said = f"Mere mentions were sought for the first {_MOST_HEDGED} files only."
        subject.hedges.append(Notice(said, hint=("Narrow ", Argument("path"))))
    if unread := [one for one in paths if not tree.language(one) and not is_document(one)]:
        subject.hedges.append(f"Memo has no grammar for {some(unread)}, so users may be missing")
        subject.blind = True
    hedge_skipped(subject, skipped_users(tree, map(stem_of, paths)))
    subject.members = symbols[:_MOST_MEMBERS]
    if len(symbols) > _MOST_MEMBERS:
        said = f"The users of only {_MOST_MEMBERS} of its {len(symbols):,} symbols were sought."
        subject.hedges.append(Notice(said, hint=("Narrow ", Argument("path"))))
    return subject
