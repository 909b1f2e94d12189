"""The made-up shop of ``memo demo``: its sessions, its notes and a little of its code."""

from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from memo_plugin.app import Engine
from memo_plugin.model import Action, Caller, Json, Message, Transcript
from memo_plugin.sessions.ingest.arrival import Arrival
from memo_plugin.sessions.ingest.importer import Import

ERROR = "AssertionError: assert 5994 == 5997"
PATH, LINE = "shop/money.py", 6
_COMMAND = "pytest tests/test_checkout.py"
_OUTPUT = f"E   {ERROR}\nFAILED tests/test_checkout.py::test_no_cent_is_lost\n1 failed, 1 passed"
_ASKED = "A cart with three items at 19.99 shows 59.94 on the receipt. Where do the cents go?"
_CAUSE = (
    "parse_amount in shop/money.py multiplies a float by 100 and truncates, so 19.99 can become "
    "1998."
)
_OUTCOME = (
    "parse_amount now goes through Decimal and returns integer minor units, since a float cannot "
    "hold most prices exactly."
)


def _fill_work(engine: Engine, folder: str) -> None:
    """An import file holds only what was said, so this session is given as a source gives it."""

    def at(minute: int) -> int:
        return int(datetime(2026, 3, 5, 12, minute).timestamp() * 1000)

    said = [
        Message(role="user", time=at(30), text=_ASKED),
        Message(role="command", time=at(31), text=_COMMAND),
        Message(role="assistant", time=at(32), text=_CAUSE),
        Message(role="user", time=at(34), text="Fix it so that it cannot come back."),
        Message(role="command", time=at(36), text=_COMMAND),
        Message(role="assistant", time=at(37), text=_OUTCOME),
    ]
    edit = Action(
        kind="edit",
        id="edit",
        time=at(35),
        path=str(Path(folder, PATH)),
        old="    return int(float(text) * 100)",
        new="    return int(Decimal(text) * 100)",
    )
    done = [
        Action(kind="command", id="fails", time=at(31), command=_COMMAND, exit=1, output=_OUTPUT),
        edit,
        Action(kind="command", id="passes", time=at(36), command=_COMMAND, exit=0),
    ]
    transcript = Transcript(
        session="price-rounding",
        title="Cart total is a cent off",
        cwd=folder,
        messages=said,
        actions=done,
        files=[edit.path],
    )
    taking = Import(engine.history, engine.settings)
    taking.add(Arrival("claude-code", transcript, engine.settings))
    taking.finish()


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
    _fill_work(engine, caller.cwd)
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
