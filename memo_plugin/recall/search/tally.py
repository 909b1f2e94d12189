"""Recording a search, when the user has switched the tally on."""

import os

from memo_plugin.errors import Busy
from memo_plugin.model import Json
from memo_plugin.recall import replies
from memo_plugin.recall.context import Context
from memo_plugin.store import withheld
from memo_plugin.tally import log


def record(context: Context, query: str, narrowing: Json, reply: Json) -> None:
    caller = context.caller
    if withheld.read(context.home).paused or context.excluded:
        return
    search = log.Search(
        v=log.VERSION,
        id="q" + os.urandom(4).hex(),
        time=context.now,
        query=query,
        arguments={name: value for name, value in narrowing.items() if value is not None},
        project=context.project.path,
        session=caller.session,
        host=caller.host,
        hits=[(hit["sessionId"], hit["seq"]) for hit in reply["sessions"]],
        notes=[note["id"] for note in reply["notes"]],
    )
    search = log.redacted(search, context.settings.redact_patterns)
    try:
        log.Tally(context.home).add(search, seconds=1)
    except (Busy, OSError):
        replies.warn(reply, "This search could not be added to the tally")
    else:
        reply["searchId"] = search.id
