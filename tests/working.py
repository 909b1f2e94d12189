"""A session that really edits and commits in a repository, and logs it as Claude Code would."""

import os
import subprocess
import time

from bench.transcripts import ClaudeCode

HOUR = 3_600_000
#: Hooks and commits read the real clock, so these sessions lie just behind it.
NOW = int(time.time()) * 1000


def git(root, *arguments, at=NOW, committed=None):
    dates = {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": committed or at}
    env = os.environ | {name: f"@{value // 1000} +0000" for name, value in dates.items()}
    line = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
    done = subprocess.run(line, cwd=root, env=env, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def shop(folder):
    folder.mkdir()
    git(folder, "init", "-q", "-b", "main")
    (folder / "tax.py").write_text("def rate(country):\n    return 0\n")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Start", at=NOW - 100 * HOUR)
    return folder


class Working(ClaudeCode):
    def __init__(self, session, root, hours_ago=10):
        super().__init__(session, root, time=int(NOW - hours_ago * HOUR))
        self.top = root

    def row(self, kind, **fields):
        branch = (self.top / ".git/HEAD").read_text().strip().rpartition("heads/")[2]
        return super().row(kind, gitBranch=branch, **fields)

    def fail(self, command, output):
        return self.call("Bash", {"command": command}, f"Exit code 1\n{output}", error=True)

    def change(self, name, old, new):
        path = self.top / name
        path.write_text(path.read_text().replace(old, new) if old else new)
        return self.call("Edit", {"file_path": str(path), "old_string": old, "new_string": new})

    def commit(self, message, quiet=""):
        git(self.top, "add", ".")
        printed = git(self.top, "commit", f"-{quiet}m", message, at=self.time + 1000)
        self.shell(
            f"git add . && git commit -{quiet}m \"$(cat <<'EOF'\n{message}\nEOF\n)\"", printed
        )
        return git(self.top, "rev-parse", "HEAD")


LINE = "    return lookup_reduced_rate(country, fallback=STANDARD_RATE)"
ERROR = "/home/a/shop/tax.py:12: KeyError: no rate for country code in table 0x7f3a9c21"
REASON = "Books are taxed less in France, and the flat rate overcharged every reader there."


def mend(root, name="mend", hours_ago=10, quiet=""):
    """A test fails, is mended and passes, and the change is committed. Gives the hash."""
    log = Working(name, root, hours_ago).turn("hi", "Hello.")
    log.turn("French readers are overcharged: use the reduced rate", "I will run the tests.")
    log.fail("pytest tests -q 2>&1 | tail -5", f"collected 3 items\n{ERROR}\n1 failed")
    log.shell("ls").shell("pip install vat-tables").assistant("Now let me update the file:")
    log.change("tax.py", "    return 0", LINE).shell("pytest tests -q", "3 passed")
    commit = log.commit(f"Use the reduced rate for books\n\n{'Filler. ' * 40}\n{REASON}", quiet)
    log.assistant("The tests pass, and `lookup_reduced_rate` now gives French books 5.5%.")
    return commit
