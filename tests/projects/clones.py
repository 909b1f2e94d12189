"""Clones of one invented remote."""

from tests.helpers import git, repository

REMOTE = "git@example.org:Acme/shop.git"


def clone(folder, url=REMOTE):
    git(repository(folder), "remote", "add", "origin", url)
    return folder
