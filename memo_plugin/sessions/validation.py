"""Checks what a source yields, so that a plugin's slip costs one log and not the sync."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import msgspec

from memo_plugin.errors import Cancelled, MemoError, PluginFault
from memo_plugin.model import Action, Json, Log, Message, Origin, Role, Source, Transcript

_NOTHING = type(None)
_TEXT, _TIME, _LIST = (str, _NOTHING), (int, float, _NOTHING), (list, tuple, set)
#: The types that each field may have.
_FIELDS: dict[type, dict[str, tuple[type, ...]]] = {
    Log: {"key": (str,), "token": (str, int, float), "modified": (int, float), "session": _TEXT},
    Message: {
        "role": (str,),
        "text": (str,),
        "time": _TIME,
        "cwd": _TEXT,
        "branch": _TEXT,
        "mark": _TEXT,
    },
    Action: {
        **dict.fromkeys(("kind", "id", "command", "output", "path", "old", "new"), (str,)),
        **dict.fromkeys(("cwd", "branch", "mark"), _TEXT),
        "time": (int, float),
        "ended": _TIME,
        "exit": (int, _NOTHING),
    },
    Origin: {"session": (str,), "source": _TEXT},
    Transcript: {
        "session": (str,),
        "messages": (list, tuple),
        "title": _TEXT,
        "cwd": _TEXT,
        "created": _TIME,
        "parent": _TEXT,
        "compacted": _TIME,
        "files": _LIST,
        "cursor": (dict,),
        "problems": _LIST,
        "origins": _LIST,
        "actions": (list, tuple),
        "copies": (list, tuple),
        "title_after": _TIME,
        "title_before": _TIME,
        "rewound": (list, tuple),
        "remote": _TEXT,
        "commit": _TEXT,
    },
}
_ROLES = get_args(Role)


def check(record: object, kind: type) -> None:
    """Raise an error that names the field. It quotes no value, which may be a user's text."""
    if not isinstance(record, kind):
        raise _fault(f"a {type(record).__name__} in place of a {kind.__name__}")
    for name, types in _FIELDS[kind].items():
        value = getattr(record, name)
        if not isinstance(value, types):
            raise _fault(f"a {kind.__name__} whose {name} is of type {type(value).__name__}")
    if isinstance(record, Message) and record.role not in _ROLES:
        raise _fault(f"a Message whose role is none of {', '.join(_ROLES)}")
    if isinstance(record, Transcript):
        _check_contents(record)


def _check_contents(transcript: Transcript) -> None:
    for message in (*transcript.messages, *transcript.copies):
        check(message, Message)
    for action in transcript.actions:
        check(action, Action)
        if action.kind not in ("command", "edit"):
            raise _fault("an Action whose kind is neither command nor edit")
    for origin in transcript.origins:
        check(origin, Origin)
    try:
        spans = [transcript.span, *(one.between for one in transcript.actions)]
        spans += [one.between for one in (*transcript.messages, *transcript.copies)]
        msgspec.convert([*filter(None, spans), *transcript.rewound], list[tuple[int, int]])
    except msgspec.ValidationError:
        raise _fault("a Transcript whose span, rewound or between holds no pair of times") from None
    for name in ("files", "problems"):
        if not all(isinstance(item, str) for item in getattr(transcript, name)):
            raise _fault(f"a Transcript whose {name} are not all strings")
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
