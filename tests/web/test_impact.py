"""The impact view, in a browser."""

import json

from playwright.sync_api import expect

from tests.web.browsing import press
from tests.working import LINE, Working, git, mend


def test_a_diff_shows_its_files_even_when_no_symbol_changed(browse, memo, shop):
    (shop / "pyproject.toml").write_text("[project]\n")
    (shop / "old.py").write_text("def legacy():\n    return 1\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "More")
    memo.call("memo_remember", {"text": "Pin everything", "about": ["pyproject.toml"]}, cwd=shop)
    (shop / "pyproject.toml").write_text("[project]\nname = 'shop'\n")
    (shop / "tax.py").write_text("import os\n" + (shop / "tax.py").read_text())
    page = browse("#/impact?diff=HEAD")
    expect(page.locator("[data-list=summary] li")).to_have_count(2)
    expect(page.locator("section.card .badge")).to_have_text("risk unknown")
    expect(page.locator(".hedges")).to_contain_text("outside any symbol")
    expect(page.locator(".hedges")).to_contain_text("Ask about each by its path")
    expect(page.locator("aside .note")).to_contain_text("Pin everything")

    git(shop, "rm", "-q", "old.py")
    git(shop, "commit", "-qam", "Drop the legacy")
    page.get_by_label("Revision or range").fill("HEAD~1..HEAD")
    press(page, "Show impact")
    expect(page.get_by_role("heading", name="Changes in HEAD~1..HEAD")).to_be_visible()
    expect(page.locator(".places .gone")).to_have_text(["old.py", "legacy"])
    expect(page.locator("[data-list=definitions] a")).to_have_count(0)

    page.get_by_label("Symbol").fill("tax.py::rate")
    press(page, "Show impact")
    expect(page.locator(".graph .subject .name")).to_have_text("rate")


def test_every_caller_can_be_reached_and_stays_after_a_reload(browse, shop):
    calls = "".join(f"def use_{n}():\n    rate({n})\n" for n in range(163))
    (shop / "users.py").write_text(f"from tax import rate\n{calls}")
    (shop / "test_tax.py").write_text(
        "import tax\ndef test_sure():\n    tax.rate(1)\ndef test_maybe(x):\n    x.rate(1)\n"
    )
    page = browse("#/impact?symbol=rate")
    expect(page.locator("section.card .meta")).to_contain_text("1 sure test1 possible test")
    for left in (155, 105, 55, 5):
        press(page, f"{left} more")
    page.locator("[data-list=callers] summary").click()
    press(page, "And 64 more")
    for _ in range(2):
        expect(page.locator("[data-list=callers] li:visible")).to_have_count(164)
        expect(page.locator(".graph .node.caller")).to_have_count(163)
        page.reload()


def test_implementations_and_a_notebook_s_cells_are_shown(browse, shop):
    (shop / "kinds.py").write_text("class Tax:\n    pass\nclass Vat(Tax):\n    pass\n")
    cells = [{"cell_type": "code", "source": [code]} for code in ("from kinds import Tax", "Tax()")]
    (shop / "try.ipynb").write_text(json.dumps({"cells": cells, "nbformat": 4}, indent=1))
    page = browse("#/impact?symbol=Tax&lists=implementations:1,callers:2")
    expect(page.locator("[data-list=implementations] li")).to_contain_text(["Vat"])
    page.get_by_role("link", name="try.ipynb, cell 2", exact=True).click()
    expect(page.locator(".line[aria-current]")).to_contain_text("Tax()")


def test_a_line_leads_to_the_message_that_wrote_it(browse, shop):
    mend(shop)
    (shop / ".env").write_text("A=1\n")
    page = browse("#/impact")
    page.get_by_label("File or folder").fill(".env")
    press(page, "Open file")
    expect(page.get_by_role("alert")).to_contain_text("file of secrets")
    page.get_by_label("File", exact=True).fill("tax.py:2")
    press(page, "Open file")
    expect(page.locator(".origin")).to_contain_text(["Start", "wrote it"])
    expect(page.locator(".line[aria-current]")).to_have_text(LINE)
    expect(page.locator(".line[aria-current] .code-keyword")).to_have_text("return")
    expect(page.locator(".why")).to_contain_text("French readers are overcharged")
    page.get_by_label("Why line 1").click()
    expect(page.locator(".why")).to_contain_text("No remembered session wrote this line")
    page.locator(".origin a.named").click()
    expect(page.locator(".message[aria-current]")).to_contain_text("Now let me update the file")


def test_a_hash_means_that_commit_and_its_links_lead_to_today_s_lines(browse, shop):
    name = mend(shop)
    (shop / "tax.py").write_text("def later():\n    pass\n" + (shop / "tax.py").read_text())
    git(shop, "commit", "-qam", "Later")
    page = browse(f"#/impact?diff={name[:8]}&lists=definitions:1")
    expect(page.locator(".made h2")).to_have_text("Use the reduced rate for books")
    expect(page.locator(".made")).to_contain_text("Made in")
    expect(page.locator("[data-list=definitions] a")).to_have_text(["rate", "tax.py:3"])
    page.get_by_role("link", name="Everything since it").click()
    expect(page.get_by_role("heading", name=f"Changes in {name[:7]}..HEAD")).to_be_visible()


def test_another_symbol_is_not_sought_in_the_last_one_s_file(browse, shop):
    (shop / "cart.py").write_text("from tax import rate\ndef total():\n    rate(1)\n")
    page = browse("#/impact?symbol=rate")
    page.locator(".graph .node.caller").click()
    expect(page.get_by_label("File or folder")).to_have_value("cart.py")
    page.get_by_label("Symbol").fill("rate")
    press(page, "Show impact")
    expect(page.locator(".graph .subject .name")).to_have_text("rate")
    page.get_by_label("File or folder").fill("cart.py")
    page.get_by_label("Symbol").fill("missing")
    press(page, "Show impact")
    expect(page.get_by_role("heading", name="Nothing in cart.py is named missing")).to_be_visible()


def test_folds_and_the_scroll_last_and_every_session_can_be_reached(browse, shop):
    for n in range(28):
        log = Working(f"s{n}", shop, 40 - n).turn(f"Add the rate of country {n}", "Adding.")
        log.change(
            "tax.py", "def rate", f"RATE_OF_COUNTRY_{n} = lookup_in_the_table({n})\ndef rate"
        )
    page = browse("#/impact?path=tax.py")
    hits = page.locator("aside .hit:visible")
    page.get_by_text("19 more sessions").click()
    press(page, "3 more sessions edited it")
    expect(hits).to_have_count(28)
    hits.last.scroll_into_view_if_needed()
    top = page.evaluate("scrollY")
    assert top > 1000
    hits.last.locator("h3 a").click()
    expect(page.locator(".message").first).to_be_visible()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(hits.last.locator("h3 a")).to_be_focused()
        expect(hits).to_have_count(28)
        assert page.evaluate("scrollY") == top


def test_code_comes_before_tests_and_the_search_for_tests_can_go_deeper(browse, shop):
    (shop / "a_test.py").write_text("from tax import rate\ndef test_it():\n    rate(1)\n")
    steps = "".join(f"def step_{n + 1}():\n    step_{n}()\n" for n in range(230))
    (shop / "steps.py").write_text(f"import tax\ndef step_0():\n    tax.rate(1)\n{steps}")
    (shop / "vague.py").write_text("def guess(x):\n    x.rate(1)\n")
    (shop / "b_test.py").write_text("import steps\ndef test_far():\n    steps.step_230()\n")
    page = browse("#/impact?symbol=rate&tree=0:10")
    expect(page.locator(".graph a.node .name")).to_have_text(["step_0", "guess", "test_it"])
    expect(page.locator(".hedges")).to_contain_text("a larger depth")
    page.get_by_label("Depth").select_option("2")
    expect(page.locator("section.card .meta")).to_contain_text("2 sure tests")
    expect(page.locator(".graph a.node .name")).to_have_text(["step_0", "guess", "test_it"])


def test_a_file_s_user_leads_to_the_symbol_that_it_is_named_for(browse, shop):
    (shop / "cart.py").write_text("from tax import rate\ndef total():\n    rate(1)\n")
    page = browse("#/impact?path=tax.py")
    page.locator(".graph .node.caller", has_text="total").click()
    expect(page.locator(".graph .subject .name")).to_have_text("total")
