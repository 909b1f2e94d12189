"""Saving what a person wrote on a page, under the checks that any note passes."""

import os
from collections.abc import Callable
from typing import get_args

from memo_plugin.errors import Invalid, Refused
from memo_plugin.notes import log
from memo_plugin.notes.log import Note
from memo_plugin.notes.saving import NoteWriter
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.vault import pages
from memo_plugin.notes.vault.form import Form, as_shown, tag
from memo_plugin.store import projects, withheld
from memo_plugin.viewpoint import Viewpoint


def take(
    writer_in: Callable[[str | None], NoteWriter], form: Form, old: Note | None, saved: int
) -> str:
    """Returns the id of the note that now says what the page does."""
    notes = writer_in(None).notes
    view, known = notes.view, notes.notebook.read()
    view.refuse_if_paused()
    record = withheld.read(view.home)
    if record.paused_at(saved) or saved <= record.purged:
        raise Refused("It was written during a pause or before a purge.", hint="Save it again.")
    note = log.redacted(_draft(view, known, form, old), view.settings.redact_patterns)
    # The same page always gives the same id, so neither a crash nor a copy doubles a note.
    said = pages.form_of(pages.record(known, note, alone=True)).mark
    if old and said == pages.form_of(pages.record(known, old)).mark:
        return old.id
    note.id = "n" + withheld.fingerprint(note.replaces or "", said)[:10]
    if note.id in record.notes:
        raise Refused("It says what an erased note said.", hint="Delete it, or word it anew.")
    if (same := known.by_id.get(note.id)) and not known.shows(same):
        raise Refused(f"It says what the hidden note {same.id} says.", hint="Delete it.")
    stored = writer_in(note.folder or note.project).save(note, may_rival=True).note.id
    if stored != note.id:
        raise Invalid(f"The note {stored} already says this.", hint="Edit its page instead.")
    return stored


def _draft(view: Viewpoint, notes: Notes, form: Form, old: Note | None) -> Note:
    if not form.text:
        raise Invalid("It has no text.", hint="To drop the note, run `memo forget`.")
    if form.kind not in get_args(log.Kind) and not (old and old.kind == form.kind):
        raise Invalid(f"`kind` must be one of: {', '.join(get_args(log.Kind))}.", culprit="kind")
    project, folder = _place(view, form, old)
    spelled = {tag(one): one for one in old.tags} if old else {}
    return Note(
        v=log.VERSION,
        id="",
        time=view.now,
        project=project,
        folder=folder,
        text=old.text if old and as_shown(old.text) == form.text else form.text,
        kind=form.kind,
        tags=log.listed([spelled.get(tag(one), one.lstrip("#")) for one in form.tags]),
        about=form.about,
        author="person",
        expires=_expiry(view, notes, form, old),
        replaces=old.id if old else None,
        links=old.links if old else [],
        evidence=old.evidence if old else None,
    )


def _expiry(view: Viewpoint, notes: Notes, form: Form, old: Note | None) -> int | None:
    if old and form.expires == pages.record(notes, old).get("expires"):
        return old.expires
    return view.expiry(form.expires)


def _place(view: Viewpoint, form: Form, old: Note | None) -> tuple[str | None, str | None]:
    """The project, and the folder within it."""
    if old and old.project and form.project in ("", old.project):
        return (None, None) if form.scope == "global" else (old.project, old.folder)
    if not form.project:
        if form.scope == "project":
            raise Invalid("`scope` is project, but no `project` names its folder. Add it.")
        return None, None
    given = os.path.expanduser(form.project)
    if not (os.path.isabs(given) and os.path.isdir(given)):
        raise Invalid("`project` must be the full path of a folder. See `memo projects`.")
    project, folder = projects.project(given), projects.spelled(projects.resolved(given))
    if view.excludes(project, given):
        raise Refused(f"Its project is among the excluded_projects of {view.home.config}.")
    return project, None if folder == project else folder
