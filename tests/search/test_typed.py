import subprocess
from datetime import datetime

from memo_plugin.app import Engine
from memo_plugin.model import Caller
from memo_plugin.search.combined import search
from memo_plugin.search.question import Question
from memo_plugin.tools.replies import DEFAULT_CHARS


def test_a_typed_search_is_uncut_and_leaves_no_trace(load, memo, home, shop, monkeypatch):
    load(cwd=str(shop), **{f"s{n}": [f"`walnut_price` {n} " + f"w{n} " * 600] for n in range(40)})
    memo.call("memo_remember", {"text": "The walnut_price is fixed"}, cwd=shop)
    (home / "config.toml").write_text("tally = true")

    def files():
        kept = (one for one in home.rglob("*") if one.is_file() and "-shm" not in one.name)
        return {one: one.read_bytes() for one in kept}

    with Engine(home) as engine:
        context = engine.context(Caller(cwd=str(shop), now=datetime.now().astimezone()))
        search(context, Question("first", context.sessions.scope(), 1))  # it indexes the commits
        before, started = files(), []
        monkeypatch.setattr(subprocess, "Popen", lambda *given, **_: started.append(given))
        results = search(context, Question("walnut_price", context.sessions.scope(), 40, 2000))
        assert (started, files()) == ([], before)
    assert (len(results.sessions), len(results.notes), results.warnings) == (40, 1, [])
    assert sum(len(hit.snippet) for hit in results.sessions) > 2 * DEFAULT_CHARS
