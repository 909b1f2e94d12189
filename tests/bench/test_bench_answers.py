import json
import tarfile

import numpy as np
import pytest

from bench.__main__ import main
from bench.answers.scoring import Asked, Outcome, written
from bench.recall.fit import fitted
from bench.recall.tuning import Example
from bench.transcripts import ClaudeCode

REASON = "halves go to the even cent so that totals do not drift"


def asked(*quotes):
    return Asked("shop", "query", "why?", list(quotes), set())


def test_a_text_holds_an_answer_by_most_of_its_trigrams():
    reply = written({"snippet": "Halves go to the\nEVEN cent, so that totals stay."})
    assert asked("unrelated words altogether", REASON).is_held_by(reply)
    assert not asked(REASON).is_held_by("halves go to the even cent")
    assert asked("缓存太慢了").is_held_by("因为缓存太慢")


@pytest.mark.parametrize(("before", "held"), [(0, (1, 1)), (3000, (0, 1)), (8000, (0, 0))])
def test_only_the_budget_is_read(before, held):
    outcome = Outcome(asked(REASON), " " * before + REASON)
    assert (outcome.early, outcome.whole) == held


def test_each_system_is_scored_on_a_history(tmp_path, capsys):
    logs, folder = tmp_path / "logs", tmp_path / "shop"
    log = ClaudeCode("a", "/shop", root=logs / "claude-code")
    log.turn("Fix the invoices", f"In invoices, {REASON}.")
    folder.mkdir()
    with tarfile.open(folder / "history.tar.xz", "w:xz") as archive:
        archive.add(logs, ".")
    evidence = [{"session": "a", "quote": REASON}]
    rows = [
        {"query": "How are invoice halves rounded?", "keywords": "pennies", "evidence": evidence},
        {"query": "Where is the Helm chart?", "keywords": "helm", "evidence": []},
    ]
    (folder / "answers.jsonl").write_text("\n".join(map(json.dumps, rows)))
    main(["answers", str(folder), "--misses"])
    printed = capsys.readouterr().out
    for system in ("memo", "fts5", "tantivy"):
        assert f"| {system} | query | shop | 1 | 100.0 | 100.0 |" in printed
        assert f"| {system} | keywords | shop | 1 | 0.0 | 0.0 |" in printed
    assert "shop: pennies" in printed
    with pytest.raises(SystemExit, match=r"needs answers\.jsonl"):
        main(["answers", str(logs)])


def test_the_fit_recovers_the_weights_that_made_the_examples():
    rng, true = np.random.default_rng(1), {"up": 3.0, "down": -2.0, "fixed": 1.0}
    examples = []
    for table in rng.random((1500, 6, 3)):
        best = np.argmax(table @ list(true.values()) + rng.gumbel(size=6))
        signals = [dict(zip(true, row, strict=True)) for row in table]
        examples.append((Example(signals, np.arange(6) == best), 1 / 1500))
    found = fitted(examples, true | {"up": 0, "down": 0}, ["up", "down"], 1e-5)
    assert found == pytest.approx({"up": 3, "down": -2}, abs=0.3)
