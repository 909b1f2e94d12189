"""When a pass over the vault is made. While nothing has changed, it costs one listing."""

import os
from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

import msgspec

from memo_plugin import files
from memo_plugin.errors import Busy, MemoError
from memo_plugin.model import Json
from memo_plugin.notes.vault.folder import Folder, stamp
from memo_plugin.recall.context import Context
from memo_plugin.store import withheld
from memo_plugin.store.memory import Erasure, Memory, Selection
from memo_plugin.store.withheld import Withheld, fingerprint
from memo_plugin.text.redact import storable

_LISTED = 10


class _State(msgspec.Struct):
    """``vault.json``: what the last pass saw and said. It is derived."""

    folder: str = ""
    #: Whether the folder had no pages but Memo's when it was first used.
    whole: bool = False
    seen: str = ""
    warnings: list[str] = []


def location(context: Context) -> Path | None:
    given = context.settings.vault
    return Path(os.path.realpath(os.path.expanduser(given))) if given else None


def keep(context: Context, wait: float = 2.0) -> list[str]:
    """Bring the vault and the notes into step, if one is set. A failure is only a warning."""
    if not (path := location(context)):
        return []
    try:
        state = _state(context, path)
        if path.is_dir() and state.seen == _seen(_sources(context), Folder.listed(path)):
            return state.warnings
        with files.waiting(wait):
            return list(update(context, path).get("warnings", ()))
    except Busy:
        return []  # the other process, or else the next sync, does it
    except (MemoError, OSError) as error:
        return [f"The vault {path} is not current: {getattr(error, 'strerror', None) or error}"]


def update(
    context: Context,
    path: Path,
    *,
    taking: bool = True,
    redacting: bool = False,
    gone: Collection[str] = (),
) -> Json:
    """Make a pass, in which the notes in ``gone`` count as erased. The reply is an export's."""
    from memo_plugin.notes.vault.mirror import Mirror
    from memo_plugin.recall.vault import intake

    if path.is_relative_to(context.home.path.resolve()):
        raise MemoError("It is inside Memo's home. Set `vault` to another folder.")
    if path.is_file():
        raise MemoError("It is a file. Set `vault` to a folder.")
    with files.locked(context.home.locks / "vault.lock"):
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        state, folder = _state(context, path), Folder.listed(path)
        if not state.folder:
            state.folder = fingerprint(str(path))
            state.whole = all(name.startswith(("notes/", "about/")) for name in folder.stamps)
        patterns, rules = context.settings.redact_patterns, _sources(context)[1:]
        take = partial(intake.take, context) if taking else _later
        erased = withheld.read(context.home).notes | set(gone)
        mirror = Mirror(folder, context.notebook.read, erased, patterns, state.whole, take)
        mirror.take_in()
        sources = [_sources(context)[0], *rules]  # before the notes are read, so none is missed
        count = mirror.show(context.notebook.read(), redacting=redacting)
        warnings = [storable(warning, patterns) for warning in mirror.warnings[:_LISTED]]
        if more := len(mirror.warnings[_LISTED:]):
            warnings.append(f"{more:,} more pages of {path} are not taken in.")
        state.seen, state.warnings = (_seen(sources, folder), warnings) if taking else ("", [])
        files.remove_drafts(_file(context))
        files.write(_file(context), msgspec.json.encode(state), durable=False)
    report = {"notes": count, "written": folder.written, "removed": folder.removed}
    return report | ({"warnings": warnings} if warnings else {})


def scrub(context: Context, *, redacting: bool = False, gone: Collection[str] = ()) -> bool:
    """Clear the pages of what must go. Returns whether there is a vault, and it was done."""
    path = location(context)
    if not (path and path.is_dir()):
        return False
    try:
        update(context, path, taking=False, redacting=redacting, gone=gone)
    except (MemoError, OSError):
        return False  # the notes must go all the same, and each sync retries and warns
    return True


def _later(*_: object) -> NoReturn:
    raise MemoError("It waits for the next sync.")


def _file(context: Context) -> Path:
    return context.home.path / "vault.json"


def _state(context: Context, path: Path) -> _State:
    try:
        state = msgspec.json.decode(_file(context).read_bytes(), type=_State)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return _State()
    return state if state.folder == fingerprint(str(path)) else _State()


def _sources(context: Context) -> list[object]:
    home = context.home
    return [stamp(os.path.realpath(home.notes)), stamp(home.withheld), context.settings]


def _seen(sources: list[object], folder: Folder) -> str:
    return fingerprint(repr(sources), repr(sorted(folder.stamps.items())))


class VaultMemory(Memory):
    """The pages. They are erased before the notes, whose text tells what on a page must go."""

    def __init__(self, context: Context) -> None:
        self._context = context

    def condemn(self, selection: Selection, record: Withheld, now: int) -> None:
        """The notes' own record covers their pages."""

    def erase(self, erasure: Erasure) -> None:
        if not scrub(self._context):
            files.erase(_file(self._context))  # its warnings name pages

    def redact(self, patterns: Sequence[str]) -> Json:
        scrub(self._context, redacting=True)
        return {}
