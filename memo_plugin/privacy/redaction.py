"""Applying today's redaction rules to what is stored."""

from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.privacy import erasure
from memo_plugin.privacy.memories import memories


def redact_again(context: Context) -> Json:
    """Returns how many things of each kind changed."""
    counts: Json = {}
    for memory in reversed(memories(context)):
        counts |= memory.redact(context.settings.redact_patterns)
    erasure.finish(context)
    return counts
