import json
import os
import shlex
import shutil
import threading
from datetime import datetime

import pytest

from memo_plugin import MemoError
from memo_plugin.app import Engine
from memo_plugin.cli import main
from memo_plugin.model import Caller, Message
from tests.code import conftest as code_fixtures
from tests.code.projects import CART, TAX, paths, symbols
from tests.helpers import FakeHost, git, repository

project, shop = code_fixtures.project, code_fixtures.shop


def test_every_way_of_importing_makes_a_caller(project):
    users = {
        "a.py": "from shop.tax import rate\nrate(1)\n",
        "b.py": "from shop.tax import rate as r\nr(1)\n",
        "c.py": "import shop.tax\nshop.tax.rate(1)\n",
        "d.py": "import shop.tax as t\nt.rate(1)\n",
    }
    reply = project.write(users | {"shop/__init__.py": "", "shop/tax.py": TAX}).impact(
        "shop.tax.rate"
    )
    assert [(one["path"], one["line"]) for one in reply["callers"]] == [(name, 2) for name in users]
    assert (reply["possible"], reply["risk"]) == ([], "medium")
    assert reply["definitions"] == [
        {"path": "shop/tax.py", "line": 1, "symbol": "rate", "kind": "function", "complexity": 2}
    ]


@pytest.mark.parametrize(("symbol", "user"), [("score", "table.py"), ("price", "list.js")])
def test_functions_passed_as_values_are_listed(project, symbol, user):
    project.write(
        {
            "ranker.py": "class Ranker:\n    def score(self, row):\n        return 1\n",
            "table.py": "class Table:\n    def sort(self, rows):\n"
            "        return sorted(rows, key=self.ranker.score)\n",
            "price.js": "export function price(x) { return x }\n",
            "list.js": "import { price } from './price'\n"
            "export const all = (items) => items.map(x => price(x))\n",
        }
    )
    reply = project.impact(symbol)
    assert paths(reply["callers"] + reply["possible"]) == [user]
    assert all(place["reason"] for place in reply["possible"])


def test_a_docstring_mentions_a_symbol_only_as_code(project):
    docs = {
        "sentence": "Find the rate of tax, the rate, or no\n    rate.",
        "quoted": "See `rate`.",
        "dotted": "See tax.rate for more.",
        "called": "Call rate() first.",
        "doctest": "So:\n    >>> apply(f, rate, 1)\n    ",
    }
    files = {f"{name}.py": f'def f():\n    """{doc}"""\n' for name, doc in docs.items()}
    project.write(files | {"tax.py": "def rate(): ...\n", "run.py": 'exec("x = rate ")\n'})
    possible = paths(project.impact("rate")["possible"])
    assert possible == ["called.py", "doctest.py", "dotted.py", "quoted.py", "run.py"]


def test_a_namesake_is_told_apart(project):
    project.write(
        {
            "money.py": "def fmt(x):\n    return x\n\ndef show():\n    return fmt(1)\n",
            "bill.py": "from money import fmt\n\ndef bill():\n    return fmt(2)\n",
            "test_money.py": "from money import fmt\n\ndef test_fmt():\n    assert fmt(3)\n",
            "dates.py": "def fmt(x):\n    return x\n\ndef today():\n    return fmt(4)\n",
        }
    )
    reply = project.impact("fmt", path="money.py")
    assert paths(reply["callers"]) == ["bill.py", "money.py", "test_money.py"]
    assert (reply["possible"], symbols(reply["tests"])) == ([], ["test_fmt"])
    both = project.impact("fmt")
    assert both["ambiguous"] and paths(both["definitions"]) == ["dates.py", "money.py"]
    assert both["counts"]["callers"] == 4 and "`path`" in both["hedges"][0]


def test_a_default_export_is_followed_through_a_barrel_and_an_alias(project):
    options = {"baseUrl": ".", "paths": {"@ui": ["src/ui/index.ts"]}}
    project.write(
        {
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "src/ui/widget.tsx": "export default function Widget() { return <div /> }\n",
            "src/ui/index.ts": 'export { default as Panel } from "./widget"\n',
            "src/app.tsx": 'import { Panel } from "@ui"\n'
            "export function App() { return <Panel /> }\n",
        }
    )
    reply = project.impact("Widget")
    assert reply["callers"] == [{"path": "src/app.tsx", "line": 2, "symbol": "App", "depth": 1}]
    assert (reply["possible"], paths(reply["reexports"])) == ([], ["src/ui/index.ts"])


def test_the_next_answer_reflects_an_edit(shop):
    assert paths(shop.impact("rate")["callers"]) == ["shop/cart.py"]
    shop.write({"shop/cart.py": CART.replace('rate("uk")', "1234567890")})
    shop.write({"new.py": "from shop import tax\ntax.rate(1)\n"})
    reply = shop.impact("rate")
    assert paths(reply["callers"]) == ["new.py"]
    assert [(one["path"], one["reason"]) for one in reply["possible"]] == [
        ("shop/cart.py", "import")
    ]


def test_tests_are_found_whatever_the_depth(shop):
    near, far = shop.impact("rate"), shop.impact("rate", depth=3)
    assert symbols(near["callers"]) == ["Cart.total"]
    assert [(one["symbol"], one["depth"]) for one in far["callers"]] == [
        ("Cart.total", 1),
        ("checkout", 2),
        ("test_checkout", 3),
    ]
    assert near["tests"] == far["tests"] == far["callers"][2:]
    assert near["risk"] == far["risk"] == "low"
    assert symbols(shop.impact("Cart.total")["callees"]) == ["rate"]


def test_a_test_behind_a_possible_user_is_labelled(shop, monkeypatch):
    shop.write(
        {
            "view.py": "def show(thing):\n    return thing.empty()\n",
            "test_view.py": "from view import show\n\ndef test_show():\n    show(None)\n",
        }
    )
    (test,) = shop.impact("Cart.empty")["tests"]
    assert (test["symbol"], test["reason"]) == ("test_show", "unknown receiver")
    monkeypatch.setattr("memo_plugin.code.resolve.reach.MOST_FILES", 1)
    assert "More may reach it through possible users" in shop.impact("Cart.empty")["hedges"][-1]


def test_a_search_for_tests_that_stops_early_says_so(shop, monkeypatch):
    monkeypatch.setattr("memo_plugin.code.resolve.reach.MOST_FILES", 1)
    reply = shop.impact("rate")
    assert reply["tests"] == [] and "Run the whole suite" in reply["hedges"][-1]


def test_nothing_found_never_looks_safe(shop):
    unused, unknown = shop.impact("other"), shop.impact("chekout")
    assert unused["callers"] == [] and unused["hedges"]
    assert (unknown["risk"], unknown["suggestions"][0]) == ("unknown", "checkout")
    assert "shop/tax.py" in shop.impact("rate", path="tests")["hedges"][1]


def test_an_unfinished_index_is_admitted(shop, monkeypatch):
    from memo_plugin.code.worktree import entries

    released, examine = threading.Event(), entries.examine
    monkeypatch.setattr(entries, "examine", lambda *given: released.wait() and examine(*given))
    monkeypatch.setattr("memo_plugin.code.checkout.AGENT_SECONDS", 0)
    monkeypatch.setattr("memo_plugin.notes.views._INDEX_SECONDS", 0)
    try:
        reply = shop.impact("rate")
        tied = shop.call("memo_remember", text="Rates are small", about="rate")
        monkeypatch.setattr("memo_plugin.notes.anchoring._SCAN_SECONDS", -1)
        saved = shop.call("memo_remember", text="Rates are fixed", about="rate")
    finally:
        released.set()
    assert (reply["risk"], reply["indexing"]) == ("unknown", {"indexed": 0, "total": 4})
    assert "0 of 4" in reply["hedges"][0]
    assert "warnings" not in tied
    assert saved["ok"] and "being indexed" in saved["warnings"][0]


def test_a_path_alone_gives_importers_and_imports(shop):
    reply = shop.impact(path="cart.py", cwd=shop.root / "shop")
    assert paths(reply["callers"]) == paths(reply["tests"]) == ["tests/test_cart.py"]
    assert "shop/tax.py" in paths(reply["callees"])
    assert symbols(reply["definitions"]) == ["Cart", "checkout"]


GO = {
    "go.mod": "module example.com/shop\n",
    "tax/rate.go": "package tax\n\nfunc Rate() int { return base() }\n",
    "tax/base.go": "package tax\n\nfunc base() int { return 1 }\n",
    "tax/label.go": "package tax\n\nfunc Label() int { return 2 }\n",
    "tax/rate_test.go": "package tax\n\nfunc TestRate(t *T) { Rate() }\n",
    "cart/cart.go": 'package cart\n\nimport "example.com/shop/tax"\n\nvar Sum = tax.Rate()\n',
    "ui/ui.go": 'package ui\n\nimport "example.com/shop/tax"\n\nvar Text = tax.Label()\n',
    "ui/help.go": 'package ui\n\nvar A = "go run the rate"\nvar B = "see go.mod"\n',
}


def test_importing_a_go_package_is_not_using_each_of_its_files(project):
    reply = project.write(GO).impact(path="tax/rate.go")
    assert paths(reply["callers"]) == ["cart/cart.go", "tax/rate_test.go"]
    assert reply["possible"] == []


def test_a_file_that_is_no_module_is_mentioned_only_by_its_whole_name(project):
    reply = project.write(GO).impact(path="go.mod")
    assert [(one["path"], one["line"]) for one in reply["possible"]] == [("ui/help.go", 4)]


@pytest.mark.parametrize("path", ["tax/base.go", "shop/tax.py"])
def test_a_file_reaches_all_that_its_symbols_do(shop, path):
    whole = shop.write(GO).impact(path=path)
    assert whole["tests"]
    for symbol in symbols(whole["definitions"]):
        part = shop.impact(symbol, path=path)
        for name in ("callers", "possible", "tests"):
            assert all(one in whole[name] for one in part[name] if one["path"] != path)


def test_a_diff_covers_changed_added_and_removed_symbols(shop):
    assert shop.impact(diff="HEAD")["definitions"] == []
    shop.write({"shop/cart.py": CART.replace("True", "False")}).commit()
    shop.write({"shop/tax.py": "def other():\n    return 1\n", "fee.py": "def fee():\n    pass\n"})
    reply = shop.impact(diff="HEAD~1")
    changes = {one["symbol"]: one["change"] for one in reply["definitions"]}
    assert changes == {"rate": "removed", "Cart.empty": "changed", "fee": "added"}
    assert "Cart.total" in symbols(reply["callers"] + reply["possible"])
    assert symbols(reply["tests"]) == ["test_checkout"]
    assert symbols(shop.impact(diff="HEAD~1", path="fee.py")["definitions"]) == ["fee"]


def test_a_diff_finds_the_users_of_a_deleted_file(shop):
    (shop.root / "shop/tax.py").unlink()
    reply = shop.impact(diff="HEAD")
    assert reply["files"] == [{"path": "shop/tax.py", "change": "removed"}]
    assert "Cart.total" in symbols(reply["callers"] + reply["possible"])


def test_a_diff_admits_what_is_no_symbol(shop):
    reply = shop.write({"shop/tax.py": "import os\n" + TAX}).impact(diff="HEAD")
    assert reply["definitions"] == [] and "shop/tax.py" in reply["hedges"][0]


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_diff_runs_no_program_that_the_repository_names(shop, tmp_path):
    shop.write({".gitattributes": "*.py diff=own filter=own\n"}).commit()
    for key in ("core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean"):
        git(shop.root, "config", key, f"touch {shlex.quote(str(tmp_path / 'ran'))}; cat")
    shop.write({"shop/tax.py": TAX.replace("0.2", "0.25")})
    assert symbols(shop.impact(diff="HEAD")["definitions"]) == ["rate"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({}, "Give a `symbol`"),
        ({"symbol": "rate", "diff": "HEAD"}, "not both"),
        ({"symbol": "x" * 501}, "500 characters"),
        *(
            ({"diff": bad}, "no commit")
            for bad in ("--output=x", "-p", "nope", "a\0b", "HEAD..nope")
        ),
        *(({"path": bad}, "outside") for bad in ("../user", "shop/../..", "a\0b")),
        ({"path": "--help"}, "There is no"),
    ],
)
def test_bad_arguments_are_named(shop, arguments, said):
    with pytest.raises(MemoError, match=said):
        shop.impact(**arguments)


@pytest.mark.parametrize("symbol", [".", "::", "a b", '"', "(", "税率", "a.*", "\0", "\ud800"])
def test_an_odd_symbol_is_merely_unknown(shop, load, symbol):
    load(cwd=shop.root, talk=["Nothing of note"])
    assert shop.impact(symbol)["risk"] == "unknown"


@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_a_link_does_not_lead_out(shop, tmp_path):
    (tmp_path / "private.py").write_text("def hidden():\n    pass\n")
    (shop.root / "link.py").symlink_to(tmp_path / "private.py")
    with pytest.raises(MemoError, match="outside"):
        shop.call("memo_read", symbol="hidden", path="link.py")


def test_counts_stay_exact_when_lists_are_cut(shop):
    calls = "".join(f"def user_{'x' * 200}{n}():\n    rate(1)\n" for n in range(300))
    shop.write({"many.py": f"from shop.tax import rate\n{calls}"}).note("rate")
    for limit, most in ((2, 8000), (None, 8000), (200, 40_000)):
        reply = shop.impact("rate", limit=limit)
        assert (reply["counts"]["callers"], reply["risk"]) == (301, "high")
        assert 0 < len(reply["callers"]) <= (limit or 20) and len(reply["notes"]) == 1
        assert len(json.dumps(reply, ensure_ascii=False)) <= most
    assert "cut to fit" in reply["warnings"][0]


def test_an_offset_gives_the_rest_of_a_cut_list(shop):
    shop.write({"many.py": "from shop.tax import rate\n" + "rate(1)\n" * 30}).note("rate")
    whole = shop.impact("rate", limit=200)
    pages = [shop.impact("rate", offset=offset) for offset in (0, 20, 40)]
    assert [len(page["callers"]) for page in pages] == [20, 11, 0]
    assert [place for page in pages for place in page["callers"]] == whole["callers"]
    for name in ("definitions", "notes", "counts", "risk", "hedges"):
        assert pages[2][name] == whole[name]


def test_history_has_the_sessions_that_discussed_it(shop, load, tmp_path):
    load(
        cwd=shop.root, talk=["Why does checkout round down?"], mine=["checkout again"], idle=["Hi"]
    )
    load(cwd=repository(tmp_path / "foreign"), foreign=["checkout is slow"])
    (hit,) = shop.impact("checkout", session_id="mine")["history"]
    assert hit["sessionId"] == "talk" and "round down" in hit["snippet"]


def test_history_has_the_sessions_that_edited_its_file_in_any_worktree(shop, home, tmp_path):
    side, gone = tmp_path / "side", tmp_path / "gone"
    for tree in (side, gone):
        git(shop.root, "worktree", "add", "-q", "--detach", str(tree))
    edits = {
        "here": (shop.root, shop.root / "shop/tax.py"),
        "side": (side, side / "shop/tax.py"),
        "gone": (gone, gone / "shop/tax.py"),
        "mine": (shop.root, shop.root / "shop/tax.py"),
        "namesake": (shop.root, shop.root / "old/shop/tax.py"),
    }
    with Engine(home) as engine:
        host = FakeHost(engine)
        for name, (cwd, path) in edits.items():
            host.logs[name] = [Message(role="user", text="Tidy up", time=1_778_248_560_000)]
            host.fields[name] = {"cwd": str(cwd), "files": [str(path)]}
        engine.sync()
        shutil.rmtree(gone)
        caller = Caller(cwd=str(shop.root), now=datetime.now(), session="mine", author="person")
        history = engine.call("memo_impact", {"symbol": "rate"}, caller)["history"]
    assert sorted(hit["sessionId"] for hit in history) == ["gone", "here", "side"]
    assert {(hit["edited"], hit["snippet"]) for hit in history} == {("shop/tax.py", "Tidy up")}


def test_notes_about_the_symbol_come_before_those_about_its_file(shop):
    shop.write({"speed.py": "def rate():\n    pass\n"})
    own, file = shop.note("shop/tax.py::rate", "One"), shop.note("shop/tax.py", "Two")
    shop.note("speed.py:rate", "Three")
    shop.note("other", "Four")
    notes = shop.impact("rate", path="shop")["notes"]
    assert [note["id"] for note in notes] == [own["id"], file["id"]]


def test_a_note_goes_stale_with_its_symbol_alone(shop, capsys, monkeypatch):
    note = shop.note("rate")

    def reasons():
        lists = (
            shop.impact("rate")["notes"],
            shop.call("memo_search", query="law")["notes"],
            shop.call("memo_read", noteId=note["id"])["trail"],
        )
        return {(one.get("stale"), one.get("staleReason")) for (one,) in lists}

    rate, other = TAX.split("\n\n\n")
    shop.write({"shop/tax.py": f"{other.replace('1', '2')}\n\n{rate}\n"})
    assert reasons() == {(None, None)}
    shop.write({"shop/tax.py": TAX.replace("0.2", "0.25")})
    assert reasons() == {(True, "rate has changed in shop/tax.py")}
    shop.write({"shop/tax.py": other})
    assert reasons() == {(True, "rate is gone from shop/tax.py")}
    (shop.root / "shop/tax.py").unlink()
    monkeypatch.chdir(shop.root)
    assert main(["notes"]) == 0
    assert "stale: shop/tax.py is gone" in capsys.readouterr().out


def test_replacing_a_stale_note_ties_it_anew(shop):
    old = shop.note("shop/tax.py")
    shop.write({"shop/tax.py": TAX + "X = 1\n"})
    assert shop.call("memo_search", query="law")["notes"][0]["stale"]
    assert "stale" not in shop.note(None, replaces=old["id"])
    shop.write({"shop/tax.py": TAX})
    assert shop.call("memo_search", query="law")["notes"][0]["stale"]


def test_a_search_checks_a_note_without_opening_the_tree(shop, monkeypatch):
    shop.note("rate")
    shop.write({"shop/tax.py": TAX.replace("0.2", "0.25")})
    monkeypatch.delattr("memo_plugin.code.worktree.workspace.Workspaces.tree")
    assert shop.call("memo_search", query="law")["notes"][0]["stale"]
    # Nor does a broken index cost a note.
    saved = shop.call("memo_remember", text="Carts are small", about="Cart")
    assert saved["ok"] and "not tied" in saved["warnings"][0]


def test_a_symbol_is_read_redacted_and_in_pages(project):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    body = "".join(f"  step({n})\n" for n in range(100))
    source = f"/** Signs in. */\nfunction login() {{\n  use('{key}')\n{body}}}"
    project.write({"auth.js": f"const a = 1\n\n{source}\n"})
    reply, pages = {"next": {"symbol": "login", "maxChars": 200}}, []
    while "next" in reply:
        reply = project.call("memo_read", **reply["next"])
        pages.append(reply["code"])
    assert len(pages) > 1 and "".join(pages) == source.replace(key, "[redacted]")


def test_reading_an_unclear_symbol_says_what_to_pass(shop):
    shop.write({"speed.py": "def rate():\n    pass\n"})
    with pytest.raises(MemoError, match=r"rate in speed\.py"):
        shop.call("memo_read", symbol="rate")
    with pytest.raises(MemoError, match="Did you mean checkout"):
        shop.call("memo_read", symbol="chekout")


def test_code_is_searched_by_words(shop):
    reply = shop.call("memo_search", query="share the state takes", kind="code")
    assert (reply["code"][0]["path"], reply["code"][0]["symbol"]) == ("shop/tax.py", "rate")
    assert "sessions" not in reply
    with pytest.raises(MemoError, match="needs a `query`"):
        shop.call("memo_search", kind="code")


def test_the_commands(shop, load, capsys, monkeypatch):
    def run(*words):
        assert main(list(words)) == 0
        return capsys.readouterr().out

    monkeypatch.chdir(shop.root)
    load(cwd=shop.root, talk=["Is the rate right?"])
    shop.note("rate")
    tree = run("impact", "rate", "--depth", "2", "-n", "1")
    assert tree.startswith("rate  risk low\n├─ Definitions (1)\n")
    for row in (
        "├─ shop/cart.py:6  Cart.total",
        "1 not shown",
        "fixed by law",
        "Is the rate right?",
    ):
        assert row in tree
    assert json.loads(run("impact", "rate", "--json")) == shop.impact("rate")
    assert "Users (1)" in run("impact", "--path", "shop/tax.py")
    assert "    def total(self):" in run("read", "--symbol", "Cart.total")
    assert "shop/tax.py:1" in run("search", "--kind", "code", "state", "share")
    shop.write({"shop/tax.py": TAX.replace("0.2", "0.25")})
    assert "rate  changed, function" in run("impact", "--diff", "HEAD")


@pytest.mark.parametrize("command", [["purge"], ["forget", "--project", ".", "--erase"]])
def test_erasing_discards_the_code_index(shop, home, monkeypatch, command):
    shop.note("rate")
    shop.memo.close()

    def stored():
        return any(b"shop/cart.py" in one.read_bytes() for one in home.rglob("*") if one.is_file())

    assert stored()
    monkeypatch.chdir(shop.root)
    assert main([*command, "--yes"]) == 0
    assert not stored()
