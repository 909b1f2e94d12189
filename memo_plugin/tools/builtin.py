"""The built-in tools, offered through the same hook as any plugin's."""

from memo_plugin.hookspecs import Tool, hookimpl
from memo_plugin.tools import forget, impact, read, remember, search, stats


@hookimpl
def memo_tools() -> list[Tool]:
    return [search.TOOL, read.TOOL, remember.TOOL, forget.TOOL, impact.TOOL, stats.TOOL]
