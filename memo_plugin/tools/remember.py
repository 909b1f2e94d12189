"""``memo_remember`` saves a note, or replaces one."""

from msgspec.structs import asdict

from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.tools.declarations import Remember
from memo_plugin.tools.replies import fitted


def remember(context: Context, arguments: Remember) -> Json:
    return fitted([context.note_writer.remember(**asdict(arguments))], context.wording)
