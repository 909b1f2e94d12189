# ruff: noqa: F401, F811
"""Three homes in two teams, through the commands, against a real PostgreSQL."""

import os
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit

import pytest

from memo_plugin import Memo
from memo_plugin.app import Engine
from memo_plugin.model import Caller
from memo_plugin.service import Background, Service
from tests.helpers import git, repository
from tests.team.members import BOTH, invite, owner, pair

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def test_a_colleague_recalls_and_another_team_does_not(pair, invite):
    ann, bo = pair
    cy = invite("cy", team="rivals")
    cy.note("Our walnut is another")
    cy.share()
    assert cy.finds("walnut") == [(None, "Our walnut is another")]
    assert [one.sync().json()["received"] for one in (ann, bo)] == [0, 0]
    assert bo.finds("walnut") == BOTH
    assert bo.home.joinpath("team/membership.json").stat().st_mode & 0o077 == 0
    bo.run("export", bo.home.with_name("export.jsonl"))
    assert urlsplit(bo.url).password not in bo.home.with_name("export.jsonl").read_text()


def test_a_colleagues_evidence_can_be_read(pair):
    ann, bo = pair
    ann.note("Queues outlast restarts", "--evidence", "talk:0")
    for member in pair:
        member.sync()
    (note,) = bo.run("search", "outlast", "--json").json()["notes"]
    assert "walnut queue is durable" in bo.run("read", *note["evidence"].rsplit(":", 1)).out


def test_a_member_who_is_invited_again_sends_everything_again(pair, owner, cli):
    ann, bo = pair
    cli("team", "remove", owner, "shop", "ann")
    ann.run("team", "join", cli("team", "invite", owner, "shop", "ann").out.strip())
    for member in pair:
        member.sync()
    assert bo.finds("walnut") == BOTH


def test_sharing_is_off_until_agreed_and_sessions_need_their_flag(invite):
    ann, bo = invite("ann"), invite("bo")
    ann.said(talk=["The walnut queue is durable"])
    ann.note("Walnut jobs retry twice")
    bo.share()
    assert "Walnut jobs retry twice" in ann.run("team", "share", typed="n\n", status=1).out
    assert ann.sync().json()["sent"] == 0
    for words, expected in (([], BOTH[1:]), (["--sessions"], BOTH), ([], BOTH[1:])):
        ann.run("team", "share", "--yes", *words)
        bo.sync()
        assert bo.finds("walnut") == expected
    git(ann.clone, "remote", "set-url", "origin", "https://example.test/other/secret.git")
    ann.note("Walnut of another repository")
    assert "another remote" in ann.sync().json()["warnings"][0]
    git(ann.clone, "remote", "remove", "origin")
    assert "no git remote" in ann.run("team", "share", "--yes", status=1).err


def test_withheld_text_never_reaches_the_database(invite, postgres, owner, tmp_path):
    ann, bo = invite("ann"), invite("bo")
    ann.said(talk=[f"Walnut <private>pelican</private> {SECRET} in {ann.clone}/cart.py"])
    ann.said(cwd=repository(tmp_path / "other"), elsewhere=["Walnut cobalt"])
    ann.said(hidden=["Walnut tundra"])
    ann.run("forget", "hidden")
    ann.note("Walnut marmalade", "--global")
    ann.run("pause")
    ann.said(time=4 * 10**12, paused=["Walnut saffron"])
    ann.share()
    bo.share()
    ((_, text),) = bo.finds("walnut")
    assert "cart.py" in text
    stored = postgres.dump(owner) + b"".join(bodies(bo.url))
    assert b"Walnut" in stored
    for word in ("pelican", SECRET, "cobalt", "tundra", "marmalade", "saffron", str(ann.clone)):
        assert word.encode() not in stored


def bodies(url):
    """All that a member can fetch, unpacked."""
    import zstandard

    from memo_plugin.store.repositories import remote_identity
    from memo_plugin.team import database

    with database.connect(url, "0" * 16) as connection:
        for arrived, _ in connection.changes(remote_identity("https://example.test/acme/shop"), 0):
            for body in filter(None, (item.body for item in arrived)):
                packed = body.startswith(b"\x28\xb5\x2f\xfd")
                yield zstandard.decompress(body) if packed else body


@pytest.mark.parametrize("how", ["hide", "erase", "purge", "unshare", "leave", "remove"])
def test_taking_back_reaches_the_server_and_the_colleague(pair, owner, cli, how):
    ann, bo = pair
    if how == "remove":
        cli("team", "remove", owner, "shop", "ann")
        assert ann.sync(status=1).err
    elif how in ("unshare", "leave"):
        ann.run("team", how)
    elif how == "purge":
        ann.run("purge", "--yes")
        ann.sync()
    else:
        for name in ("talk", ann.id):
            ann.run("forget", name, *(["--erase", "--yes"] if how == "erase" else []))
        ann.sync()
    bo.sync()
    assert bo.finds("walnut") == [] and not bo.holds("alnut")
    assert b"alnut" not in b"".join(bodies(bo.url))


def test_leaving_drops_what_colleagues_sent_and_the_url(pair):
    _, bo = pair
    bo.run("team", "leave")
    assert bo.finds("walnut") == [] and not bo.holds(urlsplit(bo.url).password)
    assert bo.run("team", "status", "--json").json()["team"] is None
    bo.run("team", "join", "-", typed=bo.url)
    bo.share()
    assert bo.finds("walnut") == BOTH


def test_erasing_a_colleagues_item_is_local_and_lasting(pair):
    ann, bo = pair
    reply = bo.run("search", "walnut", "--json").json()
    for name in (reply["sessions"][0]["sessionId"], reply["notes"][0]["id"]):
        bo.run("forget", name, "--erase", "--yes")
    ann.said(talk=["The walnut queue is durable", "And the walnut grew"])
    for member in (ann, bo):
        member.run("team", "unshare")
        member.share()
    assert bo.finds("walnut") == [] and len(ann.finds("walnut")) == 2


def test_two_replacements_at_once_both_survive_and_go_to_review(pair):
    ann, bo = pair
    theirs = bo.run("search", "retry", "--json").json()["notes"][0]["id"]
    ann.note("Jobs retry once", "--replaces", ann.id)
    bo.note("Jobs retry thrice", "--replaces", theirs)
    for member in (ann, bo, ann):
        member.sync()
    for member in pair:
        notes = member.run("notes", "--json").json()["notes"]
        assert sorted(note["text"] for note in notes) == ["Jobs retry once", "Jobs retry thrice"]
        assert member.run("review", "--json").json()["items"][0]["kind"] == "conflict"


def test_offline_everything_works_and_catches_up(pair, postgres):
    ann, bo = pair
    postgres.stop()
    try:
        assert bo.finds("walnut") == BOTH
        bo.note("Pelicans were added offline")
        assert "later sync" in ann.run("team", "unshare").err
        assert "out of date" in bo.run("sync").err
        assert bo.run("team", "status", "--json").json()["problem"]
    finally:
        postgres.start()
    for member in pair:
        member.run("sync")
    assert bo.finds("walnut") == []
    ann.share()
    assert ann.finds("pelicans") == [("bo", "Pelicans were added offline")]


class Relay:
    """Passes bytes to the server, and calls ``fault`` once when so many have gone by."""

    def __init__(self):
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.left, self.fault, self.faulting = None, None, threading.Lock()
        threading.Thread(target=self._accept, daemon=True).start()

    def route(self, url):
        self._port = urlsplit(url).port
        return url.replace(f":{self._port}/", f":{self._listener.getsockname()[1]}/")

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                with self.faulting:  # the server may be restarting
                    far = socket.create_connection(("127.0.0.1", self._port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._pass, args=ends, daemon=True).start()

    def _pass(self, source, target):
        with suppress(OSError):
            while data := source.recv(4096):
                if self.left is not None:
                    self.left -= len(data)
                    if self.left < 0:
                        self.left = None
                        with self.faulting:
                            self.fault()
                        break
                target.sendall(data)
        for end in (source, target):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        source.close()

    def close(self):
        self._listener.close()


@pytest.mark.parametrize("fault", ["cut", "kill", "restart"])
def test_a_fault_in_the_middle_of_a_sync_loses_and_doubles_nothing(invite, postgres, fault):
    relay = Relay()
    ann, bo = invite("ann", route=relay.route), invite("bo", route=relay.route)
    ann.share()
    bo.share()
    ann.said(**{f"s{n}": [os.urandom(30).hex(" ", 3) for _ in range(50)] for n in range(60)})
    ann.note("Walnut jobs retry twice")
    for member in (ann, bo):
        for after in (4_000, 50_000):
            command = [sys.executable, "-m", "memo_plugin", "team", "sync", "--home", member.home]
            relay.left = after
            with subprocess.Popen(command, stderr=subprocess.PIPE) as process:
                kill = lambda: process.send_signal(signal.SIGKILL)  # noqa: E731
                relay.fault = {"cut": int, "kill": kill, "restart": postgres.restart}[fault]
                assert b"Traceback" not in process.communicate()[1]
            assert process.returncode and relay.left is None
            with relay.faulting:  # a restart goes on after the client has given up
                pass
        member.sync()
    relay.close()
    assert bo.messages() == ann.messages() == 3000
    assert bo.finds("walnut") == BOTH[1:]


def test_an_open_door_syncs_by_itself_and_no_search_waits(pair, monkeypatch):
    ann, bo = pair
    ann.note("Pelicans are new")
    ann.sync()
    released, done, follow = threading.Event(), threading.Event(), Engine.follow_team

    def slowly(engine, cancelled):
        released.wait()
        follow(engine, cancelled)
        done.set()

    monkeypatch.setattr(Engine, "follow_team", slowly)
    with Engine(bo.home) as engine:
        sync = Background(lambda cancelled: engine.sync(cancelled=cancelled))
        service = Service(engine, sync)
        caller = Caller(cwd=str(bo.clone), now=engine.context().caller.now)
        assert (
            service.call("memo_search", {"query": "pelicans"}, lambda: caller, bool)["notes"] == []
        )
        released.set()
        assert done.wait(60)
        service.close()
        sync.stop()
    with Memo(bo.home) as memo:
        assert memo.call("memo_search", {"query": "pelicans"}, cwd=bo.clone)["notes"]
