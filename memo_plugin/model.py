"""Records that cross floors. All are keyword-only, so that they can gain fields."""

from collections.abc import Callable, Collection, Iterable, Iterator
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, Protocol

from msgspec import Struct

Json = dict[str, Any]
Role = Literal["user", "assistant", "summary", "command"]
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


class Message(Struct, kw_only=True):
    """One thing said, as a source read it. Memo redacts it before storing it."""

    role: Role
    text: str
    #: Epoch milliseconds.
    time: int | None = None
    #: The host's id, unique in the session. A message whose id is already stored is skipped.
    id: str | None = None


class Transcript(Struct, kw_only=True):
    """A stretch of one session. A source yields a long log as several, in order."""

    #: The host's id for the session.
    session: str
    messages: list[Message] = []
    #: ``None`` leaves the stored title alone.
    title: str | None = None
    #: The folder in which the session began.
    cwd: str | None = None
    created: int | None = None
    #: The host's id for the session that spawned this subagent.
    parent: str | None = None
    #: Compaction has removed the messages up to this time from the model's context.
    compacted: int | None = None
    #: Absolute paths of the files that were edited.
    files: list[str] = []
    #: Where the next read goes on. It is stored with the messages, so it must hold no user text.
    cursor: Json = {}
    #: What could not be read, in words that hold no user text.
    problems: list[str] = []
    #: The reader knows the format, and is sure that this stretch holds no conversation.
    #: ``memo doctor`` reports any other log that gives no message.
    blank: bool = False


class Log(Struct, kw_only=True):
    """One of a host's logs, as listed."""

    #: Names the log within its source's folder, for good.
    key: str
    #: Differs whenever there is something new to read.
    token: str
    #: Epoch milliseconds. The newest logs are read first.
    modified: int = 0
    path: Path | None = None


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
    #: A file of ``{time, text, tags}`` lines to take over as global notes, relative to the folder.
    notes: str | None = None
    #: The command that resumes a session, as words, with ``{id}`` for the host's id.
    resume: tuple[str, ...] = ()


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
    #: Polled between the steps of a long call.
    cancelled: Callable[[], bool] = lambda: False


class Tool(Struct, kw_only=True):
    """A tool, declared once for every host."""

    name: str
    description: str
    #: A msgspec struct. The schema and the validation come from it.
    arguments: type[Struct]
    #: Takes the call's context and the arguments, and returns a JSON-ready reply.
    run: Callable[[Any, Any], Json]
    read_only: bool = True


class Setup(Struct, kw_only=True):
    """What a host must be told in order to start Memo."""

    home: Path
    python: str
    #: Whether to recall without being asked. ``None`` leaves it as it is.
    hooks: bool | None = None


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


class Host(Struct, kw_only=True):
    """An installer. It only plans; Memo shows the edits and applies them in order."""

    name: str
    title: str
    present: Callable[[], bool]
    install: Callable[[Setup], Plan]
    uninstall: Callable[[Setup], Plan]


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
    #: Raise it when the query changes, and files are parsed again.
    version: int = 1
