"""What saving says of a name that is not in the code, and code that has moved."""

import pytest


@pytest.fixture
def save(remember, shop):
    (shop / "fees.py").write_text("def shipping_fee(cart):\n    return db.read('fee_table')\n")
    return lambda about, **more: remember("It is flat", cwd=shop, about=about, **more)


@pytest.mark.parametrize(
    ("about", "meant"),
    [
        ("shiping_fee", "`shipping_fee`"),
        ("shippingFee()", "`shipping_fee`"),
        ("tax.py::shipping_fee", "`shipping_fee`"),
        ("src/fee.py", "`fees.py`"),
        ("wholly_unknown", "not tied"),
    ],
)
def test_a_mistyped_name_is_warned_of(save, about, meant):
    [warning] = save(about)["warnings"]
    assert about in warning and meant in warning


def test_topics_are_not_warned_of(save):
    assert "warnings" not in save("pricing, rates, PostgreSQL, ci/cd, Node.js, fee_table, ., rate")


def test_saying_it_again_confirms_no_change(save, shop):
    save("rate")
    (shop / "tax.py").write_text("def rate(country):\n    return 5\n")
    assert save("rate")["duplicate"]
    assert save("rate, fees.py")["note"]["staleReason"] == "rate has changed in tax.py"


def test_a_replacement_follows_a_move(save, shop):
    old = save("tax.py::rate")["note"]["id"]
    (shop / "tax.py").rename(shop / "vat.py")
    reply = save("", replaces=old)
    assert reply["note"]["about"] == ["vat.py::rate"] and "warnings" not in reply


def test_a_namesake_is_not_called_a_move(save, shop, cli, monkeypatch):
    save("rate")
    (shop / "tax.py").write_text("")
    (shop / "stars.py").write_text("def rate(film):\n    return 5\n")
    monkeypatch.chdir(shop)
    [item] = cli("review", "--json").json()["items"]
    assert item["reason"] == "rate is no longer in tax.py, and the one in stars.py differs from it"
