"""Records that cross floors. All are keyword-only, so that they can gain fields."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from enum import IntEnum
from pathlib import Path
from typing import Any, Literal, Protocol, Self

from msgspec import Struct

#: Whose words a search may be limited to.
Speaker = Literal["user", "assistant"]
Json = dict[str, Any]
#: The kinds of message that a source may yield, by their names in ``MessageKind``.
Role = Literal["user", "assistant", "summary", "command", "commit"]
#: Told how much is done and how much there is in all.
Progress = Callable[[int, int], None]

#: A longer line in a log or an import file is skipped and reported.
MAX_LINE_BYTES = 64 * 2**20
#: A longer message is cut (logs) or refused (imports).
MAX_MESSAGE_CHARS = 8_000_000
#: Shell commands are kept up to this length.
MAX_COMMAND_CHARS = 300
#: Epoch milliseconds of the years 1970 to 9000, which every platform can show as a date.
TIMES = range(222 * 10**12)
#: Ends a reader's problem that the host's next write may mend, such as a half-written line.
INCOMPLETE = "is incomplete"
#: The one part of a cursor that is kept when a log is read again from its start.
LASTING = "lasting"
#: Part of a reader's problem that may mean a change of format, which a newer Memo can mend.
UNKNOWN_SHAPE = "has an unknown shape"


class MessageKind(IntEnum):
    """Every kind of stored message, with its number and what a word in it counts for.

    The archive and the index store the numbers, so a new kind takes a new one.
    """

    USER = 0, 1.0
    ASSISTANT = 1, 1.0
    SUMMARY = 2, 1.0
    COMMAND = 3, 0.25
    TITLE = 4, 1.0
    COMMIT = 5, 1.0

    weight: float

    def __new__(cls, number: int, weight: float) -> Self:
        kind = int.__new__(cls, number)
        kind._value_, kind.weight = number, weight
        return kind

    @property
    def role(self) -> str:
        """The name by which sources, replies and exports know it."""
        return self.name.lower()

    @classmethod
    def of(cls, role: Role) -> "MessageKind":
        return cls[role.upper()]


class Message(Struct, kw_only=True):
    """One thing said, as a source read it. Memo redacts it before storing it."""

    role: Role
    text: str
    #: Epoch milliseconds.
    time: int | None = None
    #: The host's id, unique in the session. A message whose id is already stored is skipped.
    id: str | None = None
    #: The folder in which it was said, if the session has left the transcript's ``cwd``.
    cwd: str | None = None
    #: The git branch that was checked out there.
    branch: str | None = None
    #: What every copy of it has in common, and no other message of this host has. By this a
    #: withheld message is known when a fork repeats it. It is stored as a hash.
    mark: str | None = None
    #: It may have been copied from one of the transcript's ``origins``, and not said here.
    copied: bool = False
    #: It is taken from a tool's call or result, as an approved plan or a person's answer is.
    #: The setting ``activity = false`` leaves it out.
    activity: bool = False
    #: The log has no time for it, and ``time`` is a guess between these two. It is withheld if
    #: anything said between them would be.
    between: tuple[int, int] | None = None
    #: Whether the person took it back, where that is known of each message and not by its time.
    rewound: bool | None = None
    #: Who wrote a prompt, where the log tells. Else the person did, or a subagent's parent.
    #: An agent's prompt is stored as its reply, or in a subagent's session as a summary.
    author: Literal["person", "agent"] | None = None


class Action(Struct, kw_only=True):
    """One thing done: a command that has ended, or an edit that succeeded.

    Give it as the log has it. Memo keeps only the salient lines of a failure, a commit's hash and
    message, and hashes of an edit's lines.
    """

    kind: Literal["command", "edit"]
    #: Unique among the session's actions.
    id: str
    #: When it began, which for a command is the time of its message, and when it ended.
    time: int
    ended: int | None = None
    #: These five are as on a ``Message``.
    between: tuple[int, int] | None = None
    cwd: str | None = None
    branch: str | None = None
    mark: str | None = None
    copied: bool = False
    #: The whole command, its exit status if the log tells, and what it printed.
    command: str = ""
    exit: int | None = None
    output: str = ""
    #: The edited file's absolute path, the text that went and the text that came.
    path: str = ""
    old: str = ""
    new: str = ""


class Origin(Struct, kw_only=True, frozen=True):
    """A session that another was forked, resumed or imported from."""

    session: str
    #: The name of its source, if that is another host's.
    source: str | None = None


class Transcript(Struct, kw_only=True):
    """A stretch of one session. A source yields several for a long log, or a log of many."""

    #: The host's id for the session.
    session: str
    #: The id that an earlier reader gave it. A home that knows it by that one goes on doing so.
    former: str | None = None
    messages: list[Message] = []
    #: ``None`` leaves the stored title alone.
    title: str | None = None
    #: The folder in which the session began.
    cwd: str | None = None
    #: The other folders of its editor's window. It belongs to them too, and excluding any of them
    #: keeps it out. Without ``cwd``, they are folders that it may have been in.
    roots: list[str] = []
    #: Without ``cwd``, it shows in every project. If not, only in a search of all of them.
    everywhere: bool = True
    created: int | None = None
    #: The host's id for the session that spawned this subagent.
    parent: str | None = None
    #: Compaction has removed the messages up to this time from the model's context.
    compacted: int | None = None
    #: Absolute paths of the files that were edited.
    files: list[str] = []
    #: What was done. A command is also given as a message, since it is said before it ends.
    actions: list[Action] = []
    #: Where the next read goes on. It is stored with the messages, so it must hold no user text.
    cursor: Json = {}
    #: What could not be read, in words that hold no user text.
    problems: list[str] = []
    #: The reader knows the format, and is sure that this stretch holds no conversation.
    #: ``memo doctor`` reports any other log that gives no message.
    blank: bool = False
    #: This is the whole session, and replaces what is stored: for hosts that rewrite their
    #: sessions. A message keeps its ``seq`` while it keeps its ``id``.
    whole: bool = False
    #: With ``whole``: the host can clear or shorten a session, and what it dropped stays stored.
    lossy: bool = False
    #: The log has been rewritten since it was first read, so what it lacks may be the host's doing.
    rewritten: bool = False
    #: It is not the person's own, as when it came with a clone. Nothing of it is stored.
    foreign: bool = False
    #: What a person withheld from these sessions stays out of this one's summaries and titles.
    origins: list[Origin] = []
    #: Messages that the log repeats from another log, which stores them. They are only judged.
    copies: list[Message] = []
    #: Between which times the title was set, as far as the log tells.
    title_after: int | None = None
    title_before: int | None = None
    #: Spans of time, each with its first and last moment, whose messages the person took back.
    rewound: list[tuple[int, int]] = []
    #: The times of the first and last record read. If the log has lost older or newer records,
    #: a better reader's reading keeps what is stored from those.
    span: tuple[int, int] | None = None
    #: The URL of the repository's ``origin``, and its commit, when the session began.
    remote: str | None = None
    commit: str | None = None


class Log(Struct, kw_only=True):
    """One of a host's logs, as listed."""

    #: Names the log within its source's folder, for good.
    key: str
    #: Differs whenever there is something new to read.
    token: str
    #: Epoch milliseconds. The newest logs are read first.
    modified: int = 0
    path: Path | None = None
    #: The session that it holds, if that is known without reading it. Forks then wait for it.
    session: str | None = None


class Call(Struct, kw_only=True):
    """A call of a tool, as a host logged it."""

    id: str
    #: With whatever the host put before the tool's own name.
    name: str
    arguments: object
    time: int


class Tail(Struct, kw_only=True):
    """What the end of a log says of the present."""

    #: The calls that have no result yet, by id.
    waiting: dict[str, Call] = {}
    #: When the last finished turn ended, in epoch milliseconds.
    settled: int = 0
    #: The folder that the session is in now.
    cwd: str | None = None


class Detector(Struct, kw_only=True):
    """Tells which of a host's sessions is calling over MCP, which the protocol does not say.

    Memo leaves that session out of a search, which would otherwise find its own question.
    """

    #: Reads the end of a log. The number is the time now, in epoch milliseconds.
    tail: Callable[[Log, int], Tail]
    #: Given a request's ``_meta``, the calling session's id, if the host sends it.
    session_id: Callable[[Json], str | None] = lambda meta: None
    #: Given a request's ``_meta``, the id under which the host logs the call, if it sends that.
    call_id: Callable[[Json], str | None] = lambda meta: None
    #: The environment variable in which the host tells its servers the project's folder.
    project_variable: str | None = None


class Source(Struct, kw_only=True):
    """A host's sessions."""

    #: Shown as each hit's ``host``.
    name: str
    #: Lists every log under the host's folder. Raises ``OSError`` rather than list only some.
    logs: Callable[[Path], Iterable[Log]]
    #: Reads what follows the cursor, which is empty at first.
    read: Callable[[Log, Json], Iterator[Transcript]]
    #: The host's folder (``~`` is expanded), and the environment variable that moves it.
    folder: str
    variable: str | None = None
    #: Raise it when the reader improves, and surviving logs are read again.
    version: int = 1
    #: The host deletes old logs by itself, so a vanished session stays searchable.
    expires: bool = False
    #: The host gives a deleted session's id to a later one. ``Transcript.created`` must then be
    #: the same at every reading of a session, since it tells them apart.
    reuses_ids: bool = False
    #: A file of ``{time, text, tags}`` lines to take over as global notes, relative to the folder.
    notes: str | None = None
    #: The command that resumes a session, as words, with ``{id}`` for the host's id.
    resume: tuple[str, ...] = ()
    #: Further folders that hold this host's logs, such as those of an editor's other editions.
    more_folders: Callable[[], Iterable[Path]] = tuple
    detector: Detector | None = None
    #: For a host that keeps its logs in each project: their path there. ``logs`` is also called
    #: with that path in each project that Memo knows, and must give keys that differ between them.
    in_project: str | None = None


class Caller(Struct, kw_only=True):
    """Who is calling a tool."""

    cwd: str
    now: datetime
    #: The host's id for the calling session, and that host's name.
    session: str | None = None
    host: str | None = None
    author: Literal["agent", "person"] = "agent"
    #: Whether a search counts in the tally. One made for each keystroke, or replayed, does not.
    tallied: bool = True
    #: The front end could not learn the caller's folder, so ``cwd`` is where Memo was started.
    lost: bool = False
    #: Polled between the steps of a long call.
    cancelled: Callable[[], bool] = lambda: False


class ToolContext(Protocol):
    """What a tool's function is given besides its arguments."""

    @property
    def caller(self) -> Caller: ...

    def call(self, name: str, arguments: Json, /) -> Json:
        """Run another tool for the same caller."""


class Tool(Struct, kw_only=True):
    """A tool, declared once for every host."""

    name: str
    description: str
    #: A msgspec struct. The schema and the validation come from it.
    arguments: type[Struct]
    #: Takes a ``ToolContext`` and the arguments, and returns a JSON-ready reply.
    run: Callable[[Any, Any], Json]
    read_only: bool = True
    #: Hints for MCP clients: whether it can remove something, and whether it reaches beyond
    #: this machine. ``None`` leaves that unsaid.
    destructive: bool | None = None
    open_world: bool | None = None


class Setup(Struct, kw_only=True):
    """What a host must be told in order to start Memo."""

    home: Path
    python: str
    #: Whether to recall without being asked. ``None`` leaves it as it is.
    hooks: bool | None = None
    #: The tools of the enabled plugins, for a host that must be told of them in advance.
    tools: tuple[Tool, ...] = ()


class Edit(Struct, kw_only=True):
    """A file's whole new text, or ``None`` to delete it."""

    path: Path
    text: str | None
    #: What the edit is for, such as "add the memo row".
    purpose: str


class Plan(Struct, kw_only=True):
    """What installing or uninstalling would write. No edits means that it is already so."""

    edits: list[Edit] = []
    #: Shown to the user afterwards.
    advice: list[str] = []


class Dialect(Struct, kw_only=True):
    """How a host's hook events and answers differ from Claude Code's.

    The job is ``start``, ``edit`` or ``failed``.
    """

    #: Given the job and what the host sent, the event as Claude Code would send it, or ``None``
    #: to pass it over.
    event: Callable[[str, Json], Json | None] = lambda job, sent: sent
    #: Given the job, what the host sent and Memo's text, what to print.
    answer: Callable[[str, Json, str], str] | None = None
    #: Whether a person would see a question about this edit. A host with nobody to ask refuses
    #: the edit instead. Only an answer in Claude Code's form can ask.
    can_ask: Callable[[Json], bool] = lambda event: False


class Host(Struct, kw_only=True):
    """How Memo is registered with a host, and how the host then calls it.

    An installer only plans. Memo shows the edits and applies them in order.
    """

    name: str
    title: str
    present: Callable[[], bool]
    install: Callable[[Setup], Plan]
    uninstall: Callable[[Setup], Plan]
    #: Names by which its MCP client introduces itself, in lower case with hyphens between words.
    clients: tuple[str, ...] = ()
    #: ``None`` if its hooks are as Claude Code's, and nobody can be asked.
    dialect: Dialect | None = None


class Files(Protocol):
    """A working tree, as a language's resolver sees it. Paths are relative and use ``/``."""

    @property
    def paths(self) -> Collection[str]: ...

    def source(self, path: str) -> bytes: ...


class Resolver(Protocol):
    """Finds one language's files in one state of a tree, so it may keep what it has worked out."""

    def locate(self, module: str, importer: str) -> list[str] | None:
        """An import's files. Empty if it is outside the project, and ``None`` if it cannot tell."""

    def siblings(self, path: str) -> list[str]:
        """The other files whose top-level names a file sees without importing them."""


class Language(Struct, kw_only=True):
    """A tree-sitter query and a resolver. ``docs/plugins.md`` lists the query's captures."""

    name: str
    suffixes: tuple[str, ...]
    #: Returns the ``tree_sitter.Language``.
    grammar: Callable[[], Any]
    #: The files whose text, joined, is the query.
    queries: tuple[Path, ...]
    #: Reads a node captured as ``@import``: its module, the name taken and the name bound.
    imports: Callable[[Any], Iterable[tuple[str, str | None, str | None]]]
    resolver: Callable[[Files], Resolver]
    #: Languages of one family can use each other's symbols. It defaults to the name.
    family: str | None = None
    #: Words for the enclosing type's instance, and for its base.
    selves: tuple[str, ...] = ("this",)
    supers: tuple[str, ...] = ("super",)
    #: Methods that run when their class is called.
    constructors: tuple[str, ...] = ()
    #: Joins a module's name to a submodule's, where modules nest.
    separator: str | None = None
    #: A method sees its type's members by their bare names.
    implicit_self: bool = False
    #: Names are found by the ``@package`` that files declare, wherever the files lie.
    packages: bool = False
    #: Other files can give a type, even a built-in one, more methods and more bases.
    extensions: bool = False
    #: Definitions of a type under one full name are parts of one type.
    reopens: bool = False
    #: Functions of one name, in a package or in a class and its bases, need not hide each other.
    overloads: bool = False
    #: For a file that holds code among other things, such as a notebook: gives that code.
    script: Callable[[bytes], bytes] | None = None
    #: Raise it when the query changes, and files are parsed again.
    version: int = 1
