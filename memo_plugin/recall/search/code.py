"""``memo_search`` of the working tree: symbols and Markdown sections, by words."""

from memo_plugin.code.search import lookup
from memo_plugin.model import Json
from memo_plugin.rank import confidence
from memo_plugin.recall import worktree
from memo_plugin.recall.context import Context
from memo_plugin.text.redact import redact


def search(context: Context, query: str, limit: int, chars: int) -> Json:
    tree, patterns = worktree.tree(context), context.settings.redact_patterns
    found = lookup.search(tree, query, limit, chars)
    hits = [hit | {"snippet": redact(hit["snippet"], patterns)} for hit in found.hits]
    reply: Json = {"code": hits, "limit": limit}
    reply["confidence"] = confidence.grade(found.support, bool(hits))
    if found.corrections:
        reply["corrections"] = found.corrections
    worktree.admit(reply, tree)
    return reply
