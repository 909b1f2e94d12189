"""The built-in tools, offered as any plugin offers its own."""

from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Tool
from memo_plugin.tools.declarations import CONTEXT, FORGET, IMPACT, READ, REMEMBER, SEARCH, STATS


@hookimpl
def memo_tools() -> list[Tool]:
    return [SEARCH, READ, REMEMBER, FORGET, IMPACT, STATS, CONTEXT]
