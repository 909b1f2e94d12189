"""The caller's working tree, as the tools open it and speak of it."""

import difflib
import os
import re
from typing import TYPE_CHECKING

from memo_plugin.code import anchors
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall import replies
from memo_plugin.recall.context import Context

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree

#: How long an agent waits for a first index. A person sees a progress bar, and waits for all.
AGENT_SECONDS = 5.0
MAX_NAME_CHARS = 500


def check_allowed(context: Context) -> None:
    if context.excluded:
        raise MemoError(f"No code is indexed here: see excluded_projects in {context.home.config}.")


def tree(context: Context, seconds: float | None = None) -> "Tree":
    check_allowed(context)
    caller = context.caller
    if seconds is None and caller.author != "person":
        seconds = AGENT_SECONDS
    return context.workspaces().tree(
        context.root, seconds=seconds, cancelled=caller.cancelled, progress=context.progress
    )


def path(context: Context, given: str | None, *, existing: bool = True) -> str | None:
    """A ``path`` argument, relative to the project. The project itself narrows nothing."""
    if not given:
        return None
    found = anchors.relative(context.root, given, context.caller.cwd)
    if found is None:
        raise MemoError(f"`path`: {given[:200]!r} is outside {context.root}. Pass a path within.")
    if context.excludes(os.path.join(context.root, found)):
        raise MemoError(f"`path`: {given[:200]!r} is excluded in {context.home.config}.")
    if existing and not os.path.exists(os.path.join(context.root, found)):
        raise MemoError(
            f"`path`: there is no {given[:200]!r} in {context.root}. "
            "Pass a file or folder relative to it."
        )
    return None if found == "." else found


def symbol(given: str | None) -> str | None:
    name = (given or "").strip().strip("`").removesuffix("()")
    if len(name) > MAX_NAME_CHARS:
        raise MemoError(f"`symbol` is over {MAX_NAME_CHARS} characters. Pass only its name.")
    return name or None


def located(context: Context, name: str | None, given: str | None) -> tuple[str | None, str | None]:
    """A symbol and its path. ``shop/tax.py::rate`` names both, as a note's ``about`` does."""
    head, _, rest = (name or "").partition("::")
    # Cart::total has no dot or slash, and a file that happens to be called Cart must not take it.
    if rest and re.search(r"[./]", head):
        found = anchors.relative(context.root, head, context.caller.cwd)
        if found and os.path.isfile(os.path.join(context.root, found)):
            return rest, head
    return name, given


def last_name(name: str) -> str:
    return re.split(r"\.|::", name)[-1]


def near(opened: "Tree", name: str) -> list[str]:
    """Defined names that an unknown one may have meant."""
    wanted = last_name(name).casefold()
    spellings: dict[str, list[str]] = {}
    for other in opened.names():
        spellings.setdefault(other.casefold(), []).append(other)
    close = difflib.get_close_matches(wanted, spellings, 5, 0.7)
    longer = sorted((one for one in spellings if len(wanted) > 2 and wanted in one), key=len)
    return [one for key in dict.fromkeys(close + longer) for one in sorted(spellings[key])][:5]


def admit(reply: Json, opened: "Tree") -> None:
    """State what the code index lacks."""
    if progress := opened.indexing:
        reply["indexing"] = {"indexed": progress[0], "total": progress[1]}
    if skipped := {why: count for why, count in opened.skipped.items() if count}:
        reply["skipped"] = skipped
    replies.warn(reply, *opened.warnings)
