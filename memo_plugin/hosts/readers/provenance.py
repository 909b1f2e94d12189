"""Which lines of a log in a working tree came with a clone or a pull, and not from the person."""

import re
from pathlib import Path

from memo_plugin import git
from memo_plugin.text.unicode import from_utf8

_BLAMED = r"(?ms)^([0-9a-f]{40,64}) .*?^author-mail <(.*?)>$.*?^\t(.*?)\r?$"
#: How the reflog tells of a commit that was made in this repository.
_MADE_HERE = r"(?m)^(\w+) (?:commit|[^:\n]* \((?:pick|reword|squash|fixup|continue)\))"


def brought_lines(path: Path) -> set[str]:
    """The committed lines, but for those that the person has committed since they cloned."""
    path = path.resolve()
    top = next((folder for folder in path.parents if (folder / ".git").exists()), None)
    if top is None:
        return set()
    name = path.relative_to(top).as_posix()

    def ask(*arguments: str) -> str:
        # Git fails for a file that is not committed, and for a setting that is not set.
        return from_utf8(git.run(str(top), *arguments, ok=(0, 1, 128)))

    try:
        committed = set(ask("cat-file", "blob", f"HEAD:{name}").splitlines())
    except git.GitMissing:
        return set()
    if not committed:
        return committed
    reflog = ask("reflog", "--format=%H %gs", "HEAD")
    made, email = set(re.findall(_MADE_HERE, reflog)), ask("config", "user.email").strip().lower()
    blamed = ask(
        "blame", "--no-textconv", "--ignore-revs-file=", "--line-porcelain", "HEAD", "--", name
    )
    own = {
        line
        for commit, author, line in re.findall(_BLAMED, blamed)
        if commit in made or (email and author.lower() == email)
    }
    # Anyone can put the person's address on a commit.
    for commit in re.findall(r"(?m)^(\w+) clone:", reflog):
        own -= set(ask("cat-file", "blob", f"{commit}:{name}").splitlines())
    return committed - own
