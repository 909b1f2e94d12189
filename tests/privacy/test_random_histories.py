"""Random histories. No withheld word may be in any file, reply, hook text or export, and every
other word must still be stored. ``PRIVACY_SEEDS`` says how many to try, a fifth of them in a team.
"""

import os

import pytest

from memo_plugin.landed import index
from memo_plugin.privacy import erasure
from memo_plugin.text import fingerprints
from tests.helpers import everything_in, git
from tests.privacy.histories import HOSTS
from tests.privacy.world import TeamWorld, World
from tests.team.conftest import postgres  # noqa: F401

SEEDS = range(int(os.environ.get("PRIVACY_SEEDS", 30)))
STEPS = 45


@pytest.mark.parametrize("seed", [seed for seed in SEEDS if seed % 5])
def test_all_that_is_withheld_is_gone_and_all_else_is_kept(seed, tmp_path, monkeypatch):
    world = World(seed, tmp_path, monkeypatch)
    world.live(STEPS)
    world.check()


@pytest.mark.parametrize("host", HOSTS)
def test_an_erased_commit_does_not_return_in_a_fork_whose_origin_is_gone(
    host, tmp_path, monkeypatch
):
    world = World(0, tmp_path, monkeypatch)
    session = world.adopt(host.begin("s0", world.shop, world.time))
    world.say(session)
    world.commit(session)
    world.time += 1_000_000
    assert world.carry_out(erasure.select_project, str(world.shop))
    world.withheld |= world.of_project[world.shop]
    world.time += 1_000_000
    world.fork(session.at(world.time))
    session.delete()
    world.live(0)
    world.check()


@pytest.mark.parametrize("seed", SEEDS[::5])
def test_so_it_is_for_colleagues(seed, tmp_path, monkeypatch, postgres):  # noqa: F811
    world = TeamWorld(seed, tmp_path, monkeypatch, postgres)
    world.live(STEPS)
    world.check()


@pytest.mark.skipif(not os.environ.get("REAL_MODELS"), reason="needs the models in REAL_MODELS")
@pytest.mark.parametrize("seed", range(8))
def test_no_vector_outlasts_withheld_text(seed, tmp_path, monkeypatch):
    world = World(
        seed, tmp_path, monkeypatch, f"meaning = true\nmodels = '{os.environ['REAL_MODELS']}'"
    )
    world.live(STEPS)
    # A random history may keep nothing, so two sessions that are surely kept end it.
    world.time += 1_000_000
    if world.paused:
        world.pause(None)
    world.time += 1_000_000
    for name in ("first", "second"):
        world.say(world.adopt(HOSTS[0].begin(name, world.shop, world.time)))
    assert world.carry_out(erasure.select_one, "first")
    world.withheld.update(world.own[world.sessions[-2]])
    world.memo.sync()
    _, replies = world.shown()
    assert [word for word in sorted(world.withheld) if word in replies] == []
    history = world.memo._engine.history
    parts = history.vectors.parts(history.index.manifest().generation)
    assert len(parts) == len(list((world.home / "vectors").iterdir())) > 0
    assert [
        doc for part in parts for doc in part.rows["doc"].tolist() if doc in history.dead()
    ] == []
    world.memo.close()


@pytest.mark.parametrize("seed", range(2))
def test_the_index_of_a_branch_has_no_hash_of_a_withheld_line(seed, tmp_path, monkeypatch):
    world = World(seed, tmp_path, monkeypatch)
    world.live(STEPS // 3)
    if world.paused:
        world.pause(None)
    world.time += 1_000_000
    world.say(world.adopt(HOSTS[0].begin("last", world.shop, world.time)))
    kept, private, excluded = (f"total = {world.word()}" for _ in range(3))
    secret = "DATABASE_URL = 'postgres://ann:Zq7hunter2x9@db.example.invalid/shop'"
    (world.shop / "sum.py").write_text(f"{kept}\n{secret}\n<private>\n{private}\n</private>\n")
    (world.shop / "xinner" / "sum.py").write_text(excluded)
    git(world.shop, "add", "sum.py", "xinner/sum.py")
    git(world.shop, "commit", "-qm", "Sum")
    assert index.current(world.context(), 60)

    def stored():
        data = everything_in(world.home)
        lines = (kept, private, excluded, secret)
        hashes = {one: fingerprints.line(one).to_bytes(8, "little", signed=True) for one in lines}
        return [one for one in lines if hashes[one].lower() in data]

    assert stored() == [kept]
    world.time += 1_000_000
    assert world.carry_out(erasure.select_project, str(world.shop))
    assert stored() == []
    world.memo.close()
