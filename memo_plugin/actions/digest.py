"""What a session set out to do and where it stopped, by extraction."""

from typing import Any

from msgspec.structs import replace

from memo_plugin.actions.timeline import Timeline
from memo_plugin.model import MessageKind
from memo_plugin.results import Result
from memo_plugin.sessions.hits import Failure, Landed
from memo_plugin.store import edits
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import failures, titles
from memo_plugin.text.matches import outcome, passage

_GOAL_CHARS, _OUTCOME_CHARS, _ERROR_CHARS = 400, 600, 300
_MOST_FILES, _MOST_COMMITS, _MOST_FAILURES = 30, 10, 5


class MadeCommit(Result):
    #: The hash, if the session printed it.
    commit: str | None
    subject: str
    seq: int


class Digest(Result, kw_only=True):
    goal: str
    outcome: str | None
    branch: str | None = None
    #: Set by whoever shows the digest, since it depends on where they are.
    landed: Landed | None = None
    files: list[str]
    commits: list[MadeCommit]
    #: The commands that were still failing at the end.
    failures: list[Failure]
    #: The full lengths of the lists, if any was cut.
    counts: dict[str, int] | None = None

    def lists(self) -> dict[str, list[Any]]:
        return {"files": self.files, "commits": self.commits, "failures": self.failures}


def digest(reader: Reader, timeline: Timeline) -> Digest:
    session = timeline.session
    files = timeline.files(timeline.actions)
    # A session whose log was gone before actions were kept still has its files.
    files = files or [
        timeline.relative(path) or path for path in edits.of_session(reader, session.number)
    ]
    commits = timeline.of_kind(Kind.COMMIT)
    unresolved = _unresolved(timeline)
    replies = [
        one.text
        for one in timeline.messages
        if one.kind == MessageKind.ASSISTANT and not one.rewound
    ]
    found = Digest(
        goal=_goal(timeline),
        outcome=outcome(replies, _OUTCOME_CHARS),
        branch=_branch(timeline),
        files=files[:_MOST_FILES],
        commits=[
            MadeCommit(action.hash or None, action.text, timeline.message_at(action).seq)
            for action in commits[-_MOST_COMMITS:]
        ],
        failures=[
            replace(error(action, _ERROR_CHARS), seq=timeline.message_at(action).seq)
            for action in unresolved[-_MOST_FAILURES:]
        ],
    )
    counts = {"files": len(files), "commits": len(commits), "failures": len(unresolved)}
    if any(counts[name] > len(items) for name, items in found.lists().items()):
        found.counts = counts
    return found


def _branch(timeline: Timeline) -> str | None:
    """The branch on which the session ended."""
    places = (timeline.session.place(one.place) for one in reversed(timeline.messages))
    return next((place.branch for place in places if place and place.branch), None)


def error(action: StoredAction, chars: int, lines: list[str] | None = None) -> Failure:
    """A failure as replies show it: from the first of ``lines``, or from its first telling line."""
    text = action.failure
    if len(text) > chars:
        rows = text.split("\n")
        chosen = lines or [row for row in rows if failures.is_salient(row)]
        text = "\n".join(rows[min(map(rows.index, _stating(text, chosen)), default=0) :])
    return Failure(
        action.text, action.exit, text if len(text) <= chars else text[: chars - 1] + "…"
    )


def _stating(failure: str, lines: list[str]) -> list[str]:
    """Those that state the error, if any do. A log's lines and passed tests may only sound so."""
    from memo_plugin.text import causes  # few replies show a long failure

    return [line for line in causes.cause(failure).lines if line in lines] or lines


def _goal(timeline: Timeline) -> str:
    prompts = [
        one.text
        for one in timeline.messages
        if timeline.session.is_request(one) and not one.rewound
    ]
    first = next(
        (text for text in prompts if titles.is_salient(text[:500])), next(iter(prompts), "")
    )
    return titles.plan_heading(first) or passage(first, 0, 0, _GOAL_CHARS)


def _unresolved(timeline: Timeline) -> list[StoredAction]:
    """The last run of each command that never passed again. A fruitless grep is no failure."""
    last = {
        tuple(step.call for step in timeline.runs.wanted(at)): at
        for at, action in enumerate(timeline.actions)
        if action.failed
    }
    failing = (at for calls, at in last.items() if calls and not timeline.runs.rerun(at))
    return [timeline.actions[at] for at in sorted(failing)]
