"""The names in a hit that the project once had and now lacks, as far as that can be told."""

from contextlib import suppress

from memo_plugin import git
from memo_plugin.code import commits
from memo_plugin.landed.verdicts import Verdicts
from memo_plugin.store.records import Session
from memo_plugin.text import fingerprints
from memo_plugin.text.patterns import lazy

_MOST_NAMES, _MOST_HOLDERS = 8, 3
_GIT_SECONDS = 1.0
_FILE_NAME = lazy(r"\b\w++(?:/|\.[a-z]{1,4}\b(?![.(]))|(?<=/)\w++(?![.(])")


def gone(verdicts: Verdicts, session: Session, snippet: str) -> list[str]:
    """A name that the project never had is a library's, or only a proposal."""
    snippet = _FILE_NAME.sub(" ", snippet)  # the index has the words in files, not their names
    names = {fingerprints.name(one): one for one in fingerprints.code_names(snippet)}
    if not (names and (index := verdicts.index)):
        return []
    held, removed = index.held.find(names), index.removed.find(names)
    edits = verdicts.edits(session).values() if verdicts.worked_here(session) else ()
    wrote = {key for own in edits for edit in own for key in fingerprints.unpacked(edit.names)}
    own_files, absent, doubtful = verdicts.busiest_files(session), [], []
    for key, name in names.items():
        holders = [index.files[number].path for number in held.get(key, ())]
        if len(holders) > _MOST_HOLDERS or not (holders or key in removed or key in wrote):
            continue
        if not any(name in verdicts.text(path) for path in (*holders, *own_files)):
            absent.append(name)
            # Work that is not committed yet may have moved it to any file.
            if holders or (key not in removed and index.latest < (session.updated or 0)):
                doubtful.append(name)
    present = set(doubtful)
    if doubtful:
        with suppress(git.GitError):
            present = commits.words_present(verdicts.view.root, doubtful, _GIT_SECONDS)
    return [name for name in absent if name not in present][:_MOST_NAMES]
