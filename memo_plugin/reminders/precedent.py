"""What happened before to the very lines that an edit changes: a correction, or a vain attempt."""

from collections import Counter
from collections.abc import Iterator

from pyroaring import BitMap

from memo_plugin.actions import edits
from memo_plugin.actions.timeline import Timeline
from memo_plugin.landed.verdicts import Verdicts
from memo_plugin.reminders.text import Row, clipped, credit
from memo_plugin.store import projects
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session
from memo_plugin.text import fingerprints, intents
from memo_plugin.text.edits import Change
from memo_plugin.text.fingerprints import DISTINCTIVE_CHARS
from memo_plugin.text.times import day

_MOST_EDITORS, _MOST_TOLD = 30, 2
#: One edit repeats another if they share lines of this many characters.
_SHARED_CHARS = 3 * DISTINCTIVE_CHARS
#: A correction is carried out by the first few edits after it.
_NEXT_EDITS = 3
#: A shorter prompt gives no reason, and a longer one is a new task or pasted output.
_CORRECTION_CHARS = range(30, 500)


def rows(
    reader: Reader, verdicts: Verdicts, among: BitMap, path: str, change: Change
) -> Iterator[Row]:
    source = verdicts.text(path)
    old, new = map(fingerprints.lines, (source if change.old is None else change.old, change.new))
    present = Counter(map(fingerprints.line, source.split("\n")))
    # A line that the file repeats does not say which code is meant.
    going = {key: size for key, size in old.items() if key not in new and present[key] <= 1}
    coming = {key: size for key, size in new.items() if key not in old and key not in present}
    editors = [one for one in edits.editors(reader, verdicts.view.project, [path]) if one in among]
    told = 0
    for session in reader.latest(editors, _MOST_EDITORS):
        own = [
            one for one in verdicts.edits(session).get(path, ()) if one.session == session.number
        ]
        said = _attempt(verdicts, session, path, own, going, coming)
        said = said or _correction(Timeline(reader, session), path, own, going)
        if said:
            source_of = f"{day(own[-1].time)}{credit(session.member)}, memo_read {session.id}"
            yield Row(f"- {said} ({clipped(source_of, 180)})", f"precedent {session.id}")
            if (told := told + 1) == _MOST_TOLD:
                return


def _shared(packed: bytes, lines: dict[int, int]) -> int:
    sizes = (lines.get(key, 0) for key in set(fingerprints.unpacked(packed)))
    return sum(size for size in sizes if size >= DISTINCTIVE_CHARS)


def _attempt(
    verdicts: Verdicts,
    session: Session,
    path: str,
    own: list[StoredAction],
    going: dict[int, int],
    coming: dict[int, int],
) -> str | None:
    """It wrote what is about to be written again, or replaced what is about to be replaced."""
    is_repeated = _shared(b"".join(one.added for one in own), coming) >= _SHARED_CHARS
    replaced = b"".join(one.removed for one in own)
    if not (is_repeated or going.keys() & set(fingerprints.unpacked(replaced))):
        return None
    if not ((landed := verdicts.of(session, path)) and landed.is_abandoned):
        return None
    # Work on other branches touches the same lines all the time, for reasons of its own.
    branches = {place.branch for place in session.places}
    is_taken_back = landed.status == "removed" or projects.branch(verdicts.view.root) in branches
    if not (is_repeated or is_taken_back):
        return None
    what = "wrote some of these new lines" if is_repeated else "changed the same lines"
    fate = "That never reached this branch."
    if landed.status == "removed":
        fate = f"That was removed{f' in {landed.commit[:8]}' if landed.commit else ''}."
    return f'The session "{clipped(session.label, 100)}" {what} in {clipped(path, 200)}. {fate}'


def _correction(
    timeline: Timeline, path: str, own: list[StoredAction], going: dict[int, int]
) -> str | None:
    """The person objected to an edit of this file, and the lines that go were the answer."""
    for edit in reversed(own[1:]):
        if _shared(edit.added, going) < 2 * DISTINCTIVE_CHARS:
            continue
        said = (one for one in reversed(timeline.messages) if one.time <= edit.time)
        prompt = next((one for one in said if timeline.session.is_request(one)), None)
        if not prompt or prompt.rewound or prompt.time <= own[0].time:
            continue
        since = [one for one in timeline.of_kind(Kind.EDIT) if one.time >= prompt.time]
        is_objection = len(prompt.text) in _CORRECTION_CHARS and intents.opens_objecting(
            prompt.text
        )
        if is_objection and edit in since[:_NEXT_EDITS]:
            words = clipped(prompt.text, 300)
            return f'These lines of {clipped(path, 200)} followed a correction: "{words}"'
    return None
