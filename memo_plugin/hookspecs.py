"""The hooks that plugins implement, and the records that they exchange."""

from collections.abc import Iterable

import pluggy

from memo_plugin.model import (
    Action,
    Call,
    Caller,
    Detector,
    Dialect,
    Edit,
    Files,
    Host,
    Language,
    Log,
    Message,
    Origin,
    Plan,
    Resolver,
    Setup,
    Source,
    Tail,
    Tool,
    ToolContext,
    Transcript,
)

__all__ = [
    "Action",
    "Call",
    "Caller",
    "Detector",
    "Dialect",
    "Edit",
    "Files",
    "Host",
    "Language",
    "Log",
    "Message",
    "Origin",
    "Plan",
    "Resolver",
    "Setup",
    "Source",
    "Tail",
    "Tool",
    "ToolContext",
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
    """Return hosts: their installers for ``memo setup``, and the dialects of their hooks."""
    raise NotImplementedError


@hookspec
def memo_refuse_note(
    text: str, kind: str, tags: list[str], about: list[str], caller: Caller
) -> str | None:
    """Return a reason not to save a note, or ``None``. The note is already redacted."""
    raise NotImplementedError
