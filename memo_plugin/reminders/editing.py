"""What an agent is told as it edits: the notes that apply, the risk, and who else is at it."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pyroaring import BitMap

from memo_plugin.code import anchors, scripts
from memo_plugin.code.checkout import Checkout
from memo_plugin.context import Context
from memo_plugin.notes.applying import Target, applying_to
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.reminders.text import Row, clipped, note_row
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.sessions.scope import own_session
from memo_plugin.store import action_table, ancestry, projects
from memo_plugin.store.action_table import Kind
from memo_plugin.store.archive import Reader
from memo_plugin.text.edits import Change
from memo_plugin.text.plural import count
from memo_plugin.text.unicode import from_utf8

if TYPE_CHECKING:
    from memo_plugin.impact.results import Impact

_NOTE_CHARS = 300
_MOST_SHOWN, _MOST_BYTES = 3, 2 * 2**20


def _targets(checkout: Checkout, edits: list[Change]) -> Iterator[Target]:
    """For each edit within the project, its file and the innermost definitions that it changes."""
    for change in edits:
        if path := anchors.relative(
            checkout.root, os.path.join(checkout.view.caller.cwd, change.path)
        ):
            names: list[str] = []
            with suppress(Exception):  # a file that cannot be parsed still counts as a file
                names = _touched(checkout, path, change)
            yield Target([path], names)


def constraints(notes: ProjectNotes, edits: list[Change]) -> list[Row]:
    """Those to ask the person about, under the setting ``guard = "ask"``.

    One's own come first, and then the newest.
    """
    if notes.view.settings.guard != "ask" or notes.view.excluded:
        return []
    standing = [
        note for note in reversed(notes.current()) if note.kind == "constraint" and note.about
    ]
    if not standing:
        return []
    standing.sort(key=lambda note: note.member is not None)
    met = {note.id for one in _targets(notes.checkout, edits) for note in applying_to(notes, one)}
    return [
        note_row(view, _NOTE_CHARS)
        for view in notes.shown(one for one in standing if one.id in met)
    ]


def question(rows: list[Row]) -> str:
    """What the person is shown."""
    lines = ["Memo: this edit falls under a constraint.", *(row.text for row in rows[:_MOST_SHOWN])]
    if len(rows) > _MOST_SHOWN:
        lines.append(f"`memo notes` lists {len(rows) - _MOST_SHOWN} more.")
    return "\n".join(lines)


def _touched(checkout: Checkout, path: str, change: Change) -> list[str]:
    from memo_plugin.code.extract import extract  # it loads the parsers

    file, language = Path(checkout.root, path), anchors.language_of(path, checkout.languages())
    if not language or not file.is_file() or file.stat().st_size > _MOST_BYTES:
        return []
    source = scripts.code_of(language, file.read_bytes())
    if scripts.is_foreign(source):
        return []
    change = _everywhere(file, change)
    start, end = change.span(source) or (0, -1)
    definitions = extract(language, source).definitions
    hit = [one for one in definitions if one.start <= end and start <= one.end]
    hit = [one for one in hit if one.kind != "field" or source.count(b".", one.start, one.at) == 0]
    if hit:
        # Code that is added beside a definition may begin or end with the same words.
        after = change.applied(source)
        now = {(d.qualified, after[d.start : d.end]) for d in extract(language, after).definitions}
        hit = [one for one in hit if (one.qualified, source[one.start : one.end]) not in now]
    outer = {one.qualified.rpartition(".")[0] for one in hit}
    return list(dict.fromkeys(one.qualified for one in hit if one.qualified not in outer))


def _everywhere(file: Path, change: Change) -> Change:
    """Hosts take text that occurs more than once only to replace it all, from first to last."""
    source = from_utf8(file.read_bytes()) if change.old else ""
    if change.old and source.count(change.old) > 1:
        return Change(change.path, None, source.replace(change.old, change.new))
    return change


_INDEX_SECONDS = 1.5
_MOST_SYMBOLS = 3
#: A session that edited a file this recently may well still be at work on it.
_JUST_NOW_MS = 15 * 60_000
_USERS = {"callers": "caller", "implementations": "implementation", "possible": "possible user"}


def rows(context: Context, edits: list[Change], told: Container[str]) -> Iterator[Row]:
    """Notes first, since they need no index. A row is empty if there is nothing to say."""
    targets = list(_targets(context.checkout, edits))
    notes = [
        note for one in targets for note in applying_to(context.notes, one._replace(whole=True))
    ]
    # What binds must not be crowded out by what is only closer, nor by a colleague's.
    notes.sort(key=lambda note: (note.kind != "constraint", note.member is not None))
    for note in notes:
        if note.id not in told:
            yield note_row(context.notes.shown([note])[0], _NOTE_CHARS)
    symbols = {(path, name): None for one in targets for path in one.paths for name in one.symbols}
    fresh = [(path, name) for path, name in symbols if f"{path} {name}" not in told]
    # An unfinished index would understate the risk. It is saved, and a later edit goes on with it.
    if fresh and not context.checkout.tree(_INDEX_SECONDS).indexing:
        from memo_plugin.impact.assessment import Request, of_code

        for path, name in fresh[:_MOST_SYMBOLS]:
            impact = of_code(context.checkout, Request(name, path))
            yield Row(_risk(path, name, impact), f"{path} {name}")


def neighbours(context: Context, edits: list[Change]) -> Iterator[Row]:
    """Other sessions that have just edited the very files, and so may be overwritten."""
    files = {projects.resolved(os.path.join(context.caller.cwd, change.path)) for change in edits}
    with context.history.archive.reading() as reader:
        others = context.sessions.scope().sessions(reader) - BitMap(_relatives(context, reader))
        actions = action_table.of_kind(reader, Kind.EDIT, others, context.now - _JUST_NOW_MS)
        last = {
            (one.session, one.text): one for one in actions if projects.resolved(one.text) in files
        }
        sessions = reader.numbered(session for session, _ in last)
    for action in last.values():
        session, minutes = sessions[action.session], max(0, context.now - action.time) // 60_000
        when = f"{count(minutes, 'minute')} ago" if minutes else "just now"
        path = anchors.relative(context.root, action.text) or action.text
        whose = f"{clipped(session.member, 64)}'s session" if session.member else "Another session"
        said = f"{whose} edited {path} {when}, and may still be at work on it"
        name = f"{session.source} {session.id}, {clipped(session.label, 80)}"
        yield Row("- " + clipped(f"{said} ({name}).", 400), f"{session.id} edited {action.text}")


def _relatives(context: Context, reader: Reader) -> list[int]:
    """The caller's session, and those that it was forked from or has spawned."""
    own = own_session(reader, context.caller)
    if own is None:
        return []
    origins = ancestry.origins(reader, name_of(own))
    recent = reader.latest(reader.visible(), 50) if origins else []
    return [
        one.number for one in (*reader.family(own), *(r for r in recent if name_of(r) in origins))
    ]


def _risk(path: str, name: str, impact: "Impact") -> str:
    counts = {key: impact.counts[key] for key in _USERS if impact.counts[key]}
    if not counts:
        return ""
    places = ", ".join(f"{one.path}:{one.line}" for one in impact.lists()[next(iter(counts))][:3])
    users = " and ".join(count(number, _USERS[key]) for key, number in counts.items())
    return clipped(
        f"- Changing {name} in {path} is {impact.risk} risk: {users}, such as {places}. "
        "See memo_impact.",
        400,
    )
