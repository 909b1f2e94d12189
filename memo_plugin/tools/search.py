"""``memo_search`` searches, and adds what is worth its cost for a question that was asked once."""

from collections.abc import Iterator
from typing import Any

from memo_plugin.context import Context
from memo_plugin.errors import Hint, Notice, Wording
from memo_plugin.model import Json
from memo_plugin.notes.log import listed
from memo_plugin.search.combined import Results, add_drift, search
from memo_plugin.search.packing import packed
from memo_plugin.search.question import LINE_CHARS, Question, narrowed
from memo_plugin.search.repository import WritingHit
from memo_plugin.tools.declarations import Search
from memo_plugin.tools.replies import DEFAULT_CHARS, as_json, encoded, fitted

_LIMIT = 10
#: What the reply may take before passages stop being added. Warnings may still follow them.
_FILLED_CHARS = DEFAULT_CHARS - 200
#: What each hit may take, for a caller who asked for more.
_HIT_CHARS = DEFAULT_CHARS // _LIMIT


def answer(context: Context, arguments: Search) -> Json:
    path = context.checkout.path(arguments.path, existing=False)
    scope = narrowed(
        context,
        arguments.scope,
        since=arguments.since,
        until=arguments.until,
        host=arguments.host,
        branch=arguments.branch,
        path=path,
        role=arguments.role,
    )
    question = Question(
        text=arguments.query,
        scope=scope,
        limit=arguments.limit or _LIMIT,
        snippet_chars=arguments.snippet_chars,
        kind=arguments.kind,
        session_id=arguments.session_id,
        tags=tuple(listed(arguments.tags)),
        explain=arguments.explain,
        offset=arguments.offset,
    )
    results = search(context, question, count_elsewhere=True)
    add_drift(context, question, results)
    roomy = question.limit > _LIMIT or (question.snippet_chars or 0) > LINE_CHARS
    leading, results.leading = results.leading, []
    _pack(results, question, arguments.limit or 1, context.wording)
    if (
        context.settings.tally
        and question.kind == "history"
        and question.asked
        and not question.offset
    ):
        from memo_plugin.search import feedback

        feedback.record(context, question, results, path)
    reply = fitted(_drafts(results), context.wording, roomy=roomy)
    if question.understood().asked:
        context.notes.count_uses(results.notes)
    return {name: reply[name] for name in leading if name in reply} | reply


def _pack(results: Results, question: Question, keep: int, wording: Wording) -> None:
    """Give the best passages of the sessions and the repository the room that the rest leaves."""

    def size(part: object) -> int:
        return len(encoded(as_json(part, wording)))

    if (hits := results.sessions) is not None:
        writings: list[WritingHit] = [*(results.commits or ()), *(results.code or ())]
        results.sessions = []
        results.commits, results.code = [], []  # their names take room too
        room = max(_FILLED_CHARS, _HIT_CHARS * question.limit * (question.limit > _LIMIT))
        fitting = packed(hits, room - size(results), size, keep=keep, writings=writings)
        results.sessions = fitting.sessions
        results.set_writings(fitting.writings)


def _drafts(results: Results) -> Iterator[Results]:
    """Notes keep their room first, since someone chose to write them."""
    yield results
    results.warn(Notice("The reply was cut to fit.", hint=Hint.NARROW_SEARCH))
    yield results
    if results.sessions is not None:
        results.set_writings([])
        yield results
    kinds = (results.sessions, results.code, results.commands, results.documents)
    searched: list[list[Any]] = [hits for hits in kinds if hits is not None]
    hits, beside, notes = searched[0], searched[1] if searched[1:] else [], results.notes
    for hit in reversed(results.sessions or []):
        if hit.events:
            hit.events = []
            yield results
    for items, keep in ((hits, max(1, len(beside))), (beside, 1), (hits, 1)):
        while len(items) > keep:
            items.pop()
            yield results
    for at in reversed(range(len(notes))):
        notes[at] = notes[at].brief()
        yield results
    while notes or hits:
        (notes if len(notes) > 1 or not hits else hits).pop()
        yield results
