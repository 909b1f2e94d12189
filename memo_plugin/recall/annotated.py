"""A file of the project as a person may see it: redacted, with the origin of each run of lines."""

import os
from itertools import groupby

from memo_plugin.code import anchors
from memo_plugin.code.worktree import disk, entries, listing
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall import origins, replies, worktree
from memo_plugin.recall.authorship import Authorship, Tracer
from memo_plugin.recall.context import Context
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store.actions import Deed
from memo_plugin.store.reader import Reader
from memo_plugin.text.redact import redact
from memo_plugin.text.times import day

MOST_LINES = 20_000


class File:
    """A text file that Memo may show. Any other is refused, with the reason."""

    def __init__(self, context: Context, given: str) -> None:
        self._context = context
        self.path = _showable(context, given.strip())
        self._lines = _lines(context, self.path)

    def text(self) -> str:
        """Redacted as a whole, since a key or a private span may take many lines."""
        text = "\n".join(line.removesuffix("\r") for line in self._lines)
        return redact(text, self._context.settings.redact_patterns, keep_lines=True)

    def origins(self) -> Json:
        """``runs`` cover the file in order. Each has its ``first`` and ``last`` line, from 1."""
        context, runs, last = self._context, [], 0
        with origins.reading(context) as (reader, sessions):
            tracer = Tracer(context, reader, sessions, self.path, self._lines)
            traced = tracer.trace(range(len(self._lines)))
            for origin, run in groupby(map(_Describer(context, reader).describe, traced)):
                first, last = last + 1, last + len(list(run))
                runs.append({"first": first, "last": last} | origin)
            reply: Json = {"runs": runs, "hedges": []}
            replies.admit(reply, context, reader, reader.end())
        if tracer.trouble:
            reply["hedges"].append(f"Commits may be missing, since {tracer.trouble}")
        if any(one.commit and one.commit.grafted for one in traced):
            reply["hedges"].append(
                "This clone is shallow, so some lines may be older than their commit here. "
                "Run `git fetch --unshallow`"
            )
        return reply


class _Describer:
    """Puts authorship into a reply's words, and reads each session once."""

    def __init__(self, context: Context, reader: Reader) -> None:
        self._context, self._reader = context, reader
        self._timelines: dict[int, Timeline] = {}
        self._messages: dict[int, Json] = {}
        self._commits: dict[str, Json] = {}

    def describe(self, line: Authorship) -> Json:
        origin: Json = {"basis": line.basis}
        if commit := line.commit:
            if commit.hash not in self._commits:
                named = origins.named(self._context, commit)
                self._commits[commit.hash] = named | {"date": day(commit.authored)}
            origin |= self._commits[commit.hash]
        if line.links:
            link = line.links[0]
            if deed := link.edit if line.basis == "line" else link.commit:
                origin["session"] = self._message(deed)
        return origin

    def _message(self, deed: Deed) -> Json:
        if deed.session not in self._timelines:
            session = self._reader.numbered([deed.session])[deed.session]
            self._timelines[deed.session] = Timeline(self._reader, session)
        if deed.number not in self._messages:
            timeline = self._timelines[deed.session]
            session = timeline.session
            self._messages[deed.number] = session.credit | {
                "sessionId": session.id,
                "host": session.source,
                "title": session.label,
                "date": day(deed.time),
                "seq": timeline.message_at(deed).seq if timeline.messages else None,
            }
        return self._messages[deed.number]


def _showable(context: Context, given: str) -> str:
    worktree.check_allowed(context)
    path = worktree.path(context, given)
    if path is None or os.path.isdir(os.path.join(context.root, path)):
        raise MemoError(f"{path or context.root} is a folder. Name a file in it.")
    if entries.holds_secrets(path):
        raise MemoError(f"{path} is named like a file of secrets, so Memo does not show it.")
    listed = listing.list_files(
        context.root, str(context.home.path), context.settings.excluded_projects
    )
    if path not in listed.paths:
        raise MemoError(
            f"{path} is ignored, or is not one of the project's own files, "
            "so Memo does not show it."
        )
    return path


def _lines(context: Context, path: str) -> list[str]:
    most = entries.MAX_FILE_BYTES
    data = disk.read_inside(context.root, path, most + 1)
    language = anchors.language_of(path, context.plugins.languages)
    if entries.classify(path, len(data), data, language)[1] == "binary":
        raise MemoError(f"{path} is binary or UTF-16, so Memo does not show it.")
    if not data and os.path.getsize(os.path.join(context.root, path)):
        raise MemoError(f"{path} cannot be read. Check its permissions.")
    lines = origins.lines_of(data)
    if len(data) > most or len(lines) > MOST_LINES:
        raise MemoError(
            f"{path} is over {most // 2**20} MiB or {MOST_LINES:,} lines, which is too large to "
            "show. Ask about one line with `memo why`."
        )
    return lines
