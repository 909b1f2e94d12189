"""The notes and their review, in a real Chromium."""

import re
from datetime import datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests import working
from tests.web.browsing import press


@pytest.fixture
def note(remember, shop):
    return lambda text, **arguments: remember(text, cwd=shop, **arguments)["note"]["id"]


@pytest.fixture
def show(serve, visit, shop, monkeypatch):
    monkeypatch.chdir(shop)
    return lambda view: visit(serve("ui").address, view)


@pytest.fixture
def stored(ask):
    return lambda words: ask("search", query=words)["notes"]


def card(page, text):
    return page.locator("article", has=page.locator(".prose", has_text=text))


def tabs(page):
    return expect(page.locator(".note-tabs button"))


def test_the_editor_saves_what_it_shows_and_loses_no_draft(show, note, stored):
    reason = note("Readers complain of prices")
    note("Keep __init__.py empty", about="tax.py", tags="style", links=f"see:{reason}")
    note("Lunch is at noon")
    page = show("#/notes")
    press(card(page, "Keep __init__.py empty"), "Replace")
    text = page.get_by_label("Note", exact=True)
    text.fill("")
    page.keyboard.insert_text("long " * 900 + "x")
    press(page, "Save replacement")
    expect(page.get_by_role("alert")).to_contain_text("this has 4,501")

    text.fill("Packages export nothing")
    page.get_by_label("About").fill("")
    page.get_by_label("Tags").fill("")
    press(page, "Remove")
    page.get_by_label("Filter notes").fill("lunch")
    press(card(page, "Lunch"), "Forget")
    expect(card(page, "Lunch")).to_have_count(0)
    page.reload()
    expect(text).to_have_value("Packages export nothing")
    text.press("Escape")
    press(page, "Undo")
    press(page, "Save replacement")
    expect(card(page, "Packages export nothing")).to_be_visible()
    [saved] = stored("packages export")
    assert (saved["tags"], saved.get("about"), saved.get("links")) == ([], None, None)


def test_saving_tells_what_else_it_did(show, note, shop):
    note("Rates are whole percents", about="rate")
    note("Next: ship the invoices", kind="handoff")
    note("The queue runs on Redis for all background jobs")
    (shop / "tax.py").write_text("def percent(country):\n    return 0\n")
    page = show("#/notes")
    press(card(page, "whole percents"), "Replace")
    expect(page.locator("form")).to_contain_text("Gone from the code: rate")
    press(page, "Save replacement")
    expect(card(page, "whole percents")).to_contain_text("no longer tied to rate")
    for text, kind, told in [
        ("Next: mend the refunds", "handoff", "the last handoff: Next: ship the invoices"),
        ("The queue runs on Kafka for all background jobs", "fact", "similar note is also current"),
    ]:
        press(page, "Add a note")
        page.get_by_label("Note", exact=True).fill(text)
        page.get_by_label("Kind").select_option(kind)
        press(page, "Save note")
        expect(card(page, text)).to_contain_text(told)


def test_an_outdated_card_changes_nothing_and_the_tabs_count_notes(show, note, ask, stored):
    first = note("The queue is Redis")
    note("The freeze is on", expires="1d", now=datetime.now() - timedelta(days=3))
    page = show("#/notes")
    expect(card(page, "Redis")).to_be_visible()
    second = note("The queue is Kafka", replaces=first)
    press(page, "Forget")
    expect(page.locator("#toast")).to_contain_text("nothing was forgotten")
    tabs(page).to_have_text(["Current 1", "Stale 0", "Expired 1", "Replaced 1", "Forgotten 0"])

    press(page, "Replace")
    page.get_by_label("Note", exact=True).fill("The queue is Postgres")
    note("The queue is SQS", replaces=second)
    ask("forget", noteId=first)
    press(page, "Save replacement")
    expect(page.locator("form")).to_contain_text("replaced while you wrote")
    press(page, "Save replacement")
    tabs(page).to_have_text(["Current 1", "Stale 0", "Expired 1", "Replaced 2", "Forgotten 1"])
    assert [one["text"] for one in stored("queue")] == ["The queue is Postgres"]


def test_subjects_evidence_and_links_lead_somewhere(show, note, shop, memo):
    working.mend(shop)
    memo.sync()
    (shop / "old.py").write_text("def dropped():\n    pass\n")
    law = note("France taxes books less")
    about = "tax.py, tax.py::rate, pricing, dropped, tax.py::absent"
    rule = note("Use the reduced rate", about=about, links=f"because:{law}", evidence="mend:2")
    (shop / "old.py").unlink()
    page = show("#/notes")
    chips = card(page, "Use the reduced").locator(".subject")
    expect(chips).to_have_count(5)
    targets = [re.sub(r"&project=[^&]*", "", one.get_attribute("href")) for one in chips.all()]
    assert targets == [
        "#/file?path=tax.py",
        "#/impact?symbol=rate&path=tax.py",
        "#/search?q=pricing",
        "#/search?q=dropped",
        "#/file?path=tax.py",
    ]
    press(page, "Add a note")
    page.get_by_label("Note", exact=True).fill("Invoices show two lines")
    page.get_by_label("Expires").fill("2099-01-31")
    press(page, "Link to a note")
    page.get_by_label("Type of link").select_option("depends")
    page.get_by_label("Linked note").select_option(rule)
    press(page, "Save note")
    expect(card(page, "Invoices")).to_contain_text("until Jan 31, 2099")

    card(page, "Use the reduced").get_by_text("2 links").click()
    expect(page).to_have_url(re.compile(f"links={rule}"))
    page.reload()
    picture = card(page, "Use the reduced").locator("svg")
    expect(picture.locator("text")).to_have_text(["depends on", "because"])
    picture.get_by_role("link", name="France taxes").click()
    expect(page.locator("article[aria-current] .prose")).to_have_text("France taxes books less")
    page.get_by_role("link", name="evidence").click()
    expect(page.locator(".message[aria-current]")).to_be_visible()


@pytest.mark.parametrize("view", ["#/review", "#/notes?show=stale", "#/search?q=reduced"])
def test_a_shaken_note_links_to_what_it_rested_on(show, note, view):
    law = note("France taxes books less")
    note("Use the reduced rate", links=f"because:{law}")
    note("France taxes books like the rest", replaces=law)
    page = show(view)
    expect(page.get_by_text("its reason was replaced")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text(law)
    page.get_by_role("link", name="its reason").click()
    expect(page.locator(".prose").first).to_have_text("France taxes books like the rest")


def test_the_review_is_settled_by_keys(show, note, shop, stored):
    redis = note("Jobs wait in Redis")
    note("Cron runs everything", links=f"conflicts:{redis}")
    note("Rates are whole percents", about="rate")
    for days, text in [(4, "The freeze is on"), (3, "The office is shut")]:
        note(text, expires="1d", now=datetime.now() - timedelta(days=days))
    (shop / "tax.py").write_text("def percent(country):\n    return 0\n")
    page = show("#/review")
    focused = page.locator("article:focus")
    expect(focused).to_contain_text("Jobs wait in Redis")
    page.keyboard.press("1")
    expect(focused).to_contain_text("Gone from the code: rate")
    assert stored("redis") == []
    page.keyboard.press("y")
    expect(page.get_by_text("no longer tied to")).to_be_visible()
    expect(focused).to_contain_text("The freeze is on")
    page.keyboard.press("r")
    page.get_by_label("Note", exact=True).fill("The freeze is for good")
    page.reload()
    page.get_by_label("Note", exact=True).press("Control+Enter")
    expect(focused).to_contain_text("The office is shut")
    page.keyboard.press("d")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert [one["text"] for one in stored("freeze")] == ["The freeze is for good"]


def test_a_mistyped_name_does_not_cut_a_tie_unasked(show, note, shop, stored):
    note("Rates are whole percents", about="rate")
    (shop / "tax.py").write_text("def percent(country):\n    return 0\n")
    page = show("#/notes")
    press(page, "Replace")
    page.get_by_label("About").fill("percnt")
    press(page, "Save replacement")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean percent?")
    page.get_by_label("About").fill("pricing")
    press(page, "Save replacement")
    expect(page.get_by_role("alert")).to_contain_text("pricing names no file or definition")
    assert stored("percents")[0]["about"] == ["rate"]
    press(page, "Save replacement")
    expect(page.locator("form")).to_have_count(0)
    assert stored("percents")[0]["about"] == ["pricing"]


def test_a_note_that_is_added_again_gains_the_new_fields(show, note, stored):
    note("Rates are whole percents", tags="money", about="pricing", kind="decision")
    page = show("#/notes")
    press(page, "Add a note")
    page.get_by_label("Note", exact=True).fill("Rates are whole percents")
    page.get_by_label("About").fill("rate")
    page.get_by_label("Tags").fill("vat, Money")
    page.get_by_label("Kind").select_option("fact")
    press(page, "Save note")
    expect(page.locator("#toast")).to_have_text("Saved.")
    [saved] = stored("percents")
    assert saved["about"] == ["pricing", "rate"]
    assert (saved["tags"], saved["kind"]) == (["money", "vat"], "fact")
