import pytest

from tests.code.projects import CART, TAX, Project
from tests.helpers import repository


@pytest.fixture
def project(tmp_path, memo, monkeypatch):
    # So that a busy machine cannot leave the index unfinished.
    monkeypatch.setattr("memo_plugin.code.checkout.AGENT_SECONDS", 120)
    monkeypatch.setattr("memo_plugin.notes.views._INDEX_SECONDS", 120)
    return Project(repository(tmp_path / "project"), memo)


@pytest.fixture
def shop(project):
    test = "from shop.cart import checkout\n\ndef test_checkout():\n    assert checkout()\n"
    files = {"shop/__init__.py": "", "shop/tax.py": TAX, "shop/cart.py": CART}
    return project.write(files | {"tests/test_cart.py": test}).commit()
