"""The frame, the overview and the projects, in a real Chromium."""

import re

import pytest
from playwright.sync_api import expect

from bench.transcripts import ClaudeCode
from memo_plugin import MemoError
from memo_plugin.cli import main
from memo_plugin.web.backend import WORDING
from tests.web.browsing import press


def test_the_place_outlasts_reload_and_back(load, serve, visit):
    load(**{f"s{n}": [f"walnut number {n}"] for n in range(30)})
    page = visit(serve("ui").address, "#/search?q=walnut&limit=30")
    hit = page.locator(".hit").nth(24)
    hit.locator("[data-step]").first.click()
    expect(page.locator(".message")).to_have_count(1)
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(hit).to_be_in_viewport()
        expect(hit.locator(":focus")).to_have_count(1)
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("j")
    expect(page.locator(".hit :focus")).to_be_in_viewport()
    expect(page.locator(".hit").first).not_to_be_in_viewport()


def test_a_bookmark_keeps_its_project_after_a_restart(load, serve, visit, tmp_path, monkeypatch):
    work, fork = tmp_path / "work/src/shop", tmp_path / "forks/src/shop"
    for name, folder in {"work": work, "fork": fork, "1": "/runs/1", "2": "/runs/2"}.items():
        load(cwd=folder, **{name: [f"walnut of {name}"]})
    addresses = []
    for folder in (work, fork):
        folder.mkdir(parents=True)
        monkeypatch.chdir(folder)
        addresses.append(serve("ui").address)
    page = visit(addresses[0], "#/search?q=walnut")
    expect(page.locator(".hit h3")).to_have_text(["walnut of work"])
    expect(page.locator("#project option")).to_have_text(
        ["All projects", "runs/1", "runs/2", "shop (forks)", "shop (work)"]
    )
    bookmark, origin = "#" + page.url.split("#")[1], addresses[1].split("?")[0]

    page = visit(origin, bookmark)
    refused = page.reload()
    assert refused.status == 403 and addresses[1].split("token=")[1] not in refused.text()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 246, 243)")
    for address in (addresses[1], f"{origin}?token=of-an-earlier-start"):
        page.goto(address + bookmark)
        expect(page.locator(".hit h3")).to_have_text(["walnut of work"])


def test_the_overview_follows_a_log_the_notes_and_a_pause(serve, visit, remember, home, tmp_path):
    log = ClaudeCode("one", tmp_path).user("walnut")
    remember("The queue is Redis", scope="global")
    page = visit(serve("ui").address, "#/overview")
    figures = page.locator(".figures b")
    expect(figures).to_have_text(["1", "1", "1", "0", re.compile("B")])
    expect(page.locator(".served")).to_contain_text("memo_remember")
    log.assistant("almond").user("pecan")
    press(page, "Sync now")
    expect(figures.nth(1)).to_have_text("3")

    with (home / "notes.jsonl").open("a") as notes:
        notes.write("{broken\n")
    press(page, "Sync now")
    expect(page.locator(".findings li", has_text="fault")).to_contain_text("notes.jsonl")

    assert main(["pause"]) == 0
    press(page, "Sync now")
    expect(page.get_by_text("Paused. What is said")).to_be_visible()
    expect(page.get_by_text("Up to date")).to_have_count(0)
    page.get_by_role("link", name="Search").click()
    expect(page.locator("#banner")).to_contain_text("Memo is paused")
    assert main(["resume"]) == 0
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#banner")).to_be_empty()


def test_forgetting_is_undone_after_back(load, serve, visit):
    load(a=["walnut"])
    page = visit(serve("ui").address, "#/session?id=a")
    for undo in ("Undo", "Bring it back"):
        press(page, "Forget session")
        expect(page.get_by_role("searchbox")).to_be_visible()
        page.go_back()
        expect(page.get_by_text("This session is forgotten")).to_be_visible()
        press(page, undo)
        expect(page.locator(".message")).to_contain_text("walnut")
    page.evaluate("location.hash = '#/session?id=nope'")
    expect(page.get_by_role("alert")).to_contain_text(
        "No session 'nope' is remembered. It may have been forgotten or erased."
    )


def test_a_relink_is_shown_confirmed_and_made(serve, visit, memo, found, tmp_path, monkeypatch):
    (new := tmp_path.resolve() / "moved").mkdir()
    log = ClaudeCode("ours", "/old/a").turn("the walnut queue")
    for name in ("cart.py", "tax.py", "pay.py"):
        (new / name).touch()
        log.edit(f"/old/a/{name}")
    memo.sync()
    monkeypatch.chdir(new)
    page = visit(serve("ui").address, "#/projects?project=/old/a")
    page.set_viewport_size({"width": 390, "height": 700})
    expect(page.locator(".relink")).to_contain_text("3 of the 3 files")
    for tab in page.locator("nav a").all():
        expect(tab).to_be_in_viewport(ratio=1)
    for button in ("Relink…", "Cancel", "Relink…"):
        press(page, button)
    assert found("walnut", cwd=new) == []
    press(page, "Relink")
    expect(page.locator(".project h3")).to_have_text(["moved"])
    expect(page.locator("#project")).to_have_value(str(new))
    expect(page.locator(".relink")).to_have_count(0)
    assert found("walnut", cwd=new) == ["ours"]


def test_the_tools_errors_are_said_in_the_pages_words(memo, shop):
    for tool, arguments in [
        ("search", {"query": "a", "since": "soon"}),
        ("search", {"query": "a", "since": "2026-02-01", "until": "2026-01-01"}),
        ("search", {"query": "a", "host": "nope"}),
        ("search", {"query": "a" * 100_001}),
        ("search", {"kind": "code"}),
        ("read", {"sessionId": "nope"}),
        ("read", {"noteId": "nope"}),
        ("read", {"documentId": "nope"}),
        ("remember", {"text": " "}),
        ("remember", {"text": "a", "replaces": "nope"}),
        ("remember", {"text": "a", "expires": "soon"}),
        ("impact", {}),
        ("impact", {"path": "nope.py"}),
        ("impact", {"diff": "nope"}),
        ("impact", {"symbol": "a", "diff": "HEAD"}),
    ]:
        with pytest.raises(MemoError) as raised:
            memo.call(f"memo_{tool}", arguments, cwd=shop)
        said = raised.value.worded(WORDING)
        assert said[0].isupper() and not re.search(r"memo_|[a-z]Id\b|`\w+`|Pass ", said), said


def test_the_pages_words_leave_what_a_person_typed(memo):
    with pytest.raises(MemoError) as raised:
        memo.call("memo_read", {"sessionId": "memo_search: `path`"})
    assert "'memo_search: `path`'" in raised.value.worded(WORDING)


def test_a_search_points_to_the_menu_for_other_projects(load, serve, visit):
    load(cwd="/shop", a=["almond"])
    load(cwd="/blog", b=["walnut"])
    page = visit(serve("ui").address, "#/search?q=walnut&project=/shop")
    expect(page.locator("main")).to_contain_text(re.compile("all projects", re.IGNORECASE))
    expect(page.locator("main")).not_to_contain_text("--all")


def test_health_follows_a_running_sync(serve, visit, tmp_path):
    ClaudeCode("one", tmp_path).user("walnut")
    page = visit(serve("ui").address, "#/tally")
    expect(page.locator("h1")).to_be_visible()
    sync = {"running": True, "done": 1, "total": 4, "problems": []}
    unread = {"level": "notice", "subject": "logs", "text": "3 of 4 have something new."}
    findings = [unread | {"mend": "Run `memo sync`, or just search."}]
    page.route("**/api/state", lambda to: to.fulfill(json=to.fetch().json() | {"sync": sync}))
    page.route("**/api/doctor", lambda to: to.fulfill(json={"findings": findings}))
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.locator("#syncing")).to_have_text("Reading sessions 25%")
    page.get_by_role("link", name="Overview").click()
    health = page.locator("section", has=page.get_by_role("heading", name="Health"))
    for sync["done"], said in {1: "25%", 3: "75%"}.items():
        expect(health).to_contain_text(said)
        expect(health).not_to_contain_text("3 of 4")
    findings.clear()
    sync["running"] = False
    expect(health).to_contain_text("Nothing needs mending")


def test_a_stopped_server_is_not_up_to_date(serve, visit):
    server = serve("ui")
    page = visit(server.address, "#/overview")
    expect(page.locator("main")).to_contain_text("Up to date")
    server.terminate()
    expect(page.locator("#banner")).to_contain_text("Memo is not running")
    for _ in range(2):
        expect(page.locator("main")).to_contain_text("Not connected")
        expect(page.locator("main")).not_to_contain_text(re.compile("Up to date|passed|Looking"))
        press(page, "Sync now")


def test_a_view_that_failed_returns_with_the_server(load, serve, visit):
    load(cwd="/shop", a=["walnut"])
    page = visit(serve("ui").address, "#/tally")
    for tab, part in {"Projects": ".project", "Timeline": ".lane", "Overview": ".plot"}.items():
        expect(page.locator("h1")).to_be_visible()
        page.route("**/api/*", lambda to: to.abort())
        page.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator("#syncing")).to_have_text("Not connected")
        page.unroute("**/api/*")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator(part)).to_be_visible()
        expect(page.locator("#banner")).to_be_empty()
