"""Notes that are followed line by line equal those read afresh, and cost no work for the others."""

import json
import random
import threading
from collections import Counter
from types import SimpleNamespace

import pytest

from memo_plugin.cli import main
from memo_plugin.notes import generation, log, words
from memo_plugin.notes.notebook import Notebook
from memo_plugin.notes.trails import Notes
from memo_plugin.search.notes import _standing
from memo_plugin.store.home import Home

WORDS = ["queue", "cache", "ledger", "retry", "schema", "index", "token"]
HERE = SimpleNamespace(sees=lambda path: path in (None, "/a"))


def opened(folder):
    home = Home(folder)
    home.locks.mkdir(parents=True, exist_ok=True)
    return Notebook(home)


def made(rng, name):
    return log.Note(
        v=1,
        id=name,
        time=rng.randrange(1, 10) * 10**12,
        project=rng.choice([None, "/a", "/a", "/b"]),
        text=" ".join(rng.sample(WORDS, rng.randint(1, 5))),
        tags=rng.choice([[], ["Db"]]),
        about=rng.choice([[], ["x"]]),
        replaces=rng.choice([None, f"n{rng.randrange(40)}"]),
        member=rng.choice([None, None, None, "m"]),
        expires=rng.choice([None, None, 10**12, 9 * 10**12]),
    )


def state(notes):
    rows = words.table_of(notes)
    index = words.corpus(notes, rows.shown).snapshot if notes.size else None
    return (
        [(n, notes.trail(n), notes.successor(n), notes.rivals(n)) for n in notes.all],
        (notes.broken, len(notes.by_id), words.counts(notes)),
        index and [[part.tolist() for part in index.postings(word)] for word in WORDS],
        index and index.totals.tolist(),
    )


def check_against_plain_loops(notes, rng):
    now, (since, until) = 5 * 10**12, (rng.choice([None, at * 10**12]) for at in (3, 7))
    project, tags = rng.choice([None, HERE]), rng.choice([(), ("DB",)])
    scope = SimpleNamespace(project=project, since=since, until=until)
    wanted, standing = _standing(notes, SimpleNamespace(scope=scope, tags=tags), now)
    assert {n.id: notes.at(standing[at]) for at, n in enumerate(notes.all) if wanted[at]} == {
        note.id: current
        for note in notes.shown(project)
        if note.time <= (until or note.time) and (current := notes.standing(note, until))
        if current in notes.shown(project) and not notes.is_expired(current, now)
        if current.time >= (since or 0) and (current.tags or not tags)
    }
    new, alike = made(rng, "new"), []
    for other in notes.current(HERE):
        ours, theirs = set(new.text.split()), set(other.text.split())
        likeness = len(ours & theirs) / len(ours | theirs) + 0.2 * bool(new.about and other.about)
        if ours & theirs and likeness >= 0.4 and other.id != new.replaces:
            alike.append((-likeness, -other.time, len(alike), other))
    assert list(words.resembling(notes, new, HERE)) == [row[-1] for row in sorted(alike)]
    counted = Counter(n.project for n in notes.shown(None) if n.project and not notes.successor(n))
    assert +Counter(words.counts(notes)) == counted


def change(rng, book, name):
    some, data = f"n{rng.randrange(40)}", book.path.read_bytes()
    roll = rng.randrange(24)
    if roll < 14:
        book.add(made(rng, name), lambda *_: None)
    elif roll < 18:
        book.record({rng.choice(["hide", "hide", "show"]): some}, 1)
    elif roll == 18:
        book.erase({some}, lambda _: False)
    elif roll == 19:
        book.path.write_bytes(data.replace(b"queue", b"cache", 1) + rng.choice([b"", b"\n"]))
    elif roll == 20:
        book.path.write_bytes(data[: rng.randint(len(data) // 2, len(data))])
    else:
        lines = [{"text": "retry"}, {"id": some, "text": "token"}, {"moved": {"/b": "/a"}}, 7]
        typed = "".join(json.dumps(line) + "\n" for line in rng.sample(lines, rng.randint(1, 2)))
        book.path.write_bytes(data + typed.encode())


@pytest.mark.parametrize("seed", range(12))
def test_following_the_log_equals_reading_it_afresh(tmp_path, monkeypatch, seed):
    monkeypatch.setattr(generation, "_MOST_CHANGES", 4)
    rng, ours, theirs = random.Random(seed), opened(tmp_path), opened(tmp_path)
    ours.path.touch()
    earlier = []
    for at in range(50):
        change(rng, rng.choice([ours, ours, theirs]), f"n{at}")
        if rng.random() < 0.6:
            earlier.append((ours.read(), state(opened(tmp_path).read())))
            if rng.random() < 0.7:
                assert state(ours.read()) == earlier[-1][1]
                check_against_plain_loops(ours.read(), rng)
    for notes, then in earlier:
        assert state(notes) == then


def test_threads_read_whole_states_while_one_appends(tmp_path):
    book, rng, seen = opened(tmp_path), random.Random(0), []
    book.add(made(rng, "first"), lambda *_: None)

    def look():
        for _ in range(30):
            notes = book.read()
            seen.append((notes.all, state(notes)))

    readers = [threading.Thread(target=look) for _ in range(3)]
    for reader in readers:
        reader.start()
    for at in range(40):
        book.add(made(rng, f"n{at}"), lambda *_: None)
    for reader in readers:
        reader.join()
    assert len(seen) == 90
    for listed, found in seen:
        assert found == state(Notes(log.Contents({note.id: note for note in listed})))


def test_a_file_of_notes_takes_linear_work(tmp_path, monkeypatch):
    work = Counter()

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given: work.update([name]) or real(*given))

    for owner, name in ((log, "_note"), (words, "_terms"), (Notes, "shows"), (Notes, "at")):
        count(owner, name)
    monkeypatch.chdir(tmp_path)
    totals = []
    for size in (20, 100):
        monkeypatch.setenv("MEMO_HOME", str(tmp_path / f"home{size}"))
        page = tmp_path / "notes.md"
        page.write_text("".join(f"## Part\n\nThe queue keeps job{at}\n\n" for at in range(size)))
        work.clear()
        assert main(["remember", "--file", str(page)]) == 0
        assert work["_note"] == size
        totals.append(work.total())
    assert totals[1] < 6 * totals[0]
