"""The pages' links, generated parts, Python and settings."""

import pkgutil
import re
import runpy
from pathlib import Path

import pytest

from memo_plugin import MemoError
from tests.manual import pages
from tests.manual.pages import PAGES, ROOT
from tests.manual.world import call, write

SETTINGS = {key.strip("`"): default for key, default, _ in pages.rows("docs/settings.md", "Key")}


def test_generated_pages_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "run: python docs/generate.py"


@pytest.mark.parametrize("page", [*PAGES, "AGENTS.md", "CHANGELOG.md"])
def test_links_lead_to_files_and_headings(page):
    def exists(target, anchor):
        path = (ROOT / page).parent / target if target else ROOT / page
        return path.exists() and (not anchor or anchor in pages.anchors(path))

    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", pages.text(page))
    assert [link for link in links if not exists(*link)] == []


def test_the_readme_lists_every_page():
    assert [page for page in PAGES[1:] if f"({page})" not in pages.text("README.md")] == []


@pytest.mark.parametrize("page", [page for page in PAGES if pages.blocks(page, "python", "py")])
def test_a_pages_python_runs(page):
    exec("\n".join(pages.blocks(page, "python", "py")), {"__name__": "example"})


@pytest.fixture(autouse=True)
def import_example(isolated):
    Path("history.jsonl").write_text(pages.blocks("docs/cli.md", "json")[0], "utf-8")


def test_the_python_example_finds_the_import_example(capsys):
    exec(pages.blocks("README.md", "python")[0], {})
    assert "Postgres, for serializable transactions." in capsys.readouterr().out


def test_the_names_and_paths_in_the_package_exist():
    spans = {span for page in PAGES for span in pages.spans(pages.text(page))}
    names = [span for span in spans if re.fullmatch(r"memo_plugin(\.\w+)+", span)]
    paths = [span for span in spans if re.fullmatch(r"memo_plugin/[\w/.]+", span)]
    assert names and all(map(pkgutil.resolve_name, names))
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_table_of_settings_has_every_key(home):
    write(home, {"config.toml": "surprise = 1"})
    with pytest.raises(MemoError, match="surprise") as raised:
        call("stats")
    known = str(raised.value).partition("The settings are: ")[2]
    assert set(re.findall(r"\w+", known)) == SETTINGS.keys()


def test_each_setting_that_a_page_shows_is_accepted(home):
    shown = {f"{key} = {value.strip('`')}" for key, value in SETTINGS.items() if value[0] == "`"}
    for page in PAGES:
        shown.update(pages.blocks(page, "toml"), pages.spans(pages.text(page)))
    examples = [one for one in shown if " = " in one and one.partition(" = ")[0] in SETTINGS]
    assert len(examples) > len(SETTINGS)
    for example in examples:
        write(home, {"config.toml": example})
        assert "warnings" not in call("stats"), example
