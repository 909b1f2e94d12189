"""The real Aider. It has no MCP client, so it recalls through `/run memo search`."""

import json
import shlex
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from bench.scripted import complete
from tests.cli_hosts import ClaudeCode
from tests.helpers import repository
from tests.real.suite import FACT, QUESTION, ChatHost

EDIT = """\
#### A heading

> A quotation

cart.py
```python
<<<<<<< SEARCH
    return sum(items)
=======
    return sum(items, start=0)
>>>>>>> REPLACE
```
"""


class Aider(ChatHost):
    name = program = "aider"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"OPENAI_API_BASE": self.url, "OPENAI_API_KEY": "dummy"}
        self.env |= {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        # With a fresh list of prices in its cache, it does not fetch one.
        prices = Path.home() / ".aider/caches/model_prices_and_context_window.json"
        prices.parent.mkdir(parents=True)
        model = {"litellm_provider": "openai", "mode": "chat", "max_input_tokens": 100_000}
        prices.write_text(json.dumps({"openai/scripted": model}))

    def answer(self, handler, request):
        complete(handler, request, self.next_step(request))

    def turn(self, typed, prompt, *steps):
        script = Path.home() / "typed.txt"
        script.write_text(typed)
        words = ["--model=openai/scripted", "--edit-format=diff", "--map-tokens=0", "--yes-always"]
        words += ["--no-analytics", "--no-check-update", "--no-show-release-notes", "--no-pretty"]
        words += ["--message", prompt]
        self.run(*words, "--no-show-model-warnings", "--load", script, "cart.py", steps=steps)


def test_it_recalls_a_fact_from_another_host_and_its_own_work_is_read(tmp_path, home, memo, cli):
    if not (Aider.path() and ClaudeCode.path()):
        pytest.skip("needs aider and claude in $REAL_HOSTS")
    project = repository(tmp_path / "shop")
    (project / "cart.py").write_text("def total(items):\n    return sum(items)\n")
    for words in ("config user.name Dev", "config user.email dev@example.com", "add ."):
        subprocess.run(["git", *words.split()], cwd=project, check=True)
    subprocess.run(["git", "commit", "-qm", "Start"], cwd=project, check=True)
    with closing(ClaudeCode(project)) as other:
        other.turn(FACT, "Noted.")
    search = shlex.join(
        [sys.executable, "-m", "memo_plugin", "search", "--home", str(home), "ledger"]
    )
    with closing(Aider(project)) as host:
        assert "/run memo search" in cli("setup", "aider").out
        host.turn(f"/run {search}", QUESTION, EDIT, "fix: Start from zero")
        assert "serializable transactions" in json.dumps(host.requests[0])
    assert (project / "cart.py").read_text().endswith(":\n    return sum(items, start=0)\n")

    assert memo.sync()["warnings"] == []
    (hit,) = memo.call("memo_search", {"host": "aider"}, cwd=project)["sessions"]
    read = memo.call("memo_read", {"sessionId": hit["sessionId"], "after": 50}, cwd=project)
    said = [(one["role"], one["text"]) for one in read["messages"]]
    assert said[:2] == [
        ("user", QUESTION),
        ("assistant", "#### A heading\n\n> A quotation\n\ncart.py"),
    ]
    assert any(role == "commit" and text.endswith("fix: Start from zero") for role, text in said)
    asked = {"sessionId": hit["sessionId"], "digest": True}
    assert "cart.py" in str(memo.call("memo_read", asked, cwd=project)["digest"])
    assert "not set up in it" not in "".join(
        line for line in cli("doctor").out.splitlines() if "Aider" in line
    )
