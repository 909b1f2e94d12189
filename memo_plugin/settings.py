"""``config.toml``: optional, the user's own, and validated."""

import re
from functools import lru_cache
from pathlib import Path, PureWindowsPath
from typing import Literal

import msgspec

from memo_plugin.errors import Invalid


class Settings(msgspec.Struct, kw_only=True, frozen=True, forbid_unknown_fields=True):
    """The keys of the file, each with its default."""

    ranker: Literal["default", "df-proxy"] = "default"
    #: Signals that the default ranker leaves out.
    disabled_signals: tuple[str, ...] = ()
    #: Whether two local models add to the default ranker. It needs the extra ``meaning``.
    meaning: bool = False
    #: The folder of the models that are downloaded. Without it, the Hugging Face cache.
    models: str | None = None
    #: Folders under which nothing is stored, and nothing stored earlier is shown.
    excluded_projects: tuple[str, ...] = ()
    #: Whether an agent may pass ``scope: "all"``.
    allow_all_projects: bool = True
    #: Regular expressions for secrets that the built-in rules do not know.
    redact_patterns: tuple[str, ...] = ()
    #: Whether commands' results, commits, edits, branches, answers and plans are kept.
    activity: bool = True
    #: Whether searches are recorded, for ``memo feedback``.
    tally: bool = False
    #: Before an edit under a ``constraint`` note, whether to tell the agent or ask the person.
    guard: Literal["tell", "ask"] = "tell"
    #: A folder in which the notes are kept as an Obsidian vault, and from which edits come back.
    vault: str | None = None
    #: Plugins that are not loaded, by the name of their entry point.
    disabled_plugins: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for place, pattern in enumerate(self.redact_patterns, 1):
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"pattern {place} of redact_patterns: {error}") from None
        for folder in self.excluded_projects:
            if not _is_absolute(folder):
                raise ValueError(f"excluded_projects needs absolute paths, not {folder!r}")
        for name, given in (("models", self.models), ("vault", self.vault)):
            if given and not _is_absolute(given):
                raise ValueError(f"{name} needs an absolute path, not {given!r}")


def _is_absolute(folder: str) -> bool:
    return folder.startswith(("~", "/")) or PureWindowsPath(folder).is_absolute()


def load(path: Path) -> Settings:
    try:
        return _parsed(path, path.read_bytes())
    except FileNotFoundError:
        return Settings()


@lru_cache(maxsize=4)
def _parsed(path: Path, data: bytes) -> Settings:
    import tomllib

    try:
        return msgspec.convert(tomllib.loads(data.decode("utf-8-sig")), Settings)
    except (ValueError, msgspec.ValidationError) as error:
        known = ", ".join(Settings.__struct_fields__)
        raise Invalid(
            f"{path} is not valid: {error}.", culprit=path, hint=f"The settings are: {known}."
        ) from None
