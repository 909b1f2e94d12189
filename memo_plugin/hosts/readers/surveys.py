"""What a reader learns of all of a host's sessions, kept for the length of one sync.

Some hosts do not say what a fork was copied from, so a reader must look at every other session.
Doing that for each log would be quadratic. An original is older than its fork, which was listed
before the reading began, so one look serves all the logs of a sync.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

_Result = TypeVar("_Result")
_kept: ContextVar[dict[tuple[object, Path], Any]] = ContextVar("surveys")


@contextmanager
def shared() -> Iterator[None]:
    """Within this block, each survey of a path is made once."""
    token = _kept.set({})
    try:
        yield
    finally:
        _kept.reset(token)


def once(survey: Callable[[Path], _Result], path: Path) -> _Result:
    """``survey(path)``. Outside ``shared``, it is made afresh each time."""
    kept = _kept.get({})
    if (survey, path) not in kept:
        kept[survey, path] = survey(path)
    result: _Result = kept[survey, path]
    return result
