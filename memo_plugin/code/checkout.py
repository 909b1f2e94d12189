"""The caller's working tree, as the tools open it and name things in it."""

import difflib
import os
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from memo_plugin.code import anchors
from memo_plugin.errors import Argument, Invalid, NotFound, Refused, TooLarge
from memo_plugin.model import Language, Progress
from memo_plugin.results import Caveats, Indexing, Location
from memo_plugin.viewpoint import Viewpoint

if TYPE_CHECKING:
    from memo_plugin.code.worktree.tree import Tree
    from memo_plugin.code.worktree.workspace import Workspaces

#: How long an agent waits for a first index. A person sees a progress bar, and waits for all.
AGENT_SECONDS = 5.0
MAX_NAME_CHARS = 500


class CodeHit(Location, kw_only=True):
    """A definition or a section that a search found."""

    kind: str
    snippet: str
    #: Beside sessions, a reply's room is shared out by this. No reply shows it.
    worth: float | None = None


class Checkout:
    """``workspaces`` and ``languages`` are functions, since both are slow to import."""

    def __init__(
        self,
        view: Viewpoint,
        workspaces: Callable[[], "Workspaces"],
        languages: Callable[[], Mapping[str, Language]],
        progress: Progress | None,
    ) -> None:
        self.view, self.languages, self.anchors = view, languages, anchors.Anchors(languages)
        self._workspaces, self._progress = workspaces, progress

    @property
    def root(self) -> str:
        return self.view.root

    def refuse_if_excluded(self) -> None:
        self.view.refuse_if_excluded("No code is indexed here")

    def tree(self, seconds: float | None = None) -> "Tree":
        self.refuse_if_excluded()
        caller = self.view.caller
        if seconds is None and caller.author != "person":
            seconds = AGENT_SECONDS
        return self._workspaces().tree(
            self.root, seconds=seconds, cancelled=caller.cancelled, progress=self._progress
        )

    def path(self, given: str | None, *, existing: bool = True) -> str | None:
        """A ``path`` argument, relative to the project. The project itself narrows nothing."""
        if not given:
            return None
        found, named = anchors.relative(self.root, given, self.view.caller.cwd), repr(given[:200])
        if found is None:
            raise Invalid(
                f"The path {named} is outside {self.root}.", culprit=given, hint="Give one within."
            )
        if self.view.excludes(os.path.join(self.root, found)):
            raise Refused(
                f"The path {named} is excluded in {self.view.home.config}.", culprit=given
            )
        if existing and not os.path.exists(os.path.join(self.root, found)):
            raise NotFound(
                f"There is no {named} in {self.root}.",
                culprit=given,
                hint="Give the path of a file or folder, relative to it.",
            )
        return None if found == "." else found

    def file(self, given: str) -> str | None:
        """The project's name for a file, if there is such a file."""
        path = anchors.relative(self.root, given, self.view.caller.cwd)
        return path if path and os.path.isfile(os.path.join(self.root, path)) else None

    def located(self, name: str | None, given: str | None) -> tuple[str | None, str | None]:
        """A symbol and its path. ``shop/tax.py::rate`` names both, as a note's ``about`` does."""
        head, _, rest = (name or "").partition("::")
        # Cart::total has no dot or slash, and a file that is called Cart must not take it.
        if rest and re.search(r"[./]", head) and self.file(head):
            return rest, head
        return name, given


def symbol_name(given: str | None) -> str | None:
    name = (given or "").strip().strip("`").removesuffix("()")
    if len(name) > MAX_NAME_CHARS:
        raise TooLarge(
            Argument("symbol"), f" is over {MAX_NAME_CHARS} characters.", hint="Give only its name."
        )
    return name or None


def last_name(name: str) -> str:
    return re.split(r"\.|::", name)[-1]


def near_names(tree: "Tree", name: str) -> list[str]:
    """Defined names that an unknown one may have meant."""
    wanted = last_name(name).casefold()
    spellings: dict[str, list[str]] = {}
    for other in tree.names():
        spellings.setdefault(other.casefold(), []).append(other)
    close = difflib.get_close_matches(wanted, spellings, 5, 0.7)
    longer = sorted((one for one in spellings if len(wanted) > 2 and wanted in one), key=len)
    return [one for key in dict.fromkeys(close + longer) for one in sorted(spellings[key])][:5]


def caveats_of(tree: "Tree", *, skipped: bool = True) -> Caveats:
    """What the code index lacks."""
    return Caveats(
        indexing=Indexing(*tree.indexing) if tree.indexing else None,
        skipped={why: count for why, count in tree.skipped.items() if count and skipped},
        warnings=[*tree.warnings],
    )
