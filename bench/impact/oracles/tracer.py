"""``python tracer.py OUT``: run pytest here, and record the calls between this folder's files.

A script, so that the traced process imports neither Memo nor the benchmarks.
"""

import json
import os
import sys
import threading
from pathlib import Path
from types import CodeType, FrameType

ROOT = os.getcwd() + os.sep
CONSTRUCTORS = ("__init__", "__new__")

# Code objects of different files can be equal, so they are told apart by identity.
seen: dict[tuple[int, int, int, int], tuple[CodeType, CodeType, int, type | None]] = {}


def profile(frame: FrameType, event: str, _: object) -> None:
    if event != "call":
        return
    code, caller = frame.f_code, frame.f_back
    if caller is None or not code.co_filename.startswith(ROOT):
        return
    made = None
    if code.co_name in CONSTRUCTORS and code.co_argcount:
        first = frame.f_locals.get(code.co_varnames[0])
        made = first if code.co_name == "__new__" else type(first)
    site = caller.f_code, caller.f_lasti
    seen[id(code), id(site[0]), site[1], id(made)] = code, *site, made


def symbol(file: str | None, qualified: str) -> str | None:
    if not file or not file.startswith(ROOT):
        return None
    return f"{Path(file).relative_to(ROOT).as_posix()}::{qualified.replace('<locals>.', '')}"


def class_symbol(cls: object) -> str | None:
    if not isinstance(cls, type):
        return None
    return symbol(getattr(sys.modules.get(cls.__module__), "__file__", None), cls.__qualname__)


def calls() -> list[tuple[str, str, int, int]]:
    """Each target, with the file, line and column at which the calling expression ends."""
    found = set()
    for code, caller, offset, made in seen.values():
        if not caller.co_filename.startswith(ROOT):
            continue
        _, line, _, column = list(caller.co_positions())[offset // 2]
        path = Path(caller.co_filename).relative_to(ROOT).as_posix()
        for target in (symbol(code.co_filename, code.co_qualname), class_symbol(made)):
            if target and line and column:
                found.add((target, path, line, column))
    return sorted(found)


def constructors() -> dict[str, list[str]]:
    """The constructors that each class runs, inherited ones too."""
    found, visited, waiting = {}, set(), [object]
    while waiting:
        cls = waiting.pop()
        if id(cls) in visited:
            continue
        visited.add(id(cls))
        waiting += type.__subclasses__(cls)
        if name := class_symbol(cls):
            codes = [getattr(getattr(cls, each), "__code__", None) for each in CONSTRUCTORS]
            names = [symbol(code.co_filename, code.co_qualname) for code in codes if code]
            found[name] = [each for each in names if each]
    return found


def main(out: str) -> None:
    import pytest

    threading.setprofile(profile)
    sys.setprofile(profile)
    # Rewritten assertions would lose their positions. The empty configuration keeps a package's
    # "warnings are errors" from stopping a newer pytest.
    options = ["-q", "--assert=plain", "--tb=no", "-c", os.devnull, "--rootdir=."]
    pytest.main([*options, "-p", "no:cacheprovider", "--continue-on-collection-errors", "tests"])
    sys.setprofile(None)
    Path(out).write_text(json.dumps({"calls": calls(), "constructors": constructors()}))


if __name__ == "__main__":
    main(sys.argv[1])
