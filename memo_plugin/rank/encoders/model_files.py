"""Finds the models' files and checks them. Only ``fetch`` uses the network."""

import hashlib
import importlib.util
from pathlib import Path
from typing import NamedTuple

from memo_plugin.errors import MemoError, Unavailable

CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
CROSS_ENCODER_MB = 92
_REVISION = "233902d25c440f23af6f7d6e94d2946bac0bee0a"
_NAMES = ("model.safetensors", "tokenizer.json")
# The signals' weights were fitted to these very files, and a flipped bit would otherwise go unseen.
_CROSS_ENCODER_SHA256 = "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"
_WORD_VECTORS_SHA256 = "64b47a2dc493cb8e85944076601189739852d7b64e0e1eedcb1937a251cd9fd5"
_LIBRARIES = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers", "wordllama")
_INSTALL = "pip install 'memo-plugin[meaning]'"


class Unusable(MemoError):
    """A model is missing or damaged. A search goes on without it."""


class ModelFiles(NamedTuple):
    """The files of one model."""

    weights: Path
    tokenizer: Path
    sha256: str
    #: What to do if they are damaged.
    mend: str

    def damaged(self, path: Path) -> Unusable:
        return Unusable(f"The model file {path} is missing or damaged. {self.mend}")

    def verify(self) -> None:
        try:
            with self.weights.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except OSError:
            raise self.damaged(self.weights) from None
        if digest != self.sha256:
            raise self.damaged(self.weights)


def require_extra() -> None:
    for name in _LIBRARIES:
        if importlib.util.find_spec(name) is None:
            raise Unusable(f"Meaning needs the package {name}. Run: {_INSTALL}")


def word_vectors() -> ModelFiles:
    """They come inside their makers' package, which is not imported, since that sets up logging."""
    require_extra()
    spec = importlib.util.find_spec("wordllama")
    package = Path(spec.origin if spec and spec.origin else "").parent
    return ModelFiles(
        package / "weights" / "l2_supercat_256.safetensors",
        package / "tokenizers" / "l2_supercat_tokenizer_config.json",
        _WORD_VECTORS_SHA256,
        f"Run: pip uninstall wordllama && {_INSTALL}",
    )


def folder(setting: str | None) -> Path:
    """The folder that the ``models`` setting names, else the Hugging Face cache."""
    if setting:
        return Path(setting).expanduser()
    require_extra()
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def cross_encoder(models: Path) -> ModelFiles:
    """It may lie as the hub's cache keeps it, or in a plain folder of its name."""
    snapshots = models / f"models--{CROSS_ENCODER.replace('/', '--')}" / "snapshots"
    plain = [models / CROSS_ENCODER, models / Path(CROSS_ENCODER).name]
    for place in (snapshots / _REVISION, *plain, *sorted(snapshots.glob("*"))):
        weights, tokenizer = (place / name for name in _NAMES)
        if weights.is_file() and tokenizer.is_file():
            mend = "Run `memo meaning on` to fetch it again"
            return ModelFiles(weights, tokenizer, _CROSS_ENCODER_SHA256, mend)
    raise Unusable(f"The model {CROSS_ENCODER} is not in {models}. Run `memo meaning on`")


def fetch(models: Path) -> None:
    """Download the cross-encoder, over whatever is there of it."""
    from huggingface_hub import hf_hub_download

    try:
        for name in _NAMES:
            hf_hub_download(
                CROSS_ENCODER, name, revision=_REVISION, cache_dir=models, force_download=True
            )
    except Exception as error:  # the hub's client has errors of many families
        raise Unavailable(
            f"Cannot download {CROSS_ENCODER} ({type(error).__name__}).",
            hint=f"Check the network, or put its {' and '.join(_NAMES)} in "
            f"{models / CROSS_ENCODER}.",
        ) from error
