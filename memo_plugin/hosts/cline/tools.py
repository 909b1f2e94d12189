"""The arguments and results of Cline's tools, as its logs and its hooks both give them."""

import json
import re
import shlex
from contextlib import suppress
from typing import Any, NamedTuple

_STATUS = re.compile(r"Command exited with code (-?\d+)")
_NOTICE = re.compile(r"\A\[Command exited with code -?\d+\]\n?|^\[stderr\]\n", re.MULTILINE)


class Outcome(NamedTuple):
    """What came of one command or edit. A call may hold several."""

    succeeded: bool
    #: ``None`` for one that was refused, or was stopped before it ended.
    exit: int | None
    output: str


def commands(given: Any) -> list[str]:
    """Cline takes one or a list, each a line for the shell or a program with its arguments."""
    match given:
        case str():
            return [given]
        case list():
            return [command for one in given for command in commands(one)]
        case {"command": str(program), "args": list(words)}:
            return [shlex.join([program, *map(str, words)])]
        case {"commands": inner} | {"command": inner} | {"cmd": inner}:
            return commands(inner)
    return []


def patch(given: Any) -> str:
    text = given.get("input") if isinstance(given, dict) else given
    return text if isinstance(text, str) else ""


def outcomes(result: Any) -> list[Outcome]:
    if isinstance(result, str):
        with suppress(ValueError, RecursionError):
            result = json.loads(result)
    listed = result if isinstance(result, list) else [result]
    return [_outcome(one) for one in listed if isinstance(one, dict) and "success" in one]


def _outcome(result: dict[str, Any]) -> Outcome:
    succeeded, status = result["success"] is True, _STATUS.search(str(result.get("error")))
    output = _NOTICE.sub("", str(result.get("result") or ""))
    return Outcome(succeeded, 0 if succeeded else int(status[1]) if status else None, output)
