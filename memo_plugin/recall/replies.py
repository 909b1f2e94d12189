"""What replies share: their size limits, and what they must admit."""

import msgspec

from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.sessions import problems
from memo_plugin.store import logs, withheld
from memo_plugin.store.reader import Reader

#: What a reply may take when the caller asked for no more, in characters of JSON.
DEFAULT_CHARS = 8_000
#: What any reply may take. Hosts cut longer ones, or move them to a file.
MAX_BYTES = 40_000


def fits(reply: Json, chars: int | None = None, spare: int = 0) -> bool:
    """Measured with a space after each separator, as most encoders write it."""
    data = msgspec.json.format(msgspec.json.encode(reply), indent=0)
    return len(data) + spare <= MAX_BYTES and (chars is None or len(data.decode()) + spare <= chars)


def warn(reply: Json, *warnings: str) -> None:
    if warnings:
        reply["warnings"] = list(dict.fromkeys([*reply.get("warnings", ()), *warnings]))


def admit_folder(reply: Json, context: Context) -> None:
    """State that the project is a guess, if it is."""
    if context.caller.lost:
        warn(
            reply,
            f"Memo cannot tell which project this is, and took {context.caller.cwd}. Have the "
            "client send its roots, or start `memo mcp` in the project's folder",
        )


def admit(reply: Json, context: Context, reader: Reader, indexed: int) -> None:
    """State whatever makes a reply less than complete."""
    stored = reader.end()
    progress = logs.progress(reader) or (indexed < stored and (indexed, stored))
    if progress:
        reply["indexing"] = {"indexed": progress[0], "total": progress[1]}
    admit_folder(reply, context)
    warn(reply, *context.history.news_for_reader())
    warn(reply, *problems.standing(reader), *context.notebook.warnings())
    if withheld.read(context.home).paused:
        warn(reply, "Memo is paused: what is said now is not remembered")
