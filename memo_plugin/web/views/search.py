"""The search view. It asks as ``memo_search`` does, but has no reply to cut to size."""

import threading
from dataclasses import replace
from typing import Annotated, Literal

from msgspec import Meta

from memo_plugin.context import Context
from memo_plugin.errors import Hint, Notice
from memo_plugin.model import Json, Speaker
from memo_plugin.search import combined, feedback
from memo_plugin.search.kinds import Kind
from memo_plugin.search.packing import packed
from memo_plugin.search.question import Question, narrowed
from memo_plugin.search.repository import WritingHit
from memo_plugin.sessions import quotes
from memo_plugin.sessions.hits import Event
from memo_plugin.tools.replies import as_json
from memo_plugin.web import markup
from memo_plugin.web.backend import WORDING, Actions, Backend, Body

#: The tally gets the hits that an agent would, however many more a person has loaded.
_RECORDED_HITS = 10
#: Every hit has its best passage. The worthiest of their further ones share this much room.
_FURTHER_CHARS = 5000
#: Enter, pressed twice, sends two requests at once.
_recording = threading.Lock()


class Search(Body):
    query: str = ""
    kind: Kind = "history"
    host: str = ""
    branch: str = ""
    role: Speaker | Literal[""] = ""
    since: str = ""
    until: str = ""
    limit: Annotated[int, Meta(ge=1, le=50)] = 10
    offset: Annotated[int, Meta(ge=0, le=1_000_000)] = 0
    #: The person has finished asking, so the search counts in the tally.
    commit: bool = False


def search(backend: Backend, body: Search) -> Json:
    caller = backend.caller(body.project, tallied=body.commit)
    backend.engine.visit(caller)
    context = backend.engine.context(caller, wording=WORDING)
    question = _question(context, body)
    results = combined.search(context, question, count_elsewhere=True)
    combined.add_drift(context, question, results)
    tallied: Json = {}
    if context.settings.tally and question.kind == "history" and question.asked:
        tallied = {"paused": context.paused, "record": _record(context, question, results)}
    if results.elsewhere:  # the page offers a link in place of the warning
        results.warnings = [one for one in results.warnings if not _widens(one)]
    _pack(results)
    reply: Json = as_json(results, WORDING) | tallied
    reply["words"] = words = " ".join([body.query, *results.corrections.values()]).strip()
    quoted = as_json(quotes.quoted(context.sessions, results.sessions or []))
    for hit, messages in zip(reply.get("sessions", ()), quoted, strict=True):
        mark_session(hit, messages, words)
    _mark_others(reply, words)
    return reply


def _question(context: Context, body: Search) -> Question:
    scope = narrowed(
        context,
        body.scope,
        since=body.since,
        until=body.until,
        host=body.host or None,
        branch=body.branch or None,
        role=body.role or None,
    )
    return Question(body.query, scope, body.limit, kind=body.kind, explain=True, offset=body.offset)


def _record(
    context: Context, question: Question, results: combined.Results
) -> feedback.Recorded | None:
    """The search's place in the tally. It gets one only once, however often it is committed."""
    first = replace(question, limit=_RECORDED_HITS, offset=0)
    found = results if first == question else combined.search(context, first)
    with _recording:
        record = feedback.earlier(context.sessions, first, found)
        if record is None:
            feedback.record(context, first, found)
        return feedback.earlier(context.sessions, first, found) if found.search_id else record


def _widens(warning: str | Notice) -> bool:
    return isinstance(warning, Notice) and warning.hint == Hint.WIDEN_SCOPE


def _pack(results: combined.Results) -> None:
    def size(part: object) -> int:
        passages = part if isinstance(part, list) else []
        return sum(len(one.snippet) for one in passages if isinstance(one, Event))

    if (hits := results.sessions) is not None:
        writings: list[WritingHit] = [*(results.commits or ()), *(results.code or ())]
        fitting = packed(hits, _FURTHER_CHARS, size, keep=len(hits), writings=writings)
        results.sessions = fitting.sessions
        results.set_writings(fitting.writings)


def mark_session(hit: Json, messages: list[Json], words: str) -> None:
    hit.pop("events", None)
    hit["messages"] = messages
    for message in messages:
        for quote in message["quotes"]:
            quote["marked"] = markup.passage(
                quote["snippet"], message["role"], words, fenced="fenced" in quote
            )
    if error := hit.get("error"):
        error["marked"] = markup.failure(error["text"], words)
        error["sought"] = next(iter(markup.pasted_lines(error["text"], words)), hit["snippet"])
    if "outcome" in hit:
        hit["ending"] = markup.snippet(hit["outcome"], "assistant", words)


def _mark_others(reply: Json, words: str) -> None:
    for hit in reply.get("code", ()):
        if hit["kind"] == "section":
            hit["marked"] = markup.passage(hit["snippet"], "assistant", words)
        else:
            hit["marked"] = markup.marked(hit["snippet"], words)
    for hit in (*reply.get("commits", ()), *reply.get("documents", ())):
        hit["marked"] = markup.marked(hit["snippet"], words)
    for hit in reply.get("commands", ()):
        hit["marked"] = markup.marked(hit["command"], words)
    for note in reply["notes"]:
        note["body"] = markup.typed(note["text"], words)


def choices(backend: Backend, body: Body) -> Json:
    """What the filters offer, and whether there is anything at all to find."""
    stats = backend.call("memo_stats", {}, body.project)
    return {
        "branches": backend.context(body.project).sessions.branches(body.scope),
        "anything": any(stats.get(kind) for kind in ("sessions", "notes", "documents")),
    }


ACTIONS: Actions = {"search": (Search, search), "search-choices": (Body, choices)}
