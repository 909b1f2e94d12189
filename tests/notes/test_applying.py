"""Impact, a task's context and the edit hook agree on which notes apply."""

from datetime import datetime

import pytest

from memo_plugin.app import Engine
from memo_plugin.hooks.moments import Hook
from memo_plugin.model import Caller
from memo_plugin.reminders import editing
from memo_plugin.text.edits import Change

CODE = "class Levy:\n    def tariff(self):\n        return 10\n"


@pytest.fixture
def told(memo, home, tmp_path):
    """Saves a constraint, and returns who then tells of it for ``Levy.tariff``."""
    root = tmp_path / "repo"
    for path in ("shop/billing/levy.py", "shop/billing_old/x.py", "blog/post.py"):
        (root / path).parent.mkdir(parents=True)
        (root / path).write_text(CODE if "levy" in path else "def other():\n    pass\n")
    (root / ".git").mkdir()
    (root / ".git" / "HEAD").touch()

    def tell(about, folder="."):
        saved = {"text": "Never round", "kind": "constraint", "about": about}
        note = memo.call("memo_remember", saved, cwd=root / folder)["note"]["id"]
        edits = [Change("shop/billing/levy.py", "return 10", "return 20")]
        said = {
            "symbol": memo.call("memo_impact", {"symbol": "Levy.tariff"}, cwd=root)["notes"],
            "file": memo.call("memo_impact", {"path": edits[0].path}, cwd=root)["notes"],
            "task": memo.call("memo_context", {"task": "raise `tariff`"}, cwd=root)["notes"],
        }
        caller = Caller(cwd=str(root), now=datetime.now().astimezone())
        with Engine(home) as engine:
            said["hook"] = Hook(engine.context(caller), lambda _: None).edit(edits)
            (home / "config.toml").write_text('guard = "ask"')
            said["ask"] = editing.constraints(engine.context(caller).notes, edits)
        return {name: note in str(what) for name, what in said.items()}

    return tell


@pytest.mark.parametrize(
    ("about", "folder"),
    [
        ("shop/", "."),
        ("./shop/billing", "."),
        ("billing/", "shop"),
        (".", "."),
        ("shop/billing/levy.py", "."),
        ("Levy", "."),
        ("tariff()", "."),
    ],
)
def test_a_constraint_on_the_code_or_a_folder_above_is_told_everywhere(told, about, folder):
    assert [name for name, is_told in told(about, folder).items() if not is_told] == []


@pytest.mark.parametrize("about", ["blog/", "shop/billing_old", "sho", "billing", "rounding"])
def test_one_on_something_else_is_told_nowhere(told, about):
    assert [name for name, is_told in told(about).items() if is_told] == []
