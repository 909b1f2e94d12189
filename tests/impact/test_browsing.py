"""Finding a file by its folder or by its name."""

import pytest

from memo_plugin import MemoError
from memo_plugin.impact import browsing


@pytest.fixture
def find(context, shop, home):
    paths = "src/cart.py src/cart_test.py src/old_cart.py cart/a.py client/cart.py out/cart.py"
    for path in (*paths.split(), "src/.env", "keys/cart.pem"):
        (shop / path).parent.mkdir(exist_ok=True)
        (shop / path).write_text("a = 1\n")
    (shop / ".gitignore").write_text("out/\n")
    home.mkdir(parents=True, exist_ok=True)
    (home / "config.toml").write_text(f"excluded_projects = ['{shop / 'client'}']\n")
    return lambda words: browsing.find(context().checkout, words)


def test_what_may_not_be_shown_is_neither_listed_nor_counted(find):
    assert [(one.path, one.files) for one in find("").entries] == [
        ("cart", 1), ("src", 3), (".gitignore", None), ("tax.py", None)
    ]  # fmt: skip
    assert not any(find(words).entries for words in ("out", "keys/", "env", "pem"))
    for words in ("client", "client/none.py", "..", "src/.env", "out/cart.py"):
        with pytest.raises(MemoError, match=r"is excluded|is outside|secrets|is ignored"):
            find(words)


def test_the_very_name_comes_first_and_tests_after_code(find):
    assert find("Cart.py").only == "src/cart.py"
    near = find("car")
    assert near.only is None
    assert [one.path for one in near.entries] == [
        "src/cart.py", "src/old_cart.py", "src/cart_test.py", "cart/a.py"
    ]  # fmt: skip
    assert [one.path for one in find("old src").entries] == ["src/old_cart.py"]
