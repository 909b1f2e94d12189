"""The review in a real Chromium: keys, dismissals, what an answer keeps, and proposed rules."""

import json
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests import working
from tests.web.browsing import press
from tests.working import Working

RATE = "def rate(country):\n    return 0\n"
RULES = ["Always write the failing test first.", "Don't use git stash in this checkout."]


@pytest.fixture
def note(remember, shop):
    return lambda text, **arguments: remember(text, cwd=shop, **arguments)["note"]["id"]


@pytest.fixture
def show(serve, visit, shop, monkeypatch, memo):
    monkeypatch.chdir(shop)

    def show(view="#/review"):
        memo.sync()
        return visit(serve("ui").address, view)

    return show


@pytest.fixture
def notes(cli):
    return lambda: {one["text"]: one for one in cli("notes", "--json").json()["notes"]}


def ago(days):
    return datetime.now() - timedelta(days=days)


def focused(page):
    return expect(page.locator("article:focus"))


def test_keys_during_a_save_act_on_the_card_that_has_the_focus(show, note, notes):
    for days, text in enumerate(["Figs", "Dates", "Cherries", "Bananas", "Apples"], 3):
        note(text, expires="1d", now=ago(days))
    page, held = show(), []
    page.route("**/api/settle", lambda route: route.continue_() if held else held.append(route))
    focused(page).to_contain_text("Apples")
    page.keyboard.type("yjfr")
    page.keyboard.press("Control+a")
    page.keyboard.type("Dry ")
    held[0].continue_()
    expect(page.get_by_text("3 items left")).to_be_visible()
    page.keyboard.type("dates")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("d")
    expect(page.get_by_text("1 item left")).to_be_visible()
    focused(page).to_contain_text("Bananas")
    assert set(notes()) == {"Apples", "Dry dates"}


@pytest.mark.parametrize("key", "fd")
def test_undo_gives_the_item_and_the_focus_back(show, note, key):
    for days, text in enumerate(["Bananas", "Apples"], 3):
        note(text, expires="1d", now=ago(days))
    page = show()
    focused(page).to_contain_text("Apples")
    page.keyboard.press(key)
    press(page, "Undo")
    focused(page).to_contain_text("Apples")


def test_a_refused_answer_leaves_the_focus_on_its_item(show, note, cli):
    for days, text in enumerate(["Bananas", "Apples"], 3):
        note(text, expires="1d", now=ago(days))
    cli("pause")
    page = show()
    focused(page).to_contain_text("Apples")
    page.keyboard.press("y")
    expect(page.locator("#toast")).to_contain_text("paused")
    focused(page).to_contain_text("Apples")


def test_a_draft_outlasts_a_further_change_to_the_code(show, note, shop, notes):
    note("Rates are flat", about="rate")
    (shop / "tax.py").write_text(RATE.replace("0", "5"))
    page = show()
    press(page, "Replace")
    page.get_by_label("Note", exact=True).fill("Rates vary")
    (shop / "tax.py").write_text(RATE.replace("0", "66"))
    press(page, "Save replacement")
    expect(page.get_by_role("alert")).to_contain_text("has changed")
    expect(page.locator("form")).to_have_count(2)
    # By key, since a click on what has just slid under the pointer reaches nothing.
    page.get_by_label("Note", exact=True).first.press("Control+Enter")
    expect(page.locator("article")).to_have_count(0)
    assert list(notes()) == ["Rates vary"]


def test_dismissals_outlast_a_new_remote_and_a_relink(show, shop, cli, serve, visit, monkeypatch):
    for day in (2, 3, 4):
        log = Working(f"day{day}", shop, hours_ago=24 * day).turn(RULES[0], "I will.")
        log.fail("ruff check", "tax.py:1:5: B904 raise from the caught exception")
    page = show()
    focused(page).to_contain_text("B904")
    expect(page.locator("article")).to_have_count(2)
    page.keyboard.type("djd")
    expect(page.locator("article")).to_have_count(0)

    def is_clear(page):
        expect(page.get_by_text("Nothing to review")).to_be_visible()
        return cli("rules", "--json").json()["total"] == 0

    for verb, url in (("add", "https://a.invalid/shop"), ("set-url", "https://b.invalid/store")):
        working.git(shop, "remote", verb, "origin", url)
        page.reload()
        assert is_clear(page)
    working.git(shop, "remote", "remove", "origin")
    monkeypatch.chdir(moved := shop.rename(shop.with_name("store")))
    cli("relink", shop, moved, "--yes")
    assert is_clear(visit(serve("ui").address, "#/review"))

    other = working.shop(shop.with_name("other"))
    for day in (2, 3, 4):
        log = Working(f"other{day}", other, hours_ago=24 * day).turn(RULES[0], "I will.")
        log.fail("ruff check", "tax.py:1:5: B904 raise from the caught exception")
    monkeypatch.chdir(other)
    assert cli("review", "--json").json()["total"] == cli("rules", "--json").json()["total"] == 1


def test_a_replacement_keeps_the_expiry_and_the_evidence(show, note, notes, shop, ask):
    working.mend(shop)
    ask("stats")
    note("Rates are flat", about="rate", expires="2099-01-31", evidence="mend:2")
    ask("forget", sessionId="mend")
    (shop / "tax.py").write_text(RATE)
    page = show()
    press(page, "Replace")
    page.get_by_label("Note", exact=True).fill("Rates are nil")
    press(page, "Save replacement")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    saved = notes()["Rates are nil"]
    assert (saved["expires"], saved["evidence"]) == ("2099-01-31", "mend:2")


def test_keeping_an_expired_note_confirms_no_change_to_its_code(show, note, shop):
    (shop / "fee.py").write_text("FEE = 1\n")
    note("Rates are flat", about="rate, fee.py", expires="1d", now=ago(3))
    (shop / "tax.py").write_text(RATE.replace("0", "5"))
    (shop / "fee.py").write_text("FEE = 2\n")
    page, changes = show(), "fee.py has changed; rate has changed in tax.py"
    focused(page).to_contain_text(f"Also stale: {changes}")
    page.keyboard.press("y")
    expect(page.locator("article:focus h2")).to_have_text(changes)


@pytest.mark.parametrize(
    ("about", "said", "then"),
    [
        ("rate", "rate has moved from tax.py to vat.py", "rate"),
        ("tax.py::rate", "rate has moved from tax.py to vat.py", "vat.py::rate"),
        ("tax.py", "tax.py has moved to vat.py", "vat.py"),
    ],
)
def test_code_that_moved_is_followed(show, note, notes, shop, about, said, then):
    note("Rates are flat", about=about)
    (shop / "tax.py").rename(shop / "vat.py")
    page = show()
    focused(page).to_contain_text(said)
    focused(page).not_to_contain_text("Gone")
    page.keyboard.press("y")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    (shop / "vat.py").write_text(RATE.replace("0", "5"))
    kept = notes()["Rates are flat"]
    assert kept["about"] == [then] and "changed" in kept["staleReason"]


def test_a_confirmed_note_that_expires_shakes_what_rests_on_it(show, note):
    freeze = note("The freeze is on", now=ago(9))
    note("Deploys wait", links=f"depends:{freeze}", now=ago(8))
    note("The freeze is on", replaces=freeze, expires="1d", now=ago(7))
    focused(show()).to_contain_text("what it depends on has expired")


def test_a_vault_page_in_conflict(show, note, home, tmp_path, memo):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"vault = {json.dumps(str(tmp_path / 'vault'))}\n")
    note("Rates go by country")
    memo.sync()
    [path] = (tmp_path / "vault" / "notes").rglob("*.md")
    merged = "\n<<<<<<< HEAD\nRates go by year\n=======\nRates go by shop\n>>>>>>> main"
    path.write_text(path.read_text().replace("\nRates go by country", merged))
    page = show()
    focused(page).to_contain_text(path.name)
    page.keyboard.type("yrfd")
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_proposed_rules_are_kept_reworded_and_dismissed_by_key(show, notes, shop):
    said = [*RULES, "Never add a dependency without asking."]
    Working("talk", shop).turn(" ".join(said), "I will.")
    page = show()
    expect(page.locator("article")).to_have_count(3)
    first = page.locator("article h3").first.inner_text()
    page.get_by_role("link", name="Where you said it").first.click()
    expect(page.locator(".message[aria-current]")).to_contain_text(first)
    page.go_back()
    press(page, "Proposed rules")
    page.keyboard.type("ydr")
    page.get_by_label("Note", exact=True).fill("Ask first")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("proposed rule")).to_have_count(0)
    kept = {text: (one["kind"], one["evidence"]) for text, one in notes().items()}
    assert kept == dict.fromkeys([first, "Ask first"], ("preference", "talk:0"))
