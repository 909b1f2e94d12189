"""Finds the session from which a pasted error, line of code, commit or id comes.

These speak only on a nearly exact match. Mixed into the ordinary ranking, the words of failures
and edits would bury the answers to ordinary questions.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from memo_plugin.actions import alike
from memo_plugin.store import action_table
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.text import failures, fingerprints
from memo_plugin.text.patterns import lazy
from memo_plugin.text.redact import sanitize

_HASH = lazy(r"\b(?=[0-9a-f]*\d)[0-9a-f]{7,64}\b|\A[a-f]{7,64}\Z")
_MOST_LINES = 200
_SAME_ERROR = 0.9
#: A short line counts only if it is plainly code, and is at least this long.
_SHORT_CODE_CHARS = 8
_CODE_SIGNS = lazy(r"[=(){}\[\];<>]")


class Match(NamedTuple):
    """An action that a query repeats."""

    what: Literal["commit", "error", "line"]
    action: StoredAction
    #: Of a failure, the lines that match.
    lines: list[str]
    #: How like the pasted error it is, where that decides among failures.
    score: float = 0.0


def find(
    reader: Reader, query: str, patterns: Sequence[str], allows: Callable[[StoredAction], bool]
) -> list[Match]:
    """The surest first. A session may have several."""
    text = sanitize(query.strip(), patterns)
    hashes = hashes_in(text)
    by_hash = [Match("commit", action, []) for action in commits(reader, hashes) if allows(action)]
    found = [Match("commit", action, []) for action in _by_subject(reader, text) if allows(action)]
    failed = [
        Match("error", one.action, one.lines, one.score)
        for one in alike.failures_like(reader, text, allows)
    ]
    written = [Match("line", action, []) for action in _writers(reader, text, allows)]
    # Failures quote code, so a line that an edit wrote is taken for an error only if it is one.
    is_error = failures.is_salient(text) and any(one.score >= _SAME_ERROR for one in failed)
    found += failed + written if is_error else written + failed
    # An error may name a commit in passing.
    return found + by_hash


def hashes_in(text: str) -> list[str]:
    return _HASH.findall(text.strip().lower())[:_MOST_LINES]


def commits(reader: Reader, hashes: Sequence[str]) -> Iterator[StoredAction]:
    """The commits with these hashes, either of which may be the abbreviated one."""
    for action in action_table.with_fingerprints(reader, map(fingerprints.commit, hashes)):
        if action.hash and any(
            one.startswith(action.hash) or action.hash.startswith(one) for one in hashes
        ):
            yield action


def _by_subject(reader: Reader, text: str) -> list[StoredAction]:
    if len(text.partition("\n")[0].split()) < 3:
        return []  # "fix lint" is as much a question as a subject
    return [
        action
        for action in action_table.with_fingerprints(reader, [fingerprints.subject(text)])
        if action.kind == Kind.COMMIT
    ]


def _writers(
    reader: Reader, text: str, allows: Callable[[StoredAction], bool]
) -> list[StoredAction]:
    """The edits that added most of the pasted lines. Of equals, the first to write them leads."""
    rows = text.split("\n")[:_MOST_LINES]
    pasted = fingerprints.lines("\n".join(rows))
    whole = sum(pasted.values())
    if whole < (_SHORT_CODE_CHARS if _CODE_SIGNS.search(text) else fingerprints.DISTINCTIVE_CHARS):
        return []
    if len(rows) == 1 and len(bare := text.strip("`\"'")) < len(text):
        pasted[fingerprints.line(bare)] = whole
    written = {
        action.number: (
            sum(pasted.get(fingerprint, 0) for fingerprint in fingerprints.unpacked(action.added)),
            action,
        )
        for action in action_table.with_fingerprints(reader, pasted)
        if allows(action)
    }
    enough = [(chars, action) for chars, action in written.values() if 2 * chars >= whole]
    return [action for _, action in sorted(enough, key=lambda pair: (-pair[0], pair[1].time))]
