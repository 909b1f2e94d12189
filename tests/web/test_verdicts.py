"""Judging a search, in a real Chromium."""

from playwright.sync_api import expect

from tests.web.browsing import press


def judged(cli):
    return [(one["verdict"], one["right"]) for one in cli("feedback", "--json").json()["searches"]]


def test_verdicts_in_quick_succession_count_in_their_order(load, cli, serve, visit):
    load(cake=["walnut cake"], tart=["walnut tart, with cream"])
    cli("feedback", "--on")
    page = visit(serve("ui").address, "#/search?q=walnut")
    tart = page.locator(".hit", has_text="tart")
    expect(tart).to_be_visible()
    held = []
    page.route("**/api/judge", lambda route: held.append(route))
    with page.expect_request("**/api/judge"):
        press(page, "Wrong")
    press(tart, "Right session")
    held[0].continue_()
    expect(tart.get_by_role("button", name="Right session", pressed=True)).to_be_visible()
    assert judged(cli) == [("wrong", "tart")]


def test_a_verdict_on_all_projects_holds_from_another_folder_until_taken_back(
    tmp_path, monkeypatch, load, cli, serve, visit
):
    load(
        **{
            f"s{n}": [f"walnut {n} " + "and a long account of the cake " * 14] * 4
            for n in range(12)
        }
    )
    cli("feedback", "--on")
    for folder, before, verdict in [("one", 0, "Useful"), ("other", 1, "Partial")]:
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        page = visit(serve("ui").address, "#/search?q=walnut&project=*")
        expect(page.locator(".hit")).to_have_count(10)
        pressed = page.get_by_role("group", name="Verdict").get_by_role("button", pressed=True)
        expect(pressed).to_have_count(before)
        press(page, verdict)
        expect(pressed).to_have_text(verdict)
    assert [verdict for verdict, _ in judged(cli)] == ["partial"]
    press(page, "Take back")
    expect(page.get_by_role("button", name="Right session", pressed=True)).to_have_count(0)
    assert judged(cli) == [(None, None)]
    page.get_by_role("link", name="Tally").click()
    press(page, "Missed")
    expect(page.locator(".totals .card", has_text="to judge").locator("b")).to_have_text("0")
    press(page, "Take back")
    expect(page.locator(".totals .card", has_text="to judge").locator("b")).to_have_text("1")
