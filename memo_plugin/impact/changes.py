"""A diff as the subject of ``memo_impact``: the symbols that it touches, and their users today."""

from typing import get_args

from msgspec.structs import replace

from memo_plugin.code import extract, scripts
from memo_plugin.code.diff import Change, Changes
from memo_plugin.code.paths import is_test_file
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.meanings import Symbol
from memo_plugin.code.resolve.mentions import Use
from memo_plugin.code.resolve.occurrences import is_document
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import Argument, Notice
from memo_plugin.impact import subjects
from memo_plugin.impact.results import ChangedFile, FileRisk, Place, Risk, count_users, risk_of
from memo_plugin.impact.subjects import Subject, some
from memo_plugin.results import Location

#: What is gone breaks its users for certain, and what is new has none yet.
_ORDER = ("removed", "changed", "added")


class _File:
    """One changed file, with those of its changed symbols that exist today."""

    def __init__(self, tree: Tree, analysis: Analysis, found: Changes, path: str) -> None:
        self.path, self.how, self._analysis = path, found.files[path], analysis
        self.changes = [one for one in found.symbols if one.path == path]
        #: By the name that a change gives them.
        self.today: dict[str, list[Symbol]] = {}
        #: The uses of the symbols that are gone.
        self.orphans: list[Use] = []
        today = analysis.symbols(path) if path in tree.paths else []
        named: dict[str, list[Symbol]] = {}
        for one in today:
            named.setdefault(analysis.definition(one).qualified, []).append(one)
        self.gone_since: list[str] = []
        for name, change in {one.definition.qualified: one for one in self.changes}.items():
            if name in named:
                self.today[name] = named[name]
            elif change.how == "removed":
                source = found.old_sources[path]
                self.orphans += analysis.uses_of_removed(path, found.languages[path], source, name)
            elif moved := analysis.find(name):
                self.today[name] = moved
            else:
                self.gone_since.append(name)
        self.symbols = [one for some in self.today.values() for one in some]
        self.skipped_users = subjects.skipped_users(tree, _names(self.changes))
        beyond = path in found.beyond_symbols and not is_document(path)
        self.unfollowed = beyond or path in found.unread or bool(self.gone_since)

    def dated(self, then: Place) -> Place:
        """A definition of the past, with its place today. Namesakes in other files tell none."""
        now = [subjects.place(self._analysis, one) for one in self.today.get(then.symbol or "", ())]
        if len({one.path for one in now}) != 1:
            return replace(then, gone=then.change != "removed")
        near = min(now, key=lambda one: abs(one.line - then.line))
        if (near.path, near.line) == (then.path, then.line):
            return then
        where = Location(path=near.path, line=near.line, cell=near.cell, symbol=near.symbol)
        return replace(then, now=where)

    def summary(self) -> FileRisk:
        analysis = self._analysis
        uses = [use for one in self.symbols for use in analysis.uses(one)] + self.orphans
        using = {use.path for use in uses if not use.importing}
        # A file that only imports it counts once, as in the reply's own lists.
        uses = [use for use in uses if not use.importing or use.path not in using]
        relatives = {other.symbol for one in self.symbols for other in analysis.relatives(one)}
        users = count_users(uses) + len(relatives)
        blind = any(hedge.blind for one in self.symbols for hedge in analysis.hedges(one))
        seen = not (blind or self.unfollowed or self.skipped_users)
        return FileRisk(self.path, self.how, risk_of(users, seen=seen), len(self.changes), users)


def _names(changes: list[Change]) -> list[str]:
    return list(dict.fromkeys(one.definition.qualified for one in changes))


def _defined(found: Changes, change: Change) -> Place:
    path, definition, how = change
    source = (found.old_sources if how == "removed" else found.new_sources)[path]
    where, kind = scripts.place(source, definition.line), definition.kind
    return Place.at(
        path, where, definition.qualified, kind=kind, complexity=definition.complexity, change=how
    )


@extract.collector_paused()
def subject(tree: Tree, analysis: Analysis, found: Changes) -> Subject:
    files = [_File(tree, analysis, found, path) for path in found.files]
    result = subjects.of_symbols(analysis, [one for file in files for one in file.symbols])
    result.uses = [use for file in files for use in file.orphans]
    result.blind |= any(file.unfollowed for file in files)
    summary = [file.summary() for file in files]
    summary.sort(key=lambda file: (get_args(Risk).index(file.risk), -file.users))
    result.summary = summary if len(summary) > 1 else None
    rank = {file.path: place for place, file in enumerate(summary)}
    ordered = sorted(
        found.symbols,
        key=lambda one: (is_test_file(one.path), _ORDER.index(one.how), rank[one.path]),
    )
    result.definitions = [_defined(found, one) for one in ordered]
    if found.past:
        by_path = {file.path: file for file in files}
        result.definitions = [by_path[one.path].dated(one) for one in result.definitions]
    result.names, result.paths = _names(ordered), list(found.files)
    result.files = [ChangedFile(path, how) for path, how in found.files.items()]
    result.hedges += _hedges(found, [name for file in files for name in file.gone_since])
    subjects.hedge_skipped(result, sorted({path for file in files for path in file.skipped_users}))
    return result


def _hedges(found: Changes, gone_since: list[str]) -> list[str | Notice]:
    hedges: list[str | Notice] = []
    if not found.files:
        ends = "between those commits" if found.past else "from that revision"
        hedges.append(f"No indexed file differs {ends}")
    elif found.past:
        hedges.append("The definitions are those of that range, and their users are today's")
    if gone_since:
        hedges.append(f"These have since been removed or renamed: {some(gone_since)}")
    if beyond := [path for path in found.beyond_symbols if not is_document(path)]:
        said = f"Changes outside any symbol are not followed, in {some(beyond)}."
        hedges.append(Notice(said, hint=("Ask about each by its ", Argument("path"), " alone")))
    if unread := found.unread:
        hedges.append(f"Memo cannot read the code in {some(unread)}, so what uses it is unknown")
    return hedges
