"""The impact benchmark's tracer, judge and scoring, on a made-up package."""

import pytest

from bench.impact import coverage
from bench.impact.oracles import causes, python
from bench.impact.packages import track
from bench.impact.scoring import Answer, ask_grep, ask_memo, disputes, score

SHOP = """\
def logged(function):
    return function

class Cart:
    def __init__(self):
        self.items = []
    @property
    def size(self):
        return len(self.items)
    @logged
    def total(self):
        return 0
    def __len__(self):
        return 0

class Basket(Cart):
    pass
"""
SUITE = """\
from shop import Basket, Cart

def test_cart():
    cart = Cart()
    assert cart.size == len(cart)
    (
        Basket()
        .total(
        )
    )
    for name in ["total"]:
        getattr(cart, name)()

def unused(anything):
    return anything.total()
"""
TESTS = "tests/test_shop.py"
TOTAL = "src/shop.py::Cart.total"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("shop").resolve()
    for path, text in {"src/shop.py": SHOP, TESTS: SUITE}.items():
        (root / path).parent.mkdir()
        (root / path).write_text(text)
    track(root)
    return root


@pytest.fixture(scope="module")
def oracle(root, tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    with python.oracle(root, cache / "libraries", cache) as oracle:
        yield oracle


def test_only_calls_that_name_their_target_are_traced_at_the_name(oracle):
    assert oracle.uses == {
        "src/shop.py::logged": {("src/shop.py", 10)},
        "src/shop.py::Cart": {(TESTS, 4)},
        "src/shop.py::Cart.size": {(TESTS, 5)},
        "src/shop.py::Basket": {(TESTS, 7)},
        TOTAL: {(TESTS, 8)},
    }


def test_calling_a_class_uses_its_inherited_constructor(oracle):
    assert oracle.judge("src/shop.py::Cart.__init__", (TESTS, 7)) == "agrees"


def test_a_word_search_finds_everything_and_is_often_wrong(oracle, root):
    scores = score(oracle, {TOTAL: ask_grep(root, TOTAL)})
    assert scores["found"] == [1, 1]
    # The definition and the string are wrong, and jedi cannot tell what `anything` is.
    assert scores["agreed"] == [1, 4]
    assert scores["agreed_of_answered"] == [1, 3]


def test_possible_is_found_but_not_resolved(oracle):
    answers = {TOTAL: Answer({(TESTS, 11)}, {(TESTS, 8)}), "src/shop.py::Cart": Answer(set())}
    scores = score(oracle, answers)
    assert (scores["found"], scores["resolved"]) == ([1, 2], [0, 2])
    assert list(disputes(oracle, answers)) == [("disputed", TOTAL, (TESTS, 11))]


def test_each_use_that_is_no_caller_has_a_cause_or_is_unexplained(oracle):
    answers = {symbol: Answer(places) for symbol, places in oracle.uses.items()}
    doubts = {(TESTS, 8): "dynamic dispatch", (TESTS, 15): "unknown receiver"}
    answers[TOTAL] = Answer(set(), set(doubts), reasons=doubts)
    answers["src/shop.py::Cart"] = Answer(set())
    scores = coverage.score(oracle, answers)
    assert (scores["listed"], scores["resolved"]) == ([4, 5], [3, 5])
    assert scores["resolved_or_dispatched"] == [4, 5]
    assert scores["possible_length"] == 2
    assert scores["missed_by_cause"] == {"unexplained": 1}
    assert scores["possible_by_reason"] == {"dynamic dispatch": 1}


@pytest.mark.parametrize(
    ("symbol", "place", "cause"),
    [
        ("f", ("b.py", 1), causes.PATCHED),
        ("g", ("b.py", 2), None),
        ("g.inner", ("b.py", 3), causes.CLOSURE),
        ("g.inner", ("a.py", 5), None),
        ("Mixin.next", ("b.py", 4), causes.BARE),
        ("Mixin.next", ("b.py", 5), None),
    ],
)
def test_a_miss_is_explained_only_if_the_name_cannot_mean_it(tmp_path, symbol, place, cause):
    (tmp_path / "a.py").write_text(
        "def f(): ...\nb.f = f\ndef g():\n def inner(): ...\n inner()\n"
        "class Mixin:\n def next(self): ...\n"
    )
    (tmp_path / "b.py").write_text("f()\ng()\ninner()\nnext(x)\nself.next()\n")
    assert causes.explain(tmp_path, f"a.py::{symbol}", place) == cause


def test_a_list_that_no_reply_holds_is_scored_whole(memo, tmp_path):
    root = tmp_path / "busy"
    root.mkdir()
    (root / "a.py").write_text("def rate(): ...\n" + "rate()\n" * 450)
    track(root)
    assert ask_memo(memo, root, "a.py::rate") == Answer({("a.py", n) for n in range(2, 452)})
