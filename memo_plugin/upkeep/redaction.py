"""Applying today's redaction rules to what is stored."""

from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.recall.memories import memories
from memo_plugin.upkeep import erasure


def redact_again(context: Context) -> Json:
    """Returns how many things of each kind changed."""
    counts: Json = {}
    for memory in reversed(memories(context)):
        counts |= memory.redact(context.settings.redact_patterns)
    erasure.finish(context)
    return counts
