from datetime import UTC, datetime

import pytest

from memo_plugin.landed import index
from memo_plugin.model import Caller
from memo_plugin.text import fingerprints
from tests.working import git

SECRET, OPEN = "the codename of the merger is zanzibar", "an ordinary line about the walnut queue"


@pytest.mark.parametrize("ending", ["kept", "deleted", "renamed"])
def test_a_line_changed_inside_a_private_span_gets_no_hash(memo, shop, ending):
    for inside, outside in (("nothing yet", ""), (SECRET, OPEN), ("nothing again", OPEN)):
        (shop / "plan.md").write_text(f"<private>\n{inside}\n</private>\n{outside}\n")
        git(shop, "add", "-A")
        git(shop, "commit", "-m", "Plan")
    if ending != "kept":
        git(shop, *(("rm", "plan.md") if ending == "deleted" else ("mv", "plan.md", "other.md")))
        git(shop, "commit", "-m", "Tidy")
    context = memo._engine.context(Caller(cwd=str(shop), now=datetime.now(UTC)))
    found = index.current(context, 30)
    assert found.added.find(set(fingerprints.lines(OPEN)))
    for table in (found.added, found.removed, found.held):
        assert not table.find(set(fingerprints.lines(SECRET)))
