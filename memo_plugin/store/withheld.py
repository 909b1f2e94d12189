"""``withheld.json``: what was erased, and when Memo was paused.

It holds hashes and times but no text, lies outside the archive, and outlives a purge.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b

import msgspec

from memo_plugin import files
from memo_plugin.errors import Invalid
from memo_plugin.store.home import Home, too_new

VERSION = 1
FOREVER = 2**53


def fingerprint(*parts: str) -> str:
    return blake2b("\0".join(parts).encode("utf-8", "replace"), digest_size=10).hexdigest()


def visit_name(session: str, where: str) -> str:
    """What the record calls a session's turns in one folder, or its edits of one file.

    The session and a file are given by their fingerprints.
    """
    return fingerprint("visit", session, where)


def commit_names(hash: str, *subjects: str) -> set[str]:
    """What the record calls a commit: its hash as git abbreviates it, and its subject."""
    return {fingerprint("commit", part) for part in (hash[:7], *map(str.strip, subjects)) if part}


class Cut(msgspec.Struct, omit_defaults=True):
    """What an erasure takes from one session, which is given by its number."""

    session: int
    whole: bool = False
    #: Else these messages, actions by their keys, and edited paths by their fingerprints.
    seqs: set[int] = set()
    actions: set[bytes] = set()
    files: set[str] = set()
    #: The positions of the places in which all its turns go.
    places: set[int] = set()
    #: The time of the first turn that goes, from which on the session is tainted.
    since: int = FOREVER
    #: The copy hashes of turns that it only repeats from an elder session, which keeps them.
    spared: set[bytes] = set()


class Withheld(msgspec.Struct):
    """The contents of the file."""

    v: int = VERSION
    #: By fingerprint, the time up to which a session's, a visit's or a project's turns are erased.
    #: A project is recorded by each of its paths, and by its identity.
    sessions: dict[str, int] = {}
    projects: dict[str, int] = {}
    purged: int = 0
    notes: set[str] = set()
    documents: set[str] = set()
    #: The commits that erased sessions made, by ``commit_names``.
    commits: set[str] = set()
    pauses: list[tuple[int, int]] = []
    #: Work that was promised and is not known to be done: the cuts, and the scrubbing.
    cuts: list[Cut] = []
    #: Whole sessions by number, as a Memo that knew no cuts left them when it was killed.
    doomed: list[int] = []
    #: The code indexes still to be deleted, by the hash in their folders' names.
    doomed_code: list[str] = []
    unfinished: bool = False

    @property
    def paused(self) -> bool:
        return bool(self.pauses) and self.pauses[-1][1] == FOREVER

    def add_pauses(self, pauses: Iterable[tuple[int, int]]) -> None:
        """One that has not ended stays the last."""
        self.pauses = sorted({*self.pauses, *pauses}, key=lambda pause: pause[::-1])

    def paused_at(self, time: int | None) -> bool:
        if time is None:
            return self.paused
        return self.paused_between(time, time)

    def paused_between(self, first: int, last: int) -> bool:
        return any(start <= last and first < end for start, end in self.pauses)


def read(home: Home) -> Withheld:
    try:
        withheld = msgspec.json.decode(home.withheld.read_bytes(), type=Withheld)
    except FileNotFoundError:
        return Withheld()
    except (msgspec.DecodeError, UnicodeError) as error:
        # Not ``Damaged``, which callers answer by discarding an index.
        raise Invalid(
            f"{home.withheld} is damaged ({error}).",
            culprit=home.withheld,
            hint="Restore it from a backup, or delete it, after which what was erased or said "
            "during a pause may be read again.",
        ) from None
    if withheld.v > VERSION:
        raise too_new(home.withheld)
    return withheld


@contextmanager
def changing(home: Home) -> Iterator[Withheld]:
    with files.locked(home.locks / "withheld.lock"):
        withheld = read(home)
        yield withheld
        files.remove_drafts(home.withheld)
        files.write(home.withheld, msgspec.json.encode(withheld, order="deterministic") + b"\n")
