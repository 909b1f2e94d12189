"""The file view and the commit view, in a browser."""

from playwright.sync_api import expect

from tests.impact.test_story import attempt
from tests.web.browsing import press
from tests.working import LINE, REASON, Working, mend


def test_a_line_s_card_says_all_that_why_does_and_leads_to_the_passage(browse, ask, shop):
    plan = "\n\n".join(f"Step {n} tidies the garden shed once more." for n in range(120))
    reason = "We need lookup_reduced_rate, with a fallback to the standard rate of the country."
    log = Working("long", shop).turn("French readers pay too much", f"{plan}\n\n{reason}")
    log.change("tax.py", "    return 0", LINE).commit("Use the reduced rate")
    ask("remember", text="Rates are never floats", about=["tax.py::rate"])
    page = browse("#/file?path=tax.py&line=2")
    card = page.get_by_role("region", name="The origin of line 2")
    for said in ("Use the reduced rate", "wrote the line", "pay too much", "never floats"):
        expect(card).to_contain_text(said)
    card.locator(".passage", has_text="We need").click()
    expect(page.locator(".message p", has_text="We need")).to_be_in_viewport()
    page.go_back()
    card.get_by_role("link", name="Who uses rate").click()
    expect(page.locator(".graph .subject .name")).to_have_text("rate")


def test_a_line_is_chosen_by_keyboard(browse, shop):
    (shop / "tax.py").write_text((shop / "tax.py").read_text() + "typed = 1\nby_hand = 2\n")
    page = browse("#/file?path=tax.py")
    expect(page.locator(".run")).to_have_count(2)
    page.locator(".origin a").focus()
    for key in ("Tab", "End", "ArrowUp", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".line[aria-current]")).to_have_text("typed = 1")
    expect(page.locator(".why")).to_contain_text("Not committed")
    page.reload()
    expect(page.get_by_label("Why line 3")).to_be_focused()
    expect(page.locator(".why")).to_contain_text("Not committed")
    page.keyboard.press("Escape")
    expect(page.locator(".why")).to_have_count(0)
    assert "line=" not in page.url


def test_a_file_is_found_by_its_name_and_by_browsing(browse, shop):
    for path in ("src/cart/total.py", "src/a/util.py", "src/b/util.py", "src/.env", "out/total.py"):
        (shop / path).parent.mkdir(parents=True, exist_ok=True)
        (shop / path).write_text("one = 1\ntwo = 2\n")
    (shop / ".gitignore").write_text("out/\n")
    page = browse("#/impact")
    names = page.locator(".entries a")
    page.get_by_role("link", name="Browse the files").click()
    expect(names).to_have_text(["src/", ".gitignore", "tax.py"])
    names.first.click()
    expect(names).to_have_text(["a/", "b/", "cart/"])
    box = page.get_by_label("File", exact=True)
    box.fill("UTIL")
    expect(page.locator(".entries:visible .muted")).to_have_text(["src/a/util.py", "src/b/util.py"])
    box.fill("total.py:2")
    press(page, "Open file")
    expect(page.locator(".line[aria-current]")).to_have_text("two = 2")
    expect(page.locator(".crumbs")).to_have_text("shop / src / cart / total.py")
    page.go_back()
    expect(names).to_have_text(["a/", "b/", "cart/"])
    page.evaluate("location.hash = '#/impact?path=total.py'")
    expect(page.get_by_label("File or folder")).to_have_value("src/cart/total.py")


def test_a_file_has_its_story_also_when_it_is_gone(browse, shop):
    mend(shop)
    attempt(shop)
    page = browse("#/file?path=tax.py")
    page.get_by_role("link", name="Story").click()
    parts = page.locator(".story section")
    expect(parts).to_contain_text(["French readers are overcharged", "Cache the rates"])
    expect(parts.locator(".landed")).to_contain_text(["landed in", "never landed"])
    expect(page.locator(".commits li")).to_contain_text(["Use the reduced rate", "Start"])
    (shop / "old").mkdir()
    (shop / "tax.py").rename(shop / "old/tax.py")
    page.reload()
    expect(page.locator(".notice")).to_contain_text("tax.py is not in the working tree")
    expect(page.locator(".entries .muted")).to_have_text("old/tax.py")
    expect(parts.first).to_contain_text("French readers are overcharged")


def test_a_commit_has_a_view_of_its_own(browse, shop):
    name = mend(shop)
    (shop / "tax.py").write_text("import os\n\n\n" + (shop / "tax.py").read_text())
    page = browse("#/file?path=tax.py")
    page.locator(".origin").get_by_role("link", name=name[:7]).click()
    expect(page.locator("h1")).to_have_text("Use the reduced rate for books")
    expect(page.locator(".commit-message")).to_contain_text(REASON)
    expect(page.locator(".hit")).to_contain_text("French readers are overcharged")
    expect(page.locator(".touched .sizes")).to_have_text("+1 −1")
    page.locator(".symbols").get_by_role("link", name="rate").click()
    expect(page.locator(".line[aria-current]")).to_have_text("def rate(country):")
    page.evaluate("location.hash = '#/commit?id=abcdef12'")
    expect(page.get_by_role("alert")).to_contain_text("'abcdef12' is unknown")


def test_origins_that_stand_in_on_the_way_back_give_way_to_new_ones(browse, shop):
    mend(shop)
    page = browse("#/file?path=tax.py")
    page.locator(".origin a.named").click()
    press(page, "Forget session")
    expect(page.locator("#toast")).to_contain_text("hidden")
    page.evaluate("history.go(-2)")
    expect(page.locator(".traces")).to_contain_text("none leads to a remembered session")
