"""A session as it is loaded from either store, before its parts are understood."""

from msgspec import Struct

from memo_plugin.hosts.readers.fields import epoch, mapping
from memo_plugin.model import Json


class Record(Struct):
    """A record is one of the host's messages. What could not be decoded is an empty object."""

    info: Json
    parts: list[Json]

    @property
    def created(self) -> int | None:
        return time_of(self.info, "created")


class Session(Struct, kw_only=True):
    """A session has its messages in order."""

    id: str
    directory: str | None
    title: str | None
    parent: str | None
    created: int | None
    #: Names the message, and perhaps the part, from which on the person has undone the session.
    revert: Json
    records: list[Record]
    #: For a fork: by the id of each older session that began alike, the times of its messages.
    elders: dict[str, set[int]] = {}


def time_of(holder: Json, name: str) -> int | None:
    return epoch(mapping(holder.get("time")).get(name))
