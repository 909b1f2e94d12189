"""Switching search by meaning on and off."""

from pathlib import Path

from memo_plugin.context import Context
from memo_plugin.rank.encoders import loading, model_files
from memo_plugin.rank.encoders.model_files import Unusable


def check(context: Context) -> None:
    """Load both models. Raises ``Unusable``, whose message has the mend."""
    loading.word_vectors()
    loading.cross_encoder(context.settings.models)


def download_folder(context: Context) -> Path | None:
    """Where the cross-encoder must be downloaded to, unless a sound copy is at hand."""
    loading.word_vectors()  # no download would make up for a missing extra
    try:
        loading.cross_encoder(context.settings.models)
    except Unusable:
        return model_files.folder(context.settings.models)
    return None


def switch_on(context: Context) -> None:
    """The next sync makes the vectors."""
    check(context)
    context.home.switch("meaning", True)


def switch_off(context: Context) -> None:
    """The vectors are deleted. The models stay, since other programs may share them."""
    context.home.switch("meaning", False)
    context.history.vectors.discard()
