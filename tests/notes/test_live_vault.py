import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from memo_plugin import Memo
from memo_plugin.privacy import erasure, hiding, pauses


class Vault:
    def __init__(self, memo, top):
        self.memo, self.top, self.path = memo, top, top / "vault"

    def context(self):
        return self.memo._engine.context()

    def save(self, text, **more):
        return self.memo.call("memo_remember", {"text": text, **more}, cwd=self.top)["note"]["id"]

    def page(self, note_id):
        [page] = [p for p in self.path.rglob("*.md") if f'id: "{note_id}"' in p.read_text("utf-8")]
        return page

    def edit(self, note_id, old, new):
        page = self.page(note_id)
        page.write_text(page.read_text("utf-8").replace(old, new), "utf-8")
        return page

    def current(self):
        return self.context().notebook.read().current(None)

    def everything(self):
        return "".join(p.name + p.read_text("utf-8") for p in self.path.rglob("*.md")).lower()


@pytest.fixture
def vault(tmp_path, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text(f"vault = {json.dumps(str(tmp_path / 'vault'))}\n")
    with Memo(home) as memo:
        yield Vault(memo, tmp_path)


def test_an_edit_replaces_the_note_once(vault, home):
    old = vault.save("Use MySQL_8", tags="two words", about="ledger")
    page = vault.edit(old, "\nUse MySQL", "\nUse Postgres")

    def sync(_):
        with Memo(home) as memo:
            return memo.sync()["warnings"]

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(sync, range(3))) == [[]] * 3
    [new] = vault.current()
    assert (new.text, new.replaces, new.author) == ("Use Postgres_8", old, "person")
    assert (new.tags, new.about) == (["two words"], ["ledger"])
    assert vault.page(new.id) == page != vault.page(old)


@pytest.mark.parametrize("text", ["a [[b]] \\* #c", "- one\n\n\n```text\n---\n```\n  two"])
def test_style_and_name_are_no_edit(vault, text):
    note = vault.save(text, tags="no")
    page = vault.page(note)
    styled = page.read_text().replace('["no"]', "\n  - no\naliases:\n  - mine").replace('"', "")
    page.unlink()
    page.with_name("Mine.md").write_text(styled, "utf-8-sig", newline="\r\n")
    assert vault.memo.sync()["warnings"] == []
    assert [one.id for one in vault.current()] == [note]
    assert vault.page(note).name == "Mine.md"
    assert "aliases:\n  - mine" in vault.everything()


def test_both_sides_changed(vault):
    old = vault.save("Use MySQL")
    page = vault.page(old)
    stale = page.read_text()
    vault.save("Use SQLite", replaces=old)
    page.write_text(stale.replace("Use MySQL", "Use Postgres"))
    vault.memo.sync()
    assert sorted(note.text for note in vault.current()) == ["Use Postgres", "Use SQLite"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x" * 4001, "over 4,000"),
        ("---\nkind: idea\n---\nx", "`kind`"),
        ("---\ntags: [a\n---\nx", "YAML"),
        ("---\nexpires: 1/2/27\n---\nx", "`expires`"),
        ("---\nproject: shop\n---\nx", "`project`"),
    ],
)
def test_a_page_that_cannot_be_taken_stays(vault, text, cause):
    vault.memo.sync()
    (page := vault.path / "new.md").write_text(text)
    for _ in range(2):
        [warning] = vault.memo.sync()["warnings"]
        assert cause in warning
    assert (page.read_text(), vault.current()) == (text, [])


def test_nothing_is_taken_during_a_pause(vault):
    note = vault.save("alpha")
    pauses.pause(vault.context())
    vault.edit(note, "alpha", "beta")
    assert "paused" in vault.memo.sync()["warnings"][0]
    assert "beta" in vault.page(note).read_text()


def test_a_vault_that_was_in_use_keeps_its_own_pages(vault):
    vault.path.mkdir()
    (vault.path / "diary.md").write_text(mine := "---\nmemo: call\nid: 7\n---\nmine")
    assert vault.memo.sync()["warnings"] == []
    assert ((vault.path / "diary.md").read_text(), vault.current()) == (mine, [])


def test_hiding_and_deleting(vault):
    note = vault.save("alpha", about="topic")
    vault.page(note).unlink()
    vault.memo.sync()
    assert vault.page(note)
    vault.memo.call("memo_forget", {"noteId": note}, cwd=vault.top)
    assert vault.everything() == ""
    hiding.restore(vault.context(), note)
    assert vault.page(note)


def test_erasing_reaches_edits_and_leftovers(vault):
    note = vault.save("The zebra sleeps", about="topic")
    leftover = vault.page(note).read_text()
    vault.edit(note, "The zebra sleeps", "The zebra sleeps late\nBuy milk")
    erasure.erase(vault.context(), erasure.select_one(vault.context(), note))
    assert re.findall("zebra|topic|buy milk", vault.everything()) == ["buy milk"]
    (vault.path / "notes" / "back.md").write_text(leftover)
    vault.memo.sync()
    assert vault.current() == []
    assert "zebra" not in vault.everything()


def test_redacting_reaches_names_and_pages(vault, home):
    vault.save("zebra123 opens it", about="topic")
    with (home / "config.toml").open("a") as file:
        file.write("redact_patterns = ['zebra123']")
    erasure.redact_again(vault.context())
    assert "zebra" not in vault.everything()
    assert "opens it" in vault.everything()


def test_a_new_page_with_its_fields(vault):
    cause = vault.save("Audits need it")
    linked = vault.save("Keep logs", links=f"because:{cause}")
    assert "- Link (because): [[notes/audits-need-it-" in vault.page(linked).read_text()
    front = f"kind: Decision\ntags: a, b\nexpires: 2999-01-31\nproject: {vault.top}\nstatus: draft"
    (page := vault.path / "new.md").write_text(f"---\n{front}\n---\nNumber invoices")
    assert vault.memo.sync()["warnings"] == []
    new = vault.current()[-1]
    assert (new.kind, new.tags, new.project) == ("decision", ["a", "b"], str(vault.top))
    assert 'expires: "2999-01-31"' in page.read_text()
    assert "status: draft" in page.read_text()


def test_a_waiting_edit_loses_what_it_quotes_of_an_erased_note(vault):
    old = vault.save("Use zebra")
    vault.edit(old, "\nUse zebra", "\nUse horse")
    vault.memo.sync()
    vault.edit(vault.current()[0].id, "\nUse horse", "\nUse pony")
    erasure.erase(vault.context(), erasure.select_one(vault.context(), old))
    assert "zebra" not in vault.everything()
    vault.memo.sync()
    assert [note.text for note in vault.current()] == ["Use pony"]


@pytest.mark.parametrize("between", [" ", "\n"])
def test_controls_stay_off_the_pages_and_make_no_edit(vault, between):
    controls = "\x1b\x07\x9b\u202e\u2066\u200f"
    text = f"Use \x1b[31mMySQL\x1b[0m{between}for {controls} now"
    old = vault.save(text, tags=f"a{controls}b", about=f"c{controls}d")
    assert "mysql" in vault.everything() and not set(vault.everything()) & set(controls)
    # Without the mark of what it showed, the page is compared with the note itself.
    for style in (("kind:", "'kind':"), ("shown:", "# shown:")):
        vault.edit(old, *style)
        assert vault.memo.sync()["warnings"] == []
        assert [note.id for note in vault.current()] == [old]
    vault.edit(old, 'kind: "fact"', "kind: decision")
    vault.memo.sync()
    [new] = vault.current()
    assert (new.kind, new.replaces) == ("decision", old)
    assert new.text == text
