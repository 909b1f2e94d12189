"""What the tests of the server share."""

from contextlib import closing

import pytest

from memo_plugin.team import admin, database
from memo_plugin.team.records import Item


@pytest.fixture
def owner(postgres):
    url = postgres.database()
    admin.init(url, "red")
    return url


@pytest.fixture
def alice(owner):
    with database.connect(admin.invite(owner, "red", "alice"), "laptop") as connected:
        yield connected


@pytest.fixture
def bob_url(owner):
    return admin.invite(owner, "red", "bob")


@pytest.fixture
def bob(bob_url):
    with database.connect(bob_url, "desk") as connected:
        yield connected


def item(key, body=b"text", part=0, kind="note"):
    return Item(kind=kind, key=key, part=part, body=body)


def read(reader, cursor=0, project="p"):
    batches = list(reader.changes(project, cursor))
    rows = [(a.member, a.key, a.part, a.body) for batch, _ in batches for a in batch]
    return rows, batches[-1][1] if batches else cursor


def plain(url):
    import psycopg

    return closing(psycopg.connect(url, autocommit=True))
