"""What may leave this home of its sessions in one shared project."""

from collections.abc import Iterator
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
from memo_plugin.team.paths import Trees
from memo_plugin.team.records import Share
from memo_plugin.team.sessions import parts
from memo_plugin.team.sessions.parts import Edited, Row, Said, SharedAction, Titled
from memo_plugin.team.withholding import Elsewhere
from memo_plugin.text import redact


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


#: A folder within the project, and a branch.
_Where = tuple[str, str | None]


class Selection:
    """Serves one transaction of a filtered reader."""

    def __init__(
        self, reader: Reader, share: Share, settings: Settings, registry: Registry
    ) -> None:
        self.reader, self._share, self.settings = reader, share, settings
        known = reader.projects() if share.sessions else []
        identity = registry.current(share.address)
        self.ours = {path for path in known if registry.identity(path) == identity}
        self.ours |= {share.path}.intersection(known)
        self._others = set(known) - self.ours
        self.trees, self.withheld = cache(Trees), Elsewhere(reader.home)
        self.elsewhere = cache(self._other_folders)

    def rules(self) -> str:
        """A hash of all that decides what is sent, other than the sessions themselves."""
        settings = self.settings
        chosen = settings.excluded_projects, settings.redact_patterns, settings.activity
        versions = redact.VERSION, parts.VERSION
        # A clone may come to be excluded without any change to the settings.
        hidden = self.reader.visibility
        withheld = sorted(hidden.whole), sorted(hidden.partial), self.withheld.digest
        return fingerprint(repr((self._share, chosen, versions, sorted(self.ours), withheld)))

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
        files = [] if outline.is_cut else files  # nothing says when they were edited
        title = session.title
        if outline.strayed or outline.is_cut or self._inherits(session):
            said = [row for row in said if not session.retells(MessageKind.of(row.role))]
            title = None
        titles = [Titled(outline.text(title)[: parts.MAX_NAME_CHARS])] if title else []
        return [*said, *done, *files, *titles] if said else []

    def _in(self, paths: set[str]) -> BitMap:
        return BitMap.union(BitMap(), *(self.reader.members(project_set(one)) for one in paths))

    def _inherits(self, session: Session) -> bool:
        origins = ancestry.ancestors(self.reader, fingerprint(session.source, session.key))
        is_heir = bool(origins) and session.number in self._heirs
        return is_heir or any(map(self.withheld.spans, origins))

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
        name = fingerprint(session.source, session.key)
        self._withheld = [selection.withheld.spans(name, one.folder) for one in session.places]
        #: Whether another home of this member has withheld some of it.
        self.is_cut = any(self._withheld)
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
            if not self._may_leave(one.place, one.time):
                continue
            if one.kind == MessageKind.COMMIT and not self._settings.activity:
                continue
            text = self.text(one.text)[: parts.MAX_TEXT_CHARS]
            if not (one.kind == MessageKind.COMMAND and self._reaches_out(text, one.place)):
                role = cast(Role, one.kind.role)
                yield Said(one.seq, role, one.time, text, *self._places[one.place], one.rewound)

    def actions(self) -> Iterator[SharedAction]:
        for action in action_table.of_session(self._reader, self._session.number):
            if not self._may_leave(action.place, action.time):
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

    def _may_leave(self, place: int, time: int) -> bool:
        return place in self._places and not any(time in span for span in self._withheld[place])

    def _path(self, path: str) -> str | None:
        inner = self._trees.relative(path)
        return inner if inner and parts.is_relative(inner) and self.text(inner) == inner else None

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
