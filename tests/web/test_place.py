"""What every view keeps over Back and reload."""

from playwright.sync_api import expect


def test_a_fold_that_is_drawn_late_is_open_again_at_the_same_scroll(demo):
    page = demo("#/overview", viewport={"width": 900, "height": 400})
    fold = page.locator("#main details").last
    fold.locator("summary").click()
    expect(fold).to_have_attribute("open", "")
    fold.locator("li").last.scroll_into_view_if_needed()
    page.evaluate("location.hash = '#/impact'")
    expect(page.get_by_label("Symbol")).to_be_focused()
    for come_back in (page.go_back, page.reload):
        come_back()
        expect(fold.locator("li").last).to_be_in_viewport()
