"""A file of the project as a person may see it: redacted, with the origin of each run of lines."""

import os
from itertools import groupby

from msgspec.structs import replace

from memo_plugin.actions import origins
from memo_plugin.actions.timeline import Timeline
from memo_plugin.actions.tracing import Authorship, Tracer
from memo_plugin.code import anchors, commits
from memo_plugin.code.checkout import Checkout
from memo_plugin.code.worktree import disk, entries
from memo_plugin.context import Context
from memo_plugin.errors import Invalid, TooLarge, Unavailable
from memo_plugin.impact import browsing
from memo_plugin.results import Caveats, Result
from memo_plugin.store.action_table import StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text.redact import redact
from memo_plugin.text.times import day
from memo_plugin.viewpoint import Viewpoint

MOST_LINES = 20_000


class Writing(Result):
    """The message at which a session wrote some lines, or made their commit."""

    session_id: str
    host: str
    title: str
    date: str
    seq: int | None
    member: str | None = None


class Run(Result, kw_only=True):
    """Consecutive lines with one origin. They count from 1."""

    first: int
    last: int
    basis: str
    commit: str | None = None
    subject: str | None = None
    date: str | None = None
    session: Writing | None = None


class Runs(Caveats, kw_only=True):
    """The runs cover the file in order."""

    runs: list[Run]
    hedges: list[str]


class File:
    """A text file that Memo may show. Any other is refused, with the reason."""

    def __init__(self, context: Context, given: str) -> None:
        self._context = context
        self.path = browsing.showable(context.checkout, given.strip())
        self._lines = _lines(context.checkout, self.path)

    def text(self) -> str:
        """Redacted as a whole, since a key or a private span may take many lines."""
        text = "\n".join(line.removesuffix("\r") for line in self._lines)
        return redact(text, self._context.settings.redact_patterns, keep_lines=True)

    def origins(self) -> Runs:
        context, reply, last = self._context, Runs(runs=[], hedges=[]), 0
        with context.sessions.reading() as (reader, sessions):
            tracer = Tracer(context, reader, sessions, self.path, self._lines)
            traced = tracer.trace(range(len(self._lines)))
            for run, lines in groupby(map(_Describer(context, reader).describe, traced)):
                first, last = last + 1, last + len(list(lines))
                reply.runs.append(replace(run, first=first, last=last))
            reply.absorb(context.caveats(reader))
        if tracer.trouble:
            reply.hedges.append(f"Commits may be missing, since {tracer.trouble}")
        if any(one.commit and one.commit.grafted for one in traced):
            reply.hedges.append(
                "This clone is shallow, so some lines may be older than their commit here. "
                "Run `git fetch --unshallow`"
            )
        return reply


class _Describer:
    """Puts authorship into a reply's words, and reads each session once."""

    def __init__(self, view: Viewpoint, reader: Reader) -> None:
        self._view, self._reader = view, reader
        self._timelines: dict[int, Timeline] = {}
        self._writings: dict[int, Writing] = {}
        self._subjects: dict[str, str] = {}

    def describe(self, line: Authorship) -> Run:
        """Without the line's number, so that neighbours of one origin are equal."""
        run = Run(first=0, last=0, basis=line.basis)
        if commit := line.commit:
            if commit.hash not in self._subjects:
                self._subjects[commit.hash] = origins.shown_subject(self._view, commit)
            run.commit, run.subject = commit.hash, self._subjects[commit.hash]
            run.date = day(commit.authored)
        if line.links:
            link = line.links[0]
            if action := link.edit if line.basis == "line" else link.commit:
                run.session = self._writing(action)
        return run

    def _writing(self, action: StoredAction) -> Writing:
        if action.session not in self._timelines:
            session = self._reader.numbered([action.session])[action.session]
            self._timelines[action.session] = Timeline(self._reader, session)
        if action.number not in self._writings:
            timeline = self._timelines[action.session]
            session = timeline.session
            seq = timeline.message_at(action).seq if timeline.messages else None
            self._writings[action.number] = Writing(
                session.id,
                session.source,
                session.label,
                day(action.time),
                seq,
                session.member or None,
            )
        return self._writings[action.number]


def _lines(checkout: Checkout, path: str) -> list[str]:
    most = entries.MAX_FILE_BYTES
    data = disk.read_inside(checkout.root, path, most + 1)
    language = anchors.language_of(path, checkout.languages())
    if entries.classify(path, len(data), data, language)[1] == "binary":
        raise Invalid(f"{path} is binary or UTF-16, so Memo does not show it.", culprit=path)
    if not data and os.path.getsize(os.path.join(checkout.root, path)):
        raise Unavailable(f"{path} cannot be read.", culprit=path, hint="Check its permissions.")
    lines = commits.lines_of(data)
    if len(data) > most or len(lines) > MOST_LINES:
        raise TooLarge(
            f"{path} is over {most // 2**20} MiB or {MOST_LINES:,} lines, "
            "which is too large to show.",
            culprit=path,
            hint="Ask about one line with `memo why`.",
        )
    return lines
