"""Homes as they were while a remote counted as it was written, and any ``.git`` as a repository."""

import json
import os
from contextlib import contextmanager

import pytest

from memo_plugin.store import projects, remotes


@contextmanager
def earlier(*homes):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(remotes.Remotes, "address", lambda _, url: remotes.written(url))
        patch.setattr(projects, "is_repository", lambda top: os.path.exists(f"{top}/.git"))
        yield
    for path in (home / "projects.json" for home in homes):
        if path.exists():
            known = json.loads(path.read_text())
            kept = {name: known[name] for name in ("identities", "matches", "clues", "searched")}
            path.write_text(json.dumps(kept | {"v": 1}))
