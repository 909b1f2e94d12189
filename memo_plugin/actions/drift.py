"""Whether what a hit says of the code may still be true. What cannot be told is left unsaid.

A file's time tells nothing, since every checkout sets it. So a file has changed if it differs from
the commit in which the session's work landed, or if it has lost lines that the session wrote.
"""

import os
import re
from collections.abc import Sequence
from contextlib import suppress

from memo_plugin import git
from memo_plugin.actions.timeline import Timeline
from memo_plugin.code import commits, scripts
from memo_plugin.code.worktree import disk
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import Drift, SessionHit
from memo_plugin.store import projects
from memo_plugin.store.action_table import Kind
from memo_plugin.text import fingerprints
from memo_plugin.text.redact import sanitize
from memo_plugin.text.unicode import from_utf8

_MOST_FILES, _MOST_SHOWN, _MOST_NAMES, _MOST_VERSIONS = 20, 5, 8, 4
_MOST_BYTES = 1_000_000
_NOTEBOOK = ".ipynb"
_GIT_SECONDS = 1.0
_FILE_NAME = re.compile(r"\b\w++(?:/|\.[a-z]{1,4}\b(?![.(]))|(?<=/)\w++(?![.(])")


def add_to(hits: list[SessionHit], sessions: ProjectSessions) -> None:
    """Give each hit of the caller's project its ``drift``, if it has any. This runs git."""
    view = sessions.view
    if not (hits and os.path.isdir(view.root)):
        return
    with sessions.history.archive.reading() as reader:
        for hit in hits:
            session = reader.named(hit.session_id)
            if session and any(path in view.project for path in session.projects):
                with suppress(git.GitError, OSError):
                    check = _Check(
                        view.root, Timeline(reader, session), view.settings.redact_patterns
                    )
                    changed, gone = check.changed(), check.gone(hit.snippet)
                    hit.drift = Drift(changed, gone) if changed or gone else None


def _most_bytes(path: str) -> int:
    return scripts.MAX_HOLDER_BYTES if path.endswith(_NOTEBOOK) else _MOST_BYTES


class _Check:
    """Compares one session with the working tree."""

    def __init__(self, root: str, timeline: Timeline, patterns: Sequence[str]) -> None:
        self._root, self._timeline, self._patterns = root, timeline, patterns
        self._is_repository = projects.repository(root) is not None
        self._written = self._surviving_lines()
        self._now = {path: self._read(path) for path in self._written}
        self._then = self._stored_versions() if self._is_repository and self._written else {}
        folders = [place.folder for place in timeline.session.places if place.folder]
        self._worked_here = any(projects.worktree(folder) == root for folder in folders)

    def _surviving_lines(self) -> dict[str, set[int]]:
        """For each file, the lines that the session wrote and did not take out again."""
        written: dict[str, set[int]] = {}
        for action in self._timeline.of_kind(Kind.EDIT):
            if path := self._timeline.relative(action.text):
                lines = written.get(path, set()) - set(fingerprints.unpacked(action.removed))
                written[path] = lines | set(fingerprints.unpacked(action.added))
        busiest = sorted(written, key=lambda path: len(written[path]), reverse=True)
        return {path: written[path] for path in busiest[:_MOST_FILES]}

    def _read(self, path: str) -> str | None:
        if not os.path.lexists(os.path.join(self._root, path)):
            return None
        return self._text(path, disk.read_inside(self._root, path, _most_bytes(path)))

    def _text(self, path: str, data: bytes) -> str:
        """A notebook's is its cells as they were typed, since running it rewrites the rest."""
        text = from_utf8(data)
        if not path.endswith(_NOTEBOOK):
            return text
        from memo_plugin.code.languages import notebook

        try:
            cells, _ = notebook.read(data)
        except ValueError:
            return text
        # A session may also have written the file's JSON itself.
        stored = [
            line for line in text.split("\n") if fingerprints.line(line) in self._written[path]
        ]
        return "\n".join([*(line for cell in cells for line in cell.lines), *stored])

    def _stored_versions(self) -> dict[str, list[str]]:
        began = self._timeline.session.created or 0
        try:
            listed = commits.versions(self._root, list(self._written), began, _GIT_SECONDS)
        except git.GitFailed:
            return {}  # there is no commit yet
        most = _MOST_VERSIONS + len(self._timeline.of_kind(Kind.COMMIT))
        wanted = [(path, name) for path, names in listed.items() for name in names[:most]]
        found: dict[str, list[str]] = {}
        contents = commits.blobs(self._root, [name for _, name in wanted], _GIT_SECONDS)
        for (path, _), data in zip(wanted, contents, strict=True):
            if data is not None and len(data) < _most_bytes(path):
                found.setdefault(path, []).append(self._text(path, data))
        return found

    def changed(self) -> list[str]:
        return [path for path in self._written if self._has_changed(path)][:_MOST_SHOWN]

    def _has_changed(self, path: str) -> bool:
        written, now = self._written[path], self._now[path]
        versions = self._then.get(path, [])
        held = [len(written & fingerprints.lines(text).keys()) for text in versions]
        if now is not None and (len(now) >= _MOST_BYTES or not written):
            return False
        present = len(written & fingerprints.lines(now or "").keys())
        if max(held, default=0) >= max(present, 1):
            return now is None or now.split() != versions[held.index(max(held))].split()
        # The work was never committed here. In another clone it may simply not have arrived.
        if now is None or not self._worked_here:
            return self._worked_here
        # A line that held a secret was hashed as it was redacted.
        return (
            not written
            <= fingerprints.lines(now).keys()
            | fingerprints.lines(sanitize(now, self._patterns)).keys()
        )

    def gone(self, snippet: str) -> list[str]:
        """A name that the project never had is a library's, or only a proposal."""
        here = {name for text in self._now.values() for name in fingerprints.code_names(text or "")}
        snippet = _FILE_NAME.sub(" ", snippet)  # git finds words in files, not in their names
        names = [name for name in fingerprints.code_names(snippet) if name not in here][
            :_MOST_NAMES
        ]
        if not (names and self._is_repository):
            return []
        present = commits.words_present(self._root, names, _GIT_SECONDS)
        absent = [name for name in names if name not in present]
        if not absent:
            return []
        had = {
            name
            for texts in self._then.values()
            for text in texts
            for name in absent
            if name in text
        }
        if self._worked_here:
            wrote = {
                fingerprint
                for action in self._timeline.actions
                for fingerprint in fingerprints.unpacked(action.names)
            }
            had.update(name for name in absent if fingerprints.name(name) in wrote)
        with suppress(git.GitFailed):
            then = commits.last_before(
                self._root, self._timeline.session.updated or 0, _GIT_SECONDS
            )
            if then and len(had) < len(absent):
                had |= commits.words_present(self._root, absent, _GIT_SECONDS, then)
        return [name for name in absent if name in had]
