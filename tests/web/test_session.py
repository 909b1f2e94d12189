"""The conversation view, in a real browser."""

import sqlite3
from urllib.parse import urlencode

from playwright.sync_api import expect

from bench.transcripts import ClaudeCode
from tests import working
from tests.web.browsing import press

TYPED = "Fix __init__.py\n  rm build/*.o src/*.o in C:\\Users\\me\\.config\n\n[ERROR]: refused"


def test_text_is_shown_as_typed_and_the_place_is_kept(load, serve, visit):
    filler = "Nothing to see in this paragraph.\n\n" * 200
    long = f"A walnut comes first.\n\n{filler}The **second** walnut is `ripe`.\n\n{filler}"
    load(talk=[TYPED, "It is **done**.", *(f"line {n}" for n in range(2, 201)), long, "Thanks"])
    page = visit(serve("ui").address, "#/session?id=talk")
    prompt, reply = page.locator(".message").first, page.locator(".message").nth(1)
    assert prompt.locator(".prose").inner_text() == TYPED
    expect(page.locator("h1")).to_contain_text("__init__.py")
    expect(reply.locator(".prose")).to_have_text("It is done.")
    press(reply, "Raw")
    page.reload()
    expect(reply.locator(".prose")).to_have_text("It is **done**.")

    hit = urlencode({"id": "talk", "seq": 201, "q": "walnut", "at": "…The second walnut is ri"})
    page.evaluate("hit => location.hash = '#/session?' + hit", hit)
    expect(page.get_by_text("walnut is ripe")).to_be_in_viewport()
    for loaded in (48, 88, 128):
        press(page, "Earlier messages")
        expect(page.locator(".message")).to_have_count(loaded)
    page.keyboard.press("k")
    expect(page.locator(".message:focus")).to_contain_text("line 113")
    top = page.evaluate("scrollY")

    def away_and_back():
        page.get_by_role("link", name="Notes").dispatch_event("click")
        expect(page.get_by_text("No notes yet")).to_be_visible()
        page.go_back()

    for leave in (page.reload, away_and_back):
        leave()
        expect(page.locator(".message")).to_have_count(128)
        expect(page.get_by_text("line 113")).to_be_in_viewport()
        assert page.evaluate("scrollY") == top


MARKED = "[...CSS.highlights.get('passage')].join()"


def test_a_hit_opens_a_long_message_with_its_whole_passage_marked(load, serve, visit):
    filler = "## Other matters\n\n" + "Nothing to see in this paragraph.\n\n" * 250
    said = (
        "1. We chose the **walnut** for the crust, as [the book](https://a.example/nuts) says.\n\n"
        "- It keeps for a year in a cool cellar, which no other nut does.\n"
        "- It is `cheap` in the autumn"
    )
    load(talk=[*(f"line {n}" for n in range(21)), f"{filler}## Choice\n\n{said}\n\n{filler}"])
    page = visit(serve("ui").address, "#/search?q=walnut+crust")
    page.locator(".hit h3 a").click()
    expect(page.locator(".message li", has_text="in the autumn")).to_be_in_viewport()
    marked = page.evaluate(MARKED)
    assert marked.startswith("Choice")
    assert "in the autumn" in marked
    assert len(marked) < 500
    press(page, "Earlier messages")
    expect(page.locator(".message")).to_have_count(22)
    assert page.evaluate(MARKED) == marked


def test_a_session_shows_its_work(shop, memo, serve, visit):
    commit = working.mend(shop)
    memo.sync()
    page = visit(serve("ui").address, "#/session?id=mend")
    digest = page.locator(".digest")
    for said in ("French readers", "The tests pass", "main", commit[:7], "claude --resume mend"):
        expect(digest).to_contain_text(said)
    expect(digest).not_to_contain_text("Open failures")
    expect(page.locator(".message.commit")).to_contain_text(working.REASON)
    failed = page.locator(".message", has=page.locator(".failure"))
    for said in ("exit 1", working.ERROR, "pip install vat-tables"):
        expect(failed).to_contain_text(said)
    assert "#/file?" in page.locator(".edit a", has_text="tax.py").get_attribute("href")
    failed.get_by_role("link", name="Passed later").click()
    expect(page.locator(".message[aria-current] .prose")).to_have_text("pytest tests -q")
    expect(page.locator(".message[aria-current] .badge")).to_have_text("passed")


def test_a_session_of_another_project_says_whether_it_landed_there(
    tmp_path, monkeypatch, shop, memo, serve, visit
):
    commit = working.mend(shop)
    memo.sync()
    monkeypatch.chdir(working.shop(tmp_path / "other"))
    page = visit(serve("ui").address, "#/session?id=mend")
    landed = page.locator(".digest .landed")
    expect(landed).to_have_text(f"landed in {commit[:7]}")
    assert landed.get_attribute("href").endswith(urlencode({"project": shop}))


def test_a_growing_log_is_offered_and_its_work_folds(memo, serve, visit):
    log = ClaudeCode("live", "/shop")
    for n in range(12):
        log.turn(f"question {n}", f"answer {n}")
    kept = log.rows[-1]["uuid"]
    log.user("a wrong turn")
    memo.sync()
    page = visit(serve("ui").address, "#/session?id=live&seq=12")
    expect(page.locator(".message[aria-current]")).to_be_focused()
    top = page.evaluate("scrollY")

    log.user("build it instead", parentUuid=kept)
    for n in range(5):
        log.shell(f"make part{n}")
    log.call("Bash", {"command": "make all"}, "Exit code 2\nerror: no rule", error=True)
    page.evaluate("dispatchEvent(new Event('sync'))")
    expect(page.get_by_role("button", name="7 new messages")).to_be_in_viewport()
    expect(page.locator(".message")).to_have_count(19)
    expect(page.locator(".message[aria-current]")).to_be_focused()
    assert page.evaluate("scrollY") == top
    press(page, "7 new messages")
    expect(page.locator(".message:focus")).to_contain_text("build it instead")
    expect(page.locator(".message.rewound")).to_contain_text("a wrong turn")
    expect(page.locator(".digest")).to_contain_text("error: no rule")
    expect(page.locator(".work summary")).to_have_text("6 commands1 failed")
    expect(page.get_by_text("part3")).to_be_hidden()
    page.keyboard.press("j")
    page.keyboard.press("Enter")
    page.wait_for_url("**open=*")
    page.reload()
    expect(page.get_by_text("part3")).to_be_visible()


def test_a_colleagues_prompts_bear_their_name(load, memo, home, serve, visit):
    load(theirs=["Why is the queue slow?", "It polls."])
    with sqlite3.connect(home / "archive.db") as archive:
        archive.execute("UPDATE sessions SET member = 'colleague'")
    archive.close()
    page = visit(serve("ui").address, "#/session?id=theirs")
    expect(page.locator(".message .meta b")).to_have_text(["colleague", "Agent"])
