"""The timeline of work by branch, in a real Chromium."""

import re
from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests import working
from tests.test_report import worked, write  # noqa: F401
from tests.web.browsing import press


def noon(month, day):
    return round(datetime(2025, month, day, 12).timestamp() * 1000)


@pytest.fixture
def page(worked, memo, serve, visit):  # noqa: F811
    memo.sync()
    return visit(serve("ui").address, "#/timeline")


def test_it_shows_by_branch_what_landed_is_open_and_was_given_up(page, worked):  # noqa: F811
    expect(page.locator(".lane .name")).to_have_text(["main", "topic"])
    expect(page.locator(".fates button")).to_have_text(
        ["Landed 1", "Partly landed 0", "Open 1", "Not in the branch 1", "No verdict 0"]
    )
    walnut, pecan, almond = page.locator(".worked").all()
    expect(walnut).to_contain_text(f"landed in {worked}")
    expect(walnut).not_to_contain_text("Left failing")
    expect(pecan).to_contain_text(re.compile("open.*Left failingpytest tests/test_pecan.py"))
    expect(almond).to_contain_text("never landed")
    made = walnut.get_by_role("link", name="Price walnuts")
    expect(made).to_have_attribute("href", re.compile(f"#/commit\\?id={worked}.*project=.*shop"))
    older, newer = (
        one.bounding_box() for one in page.locator(".lane").first.locator("a.fate").all()
    )
    assert older["x"] + older["width"] < newer["x"]

    press(page, "Not in the branch 1")
    page.get_by_role("link", name="Add the almonds").click()
    expect(page.locator(".message").first).to_contain_text("Add the almonds")
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(page.locator(".worked .title")).to_have_text(["Add the almonds"])


def test_each_project_is_judged_by_its_own_branch(page, tmp_path):
    expect(page.locator(".lanes h2")).to_have_text(["shop"])
    made = write(working.shop(tmp_path / "mill"), "flour", 20).commit("Grind flour")
    page.evaluate("dispatchEvent(new Event('sync'))")
    expect(page.get_by_role("button", name="Show new work")).to_be_visible()
    page.select_option("#project", "*")
    expect(page.locator(".lanes h2")).to_have_text(["mill", "shop"])
    landed = page.get_by_role("link", name=f"landed in {made[:7]}")
    expect(landed).to_have_attribute("href", re.compile("project=.*mill"))


def test_the_period_ends_with_the_last_work_and_is_kept_in_the_link(load, serve, visit):
    for name, when in {"almond": (1, 10), "pecan": (5, 1), "walnut": (5, 20)}.items():
        load(cwd="/shop", time=noon(*when), **{name: [f"Price the {name}"]})
    page = visit(serve("ui").address, "#/timeline", viewport={"width": 400, "height": 700})
    titles, since = page.locator(".worked .title"), page.get_by_label("From")
    expect(titles).to_have_text(["Price the walnut"])
    expect(page.locator(".heading")).to_contain_text("The last work was on May 20, 2025")
    expect(page.get_by_role("button", name="Later")).to_be_disabled()
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    for button, names in [
        ("Earlier", ["pecan"]),
        ("Earlier", ["almond"]),
        ("Later", ["pecan"]),
        ("Month", ["pecan", "walnut"]),
        ("All", ["almond", "pecan", "walnut"]),
    ]:
        press(page, button)
        expect(titles).to_have_text([f"Price the {name}" for name in names])
        page.reload()
        expect(titles).to_have_text([f"Price the {name}" for name in names])
    since.fill("2025-06-01")
    expect(page.get_by_role("alert")).to_contain_text("From date is after the To date")
    page.get_by_label("To", exact=True).fill("2025-06-30")
    expect(page.locator(".empty")).to_contain_text("The last before then was on 2025-05-20")
    assert "since=2025-06-01&until=2025-06-30" in page.url


def test_a_home_without_sessions_says_so(serve, visit):
    expect(visit(serve("ui").address, "#/timeline").locator(".empty")).to_contain_text(
        "No sessions"
    )
