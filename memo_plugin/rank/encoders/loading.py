"""Loads each model once in a process. Their libraries are imported only then."""

import threading
from functools import lru_cache
from typing import TYPE_CHECKING

from memo_plugin.rank.encoders import model_files
from memo_plugin.rank.encoders.model_files import ModelFiles, Unusable

if TYPE_CHECKING:
    from memo_plugin.rank.encoders.cross_encoder import CrossEncoder
    from memo_plugin.rank.encoders.word_vectors import WordVectors

# A search and the sync behind it may both be the first to want a model.
_loading = threading.Lock()


def word_vectors() -> "WordVectors":
    """Raises ``Unusable``."""
    with _loading:
        return _word_vectors()


def cross_encoder(setting: str | None) -> "CrossEncoder":
    """``setting`` is the value of ``models``. Raises ``Unusable``."""
    files = model_files.cross_encoder(model_files.folder(setting))
    with _loading:
        return _cross_encoder(files)


def _broken(error: ImportError) -> Unusable:
    return Unusable(f"A package that meaning needs does not load ({error}). Install it again")


@lru_cache(maxsize=1)
def _word_vectors() -> "WordVectors":
    files = model_files.word_vectors()
    try:
        from memo_plugin.rank.encoders.word_vectors import WordVectors
    except ImportError as error:
        raise _broken(error) from error
    return WordVectors(files)


@lru_cache(maxsize=1)
def _cross_encoder(files: ModelFiles) -> "CrossEncoder":
    model_files.require_extra()
    try:
        from memo_plugin.rank.encoders.cross_encoder import CrossEncoder

        return CrossEncoder(files)
    except ImportError as error:
        raise _broken(error) from error
