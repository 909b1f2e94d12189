"""Finds the session from which a pasted error, line of code, commit or id comes.

These speak only on a nearly exact match. Mixed into the ordinary ranking, the words of failures
and edits would bury the answers to ordinary questions.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal, NamedTuple

from memo_plugin.actions import fixes
from memo_plugin.store import actions
from memo_plugin.store.actions import Deed, Kind
from memo_plugin.store.archive import Reader
from memo_plugin.text import failures, fingerprints
from memo_plugin.text.redact import storable

_HASH = re.compile(r"\b(?=[0-9a-f]*\d)[0-9a-f]{7,64}\b|\A[a-f]{7,64}\Z")
_MOST_LINES = 200
_SAME_ERROR = 0.9
#: A short line counts only if it is plainly code, and is at least this long.
_SHORT_CODE_CHARS = 8
_CODE_SIGNS = re.compile(r"[=(){}\[\];<>]")


class Match(NamedTuple):
    """An action that a query repeats."""

    what: Literal["commit", "error", "line"]
    deed: Deed
    #: Of a failure, the lines that match.
    lines: list[str]
    #: How like the pasted error it is, where that decides among failures.
    score: float = 0.0


def find(
    reader: Reader, query: str, patterns: Sequence[str], allows: Callable[[Deed], bool]
) -> list[Match]:
    """The surest first. A session may have several."""
    text = storable(query.strip(), patterns)
    hashes = _HASH.findall(text.lower())[:_MOST_LINES]
    by_hash = [Match("commit", deed, []) for deed in commits(reader, hashes) if allows(deed)]
    found = [Match("commit", deed, []) for deed in _by_subject(reader, text) if allows(deed)]
    failed = [
        Match("error", one.deed, one.lines, one.score)
        for one in fixes.failures_like(reader, text, allows)
    ]
    written = [Match("line", deed, []) for deed in _writers(reader, text, allows)]
    # Failures quote code, so a line that an edit wrote is taken for an error only if it is one.
    is_error = failures.is_telling(text) and any(one.score >= _SAME_ERROR for one in failed)
    found += failed + written if is_error else written + failed
    # An error may name a commit in passing.
    return found + by_hash


def commits(reader: Reader, hashes: Sequence[str]) -> Iterator[Deed]:
    """The commits with these hashes, either of which may be the abbreviated one."""
    for deed in actions.with_clues(reader, map(fingerprints.commit, hashes)):
        if deed.hash and any(
            one.startswith(deed.hash) or deed.hash.startswith(one) for one in hashes
        ):
            yield deed


def _by_subject(reader: Reader, text: str) -> list[Deed]:
    if len(text.partition("\n")[0].split()) < 3:
        return []  # "fix lint" is as much a question as a subject
    return [
        deed
        for deed in actions.with_clues(reader, [fingerprints.subject(text)])
        if deed.kind == Kind.COMMIT
    ]


def _writers(reader: Reader, text: str, allows: Callable[[Deed], bool]) -> list[Deed]:
    """The edits that added most of the pasted lines. Of equals, the first to write them leads."""
    rows = text.split("\n")[:_MOST_LINES]
    pasted = fingerprints.lines("\n".join(rows))
    whole = sum(pasted.values())
    if whole < (_SHORT_CODE_CHARS if _CODE_SIGNS.search(text) else fingerprints.DISTINCTIVE_CHARS):
        return []
    if len(rows) == 1 and len(bare := text.strip("`\"'")) < len(text):
        pasted[fingerprints.line(bare)] = whole
    written = {
        deed.number: (sum(pasted.get(clue, 0) for clue in fingerprints.unpacked(deed.added)), deed)
        for deed in actions.with_clues(reader, pasted)
        if allows(deed)
    }
    enough = [(chars, deed) for chars, deed in written.values() if 2 * chars >= whole]
    return [deed for _, deed in sorted(enough, key=lambda pair: (-pair[0], pair[1].time))]
