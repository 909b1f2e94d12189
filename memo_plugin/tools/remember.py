"""``memo_remember``"""

from typing import Annotated

from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.model import Json, Tool
from memo_plugin.notes.log import listed
from memo_plugin.text.redact import storable
from memo_plugin.tools import replies
from memo_plugin.tools.context import Context
from memo_plugin.tools.schema import described

MAX_TEXT_CHARS = 4000
MAX_TAGS, MAX_TAG_CHARS = 20, 100


class Remember(Struct, rename="camel", kw_only=True):
    text: Annotated[str, described("One self-contained statement, with its reason")]
    tags: Annotated[str | list[str], described("Comma-separated")] = ""


def remember(context: Context, arguments: Remember) -> Json:
    text, tags = arguments.text.strip(), listed(arguments.tags)
    if not text:
        raise MemoError("memo_remember: `text` is empty. Say what to remember.")
    if len(text) > MAX_TEXT_CHARS:
        raise MemoError(
            f"memo_remember: `text` is over {MAX_TEXT_CHARS:,} characters. Split it into notes."
        )
    if len(tags) > MAX_TAGS or any(len(tag) > MAX_TAG_CHARS for tag in tags):
        raise MemoError(
            f"memo_remember: `tags` takes at most {MAX_TAGS} of {MAX_TAG_CHARS} characters each."
        )
    tags = [storable(tag) for tag in tags]
    note, known = context.notebook.add(storable(text), tags, context.project, context.now)
    reply = {"ok": True, "note": replies.note(note), "path": str(context.notebook.path)}
    reply |= {"duplicate": True} if known else {}
    replies.warn(reply, *context.notebook.warnings())
    return reply


TOOL = Tool(
    name="memo_remember",
    description="Save a decision, fact or preference for later sessions.",
    arguments=Remember,
    run=remember,
    read_only=False,
)
