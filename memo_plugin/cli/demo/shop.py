"""The made-up shop of ``memo demo``: its sessions, its notes and a little of its code."""

from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.app import Engine
from memo_plugin.cli.demo import work
from memo_plugin.model import Caller, Json

HISTORY = Path(__file__).with_name("history.jsonl")
CODE = {
    "shop/__init__.py": "",
    "shop/money.py": '''from decimal import Decimal


def parse_amount(text):
    """Integer minor units, from a price such as 19.99."""
    return int(Decimal(text) * 100)
''',
    "shop/cart.py": """from shop.money import parse_amount


class Cart:
    def __init__(self):
        self.amounts = []

    def add(self, price):
        self.amounts.append(parse_amount(price))

    def total(self):
        return sum(self.amounts)
""",
    "shop/checkout.py": """from shop.cart import Cart


def checkout(prices):
    cart = Cart()
    for price in prices:
        cart.add(price)
    return cart.total()
""",
    "shop/refunds.py": """from shop import money

RETRIES = 3


def refund(order, text):
    return min(order.total(), money.parse_amount(text))


def on_webhook(event):
    return refund(event.order, event.amount)
""",
    "tests/test_checkout.py": """from shop.checkout import checkout
from shop.money import parse_amount


def test_no_cent_is_lost():
    assert checkout(["19.99"] * 3) == 5997


def test_parsing():
    assert parse_amount("0.29") == 29
""",
    "importers.yaml": "price: shop.money.parse_amount\n",
}
#: By day of 2026: the session that saved it, and the note. ``follows`` replaces the one before.
NOTES: list[tuple[str, str, Json]] = [
    (
        "03-02",
        "ledger-store",
        {
            "text": "The ledger stays on Postgres: refunds need serializable transactions.",
            "kind": "decision",
            "tags": "db",
        },
    ),
    (
        "03-05",
        "price-rounding",
        {
            "text": "Money is an integer number of minor units. No floats.",
            "kind": "constraint",
            "about": "parse_amount",
        },
    ),
    (
        "03-11",
        "webhook-retries",
        {"text": "Refund status is polled every minute.", "kind": "decision", "about": "refunds"},
    ),
    (
        "03-24",
        "",
        {
            "text": "Refund status comes by webhook: polling hit the provider's rate limit.",
            "follows": True,
        },
    ),
    (
        "04-14",
        "",
        {
            "text": "Refund status comes by webhook, and a nightly poll catches lost ones.",
            "follows": True,
        },
    ),
    ("03-18", "product-cache", {"text": "商品缓存十分钟过期，改价时主动清除。", "tags": "cache"}),
    (
        "03-26",
        "staging-deploy",
        {
            "text": "Staging deploys go through the release job, never from a laptop.",
            "kind": "preference",
            "tags": "deploy",
        },
    ),
    ("04-02", "", {"text": "A refund is tried three times.", "about": "shop/refunds.py"}),
]


def fill(engine: Engine, caller: Caller) -> None:
    """Write the code into the caller's folder, and store the history and the notes."""
    for path, source in CODE.items():
        Path(caller.cwd, path).parent.mkdir(parents=True, exist_ok=True)
        Path(caller.cwd, path).write_text(source, encoding="utf-8")
    engine.import_sessions(HISTORY)
    work.fill(engine, caller.cwd)
    last = None
    for day, session, note in NOTES:
        arguments = dict(note)
        arguments["replaces"] = last if arguments.pop("follows", False) else None
        then = datetime.fromisoformat(f"2026-{day}T13:00").astimezone()
        author = replace(
            caller, now=then, session=session or None, author="agent" if session else "person"
        )
        last = engine.call("memo_remember", arguments, author)["note"]["id"]
    # The code moves on, which makes the last note stale.
    changed = CODE["shop/refunds.py"].replace("RETRIES = 3", "RETRIES = 5")
    Path(caller.cwd, "shop/refunds.py").write_text(changed, encoding="utf-8")
