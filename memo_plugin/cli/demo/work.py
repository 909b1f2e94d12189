"""What was done in one session of the made-up shop: a test fails, is mended, and passes."""

from datetime import datetime
from pathlib import Path

from memo_plugin.app import Engine
from memo_plugin.model import Action, Message, Transcript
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


def fill(engine: Engine, folder: str) -> None:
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
