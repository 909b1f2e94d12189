"""Importing many modules at the start of a process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """Modules live as long as the process, so collecting among them is wasted, now and at exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
