"""Adding a document: a file, or text that was handed over."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from memo_plugin.documents import library, parts
from memo_plugin.documents import readers as formats
from memo_plugin.errors import Busy, MemoError
from memo_plugin.model import Json
from memo_plugin.recall import project_survey, replies
from memo_plugin.recall.context import Context
from memo_plugin.store import documents, projects, withheld
from memo_plugin.store.documents import Document, Part
from memo_plugin.text.times import expiry
from memo_plugin.upkeep import erasure

#: A document must fit on one line of an export, with room to spare for escapes.
_MOST_BYTES = 50_000_000


class Addition(NamedTuple):
    """What came of adding a document."""

    document: Document
    #: ``added``, ``replaced`` or ``unchanged``.
    status: str
    #: What the file's reader could not read.
    warnings: list[str]

    def reply(self) -> Json:
        name = self.document.id
        reply: Json = {"documentId": name, "parts": self.document.size}
        replies.warn(reply, *self.warnings)
        if self.document.hidden:
            replies.warn(reply, f"{name} is hidden. To bring it back: memo forget --undo {name}")
        return reply


def add(context: Context, source: Path | str, title: str | None, expires: str | None) -> Addition:
    """``source`` is a file, or the text itself."""
    path = projects.resolved(str(source)) if isinstance(source, Path) else None
    _check_consent(context, path)
    try:
        until = None if expires is None else expiry(expires, context.now)
    except ValueError:
        raise MemoError(
            f"`expires` must be an ISO date or time, or a span such as 30d, not {expires!r:.60}."
        ) from None
    if until is not None and until <= context.now:
        raise MemoError(f"`expires` is in the past: {expires!r}. Give a later time, or 30d.")
    parsed = _parsed(source, parked=until is not None)
    title, content = _content(parsed, source, title, context.settings.redact_patterns)
    folder = projects.spelled(projects.resolved(context.caller.cwd))
    project, name = context.project, "d" + os.urandom(5).hex()
    new = Document(
        name, project.path, folder, path and projects.spelled(path), title, context.now, until
    )
    digest = library.digest(title, content)
    erasure.finish(context)  # or this might take the id of a document that is about to go
    project_survey.meet(context.home, project.path)
    context.library.catch_up()
    with context.history.archive.writing() as writer:
        _check_consent(context, path)  # reading may have taken a while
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
        context.library.catch_up()
    status = "added" if not old else "replaced" if changed else "unchanged"
    return Addition(new, status, parsed.warnings)


def _check_consent(context: Context, path: str | None) -> None:
    if withheld.read(context.home).paused:
        raise MemoError("Memo is paused, so nothing is added. Run `memo resume` first.")
    setting = f"see excluded_projects in {context.home.config}"
    if context.excluded:
        raise MemoError(f"Nothing is added here: {setting}.")
    if path and context.excludes(path, projects.project(os.path.dirname(path))):
        raise MemoError(f"{path} is in an excluded folder: {setting}.")


def _parsed(source: Path | str, *, parked: bool) -> formats.Parsed:
    if isinstance(source, Path):
        return formats.read(source)
    # Parked output is plain text, since its comments and rules would pass for Markdown headings.
    return formats.of_text(source, "input.txt" if parked and source.strip() else "")


def _content(
    parsed: formats.Parsed, source: Path | str, title: str | None, patterns: tuple[str, ...]
) -> tuple[str, list[Part]]:
    name, file_name = (source, source.name) if isinstance(source, Path) else ("The text", "")
    sections = [Part(one.text, one.heading, one.page) for one in parsed.sections]
    own_title, content = parts.prepared(parsed.title, sections, patterns)
    if not content:
        raise MemoError(f"{name} holds no text.")
    if len(msgspec.json.encode(content)) > _MOST_BYTES:
        raise MemoError(f"{name} would take over {_MOST_BYTES // 10**6} MB to store. Divide it.")
    opening = content[0].heading or content[0].text.lstrip("# \n").partition("\n")[0][:80]
    labels = (parts.label(one, patterns) for one in (title or "", own_title, file_name, opening))
    return next(filter(None, labels), "Untitled"), content
