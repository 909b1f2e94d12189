"""A person who works at random, and a model of what Memo must withhold and what it must keep.

Every word is unique. A session *knows* the words said in it and those that its origin knew, and
its summaries and titles, like the task that it gives a subagent, retell them all.
"""

import io
import json
import os
import random
import subprocess
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from string import ascii_lowercase

import pytest
from msgspec.structs import replace

from memo_plugin import Memo, MemoError, files
from memo_plugin.app import Engine
from memo_plugin.errors import NotFound
from memo_plugin.hooks.moments import Hook
from memo_plugin.model import Caller
from memo_plugin.notes import rules
from memo_plugin.privacy import erasure, exports, pauses
from memo_plugin.report import report
from memo_plugin.sessions.scope import Scope
from memo_plugin.store import action_table, edits
from memo_plugin.team import admin, sharing
from memo_plugin.tools.replies import as_json
from tests import working
from tests.helpers import everything_in, git, repository
from tests.privacy.histories import HOSTS, Dsh

STEPS = {"begin": 3, "say": 7, "private": 2, "repeat": 2, "fork": 3, "spawn": 2, "summarise": 4}
STEPS |= {"entitle": 2, "move": 3, "edit": 2, "fail": 2, "commit": 2, "pause": 2, "note": 2}
STEPS |= {"page": 1, "document": 1, "erase": 1, "erase_project": 1, "delete": 1, "clear": 1}
STEPS |= {"sync": 4, "reread": 1, "emigrate": 1, "publish": 2}
REMOTE = "https://example.invalid/{}.git"


def clone(folder, name):
    git(repository(folder), "remote", "add", "origin", REMOTE.format(name))
    return folder


class World:
    steps = STEPS

    def __init__(self, seed, top, monkeypatch, settings=""):
        self.random, self.top, self.vault = random.Random(seed), top, top / "vault"
        self.time, self.paused, self.count = 1_700_000_000_000, False, 0
        monkeypatch.setattr(files, "now", lambda: self.time)
        self.desk = desk = top / "desk"
        self.shop, twin = clone(desk / "shop", "shop"), clone(desk / "twin", "shop")
        nested, client = repository(self.shop / "nested"), clone(desk / "xclient", "client")
        #: The project of each folder that is not excluded.
        self.projects = dict.fromkeys([self.shop, self.shop / "src", twin], self.shop)
        self.projects |= {desk: desk, nested: nested}
        listed = [client, self.shop / "xinner"]
        self.excluded = [*listed, clone(top / "xclone", "client")]
        self.folders = [self.shop, self.shop, *self.projects, *self.excluded]
        for folder in self.folders:
            folder.mkdir(exist_ok=True)
        self.settings = (
            f"excluded_projects = {json.dumps(list(map(str, listed)))}\n{settings}"
            f"\nvault = {json.dumps(str(self.vault))}"
        )
        self.settle()
        self.sessions, self.knows, self.own, self.subagents, self.origins = [], {}, {}, {}, {}
        #: By session, the private words that it knows, each with the session whose log has it.
        self.spans = {}
        #: The words that go with each project, and the session of each summary's own word.
        self.of_project, self.summaries = defaultdict(set), {}
        self.withheld, self.expected = set(), set()
        self.edited, self.unshared = set(), set()

    def settle(self):
        self.home = self.top / f"home-{self.time}"
        self.home.mkdir()
        (self.home / "config.toml").write_text(self.settings)
        self.memo = Memo(self.home)

    def word(self):
        self.count += 1
        # With letters of its own, or two words in an index could look like a third.
        return (
            f"zq{self.count:03}{''.join(random.Random(self.count).choices(ascii_lowercase, k=4))}"
        )

    def context(self, folder=None):
        now = datetime.fromtimestamp(self.time / 1000, UTC)
        return self.memo._engine.context(
            Caller(cwd=str(folder or self.shop), now=now, author="person")
        )

    def live(self, steps):
        for _ in range(steps):
            self.time += 1_000_000
            [name] = self.random.choices(list(self.steps), self.steps.values())
            session = self.random.choice(self.sessions).at(self.time) if self.sessions else None
            print(name, session and session.name, self.count)  # shown if the test fails
            getattr(self, name if session else "begin")(session)
            for one in self.sessions:
                if one.log.path.stat().st_mtime > self.time / 1000 + 10**6:
                    os.utime(one.log.path, (self.time / 1000 + 500,) * 2)
        self.time += 1_000_000
        self.memo.sync()

    def adopt(self, session, origin=None):
        self.sessions.append(session)
        self.origins[session], self.own[session], self.subagents[session] = origin, [], []
        self.knows[session] = list(self.knows.get(origin, ()))
        self.spans[session] = dict(self.spans.get(origin, {}))
        return session

    def place(self, word, folder):
        if folder in self.excluded:
            self.withheld.add(word)
        else:
            self.of_project[self.projects[folder]].add(word)

    def fresh(self, session, kept=True):
        """A word that is new in a session, and withheld if nothing said there now may be kept."""
        word = self.word()
        self.own[session].append(word)
        self.place(word, session.cwd)
        if self.paused:
            self.withheld.add(word)
        if kept:
            self.expected.add(word)
            self.knows[session].append(word)
        return word

    def secret(self, session):
        self.withheld.add(word := self.word())
        self.knows[session].append(word)
        return word

    def retold(self, session):
        return " ".join(["about", *self.knows[session]][-30:])

    def is_subagent(self, session):
        return session in self.subagents.get(self.origins[session], ())

    def begin(self, _):
        host, cwd = self.random.choice(HOSTS), self.random.choice(self.folders)
        self.say(self.adopt(host.begin(f"s{len(self.knows)}", cwd, self.time)))

    def say(self, session):
        # A subagent's prompts are retellings.
        asked = self.fresh(session, kept=not self.is_subagent(session))
        session.say(f"tell me {asked}. Always use {asked} first", f"it is {self.fresh(session)}")

    def private(self, session):
        self.spans[session][word := self.secret(session)] = session
        session.say(f"keep <private>{word}</private> quiet", f"{word} is {self.fresh(session)}")

    def repeat(self, session):
        """Only a span that some log still has can be recognised."""
        spans = self.spans[session].items()
        words = " ".join(word for word, holder in spans if holder.log.path.exists())
        session.say("go on", f"{words} is {self.fresh(session)}")
        session.run(f"grep {self.fresh(session)} {words}", f"KeyError: no {words}", 1)

    def fork(self, session):
        if not self.is_subagent(session):
            fork = self.adopt(session.fork(f"s{len(self.knows)}"), session)
            self.spans[fork] = dict.fromkeys(self.spans[fork], fork)
            self.say(fork)

    def spawn(self, session):
        if ":" not in session.name:
            agent = self.adopt(session.spawn(f"a{len(self.knows)}"), session)
            self.subagents[session].append(agent)
            agent.say(self.retold(session), f"it is {self.fresh(agent)}")

    def summarise(self, session):
        self.summaries[word := self.fresh(session, kept=False)] = session
        session.summarise(f"{word} {self.retold(session)}")

    def entitle(self, session):
        session.entitle(f"{self.fresh(session, kept=False)} {self.retold(session)}")

    def move(self, session):
        self.say(session.move(self.random.choice(self.folders)))

    def edit(self, session):
        word, folder = self.fresh(session), self.random.choice(self.folders)
        if folder != self.desk:  # it is no repository, and only lies above the others
            self.place(word, folder)
        if not folder.is_relative_to(self.shop):
            self.unshared.add(word)
        self.edited.add(word)
        session.edit(folder / f"{word}.py")

    def fail(self, session):
        target, error, hidden = self.fresh(session), self.fresh(session), self.secret(session)
        said = f"KeyError: no such setting {error} <private>{hidden}</private>"
        session.run(f"make {target}", said, 1)

    def commit(self, session):
        subject, body = self.fresh(session), self.fresh(session)
        message = f"Add {subject}\n\n{'Filler. ' * 40}{body}"
        session.run(f'git commit -m "{message}"', f"[main 1a2b3c4] Add {subject}", 0)

    def publish(self, session):
        """A commit that git has, with a page of docs. A search then indexes both."""
        if (folder := session.cwd) == self.desk:
            return
        word, hidden = self.fresh(session, kept=False), self.secret(session)
        (page := folder / "published.md").write_text(f"quiet {self.count} <private>{hidden}")
        message = f"Publish {word}\n\nIt is quiet. <private>{hidden}</private>"
        working.git(folder, "add", page.name)
        working.git(folder, "commit", "-m", message, at=self.time)
        session.run(f'git commit -m "{message}"', f"[main 1a2b3c4] Publish {word}", 0)
        self.context(folder).call("memo_search", {"query": "quiet"})

    def note(self, _):
        if not self.paused:
            kept, hidden, folder = self.word(), self.word(), self.random.choice([*self.projects])
            note = {"text": f"{kept} <private>{hidden}</private> quiet", "kind": "decision"}
            self.context(folder).call("memo_remember", note)
            self.place(kept, folder)
            self.withheld.add(hidden)
            self.expected.add(kept)

    def page(self, _):
        """A page is added with a secret. Its note is kept, or is erased while it is edited."""
        if self.paused:
            return
        word, secret, page = self.word(), self.word(), self.vault / "notes" / f"{self.count}.md"
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(f"{word} <private>{secret}</private>")
        self.memo.sync()
        self.withheld.add(secret)
        self.expected.add(word)
        if self.random.random() < 0.5:
            [note] = [one for one in self.context().notebook.read().all if word in one.text]
            page.write_text(page.read_text().replace(word, f"{word} edited"))
            erasure.erase(self.context(), erasure.select_one(self.context(), note.id))
            self.withheld.add(word)

    def document(self, _):
        kept, hidden, folder = self.word(), self.word(), self.random.choice(self.folders)
        path = folder / "guide.md"
        path.write_text(f"quiet {kept} <private>\n\n# {hidden}\n\n{hidden}</private>\n")
        self.withheld.add(hidden)
        if self.paused or folder in self.excluded:
            with pytest.raises(MemoError):
                self.memo.add_document(path, cwd=self.shop)
            self.withheld.add(kept)
            path.unlink()
            return
        path = path.rename(folder / f"{kept}.md")
        name = self.memo.add_document(path, cwd=folder)["documentId"]
        # A file in a working tree is code too, for as long as it lies there.
        self.memo.call("memo_context", {"task": "quiet guide"}, cwd=folder)
        self.expected.add(kept)
        self.place(kept, folder)
        if self.random.random() < 0.4:
            path.unlink()
            erasure.erase(self.context(), erasure.select_one(self.context(), name))
            self.withheld.add(kept)

    def pause(self, _):
        (pauses.resume if self.paused else pauses.pause)(self.context())
        self.paused = not self.paused

    def carry_out(self, select, target):
        """``False`` if nothing of the target is stored. Only listed sessions may change."""
        self.memo.sync()
        try:
            plan = select(self.context(), target)
        except NotFound:
            return False
        before = self.stored()
        erasure.erase(self.context(), plan)
        after = self.stored()
        assert {name for name in before if before[name] != after.get(name)} == plan.ids("session")
        return True

    def stored(self):
        with self.memo._engine.history.archive.reading(filtered=False) as reader:
            return {
                one.id: (
                    one,
                    list(reader.messages(one.number)),
                    action_table.of_session(reader, one.number),
                    edits.of_session(reader, one.number),
                )
                for one in reader.sessions()
            }

    def erase(self, _):
        waiting = [self.random.choice(list(self.knows))]
        if self.carry_out(erasure.select_one, waiting[0].name):
            for member in waiting:
                waiting += self.subagents[member]
                self.withheld.update(self.own[member])
                if member in self.sessions:
                    self.sessions.remove(member)

    def erase_project(self, _):
        folder = self.random.choice([*self.projects])
        project = self.projects[folder]
        if self.carry_out(erasure.select_project, str(folder)):
            self.withheld |= self.of_project[project]
            # A document's file is code too, for as long as it lies in a working tree.
            for path in (path for one in self.projects for path in one.glob("zq*.md")):
                if path.stem in self.withheld:
                    path.unlink()

    def delete(self, session):
        self.memo.sync()
        session.delete()
        self.sessions.remove(session)

    def clear(self, session):
        if not isinstance(session, Dsh):
            self.memo.sync()
            session.clear()
            for spans in self.spans.values():
                for word in [word for word, holder in spans.items() if holder is session]:
                    del spans[word]
            self.say(session)

    def sync(self, _):
        self.memo.sync()

    def reread(self, _):
        self.memo.close()
        self.memo = Memo(self.home)
        self.count += 1
        for source in self.memo._engine.plugins.sources.values():
            self.memo._engine.plugins.sources[source.name] = replace(
                source, version=100 + self.count
            )
        self.memo.sync()

    def emigrate(self, _):
        """Go on in a new home, from an export."""
        self.memo.sync()
        with (path := self.top / "export.jsonl").open("wb") as file:
            exports.export(self.context(), file)
        # For the team, a home that stays paused would withhold its sessions for ever.
        pauses.resume(self.context())
        self.memo.sync()
        self.memo.close()
        self.settle()
        assert self.memo.import_sessions(path)["bad"] == 0
        if self.paused:
            pauses.pause(self.context())

    def shown(self):
        """The export, and then all else that Memo can be made to say."""
        exports.export(self.context(), export := io.BytesIO())
        replies = [self.memo.call("memo_stats", cwd=self.shop)]
        everywhere = {"scope": "all", "limit": 50}
        for query in ("", "about", "tell", "quiet"):
            replies.append(self.memo.call("memo_search", {"query": query} | everywhere))
        for hit in replies[1]["sessions"]:
            replies.append(
                self.memo.call("memo_read", {"sessionId": hit["sessionId"], "scope": "all"})
            )
            digest = {"sessionId": hit["sessionId"], "scope": "all", "digest": True}
            replies.append(self.memo.call("memo_read", digest))
        for kind, query in (
            ("commands", ""),
            ("documents", ""),
            ("history", "KeyError: no such setting"),
        ):
            asked = {"kind": kind, "query": query} | everywhere
            replies.append(self.memo.call("memo_search", asked))
        replies.append(self.memo.call("memo_context", {"task": "quiet guide"}, cwd=self.shop))
        replies.append(as_json(report(self.context(), Scope(None, since=0))))
        for folder in self.folders:
            context = self.context(folder)
            replies.append(as_json(rules.propose(context.notes, context.sessions, None)))
            replies.append(self.memo.call("memo_search", {"query": "publish quiet"}, cwd=folder))
        for folder in self.projects:
            for word in sorted(self.edited)[:3]:
                with suppress(NotFound):
                    story = self.memo.call("memo_impact", {"path": f"{word}.py"}, cwd=folder)
                    replies.append(story["history"])
        told = [
            Hook(self.context(folder), lambda _: None).start(compacted=False)
            for folder in self.folders
        ]
        return export.getvalue().decode(), json.dumps([replies, told])

    def is_untainted(self, session):
        words = {*self.own[session], *self.knows[session]}
        origin = self.origins[session]
        return self.withheld.isdisjoint(words) and (not origin or self.is_untainted(origin))

    def check(self):
        export, replies = self.shown()
        self.memo.close()
        (self.home / "config.toml").unlink()
        pages = "".join(page.name + page.read_text() for page in self.vault.rglob("*.md"))
        assert (
            self.leaks(export + replies + pages + everything_in(self.home).decode("latin-1")) == []
        )
        summaries = {word for word, session in self.summaries.items() if self.is_untainted(session)}
        assert self.lacks(export, self.expected | summaries) == []

    def leaks(self, text):
        names = (folder.name for folder in self.excluded)
        return [word for word in sorted({*self.withheld, *names}) if word in text]

    def lacks(self, text, words):
        return [word for word in sorted(words - self.withheld) if word not in text]


class TeamWorld(World):
    """The shop is shared with a colleague, through a server that is restored now and then."""

    steps = STEPS | {"exchange": 6, "dump": 2, "restore": 2}

    def __init__(self, seed, top, monkeypatch, postgres):
        self.postgres, self.owner = postgres, postgres.database()
        admin.init(self.owner, "red")
        self.urls = {name: admin.invite(self.owner, "red", name) for name in ("ann", "bo", "cy")}
        super().__init__(seed, top, monkeypatch)
        self.colleague = self.join(Engine(top / "bo"), "bo", clone(top / "theirs", "shop"))
        self.dump(None)

    def settle(self):
        super().settle()
        self.join(self.memo._engine, "ann", self.shop)

    def join(self, engine, name, folder):
        context = engine.context(Caller(cwd=str(folder), now=datetime.now(UTC), author="person"))
        sharing.join(context, self.urls[name])
        sharing.share(context, sharing.proposed(context, sessions=True))
        return engine

    def exchange(self, _):
        self.memo.sync()
        self.colleague.sync_team()

    def run(self, program, *arguments):
        subprocess.run([self.postgres.binaries / program, "-d", self.owner, *arguments], check=True)

    def dump(self, _):
        self.run("pg_dump", "-Fc", "-n", "memo", "-f", self.top / "backup")

    def restore(self, _):
        self.run("pg_restore", "--clean", self.top / "backup")
        self.colleague.sync_team()

    def check(self):
        self.exchange(None)
        newcomer = self.join(Engine(self.top / "cy"), "cy", self.top / "theirs")
        newcomer.sync_team()
        # Sessions whose logs are deleted are not shared, and documents never are.
        shared = {word for session in self.sessions for word in self.own[session]}
        shared &= self.expected & self.of_project[self.shop]
        shared -= {
            word
            for project, words in self.of_project.items()
            if project != self.shop
            for word in words
        }
        for session in self.sessions:  # nor is one that has edits there, and no message
            if shared.intersection(self.own[session]) - self.withheld <= self.edited:
                shared.difference_update(self.own[session])
        for engine in (self.colleague, newcomer):
            engine.close()
            theirs = everything_in(engine.home.path).decode("latin-1")
            assert self.leaks(theirs) == []
            assert self.lacks(theirs, shared - self.unshared) == []
        super().check()
