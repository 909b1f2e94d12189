"""The built-in tools, offered as any plugin offers its own."""

from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Tool
from memo_plugin.tools import context, forget, impact, read, remember, search, stats


@hookimpl
def memo_tools() -> list[Tool]:
    return [module.TOOL for module in (search, read, remember, forget, impact, stats, context)]
