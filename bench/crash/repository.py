"""A site's project as a git repository, with sessions whose work it holds or has dropped."""

import os
import subprocess

from bench.crash.site import Site, mark, text

#: Later than every session, and fixed, so that each run has the same hashes.
_DATE = "2026-05-25T12:00:00Z"


def git(site: Site, *words: str) -> None:
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        who = {"NAME": "Ada", "EMAIL": "ada@example.test", "DATE": _DATE}
        env |= {f"GIT_{role}_{field}": value for field, value in who.items()}
    subprocess.run(["git", *words], cwd=site.project, env=env, check=True, capture_output=True)


def commit(site: Site, name: str) -> None:
    """A session of this name writes a module. That is committed, with a page of docs."""
    code = "".join(f"{name}_rate_{at} = lookup_rate('{name}', {at})\n" for at in range(8))
    module = site.project / f"{name}.py"
    site.log(name).user(text(name, 0)).call("Write", {"file_path": str(module), "content": code})
    module.write_text(code)
    page = f"# The {name} tariff\n\nThe {name} tariff is rounded down, since customs does so.\n"
    (site.project / f"{name}.md").write_text(page)
    git(site, "add", ".")
    git(site, "commit", "-m", f"Add the {name} rates", "-m", f"Auditors asked for {mark(name)}.")
