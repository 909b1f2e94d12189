"""``config.toml``: optional, the user's own, and validated."""

from pathlib import Path
from typing import Literal

import msgspec

from memo_plugin.errors import MemoError

Signal = Literal[
    "window", "coverage", "speaker", "prompt", "sentence", "adjacency", "date", "phrase"
]


class Settings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    ranker: Literal["default", "df-proxy"] = "default"
    #: Signals that the default ranker leaves out.
    disabled_signals: tuple[Signal, ...] = ()
    #: Plugins that are not loaded, by the name of their entry point.
    disabled_plugins: tuple[str, ...] = ()


def load(path: Path) -> Settings:
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        return Settings()
    import tomllib

    try:
        return msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), Settings)
    except (ValueError, msgspec.ValidationError) as error:
        known = ", ".join(Settings.__struct_fields__)
        raise MemoError(f"{path} is not valid: {error}. The settings are: {known}.") from None
