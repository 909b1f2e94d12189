"""The reader framework. Every host's reader tells a ``Conversation`` what was said and done.

There are two ways to finish. Most readers go through a whole session whenever it changes, and call
``transcript``. One whose logs only grow, and can be huge, subclasses ``Resumable``, which yields
the same records in stretches and goes on from a cursor.
"""

import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from memo_plugin.hosts.readers import undated
from memo_plugin.hosts.readers.fields import RECALL_TAG, absolute, text_of, without_tags
from memo_plugin.hosts.readers.jsonl import Lines
from memo_plugin.model import (
    LASTING,
    TIMES,
    UNKNOWN_SHAPE,
    Action,
    Json,
    Log,
    Message,
    Origin,
    Role,
    Transcript,
)
from memo_plugin.text.commands import command_text, runs_memo
from memo_plugin.text.edits import patched_texts

#: How many calls of a resumable log may await their results.
OPEN_CALLS = 64
#: How many prompts back a rewind is recognised. Each costs some bytes of the cursor.
REWINDABLE = 50
_STRETCH_ROWS = 5000
_STRETCH_CHARS = 1_000_000
#: A fork's copies come first. After this many messages of its own, its originals stay closed.
_OWN_RUN = 20


class Command(Struct):
    """What a call of a shell tool asks for."""

    text: str
    #: Where it runs, if the call names a folder.
    folder: str | None = None
    #: Its result says only that it has started.
    background: bool = False


class Rewrite(Struct):
    """What a call of an editing tool asks for."""

    path: str
    #: Each is the text that goes and the text that comes.
    changes: Sequence[tuple[Any, Any]]


class Conversation:
    """Gathers one session. A reader may set each attribute whenever it learns of it."""

    def __init__(
        self,
        session: str,
        *,
        cwd: str | None = None,
        created: int | None = None,
        title: str | None = None,
        parent: str | None = None,
    ) -> None:
        #: These are as on a ``Transcript``.
        self.session, self.created, self.parent, self.title = session, created, parent, title
        self.title_after: int | None = None
        self.title_before: int | None = None
        self.remote: str | None = None
        self.commit: str | None = None
        self.compacted: int | None = None
        self.origins: list[Origin] = []
        self.rewound: list[tuple[int, int]] = []
        self.problems: list[str] = []
        self.messages: list[Message] = []
        #: The folder in which the session began, if that is not its first entry's.
        self.root: str | None = None
        #: As on a ``Transcript``.
        self.roots: list[str] = []
        #: The host has dropped earlier messages from the log, and they should stay stored.
        self.shortened = False
        #: These three are as on a ``Message``, and apply to what is told after they are set.
        self.cwd, self.copied = cwd, False
        self.branch: str | None = None
        #: What is told now is a copy that another log stores.
        self.inherited = False
        self._entries: list[Message | Action] = []
        self._copies: list[Message] = []
        self._begun: set[str] = set()
        self._open: dict[str, tuple[Command | Rewrite, int | None]] = {}
        self._repeats: Counter[str] = Counter()

    def held_in(self, roots: Sequence[str]) -> None:
        """The session is in a window of these folders, of which the first is the main one."""
        self.cwd, self.roots = next(iter(roots), None), list(roots[1:])

    def rows(self, path: Path) -> Iterator[Json]:
        """The rows of a JSON Lines log. What could not be read joins ``problems``."""
        with Lines(path) as lines:
            yield from lines
        self.problems += lines.problems

    def add(self, entry: Message | Action) -> None:
        """Take a message or an action as it is, in the present folder and branch."""
        entry.cwd, entry.branch, entry.copied = self.cwd, self.branch, self.copied
        if isinstance(entry, Message):
            (self._copies if self.inherited else self.messages).append(entry)
        if not self.inherited:
            self._entries.append(entry)

    def said(
        self,
        role: Role,
        text: str,
        time: int | None = None,
        *,
        id: str | None = None,
        mark: str | None = None,
        activity: bool = False,
    ) -> None:
        """The arguments are those of a ``Message``. What Memo's own hooks added is removed."""
        if text := without_tags(text, RECALL_TAG):
            message = Message(role=role, text=text, time=time, id=id, mark=mark, activity=activity)
            self.add(message)

    def began(self, id: str, command: str, time: int | None = None) -> None:
        """A shell command was given. It may never run, or never end."""
        # Said twice, a fork's copy of it would outnumber the original and be taken for new.
        if id not in self._begun:
            self._begun.add(id)
            self.said("command", command_text(command), time, id=f"command {id}")

    def ran(
        self,
        id: str,
        command: str,
        time: int | None = None,
        *,
        exit: int | None,
        output: str = "",
        ended: int | None = None,
    ) -> None:
        """A shell command was given, and has ended. ``exit`` is ``None`` if the log lacks it."""
        self.began(id, command, time)
        if command.strip() and not runs_memo(command):
            action = Action(kind="command", id=id, time=time or 0, ended=ended, command=command)
            self.add(replace(action, exit=exit, output=output))

    def edited(
        self, id: str, path: str, time: int | None = None, *, old: str = "", new: str = ""
    ) -> None:
        """An edit succeeded. ``path`` may be relative to ``cwd``."""
        if whole := absolute(path, self.cwd):
            self.add(Action(kind="edit", id=id, time=time or 0, path=whole, old=old, new=new))

    def patched(self, id: str, patch: str, time: int | None = None) -> None:
        """An ``apply_patch`` succeeded."""
        for number, (path, old, new) in enumerate(patched_texts(patch)):
            self.edited(f"{id} {number}", path, time, old=old, new=new)

    def called(self, call: str, work: Command | Rewrite | None, time: int | None) -> None:
        """A tool was called, and the log will give its result later."""
        self._open.pop(call, None)
        if work:
            self._open[call] = work, time
        if isinstance(work, Command):
            with self._within(work.folder):
                self.began(f"{time} {call}", work.text, time)

    def answered(
        self, call: str, output: str, ended: int | None, *, failed: bool, exit: int | None
    ) -> None:
        """``exit`` is that of a failure. Without one, the command was refused or cut short."""
        work, time = self._open.pop(call, (None, None))
        id = f"{time} {call}"  # some models number their calls afresh in each turn
        if isinstance(work, Command):
            status = exit if failed or work.background else 0
            output = without_tags(output, RECALL_TAG)
            with self._within(work.folder):
                self.ran(id, work.text, time, exit=status, output=output, ended=ended)
        elif work and not failed:
            for number, (old, new) in enumerate(work.changes):
                self.edited(f"{id} {number}", work.path, time, old=text_of(old), new=text_of(new))

    def numbered(self, name: str) -> str:
        """An id for what the host gives none: a name, and how often it has been asked for."""
        self._repeats[name] += 1
        return f"{name} {self._repeats[name]}"

    def descend_from(self, origin: Origin) -> None:
        if origin not in self.origins:
            self.origins.append(origin)

    def unknown(self, what: str) -> None:
        """A part of the log, such as "a message", is not as this reader knows it."""
        if (problem := f"{what} {UNKNOWN_SHAPE}") not in self.problems:
            self.problems.append(problem)

    def transcript(self, log: Log, cursor: Json, *, blank: bool = False) -> Transcript:
        """All that the log has of the session.

        ``blank`` says that the format was recognised, so that having no message is no fault.
        If a log holds several sessions, pass the same ``cursor`` for each. It is updated.
        """
        entries, seen = self._entries, cursor.setdefault(LASTING, {})
        undated.name(self.messages)
        undated.date(entries, self.created, log.modified, seen, self.session)
        first = min((one.time or 0 for one in entries), default=0)
        return replace(
            self._gathered(),
            cwd=self.root or next((one.cwd for one in entries if one.cwd), self.cwd),
            blank=blank and not self.messages and not self.problems,
            # What a damaged log no longer shows was not taken back.
            whole=not self.problems,
            lossy=True,
            span=(first, TIMES.stop) if self.shortened else None,
            cursor={LASTING: dict(seen)},
        )

    def _gathered(self) -> Transcript:
        return Transcript(
            session=self.session,
            messages=self.messages,
            copies=self._copies,
            actions=[one for one in self._entries if isinstance(one, Action)],
            title=self.title,
            title_after=self.title_after,
            title_before=self.title_before,
            cwd=self.root,
            roots=self.roots,
            everywhere=False,
            created=self.created,
            parent=self.parent,
            origins=list(self.origins),
            compacted=self.compacted,
            rewound=self.rewound,
            problems=self.problems,
            remote=self.remote,
            commit=self.commit,
        )

    @contextmanager
    def _within(self, folder: str | None) -> Iterator[None]:
        before = self.cwd
        self.cwd = absolute(folder, before) if folder else before
        yield
        self.cwd = before


class Resumable(Conversation, ABC):
    """A conversation that is read in stretches, from where the last reading stopped.

    A subclass knows what the rows mean. What must outlast a reading it keeps in ``state``, which
    is the cursor, and so may hold no user text.
    """

    #: The key of ``state`` that says where in the log the open calls are.
    calls_key = "calls"

    def __init__(self, session: str) -> None:
        super().__init__(session)
        self.state: Json = {}
        #: Where the current row begins, in a plain log.
        self.offset = 0
        self._span: tuple[int, int] | None = None
        self._files: dict[str, None] = {}
        self._chars = 0
        self._call_rows: dict[str, Json] = {}

    @abstractmethod
    def feed(self, row: Json) -> bool | None:
        """Take in a row, and say whether it was understood.

        ``False`` means that it is foreign and may hold conversation, and ``None`` that it says
        nothing either way. A row of a known type and an unknown shape may simply raise.
        """

    def locate(self, row: Json) -> str:
        """Words by which a person finds a row in the log. They hold none of its text."""
        return f"a record after byte {self.offset}"

    def originals(self) -> set[str]:
        """The names of the messages in the logs that this one may begin with a copy of."""
        return set()

    def read(self, path: Path, cursor: Json) -> Iterator[Transcript]:
        """What follows the cursor in a JSON Lines log."""
        with Lines(path, cursor.get("place")) as lines:
            # A rewritten log is read afresh, and what was stored from it is known by its ids.
            self.state = dict(cursor) if lines.offset else {}
            yield from bookmarked(self.stretches(self._located(lines)), lines, cursor)

    def stretches(self, rows: Iterable[Json]) -> Iterator[Transcript]:
        """The rows as transcripts of bounded size. There is always at least one."""
        for count, row in enumerate(rows, 1):
            self._feed(row)
            if count % _STRETCH_ROWS == 0 or self._chars >= _STRETCH_CHARS:
                yield self.take()
        yield self.take()

    def add(self, entry: Message | Action) -> None:
        """Give each message an id and cut each output, since neither can wait for the log's end."""
        if isinstance(entry, Message):
            if entry.text.strip():
                entry.id = entry.id or f"{entry.role}:{entry.time}:{checksum(entry.text)}"
                self._chars += len(entry.text)
                super().add(entry)
        elif not self.inherited:
            if entry.path:
                self._files[entry.path] = None
            if entry.time:
                from memo_plugin.text.failures import window  # too slow for a hook that is idle

                entry.output = window(entry.output)
                self._chars += sum(map(len, (entry.command, entry.output, entry.old, entry.new)))
                super().add(entry)

    def tick(self, time: int | None) -> None:
        """Note the time of a row, before anything else is taken from it."""
        if time is None:
            return
        first, last = self._span or (time, time)
        self._span = min(first, time), max(last, time)
        if self.title and self.title_before is None:
            self.title_before = time
        self.state["clock"] = time

    def entitle(self, title: str, time: int | None = None) -> None:
        """A title without a time was set between the rows around its first appearance."""
        if title and outline(title) != self.state.get("titled"):
            self.state["titled"] = outline(title)
            self.title, self.title_before = title, time
            self.title_after = time or self.state.get("clock")

    def has_original(self, *names: str | None) -> bool:
        """Whether another log holds the message that goes by any of these names."""
        own = self.state.get("own", 0)
        if own >= _OWN_RUN:
            return False
        if not self._originals.isdisjoint(names):
            self.state["own"] = 0
            return True
        self.state["own"] = own + 1 if self._originals else _OWN_RUN
        return False

    def open_call(self, call: str, row: Json, place: object) -> None:
        """Keep a call's row until its result comes. The cursor keeps only the row's place."""
        places = self.state.get(self.calls_key, {}) | {call: place}
        self.state[self.calls_key] = places = dict(list(places.items())[-OPEN_CALLS:])
        rows = self._call_rows | {call: row}
        self._call_rows = {name: rows[name] for name in places if name in rows}

    def close_call(self, call: str, reread: Callable[[Any], Json | None]) -> Json | None:
        """The row of a call that has ended. ``reread`` finds one that an earlier reading passed."""
        places = dict(self.state.get(self.calls_key, {}))
        if (place := places.pop(call, None)) is None:
            return None
        self.state[self.calls_key] = places
        return self._call_rows.pop(call, None) or reread(place)

    def take(self) -> Transcript:
        """Finish the stretch, and begin the next."""
        stretch = self._gathered()
        stretch.files, stretch.span, stretch.cursor = [*self._files], self._span, dict(self.state)
        stretch.blank = not self.messages and self.state.get("known", False)
        self.title = self.title_after = self.title_before = self.compacted = self._span = None
        self.messages, self._copies, self._entries = [], [], []
        self.rewound, self.problems, self._files, self._chars = [], [], {}, 0
        return stretch

    @cached_property
    def _originals(self) -> set[str]:
        return self.originals()

    def _located(self, lines: Lines) -> Iterator[Json]:
        self.offset = lines.offset
        for row in lines:
            yield row
            self.offset = lines.offset

    def _feed(self, row: Json) -> None:
        try:
            known = self.feed(row)
        except (AttributeError, KeyError, TypeError):
            known = False
            if not self.problems:
                self.unknown(self.locate(row))
        if known is not None:
            self.state["known"] = known and self.state.get("known", True)


def bookmarked(
    transcripts: Iterable[Transcript], lines: Lines, cursor: Json
) -> Iterator[Transcript]:
    """Tell each stretch how far its file has been read, and what could not be."""
    for transcript in transcripts:
        transcript.cursor["place"] = lines.place()
        if lines.rewritten or LASTING in cursor:
            transcript.rewritten, transcript.cursor[LASTING] = True, {"rewritten": True}
        transcript.problems += lines.problems
        lines.problems.clear()
        yield transcript


def checksum(text: str) -> str:
    return f"{len(text):x}-{zlib.crc32(text.encode('utf-8', 'replace')):x}"


def outline(text: str) -> str:
    """A length and one byte. It tells nearly all texts apart, and is too little to prove one."""
    return f"{len(text):x}-{zlib.crc32(text.encode('utf-8', 'replace')) & 0xFF:x}"


def holds_text(record: Json) -> bool:
    """Whether a record of an unknown type might be something said, in a newer format."""
    return any(record.get(name) for name in ("message", "content", "text", "payload"))
