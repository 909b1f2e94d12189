"""What keeps the start of a process short."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.machinery import PathFinder

#: More than a search makes, with its imports.
_YOUNG_OBJECTS = 100_000


@contextmanager
def uncollected() -> Iterator[None]:
    """Modules live as long as the process, so collecting among them is wasted, now and at exit.

    A tool's own modules are imported later, so collections stay rare, and skip those at exit too.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(_YOUNG_OBJECTS)
        gc.enable()
        atexit.unregister(gc.freeze)
        atexit.register(gc.freeze)


_THREADS = "OPENBLAS_NUM_THREADS"
_GIVEN_THREADS = os.environ.get(_THREADS)


def without_thread_pool() -> None:
    """Memo multiplies no matrices, and starting the thread pool is half of numpy's import."""
    os.environ.setdefault(_THREADS, "1")


def own_environment() -> dict[str, str | None]:
    """The person's variables, for a program that is not Memo. ``None`` stands for unset."""
    return {**os.environ, _THREADS: _GIVEN_THREADS}


GROUP = "memo_plugin"
_METADATA = (".dist-info", "egg-info")


def may_have_plugins() -> bool:
    """False only if no package declares a plugin.

    Most installations have none, and importing ``importlib.metadata`` to learn that takes longer
    than starting Python. Whatever is not a plain folder of packages is left for it to judge.
    """
    finders = (finder for finder in sys.meta_path if finder is not PathFinder)
    if any(hasattr(finder, "find_distributions") for finder in finders):
        return True
    try:
        return any(_names_group(folder or ".") for folder in sys.path)
    except OSError:  # such as a zip file on the path
        return True


def _names_group(folder: str) -> bool:
    for name in os.listdir(folder) if os.path.exists(folder) else ():
        path = os.path.join(folder, name, "entry_points.txt")
        if name.lower().endswith(_METADATA) and os.path.exists(path):
            with open(path, "rb") as file:
                if f"[{GROUP}]".encode() in file.read():
                    return True
    return False
