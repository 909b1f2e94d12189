"""The reply of ``memo_impact``. It may overcount with a label, but never undercounts silently."""

from memo_plugin.code import diff, extract
from memo_plugin.code.resolve.analysis import Analysis
from memo_plugin.code.resolve.reach import Found, Reach, Walk
from memo_plugin.code.worktree.tree import Tree
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall import code_history, note_views, replies, worktree
from memo_plugin.recall.context import Context
from memo_plugin.recall.origins import Origins, of_commit, of_line
from memo_plugin.tools.impact import changes, risk, subjects, suites
from memo_plugin.tools.impact.arguments import LIMIT, Impact
from memo_plugin.tools.impact.subjects import Subject

_HISTORY = 5
#: The lists that ``offset`` moves through. The others say what the reply is about.
_PAGED = ("callers", "possible", "implementations", "callees", "tests", "testGroups", "reexports")
_LISTS = ("summary", "definitions", *_PAGED, "files", "notes")
#: How much of the room each list deserves when not all fit.
_SHARES = {"summary": 6, "callers": 4} | dict.fromkeys(("possible", "implementations", "tests"), 3)
_SHARES |= dict.fromkeys(("definitions", "testGroups", "history"), 2)
_CUT = "Lists were cut to fit; `counts` has their full lengths. Raise `limit` or `offset`"


def answer(context: Context, arguments: Impact) -> Json:
    origins = _origins(context, arguments)
    if origins and arguments.commit:
        return _only_origins(context, origins)
    try:
        tree, subject = _subject(context, arguments)
    except MemoError:
        if origins is None:
            raise
        return _only_origins(context, origins)  # a file that is not indexed has origins too
    return _reply(context, arguments, tree, subject, origins)


def whole_lists(context: Context, arguments: Impact) -> Json:
    """The reply's lists of places and files, uncut, for a reader who pages through them."""
    tree, subject = _subject(context, arguments)
    with extract.collector_paused():
        reply = _of_code(context, arguments, tree, subject)
    return {name: reply.get(name, []) for name in _LISTS if name != "notes"}


def _of_code(context: Context, arguments: Impact, tree: Tree, subject: Subject) -> Json:
    analysis = Analysis.of(tree)
    walk = Walk(tree, context.caller.cancelled)
    reach = walk.reach(subject.nodes, arguments.depth, subject.uses)
    reply: Json = {"summary": subject.summary} if subject.summary else {}
    reply["definitions"] = subject.definitions
    for name in ("callers", "possible", "tests"):
        reply[name] = [_place(analysis, found) for found in getattr(reach, name)]
    reply["implementations"] = subject.implementations
    if reach.tests:
        reply |= {
            "testCounts": suites.counts(reach.tests),
            "testGroups": suites.groups(reach.tests),
        }
    if reach.reexports:
        reply["reexports"] = [_place(analysis, found) for found in reach.reexports]
    reply |= {"callees": subject.callees} | subject.more
    reply["risk"] = _risk(tree, subject, reach)
    reply["hedges"] = _hedges(tree, subject, reach)
    return reply


@extract.collector_paused()
def _reply(
    context: Context, arguments: Impact, tree: Tree, subject: Subject, origins: Origins | None
) -> Json:
    reply = _of_code(context, arguments, tree, subject)
    if origins:
        reply["origins"] = origins.found
        reply["hedges"] = origins.hedges + reply["hedges"]
    reply["notes"] = code_history.notes(context, subject.names, subject.paths)
    reply["counts"] = {name: len(reply[name]) for name in _LISTS if name in reply}
    for name in reply["counts"]:
        start = arguments.offset if name in _PAGED else 0
        reply[name] = reply[name][start : start + arguments.limit]
    sessions = min(arguments.limit, max(_HISTORY, arguments.limit // 4))
    reply |= code_history.history(context, subject.names, subject.paths, sessions, subject.sources)
    worktree.admit(reply, tree)
    _shrink(reply, replies.DEFAULT_CHARS if arguments.limit <= LIMIT else None)
    note_views.count_uses(context, reply["notes"])
    return reply


def _origins(context: Context, arguments: Impact) -> Origins | None:
    if arguments.line is None and not arguments.commit:
        return None
    if arguments.symbol or arguments.diff or (arguments.commit and arguments.line is not None):
        raise MemoError("memo_impact takes one of `symbol`, `diff`, `line` and `commit`.")
    worktree.check_allowed(context)
    if arguments.line is None:
        origins = of_commit(context, (arguments.commit or "").strip())
    elif path := worktree.path(context, arguments.path):
        origins = of_line(context, path, arguments.line)
    else:
        raise MemoError("memo_impact: `line` needs the `path` of a file.")
    if origins.hedges:
        origins.found[0]["hedges"] = origins.hedges
    return origins


def _only_origins(context: Context, origins: Origins) -> Json:
    """Every list that a reply always has is there, and empty."""
    names = "definitions", "callers", "possible", "implementations", "tests", "callees"
    reply: Json = {name: [] for name in names}
    reply["notes"] = code_history.notes(context, [], origins.paths)
    reply["counts"] = {name: len(items) for name, items in reply.items()}
    hedges = [*origins.hedges, "Callers were not looked for. Pass `diff` or `symbol` for those"]
    reply |= {"origins": origins.found, "history": [], "risk": "unknown", "hedges": hedges}
    with context.history.archive.reading() as reader:
        replies.admit(reply, context, reader, reader.end())
    _shrink(reply, replies.DEFAULT_CHARS)
    return reply


def _subject(context: Context, arguments: Impact) -> tuple[Tree, Subject]:
    """Arguments are checked first, so that a mistake does not wait for the index."""
    name, revision = worktree.symbol(arguments.symbol), (arguments.diff or "").strip()
    if name and revision:
        raise MemoError("memo_impact takes either `symbol` or `diff`, not both.")
    name, given = worktree.located(context, name, arguments.path)
    path = worktree.path(context, given, existing=not revision)
    if revision:
        ends = diff.parse(context.root, revision)
        tree = worktree.tree(context)
        found = diff.changes(tree, ends, context.plugins.languages, path)
        return tree, changes.subject(tree, Analysis.of(tree), found)
    if name:
        tree = worktree.tree(context)
        return tree, subjects.symbol(tree, Analysis.of(tree), name, path)
    if path:
        tree = worktree.tree(context)
        if arguments.line and (
            enclosing := subjects.at_line(tree, Analysis.of(tree), path, arguments.line)
        ):
            return tree, enclosing
        return tree, subjects.file(tree, Analysis.of(tree), path)
    raise MemoError(
        'memo_impact needs a `symbol`, a `path` within the project, or a `diff` such as "HEAD".'
    )


def _place(analysis: Analysis, found: Found) -> Json:
    use = found.use
    owner = analysis.definition(use.owner).qualified if use.owner else None
    where = analysis.tree.place(use.path, use.line)
    place = {"path": use.path, **where, "symbol": owner, "depth": found.depth}
    return place | ({"reason": use.reason} if use.reason else {})


def _risk(tree: Tree, subject: Subject, reach: Reach) -> str:
    direct = (found.use for found in (*reach.callers, *reach.possible) if found.depth == 1)
    users = risk.count(direct) + len(subject.implementations)
    return risk.level(users, seen=subject.known and not subject.blind and not tree.indexing)


def _hedges(tree: Tree, subject: Subject, reach: Reach) -> list[str]:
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
            "The search for tests stopped early (a larger `depth` lets it go on), so tests "
            f"beyond depth {reach.tests_cut_at} may be missing. Run the whole suite"
        )
    elif reach.doubtful_tests_cut:
        hedges.append(
            "Every test that reaches it through callers is counted. More may reach it through "
            "possible users (a larger `depth` finds more)"
        )
    return hedges


def _shrink(reply: Json, chars: int | None) -> None:
    """Notes keep their room first. The other lists give way in proportion."""
    if replies.fits(reply, chars):
        return
    replies.warn(reply, _CUT)
    lists = [name for name in (*_LISTS, "history") if name in reply and name != "notes"]
    _trim(reply, chars, lists, keep=3)
    for hit in (hit for origin in reply.get("origins", ()) for hit in origin["sessions"][:0:-1]):
        if not replies.fits(reply, chars):
            hit.pop("events", None)
    for note in reversed(reply["notes"]):
        if not replies.fits(reply, chars):
            note_views.brief(note)
    _trim(reply, chars, lists, keep=1)
    _trim(reply, chars, ["notes"], keep=1)
    _trim(reply, chars, [*lists, "notes"], keep=0)


def _trim(reply: Json, chars: int | None, lists: list[str], keep: int) -> None:
    while not replies.fits(reply, chars):
        longer = [name for name in lists if len(reply[name]) > keep]
        if not longer:
            return
        reply[max(longer, key=lambda name: len(reply[name]) / _SHARES.get(name, 1))].pop()
