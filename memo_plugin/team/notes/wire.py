"""A note as it travels, and the names by which homes know it.

A member's own note goes by its key. In every other home its id is that key and a mark of the
member and the project, so that no member can take the id of another's note.
"""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from memo_plugin.notes.log import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS, Kind, Note
from memo_plugin.store import projects
from memo_plugin.store.withheld import fingerprint
from memo_plugin.team.records import Share

MAX_BYTES, MAX_PATH_CHARS = 2**18, 4096
_KEY = "n[0-9a-f]{10}"
_NAME = _KEY + "(-[0-9a-f]{8})?"
_Name = Annotated[str, Meta(pattern=rf"\A{_NAME}\Z")]
_Link = Annotated[str, Meta(pattern=rf"\A(because|depends|conflicts|see):{_NAME}\Z")]
_Short = Annotated[str, Meta(max_length=MAX_ITEM_CHARS)]
_Path = Annotated[str, Meta(max_length=MAX_PATH_CHARS)]
_Few = Meta(max_length=MAX_ITEMS)


class Body(Struct, kw_only=True, omit_defaults=True):
    """Without text, it only says that the note it replaces is no longer current."""

    time: int
    replaces: _Name | None = None
    text: Annotated[str, Meta(max_length=MAX_TEXT_CHARS)] = ""
    kind: Kind = "fact"
    author: Literal["agent", "person"] = "person"
    tags: Annotated[list[_Short], _Few] = []
    about: Annotated[list[_Short], _Few] = []
    anchors: Annotated[dict[_Short, _Path], _Few] = {}
    links: Annotated[list[_Link], _Few] = []
    folder: _Path | None = None
    expires: int | None = None
    session: _Short | None = None
    host: _Short | None = None
    evidence: _Short | None = None
    #: Whose each colleague's note is that it names, since homes may differ in their ids for one.
    members: Annotated[dict[_Name, _Short], Meta(max_length=MAX_ITEMS + 1)] = {}


def key(note_id: str) -> str:
    """An id that a person wrote may be made of words, which a key must not hold."""
    return note_id if re.fullmatch(_KEY, note_id) else "n" + fingerprint(note_id)[:10]


def received_id(share: Share, member: str, name: str) -> str:
    return f"{key(name)}-{fingerprint(share.identity, member)[:8]}"


def is_received_id(name: str) -> bool:
    return "-" in name and re.fullmatch(_NAME, name) is not None


def is_received(share: Share, note: Note) -> bool:
    """Whether a colleague sent the note for this project. It holds for an erased note too."""
    if note.member is None:
        return False
    return note.id == received_id(share, note.member, note.id.partition("-")[0])


def leads_out(path: str) -> bool:
    whole = projects.is_absolute(path) or path.startswith(("~/", "\\"))
    return whole or "\0" in path or ".." in re.split(r"[\\/]", path)
