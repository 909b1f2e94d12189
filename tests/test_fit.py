from random import Random

import pytest

from memo_plugin import MemoError, Unit, fit


def random_units(random):
    return [
        Unit(
            "x" * random.randrange(40),
            ["y" * random.randrange(30) for _ in range(random.randrange(3))],
            pinned=random.random() < 0.08,
            group=random.choice([None, None, None, 0, 1, "call"]),
            priority=random.randrange(3),
            data=index,
        )
        for index in range(random.randrange(14))
    ]


def forms(unit):
    return [unit.text, *unit.shorter]


def least(units):
    return sum(min(map(len, forms(unit))) for unit in units)


def mates(unit, units):
    return [u for u in units if u is unit or (u.group is not None and u.group == unit.group)]


def rank(group):
    return max(unit.priority for unit in group), group[-1].data


@pytest.mark.parametrize("mode", ["gaps", "no gaps", "summary"])
def test_random_units_obey_the_rules(mode):
    options = {"gaps": mode == "gaps"}
    if mode == "summary":
        options |= {"summarize": lambda *_: "s" * 30, "summary": "before"}
    for seed in range(500):
        random = Random(seed)
        units, budget = random_units(random), random.randrange(250)
        pinned = [unit for unit in units if any(mate.pinned for mate in mates(unit, units))]
        if least(pinned) > budget:
            with pytest.raises(MemoError, match="pinned"):
                fit(units, budget, **options)
            continue
        fitted = fit(units, budget, **options)
        kept = [one.unit for one in fitted.kept]
        assert sum(map(len, fitted.texts)) == fitted.size <= budget
        assert kept == [unit for unit in units if unit not in fitted.dropped]
        assert all(unit in kept for unit in pinned)
        for one in fitted.kept:
            assert (one.text, one.index) == (forms(one.unit)[one.level], one.unit.data)
            assert all(mate in kept for mate in mates(one.unit, units))
            if mode != "summary":
                room = budget - fitted.size + len(one.text)
                assert all(len(form) > room for form in forms(one.unit)[: one.level])
        for unit in fitted.dropped:
            group = mates(unit, units)
            above = [u for u in kept if u in pinned or rank(mates(u, units)) > rank(group)]
            if mode == "gaps":
                assert least(above) + least(group) > budget
            else:
                assert above == kept


def test_the_older_and_the_lower_shrink_first():
    old, new = Unit("old text", "old"), Unit("new text", "new")
    assert fit([old, new], 11).texts == ["old", "new text"]
    assert fit([Unit("old text", "old", priority=1), new], 11).texts == ["old text", "new"]


def test_a_rolling_summary_sees_each_turn_once():
    seen, history, summary = [], [Unit("rules", pinned=True)], None

    def summarize(previous, dropped, room):
        assert previous == summary and room >= 20
        seen.extend(unit.text for unit in dropped)
        return f"{len(seen)} turns"

    turns = [f"turn number {number}" for number in range(60)]
    for turn in turns:
        fitted = fit([*history, Unit(turn, "t")], 80, summarize=summarize, summary=summary)
        history, summary = [one.unit for one in fitted.kept], fitted.summary
    assert fitted.texts == ["rules", f"{len(seen)} turns", *turns[len(seen) :]]
    assert seen == turns[: len(seen)] and 50 < len(seen) < 60


def test_the_summariser_is_not_called_when_all_fits():
    fitted = fit(["ab", "cd"], 5, summarize=lambda *_: pytest.fail("called"), summary="s")
    assert fitted.texts == ["s", "ab", "cd"]


def test_a_summary_that_is_too_long_is_cut_and_flagged():
    fitted = fit(["aaaa"] * 5, 12, summarize=lambda *_: "123456789")
    assert fitted.texts == ["1234", "aaaa", "aaaa"] and fitted.summary_cut


def test_each_form_is_measured_once():
    measured = []
    fit([Unit("long", "s")] * 5000, 6000, size=lambda text: measured.append(text) or len(text))
    assert len(measured) == 10_000


def test_misuse_is_named():
    with pytest.raises(TypeError, match="not dict"):
        fit([{"role": "user"}], 10)
    with pytest.raises(TypeError, match="not one str"):
        fit("text", 10)
    with pytest.raises(ValueError, match="budget"):
        fit([], -1)
