"""The search view, and the verdicts on the searches that were recorded."""

import threading

from memo_plugin.errors import Hint
from memo_plugin.model import Json
from memo_plugin.search import combined, feedback
from memo_plugin.search.question import Question, narrowed
from memo_plugin.web import markup
from memo_plugin.web.backend import Actions, Backend, Body

#: The tally gets the hits that an agent would, however many more a person has loaded.
_RECORDED_HITS = 10
#: Enter, pressed twice, sends two requests at once.
_recording = threading.Lock()


class Search(Body):
    query: str = ""
    kind: str = "history"
    host: str = ""
    branch: str = ""
    since: str = ""
    until: str = ""
    limit: int = 10
    #: The person has finished asking, so the search counts in the tally.
    commit: bool = False

    @property
    def filters(self) -> Json:
        given = {name: getattr(self, name) for name in ("host", "branch", "since", "until")}
        given["scope"] = "all" if self.scope == "all" else ""
        return {name: value for name, value in given.items() if value}


def search(backend: Backend, body: Search) -> Json:
    reply = _ask(backend, body, body.limit)
    context = backend.context(body.project)
    if body.kind == "history" and body.query.strip() and context.settings.tally:
        record = _record(backend, body)
        reply |= {"paused": context.paused, "record": record}
        if record and body.commit:
            reply["searchId"] = record.id
    if "elsewhere" in reply:  # the page offers a link in place of the warning
        hint = context.wording.of(Hint.WIDEN_SCOPE)
        reply["warnings"] = [one for one in reply["warnings"] if not one.endswith(hint)]
    reply["words"] = words = " ".join([body.query, *reply.get("corrections", {}).values()]).strip()
    _mark(reply, words)
    return reply


def _ask(backend: Backend, body: Search, limit: int, *, tallied: bool = False) -> Json:
    arguments = body.filters | {"query": body.query, "kind": body.kind, "limit": limit}
    arguments |= {"explain": True}
    return backend.call("memo_search", arguments, body.project, tallied=tallied)


def _record(backend: Backend, body: Search) -> feedback.Recorded | None:
    """The search's place in the tally. It gets one only once, however often it is committed."""
    context, filters = backend.context(body.project), body.filters
    defaults: Json = {"scope": "project"}
    scope = narrowed(context, **defaults | filters)
    found = combined.search(context, Question(body.query, scope, _RECORDED_HITS))
    with _recording:
        record = feedback.earlier(context.sessions, body.query, filters, found, _RECORDED_HITS)
        if record or not body.commit:
            return record
        name = _ask(backend, body, _RECORDED_HITS, tallied=True).get("searchId")
        return next((one for one in feedback.searches(context.sessions) if one.id == name), None)


def _mark(reply: Json, words: str) -> None:
    for hit in reply.get("sessions", ()):
        for event in (hit, *hit.get("events", ())):
            event["marked"] = markup.snippet(event["snippet"], event["role"], words)
        if "error" in hit:
            hit["error"]["marked"] = markup.marked(hit["error"]["text"], words)
        if "outcome" in hit:
            hit["ending"] = markup.snippet(hit["outcome"], "assistant", words)
    for hit in (*reply.get("code", ()), *reply.get("commits", ()), *reply.get("documents", ())):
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


_SEARCHES = 200


class Switch(Body):
    on: bool


class Judge(Body):
    id: str
    verdict: str
    session_id: str | None = None


def tally(backend: Backend, body: Body) -> Json:
    context = backend.context()
    status = {"on": context.settings.tally, "paused": context.paused}
    return status | {"searches": feedback.searches(context.sessions, _SEARCHES)}


def switch(backend: Backend, body: Switch) -> Json:
    backend.engine.home.switch("tally", body.on)
    return {"ok": True}


def judge(backend: Backend, body: Judge) -> Json:
    judged = feedback.judge(backend.context().sessions, body.id, body.verdict, body.session_id)
    return {"ok": True, "record": judged}


ACTIONS: Actions = {
    "search": (Search, search),
    "search-choices": (Body, choices),
    "tally": (Body, tally),
    "switch": (Switch, switch),
    "judge": (Judge, judge),
}
