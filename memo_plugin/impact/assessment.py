"""Answers a question about a symbol, a file, a diff, a line or a commit."""

from dataclasses import dataclass
from typing import cast

from memo_plugin.actions import origins
from memo_plugin.actions.origins import Origin
from memo_plugin.code import diff, extract
from memo_plugin.code.checkout import Checkout, caveats_of, symbol_name
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.reach import Found, Reach, Walk
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.context import Context
from memo_plugin.errors import Argument, Invalid, MemoError, NotFound, Notice
from memo_plugin.impact import changes, history, subjects
from memo_plugin.impact.results import (
    Impact,
    Place,
    Risk,
    TestCounts,
    TestGroup,
    count_users,
    risk_of,
)
from memo_plugin.impact.subjects import Subject
from memo_plugin.notes.applying import Target, applying_to
from memo_plugin.notes.views import NoteView

#: The tests of more files than this are summed up by folder.
_MOST_TEST_FILES = 12


@dataclass(frozen=True)
class Request:
    """What is asked about, as a caller spells it."""

    symbol: str | None = None
    path: str | None = None
    diff: str | None = None
    line: int | None = None
    commit: str | None = None
    #: How many levels of callers to follow.
    depth: int = 1


def assess(context: Context, request: Request, sessions: int) -> Impact:
    """The code's users, with its notes, its origins and up to so many past sessions."""
    origin, paths = _origin(context, request)
    if origin and request.commit:
        return _only_origin(context, origin, paths)
    try:
        tree, subject = _subject(context.checkout, request)
    except MemoError as error:
        if origin is None:
            if isinstance(error, NotFound) and (story := _only_story(context, request, sessions)):
                return story
            raise
        return _only_origin(context, origin, paths)  # a file that is not indexed has origins too
    with extract.collector_paused():
        impact = _of_code(context.checkout, tree, subject, request.depth)
        if origin:
            impact.origins, impact.hedges = [origin], [*origin.hedges, *impact.hedges]
        _add_notes(context, impact, _target(subject))
        impact.history, impact.more_editors, caveats = history.of(context, subject, sessions)
    impact.absorb(caveats)
    return impact


def of_code(checkout: Checkout, request: Request) -> Impact:
    """The code's users alone, with no notes and no sessions."""
    tree, subject = _subject(checkout, request)
    with extract.collector_paused():
        return _of_code(checkout, tree, subject, request.depth)


def around_line(context: Context, path: str, line: int) -> tuple[Place | None, list[NoteView]]:
    """The symbol that a line lies in, and the notes that ``assess`` gives for the line."""
    try:
        subject = _subject(context.checkout, Request(path=path, line=line))[1]
    except Invalid:  # the file is not indexed
        return None, []
    notes = context.notes.shown(applying_to(context.notes, _target(subject)))
    return None if subject.whole else subject.definitions[0], notes


def of_line(context: Context, path: str, line: int) -> Impact:
    """A line's origin and notes, without its users. Only notes need the index of the code."""
    origin, _ = _origin(context, Request(path=path, line=line))
    impact = _only_origin(context, cast(Origin, origin), [])
    impact.notes = around_line(context, path, line)[1] if context.notes.current() else []
    return impact


def _target(subject: Subject) -> Target:
    return Target(subject.paths, () if subject.whole else subject.names, subject.whole)


def _of_code(checkout: Checkout, tree: Tree, subject: Subject, depth: int) -> Impact:
    analysis = Analysis.of(tree)
    walk = Walk(tree, checkout.view.caller.cancelled)
    reach = walk.reach(subject.nodes, depth, subject.uses, subject.members)

    def places(uses: list[Found]) -> list[Place]:
        return [_place(analysis, found) for found in uses]

    impact = Impact(
        summary=subject.summary,
        definitions=subject.definitions,
        callers=places(reach.callers),
        possible=places(reach.possible),
        tests=places(reach.tests),
        implementations=subject.implementations,
        test_counts=TestCounts(*_sure_and_possible(reach.tests)) if reach.tests else None,
        test_groups=_test_groups(reach.tests) or None,
        reexports=places(reach.reexports) or None,
        callees=subject.callees,
        files=subject.files,
        ambiguous=subject.ambiguous,
        suggestions=subject.suggestions,
        risk=_risk(tree, subject, reach),
        hedges=_hedges(tree, subject, reach),
        notes=[],
        counts={},
        history=[],
    )
    impact.counts = {name: len(items) for name, items in impact.lists().items()}
    impact.absorb(caveats_of(tree))
    return impact


def _add_notes(context: Context, impact: Impact, target: Target) -> None:
    impact.notes = context.notes.shown(applying_to(context.notes, target))
    impact.counts = {name: len(items) for name, items in impact.lists().items()}


def _origin(context: Context, request: Request) -> tuple[Origin | None, list[str]]:
    """The origin of the line or the commit, if one is asked about, and the commit's files."""
    if request.line is None and not request.commit:
        return None, []
    if request.symbol or request.diff or (request.commit and request.line is not None):
        raise Invalid(
            "Give only one of ", Argument("symbol"), ", ", Argument("diff"), ", ", Argument("line"),
            " and ", Argument("commit"), ".",
        )  # fmt: skip
    context.checkout.refuse_if_excluded()
    if request.line is None:
        return origins.of_commit(context.sessions, (request.commit or "").strip())
    if path := context.checkout.path(request.path):
        return origins.of_line(context.sessions, path, request.line), []
    raise Invalid(Argument("line"), " needs the ", Argument("path"), " of a file.")


def _only_origin(context: Context, origin: Origin, paths: list[str]) -> Impact:
    mend = "Give ", Argument("diff"), " or ", Argument("symbol"), " for those"
    impact = Impact(
        definitions=[], callers=[], possible=[], tests=[], implementations=[], callees=[],
        risk="unknown",
        hedges=[*origin.hedges, Notice("Callers were not looked for.", hint=mend)],
        origins=[origin], notes=[], counts={}, history=[],
    )  # fmt: skip
    _add_notes(context, impact, Target(paths))
    with context.history.archive.reading() as reader:
        impact.absorb(context.caveats(reader))
    return impact


def _only_story(context: Context, request: Request, sessions: int) -> Impact | None:
    """A file that is gone has no users, but sessions may have written it."""
    path = context.checkout.path(request.path, existing=False)
    if request.symbol or request.diff or not path:
        return None
    found, more, caveats = history.of(context, Subject(paths=[path], whole=True), sessions)
    impact = Impact(
        definitions=[], callers=[], possible=[], tests=[], implementations=[], callees=[],
        risk="unknown", hedges=[f"{path} is not in the working tree"],
        notes=[], counts={}, history=found, more_editors=more,
    )  # fmt: skip
    _add_notes(context, impact, Target([path]))
    impact.absorb(caveats)
    return impact if found else None


def _subject(checkout: Checkout, request: Request) -> tuple[Tree, Subject]:
    """Arguments are checked first, so that a mistake does not wait for the index."""
    name, revision = symbol_name(request.symbol), (request.diff or "").strip()
    if name and revision:
        raise Invalid("Give either ", Argument("symbol"), " or ", Argument("diff"), ", not both.")
    name, given = checkout.located(name, request.path)
    path = checkout.path(given, existing=not revision)
    if revision:
        ends = diff.parse(checkout.root, revision)
        tree = checkout.tree()
        found = diff.changes(tree, ends, checkout.languages(), path)
        return tree, changes.subject(tree, Analysis.of(tree), found)
    if name:
        tree = checkout.tree()
        return tree, subjects.symbol(tree, Analysis.of(tree), name, path)
    if path:
        tree = checkout.tree()
        enclosing = request.line and subjects.at_line(tree, Analysis.of(tree), path, request.line)
        subject = enclosing or subjects.file(tree, Analysis.of(tree), path)
        if request.line:
            subject.members = []  # a line that lies in no symbol changes none of them
        return tree, subject
    raise Invalid(
        "Give a ", Argument("symbol"), ", a ", Argument("path"), " within the project, or a ",
        Argument("diff"), ' such as "HEAD".',
    )  # fmt: skip


def _place(analysis: Analysis, found: Found) -> Place:
    use = found.use
    owner = analysis.definition(use.owner).qualified if use.owner else None
    where = analysis.tree.place(use.path, use.line)
    return Place.at(use.path, where, owner, depth=found.depth, reason=use.reason)


def _sure_and_possible(tests: list[Found]) -> tuple[int, int]:
    possible = sum(test.use.reason is not None for test in tests)
    return len(tests) - possible, possible


def _test_groups(tests: list[Found]) -> list[TestGroup]:
    """In the order of their nearest tests. Go's tests are run by package."""
    paths = {test.use.path for test in tests}
    folders = {path.rpartition("/")[0] for path in paths}
    by_folder = len(paths) > _MOST_TEST_FILES and len(folders) > 1
    grouped: dict[str, list[Found]] = {}
    for test in tests:
        path = test.use.path
        if by_folder or path.endswith(".go"):
            path = f"{path.rpartition('/')[0] or '.'}/"
        grouped.setdefault(path, []).append(test)
    return [
        TestGroup(path, *_sure_and_possible(found), found[0].depth)
        for path, found in grouped.items()
    ]


def _risk(tree: Tree, subject: Subject, reach: Reach) -> Risk:
    direct = (found.use for found in (*reach.callers, *reach.possible) if found.depth == 1)
    users = count_users(direct) + len(subject.implementations)
    return risk_of(users, seen=subject.known and not subject.blind and not tree.indexing)


def _hedges(tree: Tree, subject: Subject, reach: Reach) -> list[str | Notice]:
    hedges = list(subject.hedges)
    if progress := tree.indexing:
        hedges.insert(
            0,
            f"Only {progress[0]} of {progress[1]} files are indexed, so any list may be short. "
            "Ask again soon",
        )
    if subject.known and not reach.callers:
        hedges.append(
            "No caller was resolved. Names built at run time, frameworks, ignored files and "
            "other projects cannot be seen"
        )
    if reach.tests_cut_at:
        hedges.append(
            Notice(
                "The search for tests stopped early (a larger ",
                Argument("depth"),
                f" lets it go on), so tests beyond depth {reach.tests_cut_at} may be missing.",
                hint="Run the whole suite",
            )
        )
    elif reach.doubtful_tests_cut:
        hedges.append(
            Notice(
                "Every test that reaches it through callers is counted. More may reach it through "
                "possible users (a larger ",
                Argument("depth"),
                " finds more)",
            )
        )
    return hedges
