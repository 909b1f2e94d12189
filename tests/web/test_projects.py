"""The projects, their counts and their relinks, in a real Chromium."""

from datetime import datetime

import pytest
from playwright.sync_api import expect

from tests.web.browsing import press
from tests.working import git


@pytest.fixture
def folders(tmp_path):
    made = [tmp_path.resolve() / name for name in ("old", "new")]
    for folder in made:
        folder.mkdir()
    return made


def relink(page, to):
    page.get_by_label("New folder").fill(str(to))
    press(page, "Relink")


def test_a_relink_the_card_and_the_notes_count_alike(
    folders, load, remember, cli, serve, visit, monkeypatch
):
    old, new = folders
    monkeypatch.chdir(old)
    load(cwd=old, a=["walnut"], b=["almond"])
    first = remember("The queue is Redis", cwd=old)["note"]["id"]
    remember("The queue is Postgres", cwd=old, replaces=first)
    remember("Prices are in cents", cwd=old)
    remember("The sale is on", cwd=old, expires="1d", now=datetime(2025, 1, 1))
    remember("Answer briefly", scope="global")
    for name in ("b", remember("Tabs, not spaces", cwd=old)["note"]["id"]):
        cli("forget", name)
    assert "1 session, 2 notes, last on" in cli("projects").out
    page = visit(serve("ui").address, f"#/projects?project={old}")
    expect(page.locator(".project .meta a")).to_have_text(["1 session", "2 notes + 1 global"])
    press(page, "Relink…")
    relink(page, new)
    expect(page.locator("#toast")).to_have_text(f"Moved 1 session and 2 notes to {new}.")
    expect(page.locator("#project")).to_have_value(str(new))
    page.get_by_role("link", name="2 notes + 1 global").click()
    expect(page.get_by_role("button", name="Current 3")).to_be_visible()
    assert cli("relink", new, old).out == f"Moved 1 session and 2 notes to {old}.\n"


def test_a_project_of_documents_alone_is_listed_and_moves(folders, cli, serve, visit, monkeypatch):
    old, new = folders
    (old / "guide.md").write_text("Walnuts are sold by weight.")
    monkeypatch.chdir(old)
    cli("add", "guide.md")
    monkeypatch.chdir(old.parent)
    assert "0 sessions, 0 notes, 1 document, last on" in cli("projects").out
    page = visit(serve("ui").address, "#/projects")
    expect(page.locator("#project option", has_text="old")).to_have_count(1)
    press(page, "Relink…")
    relink(page, new)
    expect(page.locator("#toast")).to_contain_text("0 sessions, 0 notes and 1 document")
    expect(page.locator(".project h3")).to_have_text(["new"])
    page.get_by_role("link", name="1 document").click()
    expect(page.locator("main .card")).to_contain_text("guide")


def test_a_relink_names_what_goes_along_and_what_is_wrong(folders, load, home, found, serve, visit):
    excluded, new = folders
    load(cwd="/work", a=["walnut"], b=["pecan"])
    load(cwd="/work/blog", c=["almond"])
    load(cwd="/workshop", d=["hazel"])
    (home / "config.toml").write_text(f"excluded_projects = ['{excluded}']")
    page = visit(serve("ui").address, "#/projects")
    card = page.locator(".project").first
    press(card, "Relink…")
    expect(card).to_contain_text("The projects within it go along: blog.")
    for to, said in {".": "whole path", new / "nope": "not a folder", excluded: "excluded"}.items():
        card.get_by_label("New folder").fill(str(to))
        page.keyboard.press("Enter")
        expect(card.get_by_role("alert")).to_contain_text(said)
    assert found("walnut", cwd="/work") == ["a"]


def test_a_project_moves_with_all_its_clones(folders, shop, load, found, serve, visit):
    clone, new = folders
    git(shop, "clone", "-q", ".", str(clone))
    load(cwd=shop, a=["walnut cake"])
    load(cwd=clone, b=["walnut bread"])
    page = visit(serve("ui").address, "#/projects")
    expect(page.locator(".project .meta a")).to_have_text(["2 sessions"])
    press(page, "Relink…")
    relink(page, new)
    expect(page.locator("#toast")).to_contain_text("Moved 2 sessions")
    assert sorted(found("walnut", cwd=new)) == ["a", "b"]
