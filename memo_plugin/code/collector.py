"""Holding off the garbage collector while very many objects are made."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def paused() -> Iterator[None]:
    """A file's captures and facts are thousands of objects, none of them in a cycle.

    Each few hundred would start the collector, which then took as long as the work itself.
    """
    if not gc.isenabled():  # Whoever switched it off, perhaps another thread, switches it on.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
