"""Translates the events and answers of Gemini CLI's hooks."""

from memo_plugin.hosts.gemini.tools import hook_answer as answer
from memo_plugin.hosts.gemini.tools import hook_event as event

__all__ = ["answer", "event"]
