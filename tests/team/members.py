"""Members of a team, each with a home and a clone, who use the commands."""

import json
from urllib.parse import urlsplit

import pytest

from tests.helpers import git, repository

MAY_8 = 1_778_248_560_000


class Member:
    """A person with a home and a clone of their own."""

    def __init__(self, name, url, folder, cli, monkeypatch):
        self.name, self.url, self._cli, self._monkeypatch = name, url, cli, monkeypatch
        self.home, self.clone = folder / "home", repository(folder / "shop")
        git(self.clone, "remote", "add", "origin", f"https://{name}@example.test/acme/shop.git")
        self.run("team", "join", url)

    def run(self, *words, status=0, typed=None):
        self._monkeypatch.chdir(self.clone)
        done = self._cli(*words, "--home", self.home, status=status, typed=typed)
        assert urlsplit(self.url).password not in done.out + done.err
        return done

    def said(self, cwd=None, time=MAY_8, **sessions):
        rows = (
            {"session": name, "role": "user", "text": text, "time": time + at}
            | {"cwd": str(cwd or self.clone)}
            for name, texts in sessions.items()
            for at, text in enumerate(texts)
        )
        path = self.home.with_name("said.jsonl")
        path.write_text("\n".join(map(json.dumps, rows)))
        self.run("import", path)

    def note(self, text, *options):
        return self.run("remember", text, *options, "--json").json()["note"]["id"]

    def share(self):
        return self.run("team", "share", "--sessions", "--yes")

    def sync(self, status=0):
        return self.run("team", "sync", "--json", status=status)

    def finds(self, query):
        reply = self.run("search", query, "--json").json()
        notes = [(note.get("member"), note["text"]) for note in reply["notes"]]
        return sorted(notes + [(hit.get("member"), hit["snippet"]) for hit in reply["sessions"]])

    def notes(self):
        return {one["text"]: one["id"] for one in self.run("notes", "--json").json()["notes"]}

    def second_home(self):
        """The same person on another machine."""
        folder = self.home.parent.with_name(f"{self.name}-second")
        return Member(self.name, self.url, folder, self._cli, self._monkeypatch)

    def messages(self):
        return self.run("stats", "--json").json()["messages"]

    def holds(self, text):
        files = (path for path in self.home.rglob("*") if path.is_file())
        return any(text.encode() in path.read_bytes() for path in files)


def sync(*members):
    for member in members:
        member.sync()


@pytest.fixture
def owner(postgres):
    return postgres.database()


@pytest.fixture
def invite(owner, tmp_path, cli, monkeypatch):
    def invite(name, team="shop", route=str):
        cli("team", "init", owner, "--name", team)
        url = cli("team", "invite", owner, team, name, "--json").json()["url"]
        return Member(name, route(url), tmp_path / name, cli, monkeypatch)

    return invite


@pytest.fixture
def pair(invite):
    """Ann has shared a session and a note, and Bo has them."""
    ann, bo = invite("ann"), invite("bo")
    ann.said(talk=["The walnut queue is durable"])
    ann.id = ann.note("Walnut jobs retry twice")
    ann.share()
    bo.share()
    assert bo.finds("walnut") == BOTH
    return ann, bo


BOTH = [("ann", "The walnut queue is durable"), ("ann", "Walnut jobs retry twice")]
