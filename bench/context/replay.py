"""A repository's commits, and a work copy that stands at the parent of each in turn."""

import random
import subprocess
from pathlib import Path
from typing import NamedTuple


class Commit(NamedTuple):
    """A commit, with those of its files that its parent had already."""

    id: str
    parent: str
    subject: str
    changed: frozenset[str]


def git(folder: Path, *arguments: str | Path) -> str:
    done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, check=False)
    if done.returncode:
        raise SystemExit(f"git failed in {folder}: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout.decode(errors="replace")


def sample(repository: Path, most: int, seed: int) -> list[Commit]:
    """Oldest first. A commit that only adds files is left out, since nobody could name them."""
    options = "--no-merges", "--topo-order", "--reverse", "--no-renames", "--diff-filter=MD"
    log = git(repository, "log", *options, "--name-only", "-z", "--format=%x01%H %P%x02%s")
    commits = []
    for record in log.split("\x01")[1:]:
        head, *names = record.split("\0")
        ids, _, subject = head.partition("\x02")
        changed = frozenset(name.lstrip("\n") for name in names if name.strip())
        if changed and subject.strip():
            own, parent = ids.split()
            commits.append(Commit(own, parent, subject, changed))
    chosen = random.Random(seed).sample(range(len(commits)), min(most, len(commits)))
    return [commits[at] for at in sorted(chosen)]


def work_copy(repository: Path, folder: Path) -> None:
    """It borrows the objects and has no refs, so only what leads to its HEAD can be seen."""
    objects = git(repository, "rev-parse", "--path-format=absolute", "--git-path", "objects")
    hashes = git(repository, "rev-parse", "--show-object-format").strip()
    git(folder.parent, "init", "-q", "--template=", f"--object-format={hashes}", folder)
    (folder / ".git/objects/info/alternates").write_bytes(objects.encode())
    shallow = Path(objects.strip()).with_name("shallow")
    if shallow.exists():
        (folder / ".git/shallow").write_bytes(shallow.read_bytes())


def check_out(folder: Path, revision: str) -> dict[str, str]:
    """Returns the ids of the regular files' contents, by path."""
    git(folder, "-c", "core.logAllRefUpdates=false", "checkout", "-qf", "--detach", revision)
    rows = (row.split("\t", 1) for row in git(folder, "ls-files", "-sz").split("\0") if row)
    return {path: about.split()[1] for about, path in rows if about.startswith("100")}
