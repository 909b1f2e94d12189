"""Adding a document: a file, or text that was handed over."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from memo_plugin.documents import library, parts, readers
from memo_plugin.errors import Busy, Invalid, Refused, TooLarge
from memo_plugin.results import Caveats
from memo_plugin.store import documents, projects
from memo_plugin.store.documents import Document, Part
from memo_plugin.viewpoint import Viewpoint

#: A document must fit on one line of an export, with room to spare for escapes.
_MOST_BYTES = 50_000_000


class Added(Caveats, kw_only=True):
    document_id: str
    parts: int
    title: str
    status: Literal["added", "replaced", "unchanged"]


def add(
    view: Viewpoint,
    stored: library.Library,
    source: Path | str,
    title: str | None,
    expires: str | None,
) -> Added:
    """``source`` is a file, or the text itself."""
    path = projects.resolved(str(source)) if isinstance(source, Path) else None
    _check_consent(view, path)
    until = view.expiry(expires)
    parsed = _parsed(source, parked=until is not None)
    title, content = _content(parsed, source, title, view.settings.redact_patterns)
    project, name = view.project, "d" + os.urandom(5).hex()
    new = Document(
        name, project.path, view.folder, path and projects.spelled(path), title, view.now, until
    )
    digest = library.digest(title, content)
    view.register_project()
    stored.catch_up()
    with stored.archive.writing() as writer:
        _check_consent(view, path)  # reading may have taken a while
        same = (
            one
            for one in documents.everything(writer)
            if one.path == new.path and (path or one.digest == digest) and one.project in project
        )
        if old := next(same, None):
            new.id, new.hidden = old.id, old.hidden
            if old.digest == digest:
                new.time = old.time
        changed = library.put(writer, new, content, old)
    with suppress(Busy, OSError):  # it is stored, and the next search or sync indexes it
        stored.catch_up()
    added = Added(
        document_id=new.id,
        parts=new.size,
        title=new.title,
        status="added" if not old else "replaced" if changed else "unchanged",
        warnings=[*parsed.warnings],
    )
    if new.hidden:
        added.warn(f"{new.id} is hidden. To bring it back: `memo forget --undo {new.id}`")
    return added


def _check_consent(view: Viewpoint, path: str | None) -> None:
    view.refuse_if_paused()
    view.refuse_if_excluded("Nothing is added here")
    if path and view.excludes(path, projects.project(os.path.dirname(path))):
        raise Refused(
            f"{path} is in an excluded folder: see excluded_projects in {view.home.config}.",
            culprit=path,
        )


def _parsed(source: Path | str, *, parked: bool) -> readers.Parsed:
    if isinstance(source, Path):
        return readers.read(source)
    # Parked output is plain text, since its comments and rules would pass for Markdown headings.
    return readers.of_text(source, "input.txt" if parked and source.strip() else "")


def _content(
    parsed: readers.Parsed, source: Path | str, title: str | None, patterns: tuple[str, ...]
) -> tuple[str, list[Part]]:
    name, file_name = (source, source.name) if isinstance(source, Path) else ("The text", "")
    sections = [Part(one.text, one.heading, one.page) for one in parsed.sections]
    own_title, content = parts.prepared(parsed.title, sections, patterns, file_name)
    if not content:
        raise Invalid(f"{name} holds no text.", culprit=name)
    if len(msgspec.json.encode(content)) > _MOST_BYTES:
        raise TooLarge(
            f"{name} would take over {_MOST_BYTES // 10**6} MB to store.",
            culprit=name,
            hint="Divide it.",
        )
    opening = content[0].heading or content[0].text.lstrip("# \n").partition("\n")[0][:80]
    labels = (parts.label(one, patterns) for one in (title or "", own_title, file_name, opening))
    return next(filter(None, labels), "Untitled"), content
