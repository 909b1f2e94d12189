"""Actions that change something: their order, and clicks that are repeated."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import press

NAMES = ["Apples", "Pears", "Plums"]


@pytest.fixture(params=["notes", "documents"])
def page(request, serve, visit, shop, monkeypatch, remember, cli):
    monkeypatch.chdir(shop)
    for name in NAMES:
        if request.param == "notes":
            remember(f"{name} are sold by weight", cwd=shop)
        else:
            (shop / f"{name}.txt").write_text(f"{name} are sold by weight")
            cli("add", f"{name}.txt")
    return visit(serve("ui").address, f"#/{request.param}")


def forgets(page):
    return page.get_by_role("button", name="Forget", exact=True)


def test_a_double_click_forgets_one(page):
    expect(forgets(page)).to_have_count(3)
    forgets(page).first.click()
    expect(forgets(page)).to_have_count(2)
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    # Undo waits its turn, so by its end a second Forget would have run.
    press(page, "Undo")
    expect(forgets(page)).to_have_count(3)
    assert page.locator("article").first.evaluate("card => card.matches(':focus-within')")


def test_clicks_during_a_save_are_taken_in_order(page):
    held = []
    page.route("**/api/forget", lambda route: route.continue_() if held else held.append(route))
    expect(forgets(page)).to_have_count(3)
    for at in (0, 0, 2):
        forgets(page).nth(at).click()
    held[0].continue_()
    expect(forgets(page)).to_have_count(1)
    expect(page.locator("article", has=forgets(page))).to_contain_text("Pears")


@pytest.mark.parametrize("page", ["notes"], indirect=True)
def test_a_double_click_on_save_reaches_nothing_else(page):
    press(page, "Add a note")
    page.get_by_label("Note", exact=True).fill("Figs are sold by the box")
    press(page, "Save note")
    expect(forgets(page)).to_have_count(4)
    page.evaluate("document.addEventListener('click', () => (window.reached = true))")
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    assert not page.evaluate("window.reached")
