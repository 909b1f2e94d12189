"""Carries out what an installer planned."""

from collections.abc import Iterable

from memo_plugin import files
from memo_plugin.errors import Unavailable
from memo_plugin.model import Edit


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
