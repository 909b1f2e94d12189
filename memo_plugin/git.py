"""Runs git in a repository that may not be trustworthy.

A run uses no network, takes no lock and starts no file system monitor. Callers must still keep to
stored objects and file names: a command that reads the working tree's contents, such as ``status``
or ``blame`` without a revision, runs the filters that the repository's configuration names. To
``log``, ``show`` and ``blame``, pass ``--no-textconv`` for the same reason.

``head_commit`` and ``branch`` in ``store/projects.py`` tell where HEAD is without a process.
"""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

# Not git.bat or git.cmd, whose arguments Windows would hand to a shell.
_PROGRAM = "git.exe" if os.name == "nt" else "git"
_ENVIRONMENT = {
    "GIT_OPTIONAL_LOCKS": "0",
    # A partial clone would otherwise fetch a missing object through its configured remote.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
}
_SETTINGS = (
    # The monitor is set to nothing, because git before 2.35 would run a program named "false".
    "core.fsmonitor=",
    "log.showSignature=false",
    # The person's own values of these would change what git answers, or make it fail.
    "color.ui=false",
    "core.quotePath=false",
    "diff.algorithm=myers",
    "diff.indentHeuristic=true",
    "diff.interHunkContext=0",
    f"diff.orderFile={os.devnull}",
    "diff.renameLimit=1000",
    "diff.submodule=short",
    "i18n.logOutputEncoding=UTF-8",
    "log.follow=false",
    "log.showRoot=true",
    "submodule.recurse=false",
)
_OPTIONS = ("--work-tree=.", *(word for setting in _SETTINGS for word in ("-c", setting)))


class GitError(Exception):
    """Git gave no answer. The caller words what that means for the user."""


class GitMissing(GitError):
    """No git outside the project is on the PATH, or it cannot be started."""


class GitTimeout(GitError):
    """Git was stopped because it took too long."""


class GitDistrusts(GitError):
    """The repository is another user's, and the person has not told git to trust it."""


class GitFailed(GitError):
    """Git ran, and ended with an exit status that the caller does not accept."""

    def __init__(self, status: int, stderr: bytes) -> None:
        super().__init__(f"git ended with status {status}")
        self.status = status
        #: It may quote the repository's text, so it is kept out of the message and out of logs.
        self.stderr = stderr


class GitIncomplete(GitError):
    """A partial clone lacks an object, and Memo does not fetch."""

    def __init__(self) -> None:
        super().__init__(
            "this partial clone lacks old versions of its files, "
            "which `git fetch --refetch --no-filter` brings"
        )


def run(
    root: str, *arguments: str, stdin: bytes = b"", seconds: float = 60, ok: Collection[int] = (0,)
) -> bytes:
    """What git prints. ``root`` is the top of a worktree; ``ok`` lists the accepted statuses."""
    import subprocess  # slow to import, and most hooks run no git

    root = os.path.abspath(root)
    projects = _project_folders(root)
    folders = _search_path(projects)
    environment = {name: value for name, value in os.environ.items() if _is_passed_on(name)}
    environment |= _ENVIRONMENT
    # A broken .git must not make git answer for a repository further up.
    environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(root)
    # The programs that git itself starts must not come from the project either.
    environment["PATH"] = os.pathsep.join(folders)
    command = [_executable(folders, projects), "-C", root, *_OPTIONS, *arguments]
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=environment, timeout=seconds
        )
    except subprocess.TimeoutExpired:
        raise GitTimeout(f"git took more than {seconds} seconds") from None
    except OSError as error:
        raise GitMissing(f"git cannot be started: {error.strerror}") from None
    # The setting's name is the one word that git says in every language.
    if done.returncode == 128 and b"--add safe.directory" in done.stderr:
        raise GitDistrusts(
            f"git refuses {root}, which another user owns, until its safe.directory names it"
        )
    if done.returncode not in ok:
        raise GitFailed(done.returncode, done.stderr)
    return done.stdout


def is_partial(root: str) -> bool:
    """Whether a clone was made with a filter, so that some of its objects are only promised."""
    promises = r"^(remote\..*\.promisor|extensions\.partialclone)$"
    return bool(run(root, "config", "--get-regexp", promises, ok=(0, 1, 128)))


def _is_passed_on(variable: str) -> bool:
    """Of git's own, only the person's settings. The others may point at another repository."""
    return not variable.startswith("GIT_") or variable.startswith("GIT_CONFIG_")


def _executable(folders: list[str], projects: list[Path]) -> str:
    """Git's absolute path. Given a bare name, Windows would look in the current folder first.

    ``shutil.which`` does the same there, so it cannot be used.
    """
    for folder in folders:
        path = os.path.join(folder, _PROGRAM)
        if os.path.isfile(path) and os.access(path, os.X_OK) and not _is_inside(path, projects):
            return path
    raise GitMissing("git is not on the PATH")


def _search_path(projects: list[Path]) -> list[str]:
    """The PATH without the entries that may lead into the project, as any relative one may."""
    entries = [entry.strip('"') for entry in os.get_exec_path()]  # Windows allows quotes
    return [one for one in entries if Path(one).is_absolute() and not _is_inside(one, projects)]


def _project_folders(root: str) -> list[Path]:
    """The asked folder, the current folder, and the repositories that hold either."""
    starts = [root]
    with suppress(OSError):  # the current folder may have been deleted
        starts.append(os.getcwd())
    found = []
    for start in starts:
        for folder in {Path(start), Path(os.path.realpath(start))}:
            found.append(folder)
            found += [above for above in folder.parents if os.path.lexists(above / ".git")]
    # Hosts often start Memo in the home folder or the file system's root. Neither is ever a
    # project, and the real git is installed below one of them.
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return [
        folder
        for folder in found
        if folder != folder.parent and Path(os.path.realpath(folder)) != home
    ]


def _is_inside(path: str, folders: list[Path]) -> bool:
    """Whether a path lies in one of the folders, either as written or with its links followed."""
    spellings = Path(os.path.normpath(path)), Path(os.path.realpath(path))
    return any(spelling.is_relative_to(folder) for spelling in spellings for folder in folders)
