"""``memo_search`` of the working tree: symbols and Markdown sections, by words."""

from memo_plugin.code import finding
from memo_plugin.model import Json
from memo_plugin.rank import confidence
from memo_plugin.text.redact import redact
from memo_plugin.tools import coding
from memo_plugin.tools.context import Context


def search(context: Context, query: str, limit: int, chars: int) -> Json:
    tree, patterns = coding.tree(context), context.settings.redact_patterns
    found = finding.search(tree, query, limit, chars)
    hits = [hit | {"snippet": redact(hit["snippet"], patterns)} for hit in found.hits]
    reply: Json = {"code": hits, "limit": limit}
    reply["confidence"] = confidence.grade(found.support, bool(hits))
    if found.corrections:
        reply["corrections"] = found.corrections
    coding.admit(reply, tree)
    return reply
