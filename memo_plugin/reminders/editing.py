"""What an agent is told as it edits: notes, precedents, the risk, and who else is at it."""

import os
import re
from collections.abc import Container, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from pyroaring import BitMap

from memo_plugin.code import anchors, scripts
from memo_plugin.code.checkout import Checkout
from memo_plugin.code.paths import is_test_file
from memo_plugin.context import Context
from memo_plugin.landed.verdicts import HOOK_SECONDS, Verdicts
from memo_plugin.notes.applying import Target, applying_to
from memo_plugin.notes.views import ProjectNotes
from memo_plugin.reminders import precedent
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
    from memo_plugin.code.facts import Definition
    from memo_plugin.impact.results import Impact

_NOTE_CHARS = 300
_MOST_SHOWN, _MOST_BYTES = 3, 2 * 2**20
_CALLABLE = ("function", "method")

#: What an edit changes of a definition, as its users see it.
_Effect = Literal["signature", "behaviour"] | None


class _Edit(NamedTuple):
    """An edit within the project."""

    path: str
    #: The innermost definitions that it changes.
    symbols: dict[str, _Effect]

    @property
    def target(self) -> Target:
        return Target([self.path], list(self.symbols))


def _placed(checkout: Checkout, edits: list[Change]) -> Iterator[tuple[Change, str]]:
    for change in edits:
        file = os.path.join(checkout.view.caller.cwd, change.path)
        if path := anchors.relative(checkout.root, file):
            yield change, path


def _parsed(checkout: Checkout, edits: list[Change]) -> Iterator[_Edit]:
    for change, path in _placed(checkout, edits):
        symbols: dict[str, _Effect] = {}
        with suppress(Exception):  # a file that cannot be parsed still counts as a file
            symbols = _touched(checkout, path, change)
        yield _Edit(path, symbols)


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
    targets = (one.target for one in _parsed(notes.checkout, edits))
    met = {note.id for one in targets for note in applying_to(notes, one)}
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


def _touched(checkout: Checkout, path: str, change: Change) -> dict[str, _Effect]:
    from memo_plugin.code.extract import extract  # it loads the parsers

    file, language = Path(checkout.root, path), anchors.language_of(path, checkout.languages())
    if not language or not file.is_file() or file.stat().st_size > _MOST_BYTES:
        return {}
    source = scripts.code_of(language, file.read_bytes())
    if scripts.is_foreign(source):
        return {}
    change = _everywhere(file, change)
    start, end = change.span(source) or (0, -1)
    definitions = extract(language, source).definitions
    hit = [one for one in definitions if one.start <= end and start <= one.end]
    hit = [one for one in hit if one.kind != "field" or source.count(b".", one.start, one.at) == 0]
    if not hit:
        return {}
    after = change.applied(source)
    later = extract(language, after).definitions
    # Code that is added beside a definition may begin or end with the same words.
    now = {(one.qualified, after[one.start : one.end]) for one in later}
    hit = [one for one in hit if (one.qualified, source[one.start : one.end]) not in now]
    outer = {one.qualified.rpartition(".")[0] for one in hit}
    signatures = {_signature(after, one) for one in later}
    breaks = {one.qualified: _signature(source, one) not in signatures for one in hit}
    # A new comment, a type's new field or one line in a long function is nothing for its users.
    bodies = {one.qualified: _code(after, one) for one in later}
    acting = {
        one.qualified
        for one in hit
        if one.kind in _CALLABLE
        and 3 * len((code := _code(source, one)) ^ bodies.get(one.qualified, set())) >= len(code)
    }
    return {
        name: "signature" if breaks[name] else "behaviour" if name in acting else None
        for name in breaks
        if name not in outer
    }


def _code(source: bytes, definition: "Definition") -> set[bytes]:
    rows = map(bytes.strip, source[definition.start : definition.end].split(b"\n"))
    return {row for row in rows if row and not row.startswith((b"//", b"#", b"/*", b"* ", b"*/"))}


def _signature(source: bytes, definition: "Definition") -> tuple[str, bytes]:
    """Its name and, for a function, its parameters and the rest of the line on which they end."""
    rows: list[bytes] = []
    depth = 0
    if definition.kind in _CALLABLE:
        for line in source[definition.at : definition.end].split(b"\n"):
            row = re.split(rb"\s(?://|#)", line)[0]
            rows += row.split()
            if (depth := depth + row.count(b"(") - row.count(b")")) <= 0:
                break
    return definition.qualified, b"".join(rows).replace(b",)", b")")


def _everywhere(file: Path, change: Change) -> Change:
    """Hosts take text that occurs more than once only to replace it all, from first to last."""
    source = from_utf8(file.read_bytes()) if change.old else ""
    if change.old and source.count(change.old) > 1:
        return Change(change.path, None, source.replace(change.old, change.new))
    return change


_INDEX_SECONDS = 1.5
_MOST_SYMBOLS = 3
#: A change of behaviour is worth a word if so many places in other files rely on it.
_MANY_USERS = 3
#: A session that edited a file this recently may well still be at work on it.
_JUST_NOW_MS = 15 * 60_000


def rows(context: Context, edits: list[Change], told: Container[str]) -> Iterator[Row]:
    """Notes first, since they need no index. A row is empty if there is nothing to say."""
    parsed = list(_parsed(context.checkout, edits))
    targets = (one.target._replace(whole=True) for one in parsed)
    notes = [note for one in targets for note in applying_to(context.notes, one)]
    # What binds must not be crowded out by what is only closer, nor by a colleague's.
    notes.sort(key=lambda note: (note.kind != "constraint", note.member is not None))
    for note in notes:
        if note.id not in told:
            yield note_row(context.notes.shown([note])[0], _NOTE_CHARS)
    yield from _risks(context.checkout, parsed, told)


def _risks(checkout: Checkout, edits: list[_Edit], told: Container[str]) -> Iterator[Row]:

    subjects = {
        f"{one.path} {name} {effect}": (one.path, name, effect == "signature")
        for one in edits
        for name, effect in one.symbols.items()
        if effect and not is_test_file(one.path)
    }
    fresh = [subject for subject in subjects if subject not in told]
    # An unfinished index would understate the risk. It is saved, and a later edit goes on with it.
    if fresh and not checkout.tree(_INDEX_SECONDS).indexing:
        from memo_plugin.impact.assessment import Request, of_code

        for subject in fresh[:_MOST_SYMBOLS]:
            path, name, breaks = subjects[subject]
            yield Row(_risk(path, name, of_code(checkout, Request(name, path)), breaks), subject)


def precedents(
    context: Context, edits: list[Change], seconds: float = HOOK_SECONDS
) -> Iterator[Row]:
    """What other sessions learned about the lines that change."""
    with context.history.archive.reading() as reader:
        others = context.sessions.scope().sessions(reader) - BitMap(_relatives(context, reader))
        verdicts = Verdicts(context, reader, seconds)
        for change, path in _placed(context.checkout, edits):
            yield from precedent.rows(reader, verdicts, others, path, change)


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


def _risk(path: str, name: str, impact: "Impact", breaks: bool) -> str:
    """The agent has the file before it and will run the tests, so only other users are news."""
    from memo_plugin.impact.results import risk_of

    found = {"caller": impact.callers, "implementation": impact.implementations if breaks else []}
    users = {
        noun: [one for one in places if one.path != path and not is_test_file(one.path)]
        for noun, places in found.items()
    }
    places = list(dict.fromkeys(f"{one.path}:{one.line}" for own in users.values() for one in own))
    if len(places) < (1 if breaks else _MANY_USERS):
        return ""
    counts = " and ".join(count(len(own), noun) for noun, own in users.items() if own)
    said = f"Changing {name} in {path} is {risk_of(len(places), seen=True)} risk"
    if breaks:
        said = f"This edit removes {name} in {path} or changes its signature"
    where = f"in other files, such as {', '.join(places[:3])}"
    return clipped(f"- {said}: {counts} {where}. See memo_impact.", 400)
