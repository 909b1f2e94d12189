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


def put(vault, pages):
    """Write some files and sync. Returns the texts of the current notes."""
    vault.memo.sync()
    for name, text in pages.items():
        (vault.path / name).parent.mkdir(parents=True, exist_ok=True)
        (vault.path / name).write_text(text if isinstance(text, str) else json.dumps(text))
    vault.warnings = vault.memo.sync()["warnings"]
    return sorted(note.text for note in vault.current())


DECISION = "---\nkind: decision\n---\nWe decided:\n"
TEMPLATER = ".obsidian/plugins/templater-obsidian/data.json"


@pytest.mark.parametrize(
    "pages",
    [
        {".obsidian/templates.json": {"folder": "notes/Forms/"}, "notes/forms/A.md": DECISION},
        {".obsidian/daily-notes.json": {"template": "Day"}, "Day.md": DECISION},
        {".obsidian/daily-notes.json": {"folder": "Journal"}, "Journal/May 8.md": "Dentist"},
        {TEMPLATER: {"templates_folder": "Vorlagen"}, "Vorlagen/A.md": DECISION},
        {TEMPLATER: {"folder_templates": [{"folder": "Mine", "template": "A.md"}]}, "A.md": "Hm"},
        {".obsidian/plugins/chat/data.json": {"defaultSaveFolder": "chats"}, "chats/A.md": "Hi"},
        {TEMPLATER: "{broken", "99 Templates/A.md": DECISION},
        {"notes/Board.md": "---\nkanban-plugin: board\n---\n## To do"},
        {"2026-05-08.md": "Dentist", "README.md": "My vault", "logseq/bak/A.md": "Old"},
    ],
)
def test_templates_and_plugins_files_are_left_alone(vault, pages):
    mine = {"Mine/A.md": "Quote `{{date}}`", "2026-05-09.md": "---\nkind: fact\n---\nMeant"}
    assert (put(vault, pages | mine), vault.warnings) == (["Meant", "Quote `{{date}}`"], [])
    for name, text in pages.items():
        assert not name.endswith(".md") or (vault.path / name).read_text() == text


@pytest.mark.parametrize("placeholder", ["{{date:YYYY}}", "<% tp.date.now() %>"])
def test_a_page_waits_until_its_placeholders_are_filled(vault, placeholder):
    assert put(vault, {"notes/A.md": f"Since {placeholder}"}) == []
    assert "placeholder" in vault.warnings[0]
    assert put(vault, {"notes/A.md": "Since May"}) == ["Since May"]


def merged(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> origin/main"


@pytest.mark.parametrize("where", ["text", "fence", "front", "copy"])
def test_a_page_in_conflict_waits_in_review(vault, cli, where):
    text = "Per country\nand shop" if where == "fence" else "Per country"
    page = vault.page(note := vault.save(text, scope="global"))
    name, clean = f"notes/{page.name}", page.read_text()
    line = clean.split("\n")[1] if where == "front" else "Per country"
    pages = {name: clean.replace(line, merged(line, "Per year"))}
    if where == "copy":
        pages = {"notes/A (Ada's conflicted copy 2026-05-08).md": clean.replace(line, "Per year")}
    assert put(vault, pages) == [text]
    [item] = json.loads(cli("review", "--json").out)["items"]
    assert (item["kind"], [one["id"] for one in item["notes"]]) == ("page", [note])
    [(held, written)] = pages.items()
    assert item["reason"] == vault.warnings[0] and held in item["reason"]
    assert (vault.path / held).read_text() == written
    (vault.path / held).unlink()
    assert put(vault, {name: clean.replace("country", "year")}) == [text.replace("country", "year")]
    assert json.loads(cli("review", "--json").out)["items"] == []


def test_a_new_page_in_conflict_waits_but_one_may_quote_a_conflict(vault):
    quoted = f"It looks so:\n```\n{merged('a', 'b')}\n```"
    pages = {"A.md": merged("a", "b"), "B.sync-conflict-20260508-1-X.md": "b", "C.md": quoted}
    assert (put(vault, pages), len(vault.warnings)) == ([quoted], 2)
    vault.edit(vault.current()[0].id, "looks", "reads")
    assert put(vault, {}) == [quoted.replace("looks", "reads")]


def test_several_saves_of_a_new_page_are_one_note(vault):
    for text in ["Never", "Never", "Never deploy", "", "---\ntags: [\n---\nx", "Never on Fridays"]:
        assert len(put(vault, {"notes/Deploys.md": text})) == 1
    trail = vault.context().notebook.read().trail(*vault.current())
    assert [one.text for one in trail] == ["Never", "Never deploy", "Never on Fridays"]
    assert vault.page(trail[-1].id).name == "Deploys.md"


def test_several_saves_of_an_edit_are_no_rivals(vault):
    page = vault.page(vault.save("Use MySQL"))
    opened = page.read_text()
    for text in ("Use Post", "Use Postgres", "Use Postgres", "Use MySQL", "Use Postgres 18"):
        assert put(vault, {f"notes/{page.name}": opened.replace("Use MySQL", text)}) == [text]


@pytest.mark.parametrize("moved", ["Deploys.md", ".trash/Untitled.md"])
def test_a_name_that_was_freed_starts_another_note(vault, moved):
    put(vault, {"Untitled.md": "First"})
    (vault.path / ".trash").mkdir()
    (vault.path / "Untitled.md").rename(vault.path / moved)
    (vault.path / "Untitled.md").write_text("Second")
    assert put(vault, {}) == ["First", "Second"]


def test_a_linters_heading_stays_on_the_page(vault):
    page = vault.page(note := vault.save("Use MySQL"))
    vault.edit(note, "\nUse", f"\n# {page.stem.title()}\n\nUse")
    new = {"Deploy days.md": "# Deploy Days\n\nMonday", "A.md": "# Ports\nUse 80", "B.md": "# B"}
    assert put(vault, new) == ["# Ports\nUse 80", "Monday", "Use MySQL"]
    assert vault.current()[0].id == note and f"# {page.stem.title()}" in page.read_text()
    assert (vault.path / "A.md").read_text().count("Ports") == 1
    vault.edit(note, "MySQL", "SQLite")
    assert put(vault, {}) == ["# Ports\nUse 80", "Monday", "Use SQLite"]
