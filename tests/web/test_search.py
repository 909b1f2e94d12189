"""The search view, the tally and the documents, in a real Chromium."""

import re

from playwright.sync_api import expect

from tests import working
from tests.web.browsing import press


def pressed(where, name):
    return where.get_by_role("button", name=name, pressed=True)


def test_back_and_reload_return_to_the_same_hit(load, serve, visit):
    load(**{f"s{n}": [f"walnut number {n} in __init__.py"] for n in range(40)})
    page = visit(serve("ui").address, "#/search?q=walnut")
    hits = page.locator(".hit")
    press(page, "Show more")
    expect(hits.nth(10).locator("h3 a")).to_be_focused()
    hit = hits.nth(24)
    expect(hit.locator(".evidence")).to_contain_text("in __init__.py")
    hit.get_by_text("Why this hit").click()
    expect(page).to_have_url(re.compile("open="))
    hit.locator(".passage").click()
    expect(page.locator(".message")).to_be_visible()
    assert "at=walnut+number" in page.url
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(hits).to_have_count(30)
        expect(hit.locator(".signals")).to_be_in_viewport()


def test_a_search_counts_once_and_keeps_its_right_session(load, serve, visit, cli):
    load(a=["walnut cake"], b=["walnut tart, with cream"])
    cli("feedback", "--on")
    page = visit(serve("ui").address, "#/search?q=walnut&host=import&since=2026-01-01&limit=30")
    tart = page.locator(".hit", has_text="tart")
    expect(tart).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator(".results[aria-busy]")).to_have_count(0)
    press(tart, "Right session")
    expect(pressed(page, "Partial")).to_be_visible()
    press(page, "Wrong")
    expect(pressed(page, "Wrong")).to_be_visible()
    page.reload()
    expect(pressed(page, "Wrong")).to_be_visible()
    expect(pressed(tart, "Right session")).to_be_visible()
    press(page, "Missed")
    expect(pressed(page, "Missed")).to_be_visible()
    [record] = cli("feedback", "--json").json()["searches"]
    assert (record["verdict"], record["right"]) == ("missed", "b")
    assert record["filters"] == {"scope": "all", "host": "import", "since": "2026-01-01"}
    press(tart, "Right session")
    expect(pressed(page, "Right session")).to_have_count(0)

    cli("pause")
    page.get_by_role("searchbox").fill("cake")
    page.keyboard.press("Enter")
    expect(page.get_by_text("this search is not recorded")).to_be_visible()
    page.get_by_role("link", name="Tally").click()
    expect(page.locator("main")).to_contain_text("Memo is paused, so no search is recorded")
    expect(page.locator(".asked")).to_have_count(1)
    expect(page.locator(".filter")).to_have_text(["all projects", "from 2026-01-01", "host import"])


def test_hits_show_the_work_and_each_kind_has_its_list(
    tmp_path, monkeypatch, load, cli, serve, visit
):
    root = working.shop(tmp_path / "shop")
    working.mend(root)
    working.git(root, "checkout", "-qb", "export")
    working.Working("csv", root, 5).turn("Export the orders", "The orders now go to a CSV file.")
    (root / "tax.py").write_text("def rate(country):\n    return 20\n")
    load(cwd="/blog", post=["walnut"])
    monkeypatch.chdir(root)
    cli("sync")
    page = visit(serve("ui").address)
    box, hits = page.get_by_role("searchbox"), page.locator(".hit")
    expect(hits.locator(".on-branch")).to_have_text(["export", "main"])
    expect(hits.first.locator(".ending")).to_contain_text("go to a CSV file")
    page.get_by_label("Branch").select_option("main")
    expect(hits.locator(".on-branch")).to_have_text(["main"])
    box.fill(working.ERROR)
    expect(hits.first).to_contain_text(re.compile("exit 1.*KeyError.*pip install vat-tables", re.S))
    expect(hits.first.locator(".landed")).to_contain_text("landed in")
    box.fill("pytest")
    press(page, "Commands")
    expect(page.locator(".command-hit")).to_contain_text(["1 of 2 passed"])
    box.fill("rate")
    press(page, "Code")
    page.reload()
    expect(hits.first.locator("h3 a")).to_have_attribute("href", re.compile("path=tax.py&line=1"))
    expect(page.get_by_label("Branch")).to_be_hidden()
    box.fill("walnut")
    press(page, "History")
    expect(page.get_by_text("Other projects have 1 matching session")).to_be_visible()
    page.get_by_role("link", name="Search all projects").click()
    expect(hits.locator("h3")).to_have_text(["walnut"])


def test_a_document_is_found_read_forgotten_and_brought_back(tmp_path, cli, remember, serve, visit):
    guide = tmp_path / "guide.md"
    steps = [f"## Step {n}\n\n*Stir* {'walnut' if n == 18 else 'flour'} in." for n in range(1, 26)]
    guide.write_text("\n\n".join(steps))
    cli("add", guide, "--title", "Baking", "--expires", "30d")
    remember("rm build/*.o src/*.o")
    page = visit(serve("ui").address)
    box = page.get_by_role("searchbox")
    expect(page.get_by_text("Type to search your notes and documents")).to_be_visible()
    expect(page.get_by_label("Host").locator("option")).to_have_text(["All hosts"])
    expect(page.get_by_label("Branch").locator("option")).to_have_text(["All branches"])
    box.fill("zebra")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    box.fill("build")
    expect(page.locator(".note")).to_contain_text("rm build/*.o src/*.o")
    box.fill("walnut")
    press(page, "Documents")
    expect(page.locator(".hit")).to_contain_text(["Step 18"])
    page.locator(".hit h3 a").click()
    current = page.locator(".document-part[aria-current]")
    expect(current.locator("mark")).to_be_in_viewport()
    page.get_by_role("link", name="Later parts").first.click()
    expect(current).to_contain_text("Step 21")
    page.get_by_label("Go to").select_option(label="Step 3")
    expect(current).to_contain_text("Step 3")
    expect(current.locator("em")).to_have_text("Stir")
    page.get_by_role("link", name="Show raw").click()
    expect(current).to_contain_text("*Stir* flour")
    press(page, "Forget")
    expect(page.get_by_text("This document is forgotten")).to_be_visible()
    press(page, "Undo")
    expect(current).to_contain_text("Step 3")
    page.get_by_role("link", name="Documents").click()
    expect(page.locator(".document")).to_contain_text(re.compile("25 parts.*characters.*expires"))
    for button, found in [("Forget", 0), ("Bring back", 1)]:
        press(page.locator(".document"), button)
        expect(page.locator(".label")).to_contain_text("Searchable" if found else "Forgotten")
        reply = cli("search", "walnut", "--kind", "documents", "--json").json()
        assert len(reply["documents"]) == found


def test_commits_and_docs_are_shown_beside_sessions(tmp_path, monkeypatch, cli, serve, visit):
    root = working.shop(tmp_path / "shop")
    working.mend(root)
    (root / "guide.md").write_text("# Refunds\n\nA refund is paid by voucher.\n")
    working.git(root, "add", ".")
    working.git(root, "commit", "-m", "Pay by voucher\n\nThe bank charges for each <b>refund</b>.")
    monkeypatch.chdir(root)
    cli("sync")
    page = visit(serve("ui").address, "#/search?q=refund+voucher")
    commit = page.locator(".commit-hit")
    expect(commit).to_contain_text("charges for each <b>refund</b>")
    assert commit.locator("h3 a").get_attribute("href").startswith("#/commit?id=")
    section = page.locator(".hit", has_text="guide.md:1")
    expect(section).to_contain_text("paid by voucher")
    section.locator("h3 a").click()
    expect(page).to_have_url(re.compile(r"#/file\?path=guide.md&line=1"))


def test_a_hit_says_what_is_gone_and_a_commit_leads_to_its_session(
    monkeypatch, shop, memo, serve, visit
):
    log = working.Working("rates", shop).turn("Lower the rate", "I will.")
    log.change("tax.py", "    return 0", working.LINE)
    log.assistant("It calls `lookup_reduced_rate` for paperbacks.").commit("Use the reduced rate")
    working.git(
        shop, "commit", "--amend", "-m", f"Use the reduced rate\n\n{working.REASON}", at=log.time
    )
    (shop / "tax.py").write_text("def rate(country):\n    return 20\n")
    working.git(shop, "commit", "-am", "Go back to one rate")
    memo.sync()
    monkeypatch.chdir(shop)
    page = visit(serve("ui").address, "#/search?q=paperbacks")
    expect(page.locator(".hit .landed")).to_contain_text("removed in")
    expect(page.locator(".drift")).to_have_text("No longer in the code: lookup_reduced_rate")
    page.get_by_role("searchbox").fill("books taxed in France")
    page.get_by_role("link", name="The session that made it").click()
    expect(page.locator("h1")).to_have_text("Lower the rate")


def test_passages_are_whole_and_read_in_the_order_said(load, serve, visit):
    parts = [
        f"## {part}\n\n"
        + f"The walnut {part} needs a {need} and plenty of time. " * 5
        + "\n\n- Done"
        for part, need in [
            ("crust", "cellar"),
            ("filling", "ladle"),
            ("glaze", "brush"),
            ("topping", "grater"),
            ("serving", "honey spoon"),
        ]
    ]
    load(talk=["How is the walnut cake made?", "\n\n".join(parts)])
    page = visit(
        serve("ui").address, "#/search?q=walnut+needs+honey+spoon+brush+cellar+ladle+grater"
    )
    page.get_by_text("more passage").click()
    expect(page.locator(".hit .who")).to_have_text(["You", "Agent"])
    answer = page.locator(".quoted").last
    assert answer.locator(".title:visible").all_inner_texts() == [part.split()[1] for part in parts]
    expect(answer.locator(".item")).to_have_text(["Done"] * 5)
    expect(answer.locator(".best")).to_have_count(1)
    page.get_by_text("more passage").click()
    expect(page.locator(".passage:visible")).to_have_count(4)
    page.get_by_role("searchbox").fill("walnut")
    page.get_by_label("Speaker").select_option("user")
    expect(page.locator(".hit .who")).to_have_text(["You"])
    page.reload()
    expect(page.locator(".hit .who")).to_have_text(["You"])


def test_a_reversed_passage_leads_to_what_holds_now(load, serve, visit):
    load(old=["The job queue uses Redis."])
    load(time=1_781_000_000_000, new=["Change the job queue from Redis to Postgres"])
    page = visit(serve("ui").address, "#/search?q=job+queue")
    expect(page.locator(".reversed")).to_have_text("The job queue uses Redis.")
    page.get_by_role("link", name="See what holds now").click()
    expect(page.locator(".message[aria-current]")).to_contain_text("to Postgres")


def test_every_hit_is_reached_by_pages(load, serve, visit):
    load(**{f"s{n}": [f"walnut number {n}"] for n in range(57)})
    page = visit(serve("ui").address, "#/search?q=walnut&limit=30")
    titles = page.locator(".hit h3")
    press(page, "Show more")
    expect(titles).to_have_count(50)
    first = titles.all_inner_texts()
    page.get_by_role("link", name="Next page").click()
    expect(titles).to_have_count(7)
    assert len({*first, *titles.all_inner_texts()}) == 57
    expect(page.get_by_role("navigation", name="Pages")).to_have_text("Previous page51 to 57")
    page.get_by_role("searchbox").fill("number")
    expect(titles).to_have_count(10)
