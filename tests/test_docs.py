import re
import runpy
from pathlib import Path

import pytest

from memo_plugin.cli import main

ROOT = Path(__file__).resolve().parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)[1]


def test_generated_pages_are_current():
    for path, text in runpy.run_path(ROOT / "docs" / "generate.py")["pages"]().items():
        assert path.read_text("utf-8") == text, "run: python docs/generate.py"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!\w+:)([^)#]+)[^)]*\)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme] == []


def test_the_readme_shows_what_the_demo_prints(capsys):
    assert main(["demo"]) == 0
    printed = capsys.readouterr().out
    for line in block("README.md", "text").splitlines():
        assert line.removesuffix("…") in printed


def test_the_python_example_finds_the_import_example(capsys):
    Path("history.jsonl").write_text(block("docs/cli.md", "json"), "utf-8")
    exec(block("README.md", "python"), {})
    assert "Postgres, for serializable transactions." in capsys.readouterr().out
