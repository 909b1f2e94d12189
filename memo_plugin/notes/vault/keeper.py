"""When a pass over the vault is made. While nothing has changed, it costs one listing."""

import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import msgspec

from memo_plugin import files
from memo_plugin.errors import Busy, Invalid, MemoError
from memo_plugin.model import Json
from memo_plugin.notes.notebook import Notebook
from memo_plugin.notes.vault.folder import Folder, stamp
from memo_plugin.store import withheld
from memo_plugin.store.memory import Erasure, Memory, Plan
from memo_plugin.store.withheld import Withheld, fingerprint
from memo_plugin.text.redact import sanitize
from memo_plugin.viewpoint import Viewpoint

if TYPE_CHECKING:
    from memo_plugin.notes.saving import NoteWriter

_LISTED = 10


class _State(msgspec.Struct):
    """``vault.json``: what the last pass saw and said. It is derived."""

    folder: str = ""
    #: Whether the folder had no pages but Memo's when it was first used.
    whole: bool = False
    seen: str = ""
    warnings: list[str] = []
    #: These two are the mirror's ``showing`` and ``conflicts``.
    showing: dict[str, str] = {}
    conflicts: dict[str, str] = {}


def _location(view: Viewpoint) -> Path | None:
    given = view.settings.vault
    return Path(os.path.realpath(os.path.expanduser(given))) if given else None


def _state_file(view: Viewpoint) -> Path:
    return view.home.path / "vault.json"


def _state(view: Viewpoint, path: Path) -> _State:
    try:
        state = msgspec.json.decode(_state_file(view).read_bytes(), type=_State)
    except (FileNotFoundError, msgspec.DecodeError, UnicodeError):
        return _State()
    return state if state.folder == fingerprint(str(path)) else _State()


def pages_in_conflict(view: Viewpoint) -> dict[str, str]:
    """What the last pass said of each, with the id of the page's note if it has one."""
    path = _location(view)
    return _state(view, path).conflicts if path else {}


def _later(*_: object) -> NoReturn:
    raise Busy("It waits for the next sync.")


def _seen(sources: list[object], folder: Folder) -> str:
    return fingerprint(repr(sources), repr(sorted(folder.stamps.items())))


class Vault(Memory):
    """The pages that the setting ``vault`` keeps current, in both directions.

    They are erased before the notes, whose text tells what on a page must go.
    """

    def __init__(
        self, view: Viewpoint, notebook: Notebook, writer_in: Callable[[str | None], "NoteWriter"]
    ) -> None:
        """``writer_in`` gives a writer for the person in some folder, or in none."""
        self._view, self._notebook, self._writer_in = view, notebook, writer_in

    @property
    def location(self) -> Path | None:
        return _location(self._view)

    def keep(self, wait: float = 2.0) -> list[str]:
        """Bring the vault and the notes into step, if one is set. A failure is only a warning."""
        if not (path := self.location):
            return []
        try:
            state = _state(self._view, path)
            if path.is_dir() and state.seen == _seen(self._sources(), Folder.listed(path)):
                return state.warnings
            with files.waiting(wait):
                return list(self.update(path).get("warnings", ()))
        except Busy:
            return []  # the other process, or else the next sync, does it
        except (MemoError, OSError) as error:
            return [f"The vault {path} is not current: {getattr(error, 'strerror', None) or error}"]

    def update(
        self,
        path: Path,
        *,
        taking: bool = True,
        redacting: bool = False,
        gone: Collection[str] = (),
    ) -> Json:
        """Make a pass, in which the notes in ``gone`` count as erased. The reply is an export's."""
        from memo_plugin.notes.vault import intake
        from memo_plugin.notes.vault.mirror import Mirror

        if path.is_relative_to(self._view.home.path.resolve()):
            raise Invalid("It is inside Memo's home. Set `vault` to another folder.")
        if path.is_file():
            raise Invalid("It is a file. Set `vault` to a folder.")
        with files.locked(self._view.home.locks / "vault.lock"):
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            state, folder = _state(self._view, path), Folder.listed(path)
            if not state.folder:
                state.folder = fingerprint(str(path))
                state.whole = all(name.startswith(("notes/", "about/")) for name in folder.stamps)
            patterns, rules = self._view.settings.redact_patterns, self._sources()[1:]
            take = partial(intake.take, self._writer_in) if taking else _later
            erased = withheld.read(self._view.home).notes | set(gone)
            mirror = Mirror(
                folder, self._notebook.read, erased, patterns, state.whole, take, state.showing
            )
            mirror.take_in()
            sources = [self._sources()[0], *rules]  # before the notes are read, so none is missed
            count = mirror.show(self._notebook.read(), redacting=redacting)
            warnings = [sanitize(warning, patterns) for warning in mirror.warnings[:_LISTED]]
            if more := len(mirror.warnings[_LISTED:]):
                warnings.append(f"{more:,} more pages of {path} are not taken in.")
            state.seen, state.warnings = (_seen(sources, folder), warnings) if taking else ("", [])
            conflicts = mirror.conflicts.items() if taking else ()
            state.conflicts = {sanitize(warning, patterns): at for warning, at in conflicts}
            state.showing = mirror.showing
            files.remove_drafts(_state_file(self._view))
            files.write(_state_file(self._view), msgspec.json.encode(state), durable=False)
        report = {"notes": count, "written": folder.written, "removed": folder.removed}
        return report | ({"warnings": warnings} if warnings else {})

    def scrub(self, *, redacting: bool = False, gone: Collection[str] = ()) -> bool:
        """Clear the pages of what must go. Returns whether there is a vault, and it was done."""
        path = self.location
        if not (path and path.is_dir()):
            return False
        try:
            self.update(path, taking=False, redacting=redacting, gone=gone)
        except (MemoError, OSError):
            return False  # the notes must go all the same, and each sync retries and warns
        return True

    def _sources(self) -> list[object]:
        home = self._view.home
        return [stamp(os.path.realpath(home.notes)), stamp(home.withheld), self._view.settings]

    def tombstone(self, plan: Plan, record: Withheld) -> None:
        """The notes' own record covers their pages."""

    def erase(self, erasure: Erasure) -> None:
        if not self.scrub():
            files.erase(_state_file(self._view))  # its warnings name pages

    def redact(self, patterns: Sequence[str]) -> Json:
        self.scrub(redacting=True)
        return {}
