"""The page, in a real Chromium."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from bench.transcripts import ClaudeCode
from memo_plugin.cli import main
from tests.web.browsing import press


def test_a_search_leads_to_its_message_and_can_be_bookmarked(demo):
    page = demo()
    page.get_by_role("searchbox").press_sequentially("pick postgres")
    hit = page.locator(".hit", has_text="Choose the ledger's database")
    evidence = hit.locator(".passage", has_text="Serializable")
    expect(evidence.locator("mark")).to_have_text(["pick", "Postgres"])
    hit.get_by_text("Why this hit").click()
    shares = [int(share.rstrip("%")) for share in hit.locator(".share").all_inner_texts()]
    assert sum(shares) == pytest.approx(100, abs=4)
    evidence.click()
    expect(page.locator(".message[aria-current]")).to_contain_text("Then pick Postgres")
    assert "token" not in page.url
    page.reload()
    expect(page.locator(".message[aria-current]")).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("pick postgres")


def test_filters_narrow_a_search(load, serve, visit):
    load(cwd="/shop", may=[{"text": "walnut in May", "source": "codex"}])
    load(cwd="/blog", time=1_781_000_000_000, june=[{"text": "walnut in June", "source": "dsh"}])
    page = visit(serve("ui").address, "#/search?q=walnut")
    titles = page.locator(".hit h3")
    expect(titles).to_have_count(2)
    page.get_by_label("Host").select_option("codex")
    expect(titles).to_have_text(["walnut in May"])
    page.get_by_label("From").fill("2026-06-01")
    expect(page.get_by_text("Nothing found here")).to_be_visible()
    page.get_by_label("Host").select_option("")
    expect(titles).to_have_text(["walnut in June"])
    page.get_by_label("From").fill("")
    expect(titles).to_have_count(2)
    page.get_by_label("Project").select_option(label="shop")
    expect(titles).to_have_text(["walnut in May"])


def test_the_keyboard_is_enough_in_a_long_session(load, serve, visit):
    load(long=[f"line {n}" if n != 70 else "```py\ndef walnut(): pass\n```" for n in range(150)])
    page = visit(serve("ui").address, "#/overview")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.keyboard.type("walnut")
    expect(page.locator(".hit mark")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".message:focus pre .code-keyword").first).to_have_text("def")
    page.keyboard.press("j")
    expect(page.locator(".message:focus")).to_contain_text("line 71")
    for button, count in [("Earlier", 80), ("Earlier", 104), ("Later", 144), ("Later", 150)]:
        press(page, f"{button} messages")
        expect(page.locator(".message")).to_have_count(count)


def test_a_note_is_added_replaced_forgotten_and_brought_back(serve, visit, search):
    def current():
        return [(note["text"], note["author"]) for note in search("queue")["notes"]]

    page = visit(serve("ui").address, "#/notes")
    expect(page.get_by_text("No notes yet")).to_be_visible()
    press(page, "Add a note")
    page.get_by_label("Note", exact=True).fill("The queue is Redis")
    press(page, "Save note")
    press(page, "Replace")
    page.get_by_label("Note", exact=True).fill("The queue is Postgres")
    press(page, "Save replacement")
    steps = page.locator(".timeline > li")
    expect(steps).to_contain_text(["The queue is Postgres", "The queue is Redis"])
    expect(steps.last).to_contain_text("replaced")
    assert current() == [("The queue is Postgres", "person")]
    press(page, "Forget")
    expect(page.get_by_role("button", name="Forgotten 1")).to_be_visible()
    assert current() == []
    press(page, "Undo")
    expect(steps).to_have_count(2)
    assert current() == [("The queue is Postgres", "person")]


def test_impact_shows_callers_beside_notes_and_history(demo):
    page = demo("#/impact")
    page.get_by_label("Symbol").fill("parse_amount")
    press(page, "Show impact")
    callers = page.locator(".graph .node.caller .name")
    expect(callers).to_have_text(["Cart.add", "checkout", "refund", "on_webhook"])
    expect(page.locator(".graph .node.possible")).to_contain_text(["importers.yaml"])
    expect(page.locator("aside .note")).to_contain_text("No floats")
    expect(page.locator("aside .hit").first).to_be_visible()
    press(page, "Callers of refund")
    expect(callers).to_have_text(["Cart.add", "checkout", "refund"])
    callers.last.click()
    expect(page.locator(".graph .subject .name")).to_have_text("refund")
    page.get_by_role("link", name="Notes").click()
    press(page, "Stale 1")
    expect(page.locator(".trail")).to_contain_text(["shop/refunds.py has changed"])


def test_feedback_reaches_the_tally(load, serve, visit, capsys):
    load(a=["walnut cake"], b=["almond tart"])
    page = visit(serve("ui").address, "#/tally")
    press(page, "Start recording")
    expect(page.get_by_text("No search is recorded yet")).to_be_visible()
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").press_sequentially("walnut")
    expect(page.locator(".hit mark")).to_have_text("walnut")
    press(page, "Useful")
    expect(page.get_by_text("Recorded as useful")).to_be_visible()
    page.get_by_role("searchbox").fill("pastry")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("link", name="Tally").click()
    missed = page.locator(".asked", has_text="pastry")
    missed.get_by_text("Point at another session").click()
    missed.get_by_label("Find the right session").fill("tart")
    page.keyboard.press("Enter")
    press(missed, "Right session")
    expect(missed.get_by_role("button", name="Missed")).to_have_attribute("aria-pressed", "true")
    assert main(["feedback", "--json"]) == 0
    searches = json.loads(capsys.readouterr().out)["searches"]
    assert [(one["query"], one["verdict"], one["right"]) for one in searches] == [
        ("pastry", "missed", "b"),
        ("walnut", "useful", "a"),
    ]


def test_the_overview_follows_a_sync(serve, visit, tmp_path):
    page = visit(serve("ui").address)
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    page.get_by_role("link", name="Overview").click()
    expect(page.get_by_text(re.compile(r"\d+ checks passed"))).to_be_visible()
    ClaudeCode("one", tmp_path).turn("walnut")
    press(page, "Sync now")
    expect(page.get_by_role("img", name=re.compile("^1 session from"))).to_be_visible()
    expect(page.locator("section", has_text="Activity")).to_contain_text("claude-code 1")


@pytest.fixture
def elsewhere():
    """Another origin, on loopback. Gives its address and the paths that it was asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_stored_text_stays_text(load, remember, serve, visit, elsewhere, tmp_path):
    other, asked = elsewhere
    script = "<script>window.ran = 1</script>"
    text = (
        f"walnut {script} <img src={other}/a onerror=window.ran=1>\n\n![b]({other}/b) "
        f"[c](javascript:window.ran=1) [d](/api/state) <iframe src={other}/e></iframe>"
    )
    load(**{script: [{"text": text, "title": script, "source": "x"}] * 2})
    remember(text, tags=[script], about=["walnut"], scope="global")
    assert main(["feedback", "--on"]) == main(["search", f"walnut {script}"]) == 0
    page = visit(serve("ui").address, "#/search?q=walnut")
    for step in (".hit h3 a", "nav :text('Notes')", "nav :text('Tally')", None):
        expect(page.locator("main")).to_contain_text(script)
        expect(page.locator("main :is(script, img, iframe, [onerror])")).to_have_count(0)
        links = page.locator("main a").evaluate_all("all => all.map(a => a.getAttribute('href'))")
        assert all(link.startswith(("#/", other)) for link in links)
        if step:
            shown = page.locator(".view").element_handle()
            page.locator(step).click()
            shown.wait_for_element_state("hidden")
    assert page.evaluate("window.ran") is None
    assert asked == []


def test_the_policy_would_stop_what_got_through(serve, elsewhere, visit):
    other, asked = elsewhere
    page = visit(serve("ui").address)
    expect(page.get_by_role("searchbox")).to_be_visible()
    attempt = """other => new Promise(done => {
        try { document.body.innerHTML = "<b>"; done("parsed") } catch {}
        fetch(other).then(() => done("fetched"), () => done("stopped"))
    })"""
    assert page.evaluate(attempt, other) == "stopped"
    assert asked == []


def test_without_the_token_the_browser_is_told_what_to_do(serve, visit):
    page = visit(serve("ui").address.split("?")[0])
    expect(page.locator("body")).to_contain_text("Open the address that memo ui printed")


def test_every_view_fits_a_narrow_dark_window(demo):
    page = demo(viewport={"width": 360, "height": 700}, color_scheme="dark")
    for view, part in {
        "search?q=refund": ".hit",
        "session?id=ledger-store": ".message",
        "notes": ".trail",
        "impact?symbol=parse_amount": ".graph .node",
        "tally": ".asked",
        "overview": ".plot",
    }.items():
        page.evaluate("view => location.hash = '#/' + view", view)
        expect(page.locator(part).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 22, 24)")
    press(page, "Switch between light and dark")
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(247, 246, 243)")
