import shutil

from memo_plugin.app import Engine
from memo_plugin.sessions import history


def test_an_index_that_must_be_rebuilt_shows_its_progress(load, home, found, monkeypatch):
    load(**{f"s{n}": [f"walnut {n} " * 50] for n in range(6)})
    monkeypatch.setattr(history, "BATCH_CHARS", 1000)
    shutil.rmtree(home / "index")
    told = []
    Engine(home, lambda *state: told.append(state)).close()
    assert len(told) > 1 and told == sorted(set(told)) and told[0][0] == 0
    Engine(home, lambda *state: told.clear()).close()
    assert told and len(found("walnut")) == 6
