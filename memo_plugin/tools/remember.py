"""``memo_remember`` saves a note, or replaces one."""

from typing import Annotated, Literal

from msgspec import Struct
from msgspec.structs import asdict

from memo_plugin.arguments import described
from memo_plugin.context import Context
from memo_plugin.model import Json, Tool
from memo_plugin.notes.log import Kind
from memo_plugin.tools.replies import fitted


class Remember(Struct, rename="camel", kw_only=True):
    text: Annotated[str, described("One self-contained statement, with its reason")]
    tags: Annotated[str | list[str], described("Comma-separated")] = ""
    kind: Annotated[Kind | None, described("A handoff replaces the project's last one")] = None
    replaces: Annotated[str | None, described("The id of the note that this outdates")] = None
    about: Annotated[str | list[str], described("Files, symbols or topics, comma-separated")] = ""
    scope: Annotated[Literal["project", "global"] | None, described("Default project")] = None
    expires: Annotated[str | None, described("ISO date, or such as 30d")] = None
    links: Annotated[str | list[str], described("because:ID, depends:ID, conflicts:ID, see:ID")] = (
        ""
    )
    evidence: Annotated[str | None, described("Its source message, SESSION:SEQ")] = None


def remember(context: Context, arguments: Remember) -> Json:
    return fitted([context.note_writer.remember(**asdict(arguments))], context.wording)


TOOL = Tool(
    name="memo_remember",
    description=(
        "Save a decision, fact or preference for later sessions. When one changes, pass `replaces`."
    ),
    arguments=Remember,
    run=remember,
    read_only=False,
    destructive=False,
    open_world=False,
)
