"""An error of several lines in the search box, in a real Chromium."""

from playwright.sync_api import expect

from bench.transcripts import ClaudeCode

PASSED = [f"ok  \texample.org/shop/errors/part{n}\t0.{n}s" for n in range(10, 48)]
ERROR = "--- FAIL: TestRate (0.01s)\n    tax_test.go:17: unexpected rate for books: got 20, want 7"


def fail_and_mend(memo):
    log = ClaudeCode("rate", "/shop")
    log.turn("Check the rates", "Running the tests.")
    output = "\n".join(["Exit code 1", "error: a mirror is slow", *PASSED, ERROR, "FAIL"])
    log.call("Bash", {"command": "go test ./..."}, output, error=True)
    log.shell("go generate ./rates")
    log.call("Bash", {"command": "go test ./..."}, "ok  \texample.org/shop\t0.1s")
    memo.sync()


def test_a_paste_keeps_its_lines_in_the_box_the_link_and_the_tally(memo, cli, serve, visit):
    fail_and_mend(memo)
    cli("feedback", "--on")
    page = visit(serve("ui").address)
    box = page.get_by_role("searchbox")
    expect(box).to_be_focused()
    page.keyboard.insert_text(ERROR)
    expect(page.locator(".hit")).to_contain_text("go generate ./rates")
    page.reload()
    expect(page.locator(".hit")).to_contain_text("met this error")
    expect(box).to_have_value(ERROR)
    box.focus()
    with page.expect_response("**/api/search"):
        page.keyboard.press("Enter")
    expect(box).to_have_value(ERROR)
    assert [one["query"] for one in cli("feedback", "--json").json()["searches"]] == [ERROR]
    page.get_by_role("link", name="Tally").click()
    assert page.locator(".asked h3").inner_text() == ERROR


def test_the_arrows_move_within_a_paste_before_they_leave_it(load, serve, visit):
    load(cake=["walnut cake"])
    page = visit(serve("ui").address, "#/search?q=walnut")
    box = page.get_by_role("searchbox")
    expect(page.locator(".hit")).to_be_visible()
    for key in ("Shift+Enter", "ArrowUp", "ArrowDown"):
        page.keyboard.press(key)
    expect(box).to_have_value("walnut\n")
    expect(box).to_be_focused()
    page.wait_for_url("**q=walnut%0A*")
    expect(page.locator(".results[aria-busy]")).to_have_count(0)
    page.keyboard.press("ArrowDown")
    expect(page.locator(".hit h3 a")).to_be_focused()
    page.keyboard.press("ArrowUp")
    expect(box).to_be_focused()


def test_a_found_failure_opens_at_the_error_that_was_pasted(memo, serve, visit):
    fail_and_mend(memo)
    page = visit(serve("ui").address, viewport={"width": 900, "height": 500})
    page.get_by_role("searchbox").fill("\n".join([*PASSED[:3], ERROR.replace("17", "19")]))
    expect(page.locator(".hit .output mark").first).to_have_text(ERROR.split("\n")[0])
    page.locator(".hit h3 a").click()
    expect(page.locator(".message[aria-current] mark", has_text="got 20")).to_be_in_viewport()
