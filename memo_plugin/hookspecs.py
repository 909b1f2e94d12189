"""The hooks that plugins implement, and the records that they exchange."""

from collections.abc import Iterable

import pluggy

from memo_plugin.model import (
    Edit,
    Files,
    Host,
    Language,
    Log,
    Message,
    Plan,
    Setup,
    Source,
    Tool,
    Transcript,
)

__all__ = [
    "Edit",
    "Files",
    "Host",
    "Language",
    "Log",
    "Message",
    "Plan",
    "Setup",
    "Source",
    "Tool",
    "Transcript",
    "hookimpl",
]

hookspec = pluggy.HookspecMarker("memo_plugin")
hookimpl = pluggy.HookimplMarker("memo_plugin")


@hookspec
def memo_tools() -> Iterable[Tool]:
    """Return tools to offer in every host."""
    raise NotImplementedError


@hookspec
def memo_sources() -> Iterable[Source]:
    """Return readers of hosts' sessions."""
    raise NotImplementedError


@hookspec
def memo_languages() -> Iterable[Language]:
    """Return languages for ``memo_impact`` and code search."""
    raise NotImplementedError


@hookspec
def memo_hosts() -> Iterable[Host]:
    """Return installers for ``memo setup``."""
    raise NotImplementedError
