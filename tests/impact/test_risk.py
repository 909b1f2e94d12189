"""What counts toward risk, and the summaries that a person acts on."""

import pytest

from memo_plugin.cli import main
from tests.code import conftest as code_fixtures
from tests.code.projects import CART, TAX, paths, symbols

project, shop = code_fixtures.project, code_fixtures.shop

GO_TEST = """package m
func TestOther(t *testing.T) {
    t.Fatal("Rate wrong")
    t.Errorf("Rate() = %d, want 1", 2)
    t.Fatalf("m.Rate() failed")
    t.Log("push")
}
"""


def test_a_message_is_no_use_and_leads_to_no_test(project):
    code = "package m\nfunc Rate() int { return 1 }\nfunc push() { grow() }\nfunc grow() {}\n"
    project.write({"m.go": code, "m_test.go": GO_TEST})
    reply = project.impact("Rate")
    assert (reply["possible"], reply["tests"], reply["risk"]) == ([], [], "low")
    assert project.impact("grow")["tests"] == project.impact("push")["tests"] == []


@pytest.mark.parametrize(
    ("name", "source", "is_use"),
    [
        ("a.py", 'raise ValueError("the rate is wrong")', False),
        ("a.py", 'print("Bad rate: try again")', False),
        ("a.py", 'patch("tax.rate")', True),
        ("a.py", '__all__ = "rate other".split()', True),
        ("a.py", 'render("It is {{ tax | rate }} now")', True),
        ("a.py", 'run("from tax import rate")', True),
        ("a.py", "x = f()  # type: rate", True),
        ("a.py", "x = f()  # the rate", False),
        ("a.go", 'package m\nvar t = parse("It is {{ .rate }} now")', True),
        ("a.rs", "/// ```\n/// rate();\n/// ```\nfn f() {}", True),
        ("a.rs", "/// ```\n/// f();\n/// ```\n/// The rate.\nfn f() {}", False),
    ],
)
def test_code_in_a_string_or_a_comment_stays_possible(project, name, source, is_use):
    reply = project.write({"tax.py": "def rate(): ...\n", name: source}).impact("rate")
    assert paths(reply["possible"]) == ([name] if is_use else [])


def test_strings_of_another_language_make_no_tests(project):
    test = 'def test_page(page):\n    page.evaluate("draw(1)")\n'
    reply = project.write({"a.js": "function draw() {}\n", "test_a.py": test}).impact("draw")
    assert (paths(reply["possible"]), reply["tests"]) == (["test_a.py"], [])


def test_documents_are_listed_and_do_not_raise_the_risk(shop):
    reply = shop.write({"guide.md": "Call `rate`.\n" * 20}).impact("rate")
    assert (reply["counts"]["possible"], reply["risk"]) == (20, "low")


@pytest.mark.parametrize(
    ("files", "symbol"),
    [
        ({"a.py": "@app.route('/')\ndef home(): ...\n"}, "home"),
        ({"a.py": "class A:\n    def __eq__(self, other): ...\n"}, "A.__eq__"),
        ({"a.py": "import http\nclass A(http.Handler):\n    def do_GET(self): ...\n"}, "do_GET"),
        ({"a.go": "package m\ntype A int\nfunc (A) String() string { return x }\n"}, "A.String"),
        ({"a.py": "def rate(): ...\n", "b.py": "# @generated\nrate()\n"}, "rate"),
    ],
)
def test_where_users_are_hidden_the_risk_is_unknown(project, files, symbol):
    assert project.write(files).impact(symbol)["risk"] == "unknown"


def test_a_change_that_memo_cannot_read_is_not_low(shop):
    shop.write({"oven.ex": "def bake(x)\n", "guide.md": "Old\n"}).commit()
    assert shop.write({"guide.md": "New\n"}).impact(diff="HEAD")["risk"] == "low"
    reply = shop.write({"oven.ex": "def bake(x, y)\n"}).impact(diff="HEAD")
    assert reply["risk"] == "unknown" and "oven.ex" in reply["hedges"][-2]
    assert shop.impact(path="oven.ex")["risk"] == "unknown"
    shop.commit().write({"shop/tax.py": "import os\n" + TAX})
    assert shop.impact(diff="HEAD")["risk"] == "unknown"


def test_tests_are_ranked_by_nearness_and_summed_up(shop, capsys, monkeypatch):
    direct = "from shop.tax import rate\n" + "".join(f"def test_{n}(): rate(1)\n" for n in range(3))
    doubtful = "def test_maybe(x): x.rate(1)\n"
    shop.write({"tests/test_a.py": direct + doubtful, "tests/test_tax.py": direct})
    reply = shop.impact("rate")
    assert reply["testCounts"] == {"sure": 7, "possible": 1}
    assert reply["testGroups"] == [
        {"path": "tests/test_tax.py", "sure": 3, "possible": 0, "depth": 1},
        {"path": "tests/test_a.py", "sure": 3, "possible": 1, "depth": 1},
        {"path": "tests/test_cart.py", "sure": 1, "possible": 0, "depth": 3},
    ]
    assert symbols(reply["tests"])[-2:] == ["test_checkout", "test_maybe"]
    monkeypatch.chdir(shop.root)
    assert main(["impact", "rate"]) == 0
    shown = capsys.readouterr().out
    assert "Tests (7 sure, 1 possible)" in shown and "tests/test_a.py  3 sure, 1 possible" in shown


def test_a_diff_of_several_files_opens_with_the_riskiest(shop, capsys, monkeypatch):
    shop.write({"many.py": "from shop.tax import rate\n" + "rate(1)\n" * 11}).commit()
    changed = {"shop/tax.py": TAX.replace("0.2", "0.3"), "shop/cart.py": CART.replace("True", "1")}
    reply = shop.write(changed | {"a.ex": "x\n"}).impact(diff="HEAD")
    assert next(iter(reply)) == "summary"
    assert [(one["path"], one["risk"], one["users"]) for one in reply["summary"]] == [
        ("shop/tax.py", "high", 12),
        ("a.ex", "unknown", 0),
        ("shop/cart.py", "low", 0),
    ]
    monkeypatch.chdir(shop.root)
    assert main(["impact", "--diff", "HEAD"]) == 0
    assert "shop/tax.py  risk high  changed, 1 symbol, 12 users" in capsys.readouterr().out


def test_a_past_commit_is_examined_by_its_range(shop):
    shop.write({"shop/tax.py": TAX.replace("0.2", "0.3").replace("return 1", "return 2")}).commit()
    shop.write({"shop/tax.py": TAX.split("\n\n\n")[0], "fee.py": "def fee(): ...\n"}).commit()
    reply = shop.impact(diff="HEAD~2..HEAD~1")
    assert symbols(reply["definitions"]) == ["rate", "other"]
    assert (symbols(reply["callers"]), reply["risk"]) == (["Cart.total"], "unknown")
    assert "These have since been removed or renamed: other" in reply["hedges"]
