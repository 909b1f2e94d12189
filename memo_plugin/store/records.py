"""A session and a message as the archive holds them, and the sets that sessions belong to."""

from collections.abc import Collection
from hashlib import blake2b

import msgspec

from memo_plugin.model import MessageKind
from memo_plugin.store.projects import Folders
from memo_plugin.text.titles import is_request, is_salient

#: The title is stored as a message that comes before all others.
TITLE_SEQ = -1
KEY_BYTES = 8

#: Names of sets. The first holds document numbers; the others hold session numbers.
DEAD = "dead"
VISIBLE = "visible"
RECEIVED = "received"


def digest(text: str) -> bytes:
    """A key or a copy hash."""
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=KEY_BYTES).digest()


class Place(msgspec.Struct, array_like=True, frozen=True, omit_defaults=True):
    """Where some of a session took place. Without a folder, that is not known."""

    folder: str
    project: str
    branch: str | None = None
    #: The repository's identity and a commit, which tell the project once the folder is gone.
    identity: str | None = None
    commit: str | None = None

    #: The other folders of an editor's window. Without a folder, those that it may have been.
    roots: "tuple[Place, ...]" = ()

    @property
    def projects(self) -> set[str]:
        return {one.project for one in (self, *self.roots)} if self.folder else set()

    def lies_in(self, folders: Folders) -> bool:
        return any(
            folders.holds(one.folder, one.project) or folders.holds_repository(one.identity)
            for one in (self, *self.roots)
        )


class Stored(msgspec.Struct, array_like=True, gc=False, omit_defaults=True):
    """A redacted message, with its place in its session."""

    seq: int
    kind: MessageKind
    time: int
    text: str
    #: Its position in the session's ``places``.
    place: int = 0
    #: A hash that its copies in other sessions share, if the source gave one.
    copy_hash: bytes = b""
    #: The person took it back, and went on from an earlier message.
    rewound: bool = False
    #: Its log no longer has it, so no reading of that log can replace it.
    lost: bool = False


class Session(msgspec.Struct):
    """A row of the ``sessions`` table."""

    number: int
    id: str
    source: str
    #: The host's own id, and when it began if the host had given that id to another before.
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
    #: It came by an import, or a person kept it when its logs were gone. It never vanishes.
    imported: bool = False
    #: Its logs are gone, and its host does not delete logs by itself.
    vanished: bool = False
    hidden: bool = False
    #: Every folder and branch that it worked in. ``cwd`` and ``project`` are those of the first.
    places: list[Place] = []
    #: The colleague whose session it is, and the identity of the shared project that it came by.
    member: str | None = None
    share: str | None = None

    @property
    def credit(self) -> dict[str, str]:
        """The field by which a reply says that the session is a colleague's."""
        return {"member": self.member} if self.member else {}

    @property
    def label(self) -> str:
        """Hosts that make a title of the first prompt make one of "hi" too."""
        if self.title and not is_salient(self.title) and is_salient(self.opening or ""):
            return self.opening or ""
        return self.title or self.opening or ""

    @property
    def visible(self) -> bool:
        """Whether any reply may show it. Everything else reads this off the set ``VISIBLE``."""
        return self.messages > 0 and not (self.vanished or self.hidden)

    @property
    def projects(self) -> set[str | None]:
        """``None`` stands for all, as a session is that never had a folder. If it had one that is
        not known, it has no project.
        """
        return {one for place in self.places for one in place.projects} if self.places else {None}

    def place(self, at: int) -> Place | None:
        return self.places[at] if at < len(self.places) and self.places[at].folder else None

    def keep_places(self, kept: Collection[int]) -> None:
        """Blank the places at all other positions. Messages go on naming those that stay."""
        self.places = [one if at in kept else Place("", "") for at, one in enumerate(self.places)]
        first = next((place for place in self.places if place.folder), None)
        self.cwd, self.project = (first.folder, first.project) if first else (None, None)

    def is_request(self, message: Stored) -> bool:
        """Whether a message sets the agent its task, whoever wrote it."""
        return is_request(message.kind, message.text, briefed=self.parent is not None)

    def retells(self, kind: MessageKind) -> bool:
        """Whether a message of this kind is a model's account of what was said before it.

        A subagent's prompts are, since the session that spawned it wrote them.
        """
        if kind == MessageKind.USER:
            return self.parent is not None
        return kind in (MessageKind.SUMMARY, MessageKind.TITLE)

    def sets(self) -> set[str]:
        names = {host_set(self.source), *map(project_set, self.projects)}
        names.update(branch_set(place.branch) for place in self.places if place.branch)
        places = (one for place in self.places for one in (place, *place.roots))
        names.update(folder_set(place.folder) for place in places if place.folder)
        if self.visible:
            names.add(VISIBLE)
        if self.share:
            names.update((RECEIVED, share_set(self.share)))
        return names


def project_set(project: str | None) -> str:
    return f"project:{project or ''}"


def branch_set(branch: str) -> str:
    return f"branch:{branch}"


def folder_set(folder: str) -> str:
    return f"folder:{folder}"


def share_set(identity: str) -> str:
    return f"share:{identity}"


def host_set(source: str) -> str:
    return f"host:{source}"
