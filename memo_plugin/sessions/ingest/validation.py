"""Checks what a source yields, so that a plugin's slip costs one log and not the sync."""

import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from memo_plugin.errors import Cancelled, MemoError, PluginFault
from memo_plugin.model import Action, Json, Log, Message, Origin, Source, Transcript

#: Where a source may stray from the declared types, as with a time that has a fraction.
_LOOSER: dict[str, Any] = {
    **dict.fromkeys(("created", "ended", "compacted", "title_after", "title_before"), float | None),
    **dict.fromkeys(("copied", "activity", "blank", "whole", "Message.id", "Log.path"), Any),
    **dict.fromkeys(("modified", "Action.time"), float),
    "Message.time": float | None,
    "token": str | float,
    "cursor": dict,
}


@cache
def _schema(kind: type[Struct]) -> type[Struct]:
    """A twin of a record's type, since msgspec checks a struct only when it converts it."""
    fields = [
        (one.name, _LOOSER.get(f"{kind.__name__}.{one.name}", _LOOSER.get(one.name, one.type)))
        for one in msgspec.structs.fields(kind)
    ]
    return msgspec.defstruct(kind.__name__, fields)


def check(record: object, kind: type[Struct]) -> None:
    """Raise an error that names the field. It quotes no value, which may be a user's text."""
    if not isinstance(record, kind):
        raise _fault(f"a {type(record).__name__} in place of a {kind.__name__}")
    if isinstance(record, Transcript):
        _check_contents(record)
    try:
        msgspec.convert(record, _schema(kind), from_attributes=True)
    except msgspec.ValidationError as error:
        # The message may quote the value, so only the place and a type's name are taken from it.
        problem, _, place = str(error).rpartition(" - at `$.")
        given = re.fullmatch(r"Expected `[^`]+`, got `([\w.]+)`", problem)
        wrong = f"is of type {given[1]}" if given else "has a value that is not allowed"
        raise _fault(f"a {kind.__name__} whose {place.rstrip('`')} {wrong}") from None


def _check_contents(transcript: Transcript) -> None:
    held: dict[str, type[Struct]] = {
        "messages": Message,
        "copies": Message,
        "actions": Action,
        "origins": Origin,
    }
    for name, kind in held.items():
        if isinstance(records := getattr(transcript, name), Collection):
            for record in records:
                check(record, kind)
    try:
        msgspec.json.encode(transcript.cursor)
    except (TypeError, ValueError):
        raise _fault("a Transcript whose cursor is not JSON") from None


def _fault(what: str) -> PluginFault:
    return PluginFault(f"its source gave {what}")


def describe(error: Exception) -> str:
    """Other errors' messages may quote a log, and what is recorded here holds no user text."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return str(error) if isinstance(error, MemoError) else type(error).__name__


def listed_logs(source: Source, folder: Path) -> list[Log]:
    listed = list(source.logs(folder))
    for log in listed:
        check(log, Log)
    return listed


def guarded(source: Source, log: Log, cursor: Json) -> Iterable[Transcript | Exception]:
    """A reader's failure costs that log alone."""
    try:
        for transcript in source.read(log, cursor):
            check(transcript, Transcript)
            yield transcript
    except Cancelled:
        raise
    except Exception as error:
        yield error
