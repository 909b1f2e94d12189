"""Saving what a person wrote on a page, under the checks that any note passes."""

import dataclasses
import os
from typing import get_args

from memo_plugin.errors import MemoError
from memo_plugin.model import Caller
from memo_plugin.notes import log
from memo_plugin.notes.log import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS, Note
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.vault import pages
from memo_plugin.notes.vault.form import Form, tag
from memo_plugin.recall import note_anchors, note_fields
from memo_plugin.recall.context import Context
from memo_plugin.store import projects, withheld


def take(context: Context, form: Form, old: Note | None, saved: int) -> str:
    """Returns the id of the note that now says what the page does."""
    record = withheld.read(context.home)
    if record.paused:
        raise MemoError("Memo is paused. Run `memo resume`, and save the page again.")
    if record.paused_at(saved) or saved <= record.purged:
        raise MemoError("It was written during a pause or before a purge. Save it again.")
    note = log.redacted(_draft(context, form, old), context.settings.redact_patterns)
    # The same page always gives the same id, so neither a crash nor a copy doubles a note.
    said = pages.form_of(pages.record(context.notebook.read(), note, alone=True)).mark
    note.id = "n" + withheld.fingerprint(note.replaces or "", said)[:10]
    if note.id in record.notes:
        raise MemoError("It says what an erased note said. Delete it, or word it anew.")
    cwd = note.folder or note.project or str(context.home.path)
    caller = Caller(cwd=cwd, now=context.caller.now, author="person")
    if refusal := context.plugins.refusal(note, caller):
        raise MemoError(refusal)
    there = dataclasses.replace(context, caller=caller)
    if note.project and note.about and os.path.isdir(caller.cwd):
        note.anchors = note_anchors.tie(there, note.about)[0]

    def prepare(note: Note, notes: Notes) -> Note | None:
        if known := notes.by_id.get(note.id):
            if not notes.shows(known):
                raise MemoError(f"It says what the hidden note {known.id} says. Delete it.")
            return known
        if old:
            return None
        peers = [other for other in reversed(notes.current(None)) if other.project == note.project]
        if note.kind == "handoff":
            own = (other for other in peers if other.member is None)
            note.replaces = next((other.id for other in own if other.kind == "handoff"), None)
        if same := next((other for other in peers if other.text == note.text), None):
            raise MemoError(f"The note {same.id} already says this. Edit its page instead.")
        return None

    return context.notebook.add(note, prepare).id


def _draft(context: Context, form: Form, old: Note | None) -> Note:
    if not form.text:
        raise MemoError("It has no text. To drop the note, run `memo forget`.")
    if len(form.text) > MAX_TEXT_CHARS:
        raise MemoError(f"Its text is over {MAX_TEXT_CHARS:,} characters. Split it into pages.")
    if form.kind not in get_args(log.Kind) and not (old and old.kind == form.kind):
        raise MemoError(f"`kind` must be one of: {', '.join(get_args(log.Kind))}.")
    for name, items in (("tags", form.tags), ("about", form.about)):
        if len(items) > MAX_ITEMS or any(len(item) > MAX_ITEM_CHARS for item in items):
            raise MemoError(f"`{name}` takes up to {MAX_ITEMS} of {MAX_ITEM_CHARS} characters.")
    project, folder = _place(context, form, old)
    spelled = {tag(one): one for one in old.tags} if old else {}
    return Note(
        v=log.VERSION,
        id="",
        time=context.now,
        project=project,
        folder=folder,
        text=form.text,
        kind=form.kind,
        tags=log.listed([spelled.get(tag(one), one.lstrip("#")) for one in form.tags]),
        about=form.about,
        author="person",
        expires=_expiry(context, form, old),
        replaces=old.id if old else None,
        links=old.links if old else [],
        evidence=old.evidence if old else None,
    )


def _expiry(context: Context, form: Form, old: Note | None) -> int | None:
    if old and form.expires == pages.record(context.notebook.read(), old).get("expires"):
        return old.expires
    return note_fields.expires(context, form.expires)


def _place(context: Context, form: Form, old: Note | None) -> tuple[str | None, str | None]:
    """The project, and the folder within it."""
    if old and old.project and form.project in ("", old.project):
        return (None, None) if form.scope == "global" else (old.project, old.folder)
    if not form.project:
        if form.scope == "project":
            raise MemoError("`scope` is project, but no `project` names its folder. Add it.")
        return None, None
    given = os.path.expanduser(form.project)
    if not (os.path.isabs(given) and os.path.isdir(given)):
        raise MemoError("`project` must be the full path of a folder. See `memo projects`.")
    project, folder = projects.project(given), projects.spelled(projects.resolved(given))
    if context.excludes(project, given):
        raise MemoError(f"Its project is among the excluded_projects of {context.home.config}.")
    return project, None if folder == project else folder
