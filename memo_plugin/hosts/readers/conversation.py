"""Gathers one whole session from a host's log, and makes a transcript of it.

A reader tells it what was said and done, in order. It is for hosts that rewrite their logs, or
whose logs are small enough to read again whenever they grow.
"""

from msgspec.structs import replace

from memo_plugin.hosts.readers import undated
from memo_plugin.hosts.readers.fields import RECALL_TAG, absolute, without_tags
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


class Conversation:
    """A reader may set each attribute whenever it learns of it.

    ``cwd``, ``branch`` and ``copied`` apply to what is told after they are set.
    """

    def __init__(
        self,
        session: str,
        *,
        cwd: str | None = None,
        created: int | None = None,
        title: str | None = None,
        parent: str | None = None,
    ) -> None:
        self.session, self.cwd, self.created = session, cwd, created
        self.title, self.parent = title, parent
        self.branch: str | None = None
        #: The sessions that it was forked from, and whether what follows may repeat one of them.
        self.origins: list[Origin] = []
        self.copied = False
        #: Compaction has removed the messages up to this time from the model's context.
        self.compacted: int | None = None
        #: Spans of time whose messages the person took back, and which the log still has.
        self.rewound: list[tuple[int, int]] = []
        #: The host has dropped earlier messages from the log, and they should stay stored.
        self.shortened = False
        #: What could not be read, in words that hold no user text.
        self.problems: list[str] = []
        self._entries: list[Message | Action] = []
        self._begun: set[str] = set()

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
            self._add(message)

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
            self._add(replace(action, exit=exit, output=output))

    def edited(
        self, id: str, path: str, time: int | None = None, *, old: str = "", new: str = ""
    ) -> None:
        """An edit succeeded. ``path`` may be relative to ``cwd``."""
        if whole := absolute(path, self.cwd):
            self._add(Action(kind="edit", id=id, time=time or 0, path=whole, old=old, new=new))

    def patched(self, id: str, patch: str, time: int | None = None) -> None:
        """An ``apply_patch`` succeeded."""
        for number, (path, old, new) in enumerate(patched_texts(patch)):
            self.edited(f"{id} {number}", path, time, old=old, new=new)

    def unknown(self, what: str) -> None:
        """A part of the log, such as "a message", is not as this reader knows it."""
        if (problem := f"{what} {UNKNOWN_SHAPE}") not in self.problems:
            self.problems.append(problem)

    def _add(self, entry: Message | Action) -> None:
        entry.cwd, entry.branch, entry.copied = self.cwd, self.branch, self.copied
        self._entries.append(entry)

    def transcript(self, log: Log, cursor: Json, *, blank: bool = False) -> Transcript:
        """``blank`` says that the format was recognised, so that having no message is no fault.

        If a log holds several sessions, pass the same ``cursor`` for each. It is updated.
        """
        entries = self._entries
        messages = [one for one in entries if isinstance(one, Message)]
        undated.name(messages)
        seen = cursor.setdefault(LASTING, {})
        undated.date(entries, self.created, log.modified, seen, self.session)
        first = min((one.time or 0 for one in entries), default=0)
        return Transcript(
            session=self.session,
            messages=messages,
            actions=[one for one in entries if isinstance(one, Action)],
            title=self.title,
            cwd=next((one.cwd for one in entries if one.cwd), self.cwd),
            created=self.created,
            parent=self.parent,
            origins=self.origins,
            compacted=self.compacted,
            rewound=self.rewound,
            problems=self.problems,
            blank=blank and not messages and not self.problems,
            # What a damaged log no longer shows was not taken back.
            whole=not self.problems,
            span=(first, TIMES.stop) if self.shortened else None,
            cursor={LASTING: dict(seen)},
        )
