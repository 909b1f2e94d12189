import json
import os
from contextlib import ExitStack
from datetime import datetime

import msgspec
import pytest
import zstandard

from memo_plugin.app import Engine
from memo_plugin.model import Caller, Message
from memo_plugin.privacy import erasure, hiding, pauses
from memo_plugin.reminders import brief, editing, failures
from memo_plugin.sessions.scope import own_session
from memo_plugin.store import repositories
from memo_plugin.team.paths import Trees
from memo_plugin.team.records import MAX_BODY_BYTES, Arrived, Share
from memo_plugin.team.sessions.replica import SessionReplica, parts
from memo_plugin.text.edits import Change
from tests import working
from tests.helpers import FakeHost, everything_in

REMOTE = "https://example.invalid/team/shop.git"


class Member:
    def __init__(self, name, engine, root):
        self.name, self.engine, self.root = name, engine, root
        self.home = root.parent / "home"
        self.share = Share(
            identity=repositories.remote_identity(REMOTE), path=str(root), sessions=True
        )
        self.clock = working.NOW - working.HOUR

    def context(self, **who):
        now = datetime.now().astimezone()
        return self.engine.context(Caller(cwd=str(self.root), now=now, author="person", **who))

    @property
    def replica(self):
        return SessionReplica(self.context())

    def say(self, session, *texts, **fields):
        rows = []
        for text in texts:
            self.clock += 1000
            row = {"session": session, "role": "user", "text": text, "time": self.clock}
            rows.append(json.dumps(row | {"cwd": str(self.root)} | fields))
        path = self.root.parent / "import.jsonl"
        path.write_text("\n".join(rows))
        self.engine.import_sessions(path)

    def send(self, answered=True):
        items = []
        for parcel in self.replica.outgoing(self.share):
            items += parcel.items
            if answered:
                parcel.sent()
        return [Arrived(member=self.name, **msgspec.structs.asdict(item)) for item in items]

    def take(self, items):
        replica = self.replica
        warnings = replica.take(self.share, items)
        replica.settle()
        return warnings

    def search(self, query=None, **arguments):
        asked = arguments | ({"query": query} if query else {})
        return self.context().call("memo_search", asked)

    def texts(self):
        with self.engine.history.archive.reading() as reader:
            return [one.text for number in reader.visible() for one in reader.messages(number)]

    def configure(self, text):
        (self.home / "config.toml").write_text(text)

    def hide(self, name):
        self.context().call("memo_forget", {"sessionId": name})

    def erase(self, name):
        erasure.erase(self.context(), erasure.select_one(self.context(), name))


@pytest.fixture
def team(tmp_path):
    with ExitStack() as stack:
        members = []
        for name in ("author", "reader"):
            (tmp_path / name).mkdir()
            root = working.shop(tmp_path / name / "shop")
            working.git(root, "remote", "add", "origin", REMOTE)
            members.append(Member(name, stack.enter_context(Engine(root.parent / "home")), root))
        yield members


def plain(items):
    return b"".join(zstandard.decompress(item.body) for item in items if item.body).decode("latin1")


def test_a_colleagues_work_answers_searches_origins_and_hooks(team, cli, monkeypatch):
    author, reader = team
    commit = working.mend(author.root, hours_ago=0.05)
    author.engine.sync()
    assert len(author.replica.preview(author.share)) == 1
    items = author.send()
    assert str(author.root.parent) not in plain(items)
    assert reader.take(items) == []
    working.git(reader.root, "pull", "-q", str(author.root), "main")

    (hit,) = reader.search("French readers overcharged")["sessions"]
    assert (hit["member"], hit["host"]) == ("author", "claude-code")
    assert reader.search()["sessions"][0]["member"] == "author"
    assert reader.search(working.ERROR)["sessions"][0]["fix"]["files"] == ["tax.py"]
    assert reader.search("pytest", kind="commands")["commands"][0]["member"] == "author"
    context = reader.context(session=hit["sessionId"])
    assert context.call("memo_read", {"sessionId": hit["sessionId"]})["member"] == "author"
    for asked, basis in ({"path": "tax.py", "line": 2}, "line"), ({"commit": commit}, "commit"):
        (origin,) = context.call("memo_impact", asked)["origins"]
        assert (origin["basis"], origin["sessions"][0]["member"]) == (basis, "author")

    assert (
        "by your colleague author"
        in next(failures.rows(context.sessions, "pytest", working.ERROR)).text
    )
    (row,) = editing.neighbours(context, [Change("tax.py", "a", "b")])
    assert "author's session edited tax.py" in row.text
    assert list(brief.last_session(context.sessions)) == []
    with reader.engine.history.archive.reading() as archive:
        assert own_session(archive, context.caller) is None
    assert reader.send() == []

    monkeypatch.setenv("MEMO_HOME", str(reader.home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(reader.root.parent / "no-logs"))
    monkeypatch.chdir(reader.root)
    for command in (
        ["why", "tax.py:2"],
        ["search", "overcharged"],
        ["search", "pytest", "--kind", "commands"],
        ["read", hit["sessionId"]],
        ["impact", "rate"],
        ["context", "French readers are overcharged"],
    ):
        shown = cli(*command).out
        assert "by author" in shown and "Resume" not in shown, command
    assert "overcharged" not in cli("export").out


def test_only_what_is_new_is_sent_and_taking_twice_doubles_nothing(team):
    author, reader = team
    author.say("s", "first walrus")
    first = author.send()
    assert author.send() == []
    author.say("s", "second heron")
    (second,) = author.send()
    assert second.part == 1 and "walrus" not in plain([second])
    reader.say("s", "my own")
    reader.take([*first, second, *first, second])
    assert sorted(reader.texts()) == ["first walrus", "my own", "second heron"]
    reader.take([msgspec.structs.replace(first[0], member="third", body=None)])
    assert len(reader.texts()) == 3


def test_other_projects_and_what_may_retell_them_stay_home(team):
    author, reader = team
    other = working.shop(author.root.parent / "other")
    author.say("mixed", f"open {author.root}/tax.py", title="About the walrus")
    reader.take(author.send())
    author.say("mixed", "walrus plans", cwd=str(other))
    author.say("mixed", "we spoke of the walrus", role="summary")
    author.say("alone", "walrus again", cwd=str(other))
    author.say("reach", "look around")
    author.say("reach", "cat ../other/walrus.txt", role="command")
    items = author.send()
    assert "walrus" not in plain(items)
    reader.take(items)
    assert sorted(reader.texts()) == ["look around", "open tax.py"]
    assert b"walrus" not in everything_in(reader.home)


WITHDRAWALS = {
    "hidden": lambda one: one.hide("s"),
    "erased": lambda one: one.erase("s"),
    "purged": lambda one: erasure.erase(one.context(), erasure.select_everything(one.context())),
    "excluded": lambda one: one.configure(f"excluded_projects = ['{one.root}']"),
    "redacted": lambda one: one.configure("redact_patterns = ['walrus']"),
    "unshared": lambda one: setattr(
        one, "share", msgspec.structs.replace(one.share, sessions=False)
    ),
}


@pytest.mark.parametrize("answered", [True, False])
@pytest.mark.parametrize("how", WITHDRAWALS)
def test_a_withdrawal_leaves_no_trace_even_if_the_sending_was_never_answered(team, how, answered):
    author, reader = team
    author.say("s", "the walrus sleeps")
    reader.take(author.send(answered))
    assert b"walrus" in everything_in(reader.home)
    WITHDRAWALS[how](author)
    items = author.send()
    assert items[0].body is None and "walrus" not in plain(items)
    reader.take(items)
    assert b"walrus" not in everything_in(reader.home)
    assert len(reader.texts()) == (how == "redacted")
    assert author.send() == []


@pytest.mark.parametrize("act", [Member.hide, Member.erase])
def test_hiding_or_erasing_a_colleagues_session_lasts(team, act):
    author, reader = team
    author.say("s", "the walrus sleeps")
    reader.take(author.send())
    act(reader, reader.search("walrus")["sessions"][0]["sessionId"])
    assert reader.send() == []
    author.say("s", "the walrus wakes")
    reader.take(author.send())
    assert reader.texts() == []
    author.hide("s")
    reader.take(author.send())
    hiding.restore(author.context(), "s")
    again = author.send()
    assert "sleeps" in plain(again)
    reader.take(again)
    assert reader.texts() == []


def test_a_new_edition_replaces_the_old_without_its_withdrawal(team):
    author, reader = team
    author.say("s", "the walrus sleeps")
    reader.take(author.send())
    author.configure("redact_patterns = ['walrus']")
    author.replica.forget_sent(author.share)
    reader.take(author.send())
    assert len(reader.texts()) == 1 and b"walrus" not in everything_in(reader.home)
    reader.replica.drop_received(reader.share)
    assert b"sleeps" not in everything_in(reader.home)


def test_this_homes_rules_apply_but_not_its_pause(team):
    author, reader = team
    reader.configure(
        f"redact_patterns = ['wal.us']\nexcluded_projects = ['{reader.root}/hr']\nactivity = false"
    )
    pauses.pause(reader.context())
    working.mend(author.root, hours_ago=-1)
    author.engine.sync()
    author.say("s", "the walrus sleeps")
    author.say("t", "heron salaries", cwd=str(author.root / "hr"))
    reader.take(author.send())
    held = everything_in(reader.home)
    assert b"sleeps" in held and b"overcharged" in held
    assert [
        word for word in (b"walrus", b"heron", b"keyerror", b"reader there") if word in held
    ] == []


def body(*rows, v=1):
    return zstandard.compress(
        msgspec.msgpack.encode({"v": v, "head": ["h", None, 1], "rows": rows})
    )


def said(**changed):
    fields = {"seq": 0, "role": "user", "time": 1, "text": "walrus", "folder": ""}
    return parts.Said(**fields | changed, branch=None, rewound=False)


def test_a_bad_item_costs_only_itself(team):
    _, reader = team
    bad = [b"", b"walrus", body(said())[:-3], zstandard.compress(bytes(MAX_BODY_BYTES + 1))]
    bad += [body(said(folder=path)) for path in ("..", "a/../../b", "/etc", "C:x", "a\\..", "\0")]
    bad += [body(said(seq=-1)), body(said(time=2**60)), body(said(role="title")), body(said(), v=2)]
    bad += [body(parts.Edited("../walrus")), body(*[said()] * 1001), body(said(text=7))]
    bodies = [*bad, body(said(text="heron"))]
    items = [
        Arrived(kind="session", key=str(n), body=one, member="m") for n, one in enumerate(bodies)
    ]
    warnings = reader.take(items)
    assert sum(int(warning.split()[2]) for warning in warnings) == len(bad)
    assert "walrus" not in str(warnings) and reader.texts() == ["heron"]


def test_a_long_session_travels_in_bounded_parts(team):
    author, reader = team
    author.say("s", *(f"turn {n}" for n in range(2100)), "é " * parts.MAX_TEXT_CHARS)
    items = author.send()
    assert len(items) > 2 and reader.take(items) == []
    assert reader.texts() == [text[: parts.MAX_TEXT_CHARS] for text in author.texts()]


def test_a_worktrees_paths_become_the_projects(team):
    author, reader = team
    tree = author.root.parent / "feature"
    working.git(author.root, "worktree", "add", "-q", str(tree))
    author.say("s", f"see {tree}/tax.py")
    author.say("t", f"cd {tree} && ls", cwd=str(tree / "src"))
    reader.take(author.send())
    assert reader.texts() == ["see tax.py", "cd . && ls"]
    with reader.engine.history.archive.reading() as archive:
        assert archive.sessions()[1].cwd == str(reader.root / "src")


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        ("in {home}/shop.", "in .."),
        ("~/shop/a.py:3", "a.py:3"),
        ("{home}/shop-old/a.py", "~/shop-old/a.py"),
        ("ls {home}/shop/ {home}", "ls ./ ~"),
    ],
)
def test_paths_in_text(text, sent):
    home = os.path.expanduser("~")
    assert Trees([f"{home}/shop"]).text(text.format(home=home)) == sent


@pytest.mark.parametrize(
    "home",
    [r"C:\Users\Ann", "c:/users/ann", "/c/Users/Ann", "/mnt/c/Users/Ann", r"C:\\Users\\Ann"],
)
def test_windows_paths_go_in_every_spelling(home, monkeypatch):
    monkeypatch.setenv("HOME", r"C:\Users\Ann")
    trees = Trees([r"c:\users\ann\shop"])
    assert trees.text(rf"see {home}\Shop\Cart.py and {home}\x") == r"see Cart.py and ~\x"
    assert trees.relative(rf"{home}\Shop\src\Cart.py") == "src/Cart.py"
    assert trees.relative(rf"{home}\Shopping\Cart.py") is None


def test_a_subagent_of_a_session_that_worked_elsewhere_keeps_its_prompts_home(team):
    author, reader = team
    host, here = FakeHost(author.engine), str(author.root)
    host.logs["main"] = [Message(role="user", text="plan it", time=1000)]
    host.logs["sub"] = [
        Message(role="user", text="retold walrus", time=3000),
        Message(role="assistant", text="found the heron", time=4000),
    ]
    host.fields = {"main": {"cwd": here}, "sub": {"cwd": here, "parent": "main"}}
    author.engine.sync()
    reader.take(author.send())
    assert len(reader.texts()) == 3
    other = str(working.shop(author.root.parent / "other"))
    host.logs["main"].append(Message(role="user", text="walrus", time=2000, cwd=other))
    author.engine.sync()
    reader.take(author.send())
    assert sorted(reader.texts()) == ["found the heron", "plan it"]
    reader.erase(reader.search("plan")["sessions"][0]["sessionId"])
    assert reader.texts() == []
