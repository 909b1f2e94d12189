"""What may leave this home of its sessions in one shared project."""

import os
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import cast

from pyroaring import BitMap

from memo_plugin.model import MessageKind, Role
from memo_plugin.settings import Settings
from memo_plugin.store import action_table, ancestry, edits, projects
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.projects import Folders
from memo_plugin.store.records import RECEIVED, Place, Session, project_set
from memo_plugin.store.repositories import Registry
from memo_plugin.store.withheld import fingerprint
from memo_plugin.team.records import Share
from memo_plugin.team.sessions import parts
from memo_plugin.team.sessions.parts import Edited, Row, Said, SharedAction, Titled
from memo_plugin.text import redact

#: A folder's name ends here, where ``shop-old`` or ``shop.bak`` would be another folder.
_END = r"(?![\w-]|\.\w)"


def tops_of(places: list[Place]) -> set[str]:
    """The working trees that hold some places, both resolved and as the log spelled them."""
    tops = set()
    folders = {place.folder: place.project for place in places}
    for folder, project in folders.items():
        real = projects.resolved(folder)
        top = projects.repository(real)
        if top is None or projects.project(top) != project:
            # The tree is gone, so the outermost folder that the session was in stands for it.
            around = (one for one in (project, *folders) if projects.within([one], folder))
            top = projects.resolved(min(around, key=len))
        tops |= {projects.spelled(top), folder.rstrip("/\\").removesuffix(real[len(top) :])}
    return tops


class Trees:
    """The working trees of one project."""

    def __init__(self, tops: Iterable[str]) -> None:
        user = os.path.expanduser("~")
        homes = _spellings([user, projects.resolved(user)])
        self._tops = _spellings(tops)
        short = [
            f"~{top[len(home) :]}"
            for top in self._tops
            for home in homes
            if top.startswith(f"{home}/")
        ]
        # Some hosts name a folder of theirs after a path, with dashes for the separators.
        homes += [re.sub(r"\W", "-", home) + "-" for home in homes if home.count("/") > 1]
        self._names = [*self._tops, *short, *homes]
        self._tree = re.compile(
            rf"(?<![\w.~])(?:{_any([*self._tops, *short])})(?:([/\\])(?=[\w.*@\[])|{_END})"
        )
        self._home = re.compile(rf"(?<![\w.~])(?:{_any(homes)})(?:(?<=-)|{_END})")

    def relative(self, path: str) -> str | None:
        """``None`` if the path lies in none of the trees."""
        path = posixpath.normpath(path.replace("\\", "/"))
        for top in self._tops:
            if f"{path}/".startswith(f"{top}/"):
                inner = path[len(top) + 1 :]
                return inner if parts.is_relative(inner) else None
        return None

    def text(self, text: str) -> str:
        if not any(name in text for name in self._names):
            return text
        return self._home.sub("~", self._tree.sub(lambda found: "" if found[1] else ".", text))


def _spellings(folders: Iterable[str]) -> list[str]:
    """The longest first, since a worktree may lie inside its main checkout."""
    names = {folder.rstrip("/\\") for folder in folders} - {""}
    names |= {name.replace("\\", "/") for name in names}
    return sorted(names, key=lambda name: (-len(name), name))


def _any(names: list[str]) -> str:
    return "|".join(map(re.escape, names)) or "(?!)"


#: A folder within the project, and a branch.
_Where = tuple[str, str | None]


class Selection:
    """Serves one transaction of a filtered reader."""

    def __init__(
        self, reader: Reader, share: Share, settings: Settings, registry: Registry
    ) -> None:
        self.reader, self._share, self.settings = reader, share, settings
        known = reader.projects() if share.sessions else []
        self.ours = {path for path in known if registry.identity(path) == share.identity}
        self.ours |= {share.path}.intersection(known)
        self._others = set(known) - self.ours
        self.trees = cache(Trees)
        self.elsewhere = cache(self._other_folders)

    def rules(self) -> str:
        """A hash of all that decides what is sent, other than the sessions themselves."""
        settings = self.settings
        chosen = settings.excluded_projects, settings.redact_patterns, settings.activity
        versions = redact.VERSION, parts.VERSION
        return fingerprint(repr((self._share, chosen, versions, sorted(self.ours))))

    def numbers(self) -> BitMap:
        """This home's own visible sessions that took place in the project, at least in part."""
        return (self._in(self.ours) & self.reader.visible()) - self.reader.members(RECEIVED)

    def heirs_of_strays(self, among: BitMap | None = None) -> BitMap:
        """The sessions that descend from one that worked in another project, and so know of it."""
        strays = self._in(self._others) if among is None else self._in(self._others) & among
        heirs = self.reader.descendants(self.reader.numbered(strays).values())
        return BitMap(heir.number for heir in heirs)

    def rows(self, session: Session) -> list[Row]:
        """Empty if no message of the session may leave."""
        outline = _Outline(self, session)
        said = list(outline.messages())
        done = list(outline.actions())
        files = outline.files(done)
        title = session.title
        if outline.strayed or self._inherits(session):
            said = [row for row in said if not session.retells(MessageKind.of(row.role))]
            title = None
        titles = [Titled(outline.text(title)[: parts.MAX_NAME_CHARS])] if title else []
        return [*said, *done, *files, *titles] if said else []

    def _in(self, paths: set[str]) -> BitMap:
        return BitMap.union(BitMap(), *(self.reader.members(project_set(one)) for one in paths))

    def _inherits(self, session: Session) -> bool:
        has_origins = ancestry.origins(self.reader, fingerprint(session.source, session.key))
        return bool(has_origins) and session.number in self._heirs

    @cached_property
    def _heirs(self) -> BitMap:
        return self.heirs_of_strays()

    @cached_property
    def tops(self) -> set[str]:
        clones = {self._share.path, *self.ours}
        return clones.union(*map(projects.linked_worktrees, clones))

    def _other_folders(self, tops: frozenset[str]) -> Folders:
        """A session in the user's home folder makes that a project, which holds this one too."""
        return Folders(one for one in self._others if not projects.within([one], *tops))


class _Outline:
    """One session's rows. Reading them finds out whether it strayed into another project."""

    def __init__(self, selection: Selection, session: Session) -> None:
        self._reader, self._session, self._settings = selection.reader, session, selection.settings
        ours = {
            at: one
            for at, one in enumerate(session.places)
            if one.folder and one.projects <= selection.ours
        }
        tops = frozenset(selection.tops | tops_of(list(ours.values())))
        self._trees, self._elsewhere = selection.trees(tops), selection.elsewhere(tops)
        self.strayed = not session.projects <= selection.ours
        self._places: dict[int, _Where] = {}
        for at, place in ours.items():
            branch = place.branch if self._settings.activity else None
            self._places[at] = (
                self._path(place.folder) or "",
                branch and self.text(branch)[: parts.MAX_NAME_CHARS],
            )

    def text(self, text: str) -> str:
        return self._trees.text(redact.sanitize(text, self._settings.redact_patterns))

    def messages(self) -> Iterator[Said]:
        for one in self._reader.messages(self._session.number):
            if one.place not in self._places:
                continue
            if one.kind == MessageKind.COMMIT and not self._settings.activity:
                continue
            text = self.text(one.text)[: parts.MAX_TEXT_CHARS]
            if not (one.kind == MessageKind.COMMAND and self._reaches_out(text, one.place)):
                role = cast(Role, one.kind.role)
                yield Said(one.seq, role, one.time, text, *self._places[one.place], one.rewound)

    def actions(self) -> Iterator[SharedAction]:
        for action in action_table.of_session(self._reader, self._session.number):
            if action.place not in self._places:
                continue
            text = self._file(action.text) if action.kind == Kind.EDIT else self.text(action.text)
            failure = self.text(action.failure)
            if text and not self._reaches_out(f"{text}\n{failure}", action.place):
                yield _shared_action(action, text, failure, self._places[action.place])

    def files(self, done: list[SharedAction]) -> list[Edited]:
        """Those that no action names."""
        named = {row.text for row in done if row.kind == Kind.EDIT}
        paths = map(self._file, edits.of_session(self._reader, self._session.number))
        return [Edited(path) for path in sorted(set(filter(None, paths)) - named)]

    def _path(self, path: str) -> str | None:
        inner = self._trees.relative(path)
        return inner if inner and self.text(inner) == inner else None

    def _file(self, path: str) -> str | None:
        outside = self._trees.relative(path) is None
        if self._elsewhere.holds(path) or (outside and projects.repository(path)):
            self.strayed = True
            return None
        return self._path(path)

    def _reaches_out(self, text: str, place: int) -> bool:
        """A command that reaches into another project is a turn that takes place there."""
        found = self._elsewhere.named_in(text, self._session.places[place].folder)
        self.strayed |= found
        return found


def _shared_action(action: StoredAction, text: str, failure: str, where: _Where) -> SharedAction:
    added, removed, names = (
        packed[: parts.MAX_FINGERPRINTS_BYTES]
        for packed in (action.added, action.removed, action.names)
    )
    return SharedAction(
        action.key,
        Kind(action.kind),
        action.time,
        text[: parts.MAX_DEED_CHARS],
        *where,
        action.exit,
        bool(action.masked),
        failure[: parts.MAX_DEED_CHARS],
        action.hash,
        added,
        removed,
        names,
    )
