"""Notes between homes. The server is stood in for by handing items over."""

import json
import os
from datetime import datetime
from itertools import permutations

import pytest

from memo_plugin.app import Engine
from memo_plugin.model import Caller
from memo_plugin.notes.review.queue import Queue, act
from memo_plugin.privacy import erasure, hiding
from memo_plugin.reminders import brief
from memo_plugin.team.notes.replica import NoteReplica
from memo_plugin.team.records import Arrived, Share
from memo_plugin.tools.replies import as_json
from tests.helpers import git, repository

TIME = 1_700_000_000_000


class Member:
    def __init__(self, folder):
        self.name, self.folder, self.path = folder.name, folder, repository(folder / "shop")
        git(self.path, "remote", "add", "origin", "https://example.invalid/shop")
        self.engine = Engine(folder / "home")
        self.share = Share(identity=self.context.project.identity, path=str(self.path))

    @property
    def context(self):
        now = datetime.now().astimezone()
        return self.engine.context(Caller(cwd=str(self.path), now=now, author="person"))

    def say(self, text, **more):
        return self.context.call("memo_remember", {"text": text} | more)["note"]["id"]

    def send(self):
        items = []
        for parcel in NoteReplica(self.context).outgoing(self.share):
            items += [
                Arrived(kind="note", key=one.key, body=one.body, member=self.name)
                for one in parcel.items
            ]
            parcel.sent()
        return items

    def take(self, items):
        replica = NoteReplica(self.context)
        warnings = replica.take(self.share, items)
        replica.settle()
        return warnings

    def notes(self):
        return {note["text"]: note for note in as_json(self.context.notes.listed())}

    def holds(self, word):
        return any(word in one.read_bytes() for one in self.folder.rglob("*") if one.is_file())


@pytest.fixture
def team(tmp_path):
    members = [Member(tmp_path / name) for name in "abc"]
    yield members
    for member in members:
        member.engine.close()


def test_a_note_arrives_with_its_member_and_relative_paths(team):
    a, b, _ = team
    (a.path / "tax.py").write_text("RATE = 1")
    a.say(f"See {a.path}/tax.py", about=f"{a.path}/tax.py", kind="decision")
    a.say("Everywhere", scope="global")
    assert b.take(a.send()) == []
    [note] = b.notes().values()
    assert (note["text"], note["about"], note["member"]) == ("See tax.py", ["tax.py"], "a")
    assert note["staleReason"] == "tax.py is gone"
    assert "from colleague a]" in brief.notes(b.context.notes, 1000)
    assert b.say("See tax.py") == note["id"]
    assert a.send() == b.send() == []


def test_a_note_keeps_no_path_of_its_authors_home(team):
    a, b, _ = team
    user = os.path.expanduser("~")
    a.say(f"The key is in {user}/.aws/config", tags=[f"{user}/x"], about=f"{user}/notes.md")
    b.take(items := a.send())
    assert user.encode() not in items[0].body and list(b.notes()) == ["The key is in ~/.aws/config"]


def test_a_withdrawal_leaves_no_trace_and_revives_nothing(team):
    a, b, c = team
    b.engine.home.config.write_text(f"vault = {json.dumps(str(b.folder / 'vault'))}")
    new = a.say("Use zebras", replaces=a.say("Use mules"))
    first = a.send()
    b.take(first)
    assert b.holds(b'member: "a"')
    a.context.call("memo_forget", {"noteId": new})
    second = a.send()
    b.take(second)
    c.take([first[0], *second])
    assert b.notes() == c.notes() == {} and not b.holds(b"zebras")
    hiding.restore(a.context, new)
    b.take(a.send())
    assert list(b.notes()) == ["Use zebras"]
    NoteReplica(b.context).drop_received(b.share)
    assert not b.holds(b"zebras") and not b.holds(b"mules")


def test_a_purge_withdraws_what_was_never_confirmed(team):
    a = team[0]
    key = a.say("Use mules")
    next(NoteReplica(a.context).outgoing(a.share))
    erasure.erase(a.context, erasure.select_everything(a.context))
    assert [(one.key, one.body) for one in a.send()] == [(key, None)]


def test_a_note_made_global_is_withdrawn(team):
    a, b, _ = team
    old = a.say("Use mules")
    b.take(a.send())
    a.say("Use mules", replaces=old, scope="global")
    b.take(a.send())
    assert not b.holds(b"mules")


def test_rivals_stand_in_any_order_and_are_settled_for_all(team):
    a, b, c = team
    old = a.say("Old")
    root = a.send()
    b.take(root)
    a.say("Left", replaces=old)
    b.say("Right", replaces=b.notes()["Old"]["id"])
    left, right = a.send(), b.send()
    a.take(right)
    b.take(left)
    for order in permutations([root, left, right]):
        NoteReplica(c.context).drop_received(c.share)
        for items in order:
            c.take(items)
        for member in team:
            rivals = {text: len(note["rivals"]) for text, note in member.notes().items()}
            assert rivals == {"Left": 1, "Right": 1}
    [item] = Queue(c.context.notes, c.context.sessions).items().items
    act(c.context.note_writer, item.id, "replace", text="Both")
    settled = c.send()
    a.take(settled)
    b.take(settled)
    assert [list(member.notes()) for member in team] == [["Both"]] * 3


def test_hiding_and_erasing_a_colleagues_note_last(team):
    a, b, _ = team
    a.say("Mules")
    a.say("Zebras")
    b.take(items := a.send())
    b.context.call("memo_forget", {"noteId": b.notes()["Mules"]["id"]})
    erasure.erase(b.context, erasure.select_one(b.context, b.notes()["Zebras"]["id"]))
    NoteReplica(b.context).drop_received(b.share)
    b.take(items)
    assert b.notes() == {} and not b.holds(b"Zebras") and b.send() == []


def test_handoffs_are_each_members_own(team):
    a, b, _ = team
    b.say("Mine", kind="handoff")
    a.say("Theirs", kind="handoff")
    b.take(a.send())
    assert "Mine" in brief.notes(b.context.notes, 1000)
    b.say("Next", kind="handoff")
    assert set(b.notes()) == {"Theirs", "Next"}


def sent(key="n0123456789", **fields):
    body = json.dumps({"time": TIME, "text": "Zebras"} | fields).encode()
    return Arrived(kind="note", key=key, body=body, member="b")


def test_a_bad_item_costs_only_itself(team):
    a = team[0]
    bad = [{"time": 10**30}, {"time": 5}, {"text": "Zebras" * 999}, {"tags": 1}]
    bad += [{"folder": "../x"}, {"about": ["/x"]}, {"anchors": {"x": "a\tb\t\t../x"}}]
    warnings = a.take([*(sent(**fields) for fields in bad), sent("other", text="Good")])
    assert len(warnings) == len(bad) and "Zebras" not in str(warnings)
    assert list(a.notes()) == ["Good"]


def test_a_colleague_cannot_touch_a_global_note(team):
    a = team[0]
    own = a.say("Mine", scope="global")
    a.take([sent(own, replaces=f"{own}-00000000", id=own, member=None, project=None)])
    assert {text: one.get("member") for text, one in a.notes().items()} == {
        "Mine": None,
        "Zebras": "b",
    }


def test_an_imported_colleagues_note_stays_theirs(team, cli, tmp_path, monkeypatch):
    a, b, c = team
    a.say("Use mules")
    b.take(a.send())
    monkeypatch.setenv("MEMO_HOME", str(b.engine.home.path))
    cli("export", tmp_path / "all.jsonl")
    monkeypatch.setenv("MEMO_HOME", str(c.engine.home.path))
    cli("import", tmp_path / "all.jsonl")
    monkeypatch.chdir(c.path)
    assert "from a" in cli("notes").out
    assert c.send() == []


def test_new_rules_reach_what_was_sent(team):
    a, b, _ = team
    a.say("Use zebras daily")
    b.take(a.send())
    a.engine.home.config.write_text('redact_patterns = ["zebras"]')
    b.take(a.send())
    assert len(b.notes()) == 1 and not b.holds(b"zebras")
    a.engine.home.config.write_text(f"excluded_projects = [{json.dumps(str(a.path))}]")
    b.take(a.send())
    assert b.notes() == {}


def test_with_nothing_new_the_notes_are_not_read(team, monkeypatch):
    a = team[0]
    a.say("Use mules")
    assert a.send()
    monkeypatch.delattr(type(a.engine.notebook), "read")
    assert a.send() == []
