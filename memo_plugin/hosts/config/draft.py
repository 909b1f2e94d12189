"""Gathers the changes to one host's files into edits, with a receipt for undoing them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from memo_plugin import files
from memo_plugin.errors import Invalid, Unavailable
from memo_plugin.hosts.config.splice import Config, Trace
from memo_plugin.model import Edit


class Draft:
    """Collects the edits to one host's files, and writes nothing itself."""

    def __init__(self, home: Path, host: str) -> None:
        self._receipt = home / "hosts" / f"{host}.json"
        self._edits: list[Edit] = []
        self._traces = self._recorded()

    def _recorded(self) -> dict[str, Trace]:
        try:
            return msgspec.json.decode(self._receipt.read_bytes(), type=dict[str, Trace])
        except (OSError, ValueError, msgspec.DecodeError):
            return {}  # without it, uninstalling only leaves an empty section behind

    @contextmanager
    def editing(self, path: Path, kind: type[Config], purpose: str) -> Iterator[Config]:
        # A host may keep its servers and its hooks in one file, which then gets one edit.
        earlier = next((edit for edit in self._edits if edit.path == path), None)
        old = earlier.text if earlier else read(path)
        config = kind(path, old, self._traces.get(str(path), Trace()))
        yield config
        if path.is_symlink():
            # Someone has since linked it, so it stays a document even if setup made it.
            config.trace.created, config.trace.seed = False, ""
        if (new := config.result()) != old:
            if earlier:
                self._edits.remove(earlier)
                purpose = f"{earlier.purpose}, and {purpose}"
            self._edits.append(Edit(path=path, text=new, purpose=purpose))
            self._traces[str(path)] = config.trace if mentions_memo(new) else Trace()

    def put(self, path: Path, text: str | None, purpose: str) -> None:
        """Write a file that is wholly Memo's, or delete it if ``text`` is ``None``."""
        if read(path) != text:
            self._edits.append(Edit(path=path, text=text, purpose=purpose))

    def changes(self, path: Path) -> bool:
        return any(edit.path == path for edit in self._edits)

    def edits(self) -> list[Edit]:
        traces = {path: trace for path, trace in self._traces.items() if trace != Trace()}
        if not self._edits or traces == self._recorded():
            return self._edits
        text = msgspec.json.encode(traces).decode() + "\n" if traces else None
        purpose = "the record of what uninstalling restores"
        return [*self._edits, Edit(path=self._receipt, text=text, purpose=purpose)]


def mentions_memo(text: str | None) -> bool:
    return "memo_plugin" in (text or "")


def may_hold_memo(path: Path) -> bool:
    """A file without Memo in it need not even parse, when there is nothing to add to it."""
    data = _bytes(path) or b""
    return mentions_memo(data.replace(b"\0", b"").decode(errors="replace"))  # UTF-16 too


def read(path: Path) -> str | None:
    data = _bytes(path)
    try:
        return None if data is None else data.decode()
    except UnicodeDecodeError:
        problem = f"{path} is not UTF-8, and was left alone."
        raise Invalid(problem, culprit=path, hint="Save it as UTF-8 and try again.") from None


def _bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        problem = f"Cannot read {path}: {error.strerror}."
        raise Unavailable(problem, culprit=path, hint="Mend that and try again.") from None


def apply(edits: Iterable[Edit]) -> None:
    """Make the edits in order. Each is atomic, and the first failure stops the rest."""
    for edit in edits:
        try:
            if edit.text is None:
                edit.path.unlink(missing_ok=True)
            else:
                edit.path.parent.mkdir(parents=True, exist_ok=True)
                files.write(edit.path, edit.text.encode("utf-8", "surrogateescape"))
        except OSError as error:
            raise Unavailable(
                f"Cannot change {edit.path} ({edit.purpose}): {error.strerror}.",
                culprit=edit.path,
                hint="Mend that and run the command again.",
            ) from None
