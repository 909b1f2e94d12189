"""``memo_remember`` saves a note, or replaces one."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Annotated, Literal

from msgspec import Struct

from memo_plugin.errors import MemoError
from memo_plugin.formats.arguments import described
from memo_plugin.hookspecs import hookimpl
from memo_plugin.model import Json, Tool
from memo_plugin.notes import links, log, words
from memo_plugin.notes.log import MAX_ITEM_CHARS, MAX_ITEMS, MAX_TEXT_CHARS, Kind, Note, listed
from memo_plugin.notes.trails import Notes
from memo_plugin.recall import note_anchors, note_fields, note_views, project_survey, replies
from memo_plugin.recall.context import Context
from memo_plugin.store import projects, withheld
from memo_plugin.text.times import day

_SIMILAR = 3


class Remember(Struct, rename="camel", kw_only=True):
    """The arguments of the tool."""

    text: Annotated[str, described("One self-contained statement, with its reason")]
    tags: Annotated[str | list[str], described("Comma-separated")] = ""
    kind: Annotated[Kind | None, described("A handoff replaces the project's last one")] = None
    replaces: Annotated[str | None, described("The id of the note that this outdates")] = None
    about: Annotated[str | list[str], described("Files, symbols or topics, comma-separated")] = ""
    scope: Annotated[Literal["project", "global"] | None, described("Default project")] = None
    expires: Annotated[str | None, described("ISO date, or such as 30d")] = None
    links: Annotated[str | list[str], described("because:ID, depends:ID, conflicts:ID, see:ID")] = (
        ""
    )
    evidence: Annotated[str | None, described("Its source message, SESSION:SEQ")] = None


def _items(name: str, value: str | list[str]) -> list[str]:
    items = listed(value)
    if len(items) > MAX_ITEMS or any(len(item) > MAX_ITEM_CHARS for item in items):
        raise MemoError(
            f"memo_remember: `{name}` takes up to {MAX_ITEMS} of {MAX_ITEM_CHARS} characters each."
        )
    return items


def _draft(context: Context, arguments: Remember) -> Note:
    text, caller = arguments.text.strip(), context.caller
    if not text:
        raise MemoError("memo_remember: `text` is empty. Say what to remember.")
    if len(text) > MAX_TEXT_CHARS:
        raise MemoError(
            f"memo_remember: `text` is over {MAX_TEXT_CHARS:,} characters. Split it into notes."
        )
    if withheld.read(context.home).paused:
        raise MemoError("Memo is paused, so nothing is saved. The user can run `memo resume`.")
    if context.excluded:
        raise MemoError(f"Nothing is saved here: see excluded_projects in {context.home.config}.")
    note = Note(
        v=log.VERSION,
        id="n" + os.urandom(5).hex(),
        time=context.now,
        project=None if arguments.scope == "global" else context.project.path,
        text=text,
        tags=_items("tags", arguments.tags),
        kind=arguments.kind or "fact",
        about=_items("about", arguments.about),
        author=caller.author,
        session=caller.session,
        host=caller.host,
        expires=note_fields.expires(context, arguments.expires),
        links=note_fields.links(context, _items("links", arguments.links)),
        evidence=note_fields.evidence(context, arguments.evidence),
    )
    note = log.redacted(note, context.settings.redact_patterns)
    if refusal := context.plugins.refusal(note, caller):
        raise MemoError(refusal)
    return note


def _text(note: Note) -> list[str]:
    return [note.text]


def _kind(note: Note) -> list[str]:
    return [note.kind]


def _peers(context: Context, note: Note, notes: Notes, among: Iterable[Note]) -> Iterator[Note]:
    """The current notes of the same scope: the project's in any clone, or the global ones."""
    current = (other for other in among if notes.is_current(other, context.project, context.now))
    return (other for other in current if (other.project is None) == (note.project is None))


def _replaced(context: Context, arguments: Remember, note: Note, notes: Notes) -> Note | None:
    if arguments.replaces:
        old = note_views.find(context, notes, "replaces", arguments.replaces, context.project)
        if notes.successor(old):
            current = notes.standing(old)
            mend = f"Replace {current.id} instead." if current else "Save a new note instead."
            raise MemoError(f"replaces: the note {old.id} is already replaced. {mend}")
        return old
    if note.kind != "handoff":
        return None
    handoffs = _peers(context, note, notes, reversed(notes.having(_kind, "handoff")))
    return next((other for other in handoffs if other.member is None), None)


def _adds_to(note: Note, known: Note) -> bool:
    """Saying the same again is a duplicate, unless it comes with an expiry, links or evidence."""
    # The same span, given a moment later, ends a moment later.
    extends = note.expires and (not known.expires or day(note.expires) != day(known.expires))
    proves = note.evidence and not known.evidence
    return bool(extends or proves or set(note.links) - set(known.links))


def _about(context: Context, heir_of: str | None, draft: Note) -> list[str]:
    """What the note will be about in this project, once it has taken over from the old one."""
    if draft.project is None:
        return []
    old = context.notebook.read().by_id.get((heir_of or "").strip())
    return draft.about or (old.about if old else [])


def remember(context: Context, arguments: Remember, *, whole: bool = False) -> Json:
    """``whole`` is for an editor, where a blank ``about``, ``tags`` or ``links`` means none."""
    draft, similar = _draft(context, arguments), list[Note]()
    heir_of = None if whole else arguments.replaces
    # Before the lock is taken, since it may read code.
    anchors, warnings = note_anchors.tie(context, _about(context, heir_of, draft))

    def prepare(note: Note, notes: Notes) -> Note | None:
        if old := _replaced(context, arguments, note, notes):
            # What is not said anew carries over, so that the trail stays about the same things.
            note.replaces, note.kind = old.id, arguments.kind or old.kind
            note.project = note.project if arguments.scope else old.project
            if heir_of:
                note.about, note.tags = note.about or old.about, note.tags or old.tags
                note.links = note.links or list(links.renewed(notes, old, context.now))
        if note.project:
            folder = projects.spelled(projects.resolved(context.caller.cwd))
            note.anchors, note.folder = anchors, None if folder == note.project else folder
        if not arguments.replaces:
            same = _peers(context, note, notes, notes.having(_text, note.text))
            if known := next(same, None):
                if not _adds_to(note, known):
                    return known
                note.replaces, note.kind = known.id, arguments.kind or known.kind
                for name in ("about", "tags", "anchors", "expires", "links", "evidence"):
                    setattr(note, name, getattr(note, name) or getattr(known, name))
        similar.extend(islice(words.resembling(notes, note, context.project), _SIMILAR))
        return None

    note = context.notebook.add(draft, prepare)
    project_survey.meet(context.home, context.project.path)
    notes = context.notebook.read()
    reply: Json = {
        "ok": True,
        "note": note_views.shown(context, notes, note),
        "path": str(context.notebook.path),
    }
    if note is not draft:
        # A new note has no uses yet, so only here are they worth reading.
        [reply["note"]] = note_views.with_uses(context, [reply["note"]])
        reply["duplicate"] = True
    if similar:
        reply["similar"] = [
            note_views.brief(note_views.shown(context, notes, other)) for other in similar
        ]
    if note.project:
        replies.admit_folder(reply, context)
    replies.warn(reply, *warnings, *context.notebook.warnings())
    return reply


_TOOL = Tool(
    name="memo_remember",
    description=(
        "Save a decision, fact or preference for later sessions. When one changes, pass `replaces`."
    ),
    arguments=Remember,
    run=remember,
    read_only=False,
    destructive=False,
    open_world=False,
)


@hookimpl
def memo_tools() -> list[Tool]:
    return [_TOOL]
