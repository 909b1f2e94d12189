# ruff: noqa: F401, F811
"""The page of a member of a team, in a browser and against a real PostgreSQL."""

from playwright.sync_api import expect

from tests.team.members import invite, owner, pair
from tests.web.browsing import press
from tests.web.conftest import visit


def test_the_page_follows_the_team_and_credits_its_members(pair, serve, visit, postgres):
    ann, bo = pair
    bo.run("stats")  # the page starts in Bo's clone
    page = visit(serve("ui", "--home", str(bo.home)).address, "#/overview")
    facts = page.locator(".facts dd")
    expect(facts.first).to_have_text("bo of shop")
    expect(facts.nth(1)).to_have_text("shop: notes and sessions")

    ann.said(later=["The pecan queue is not durable"])
    ann.note("Pecan jobs never retry")
    ann.sync()
    press(page, "Sync now")
    expect(page.locator(".figures b").first).to_have_text("2")
    page.get_by_role("link", name="Search").click()
    page.get_by_role("searchbox").fill("pecan")
    expect(page.locator(".hit .badge", has_text="by ann")).to_have_count(1)
    expect(page.locator(".note")).to_contain_text("by ann")
    expect(page.locator(".hit .who")).to_have_text("ann")

    postgres.stop()
    try:
        page.get_by_role("link", name="Overview").click()
        press(page, "Sync now")
        expect(page.locator("section", has=facts).locator(".notice")).to_be_visible()
        expect(page.get_by_text("Up to date")).to_have_count(0)
    finally:
        postgres.start()
    press(page, "Sync now")
    expect(page.locator("section", has=facts).locator(".notice")).to_have_count(0)
    expect(page.get_by_text("Up to date")).to_be_visible()
