"""Random histories. No withheld word may be in any file, reply, hook text or export.

The model is simple. Every word is unique. A session *knows* the words said in it and those that its
origin knew, and its summaries and titles, like the task that it gives a subagent, retell them all.
"""

import io
import json
import os
import random
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from memo_plugin import Memo, MemoError
from memo_plugin.hooks.moments import Hook
from memo_plugin.model import Caller
from memo_plugin.privacy import erasure, exports, pauses
from memo_plugin.store.memory import Selection
from tests.helpers import everything_in, repository
from tests.privacy.histories import HOSTS

STEPS = {"begin": 2, "say": 8, "private": 1, "fork": 3, "spawn": 2, "summarise": 4, "entitle": 3}
STEPS |= {"move": 2, "edit": 2, "pause": 2, "erase": 1, "delete": 1, "sync": 4, "reread": 1}
STEPS |= {"note": 1, "fail": 3, "commit": 2}
STEPS |= {"page": 2, "document": 2}


class World:
    def __init__(self, seed, top, home, settings=""):
        self.random, self.home = random.Random(seed), home
        self.shop, self.mill = repository(top / "shop"), repository(top / "mill")
        self.excluded = [top / "xclient", self.shop / "xinner"]
        self.folders = [self.shop, self.shop, self.mill, self.shop / "src", *self.excluded]
        for folder in self.folders:
            folder.mkdir(exist_ok=True)
        home.mkdir()
        (home / "config.toml").write_text(
            f"excluded_projects = {json.dumps(list(map(str, self.excluded)))}\n{settings}"
            f"\nvault = {json.dumps(str(top / 'vault'))}"
        )
        self.vault = top / "vault"
        self.memo, self.time, self.paused, self.count = Memo(home), 1_700_000_000_000, False, 0
        self.sessions, self.knows, self.own, self.subagents = [], {}, {}, {}
        self.withheld, self.expected, self.origins = set(), set(), {}

    def word(self):
        self.count += 1
        return f"zq{self.count:03}zq"

    def context(self, folder=None):
        now = datetime.fromtimestamp(self.time / 1000, UTC)
        return self.memo._engine.context(
            Caller(cwd=str(folder or self.shop), now=now, author="person")
        )

    def step(self):
        self.time += 1_000_000
        [name] = self.random.choices(list(STEPS), STEPS.values()) if self.sessions else ["begin"]
        session = self.random.choice(self.sessions).at(self.time) if self.sessions else None
        getattr(self, name)(session)
        if session and session.log.path.exists():
            os.utime(session.log.path, (self.time / 1000 + 500,) * 2)

    def adopt(self, session, known=()):
        self.sessions.append(session)
        self.knows[session], self.own[session], self.subagents[session] = list(known), [], []
        return session

    def fresh(self, session):
        """A word that is new in a session, and withheld if nothing said there now may be kept."""
        word = self.word()
        self.own[session].append(word)
        if self.paused or session.cwd in self.excluded:
            self.withheld.add(word)
        return word

    def retold(self, session):
        return " ".join(["about", *self.knows[session]][-30:])

    def begin(self, _):
        host, cwd = self.random.choice(HOSTS), self.random.choice(self.folders)
        self.say(self.adopt(host.begin(f"s{len(self.knows)}", cwd, self.time)))

    def say(self, session):
        asked, answered = self.fresh(session), self.fresh(session)
        session.say(f"tell me {asked}", f"it is {answered}")
        self.knows[session] += [asked, answered]
        self.expected.add(answered)

    def private(self, session):
        self.withheld.add(word := self.word())
        session.say(f"keep <private>{word}</private> quiet")
        self.knows[session].append(word)

    def fork(self, session):
        if session.name.startswith("s") and ":" not in session.name:
            fork = self.adopt(session.fork(f"s{len(self.knows)}"), self.knows[session])
            self.origins[fork] = session
            self.say(fork)

    def spawn(self, session):
        if ":" not in session.name:
            agent = self.adopt(session.spawn(f"a{len(self.knows)}"), self.knows[session])
            self.subagents[session].append(agent)
            agent.say(self.retold(session))

    def summarise(self, session):
        session.summarise(f"{self.fresh(session)} {self.retold(session)}")

    def entitle(self, session):
        word = self.fresh(session)
        session.entitle(f"{word} {self.retold(session)}")

    def move(self, session):
        self.say(session.move(self.random.choice(self.folders)))

    def edit(self, session):
        word, folder = self.fresh(session), self.random.choice(self.folders)
        if folder in self.excluded:
            self.withheld.add(word)
        session.edit(folder / f"{word}.py")
        self.knows[session].append(word)

    def fail(self, session):
        target, error, hidden = self.fresh(session), self.fresh(session), self.word()
        said = f"KeyError: no such setting {error} <private>{hidden}</private>"
        session.run(f"make {target}", said, 1)
        self.withheld.add(hidden)
        self.expected.add(error)
        self.knows[session] += [target, error, hidden]

    def commit(self, session):
        subject, body = self.fresh(session), self.fresh(session)
        message = f"Add {subject}\n\n{'Filler. ' * 40}{body}"
        session.run(f'git commit -m "{message}"', f"[main 1a2b3c4] Add {subject}", 0)
        self.expected.add(body)
        self.knows[session] += [subject, body]

    def note(self, session):
        if not self.paused:
            self.withheld.add(word := self.word())
            note = {"text": f"keep <private>{word}</private> quiet", "kind": "decision"}
            self.memo.call("memo_remember", note, cwd=self.shop)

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
        if self.random.random() < 0.4:
            path.unlink()
            erasure.erase(self.context(), erasure.select_one(self.context(), name))
            self.withheld.add(kept)

    def pause(self, _):
        (pauses.resume if self.paused else pauses.pause)(self.context())
        self.paused = not self.paused

    def erase(self, session):
        self.memo.sync()
        selection = Selection(id=session.name)
        if erasure.items(self.context(), selection)["session"]:
            erasure.erase(self.context(), erasure.plan(self.context(), selection))
            if session in self.origins and not self.origins[session].log.path.exists():
                # It may have kept the turns that it inherited, and those then go everywhere.
                self.expected -= set(self.knows[session])
            waiting = [session]
            for member in waiting:
                waiting += self.subagents[member]
                self.withheld.update(self.own[member])
                if member in self.sessions:
                    self.sessions.remove(member)

    def delete(self, session):
        self.memo.sync()
        session.delete()
        self.sessions.remove(session)
        self.expected -= set(self.own[session])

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
        told = [
            Hook(self.context(folder), lambda _: None).start(compacted=False)
            for folder in self.folders
        ]
        return export.getvalue().decode(), json.dumps([replies, told])


@pytest.mark.parametrize("seed", range(int(os.environ.get("PRIVACY_SEEDS", 40))))
def test_no_withheld_word_is_anywhere(seed, tmp_path, home):
    world = World(seed, tmp_path, home)
    for _ in range(45):
        world.step()
    world.memo.sync()
    export, replies = world.shown()
    world.memo.close()
    (home / "config.toml").unlink()
    everything = export + replies + everything_in(home).decode("latin-1")
    everything += "".join(page.name + page.read_text() for page in world.vault.rglob("*.md"))
    assert [
        word for word in sorted({*world.withheld, "xclient", "xinner"}) if word in everything
    ] == []
    # Nor may the gate pass by letting nothing through.
    assert [word for word in sorted(world.expected - world.withheld) if word not in export] == []


@pytest.mark.skipif(not os.environ.get("REAL_MODELS"), reason="needs the models in REAL_MODELS")
@pytest.mark.parametrize("seed", range(8))
def test_no_vector_outlasts_withheld_text(seed, tmp_path, home):
    world = World(seed, tmp_path, home, f"meaning = true\nmodels = '{os.environ['REAL_MODELS']}'")
    for _ in range(45):
        world.step()
    # A random history may keep nothing, so two sessions that are surely kept end it.
    world.time += 1_000_000
    if world.paused:
        world.pause(None)
    world.time += 1_000_000
    for name in ("first", "second"):
        world.say(world.adopt(HOSTS[0].begin(name, world.shop, world.time)))
    world.erase(world.sessions[0])
    world.memo.sync()
    _, replies = world.shown()
    assert [word for word in sorted(world.withheld) if word in replies] == []
    history = world.memo._engine.history
    parts = history.vectors.parts(history.index.manifest().generation)
    assert len(parts) == len(list((home / "vectors").iterdir())) > 0
    assert [
        doc for part in parts for doc in part.rows["doc"].tolist() if doc in history.dead()
    ] == []
    world.memo.close()
