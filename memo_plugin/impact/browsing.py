"""Which of a project's files a person may see, and finding one by its folder or by its name."""

import os
from collections import Counter
from typing import Literal

from memo_plugin.code.checkout import Checkout
from memo_plugin.code.paths import is_test_file
from memo_plugin.code.worktree import entries, listing
from memo_plugin.errors import Invalid, Refused
from memo_plugin.results import Result

_MOST_SHOWN = 1000


class Entry(Result):
    path: str
    #: For a folder, how many files lie in it at any depth.
    files: int | None = None


class Found(Result, kw_only=True):
    """What a person's words name: a file, a folder with its entries, or else the nearest files."""

    kind: Literal["file", "folder", "matches"]
    path: str
    entries: list[Entry]
    #: The full length of ``entries``.
    total: int
    #: Among matches, the one file whose path ends in the very words.
    only: str | None = None


def shown_files(checkout: Checkout) -> list[str]:
    """Sorted. None is excluded, ignored or named like a file of secrets."""
    checkout.refuse_if_excluded()
    view = checkout.view
    listed = listing.list_files(view.root, str(view.home.path), view.exclusion)
    return [
        path
        for path in listed.paths
        if not entries.holds_secrets(path)
        and not (view.exclusion and view.excludes(os.path.join(view.root, path)))
    ]


def showable(checkout: Checkout, given: str, *, existing: bool = True) -> str:
    """The project's name for a file. One that may not be shown is refused, with the reason."""
    checkout.refuse_if_excluded()
    path, root = checkout.path(given, existing=existing), checkout.root
    if path is None or os.path.isdir(os.path.join(root, path)):
        raise Invalid(f"{path or root} is a folder.", culprit=given, hint="Name a file in it.")
    if entries.holds_secrets(path):
        raise Refused(
            f"{path} is named like a file of secrets, so Memo does not show it.", culprit=path
        )
    if os.path.lexists(os.path.join(root, path)) and path not in shown_files(checkout):
        raise Refused(
            f"{path} is ignored, or is not one of the project's own files, "
            "so Memo does not show it.",
            culprit=path,
        )
    return path


def find(checkout: Checkout, given: str) -> Found:
    checkout.refuse_if_excluded()
    path = checkout.path(given.strip(), existing=False) or ""
    whole = os.path.join(checkout.root, path)
    if os.path.isdir(whole):
        inside = _inside(shown_files(checkout), path)
        return Found(kind="folder", path=path, entries=inside[:_MOST_SHOWN], total=len(inside))
    if os.path.lexists(whole):
        return Found(kind="file", path=showable(checkout, path), entries=[], total=0)
    words = path.casefold()
    near = _matching(shown_files(checkout), words)
    exact = [one for one in near if f"/{one.casefold()}".endswith(f"/{words}")]
    return Found(
        kind="matches",
        path=path,
        entries=[Entry(one) for one in near[:_MOST_SHOWN]],
        total=len(near),
        only=exact[0] if len(exact) == 1 else None,
    )


def _inside(paths: list[str], folder: str) -> list[Entry]:
    """Folders first."""
    start = f"{folder}/" if folder else ""
    parts = [one.removeprefix(start).partition("/") for one in paths if one.startswith(start)]
    folders = Counter(name for name, _, rest in parts if rest)
    files = [Entry(start + name) for name, _, rest in parts if not rest]
    return [Entry(start + name, size) for name, size in folders.items()] + files


def _matching(paths: list[str], words: str) -> list[str]:
    """The paths that hold every word: by their whole name first, and code before its tests."""
    parts = words.split()

    def distance(path: str) -> tuple[bool, bool, bool, bool, int]:
        folded = f"/{path.casefold()}"
        name = folded.rpartition("/")[2]
        return (
            not folded.endswith(f"/{words}"),
            name.partition(".")[0] != words,
            not any(part in name for part in parts),
            is_test_file(path),
            len(path),
        )

    return sorted((one for one in paths if all(p in one.casefold() for p in parts)), key=distance)
