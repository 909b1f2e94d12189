"""A session and a message as the archive holds them, and the sets that sessions belong to."""

import msgspec

from memo_plugin.model import MessageKind

#: The title is stored as a message that comes before all others.
TITLE_SEQ = -1
KEY_BYTES = 8

#: Names of sets. The first holds document numbers; the others hold session numbers.
DEAD = "dead"
VISIBLE = "visible"


class Stored(msgspec.Struct, array_like=True, gc=False):
    """A redacted message, with its place in its session."""

    seq: int
    kind: MessageKind
    time: int
    text: str


class Session(msgspec.Struct):
    """A row of the ``sessions`` table."""

    number: int
    id: str
    source: str
    #: The host's own id.
    key: str
    title: str | None = None
    #: The start of the first prompt, which stands in for a missing title.
    opening: str | None = None
    cwd: str | None = None
    project: str | None = None
    parent: str | None = None
    created: int | None = None
    updated: int | None = None
    compacted: int | None = None
    messages: int = 0
    next_seq: int = 0
    #: The version of the source that last read it.
    reader: int = 0
    imported: bool = False
    #: Its logs are gone, and its host does not delete logs by itself.
    vanished: bool = False
    hidden: bool = False
    #: Some of it was withheld, which its later titles and summaries might repeat.
    guarded: bool = False

    @property
    def label(self) -> str:
        return self.title or self.opening or ""

    @property
    def visible(self) -> bool:
        """Whether any reply may show it. Everything else reads this off the set ``VISIBLE``."""
        return self.messages > 0 and not (self.vanished or self.hidden)

    def sets(self) -> set[str]:
        names = {project_set(self.project), host_set(self.source)}
        if self.visible:
            names.add(VISIBLE)
        return names


def project_set(project: str | None) -> str:
    return f"project:{project or ''}"


def host_set(source: str) -> str:
    return f"host:{source}"
