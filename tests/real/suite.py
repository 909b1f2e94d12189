"""What every host that can be installed is put through. Each has a module with its driver."""

import json
from contextlib import closing

import pytest

from bench.scripted import complete
from tests.cli_hosts import ClaudeCode, RealHost
from tests.helpers import repository

FACT = "The ledger uses Postgres for serializable transactions"
QUESTION = "Why does the ledger use Postgres?"
CHECK = 'echo "TypeError: unsupported operand types for ledger rounding" >&2\nexit 3\n'


class ChatHost(RealHost):
    """A host whose model speaks Chat Completions.

    A driver has ``name`` and ``program``, ``turn(prompt, *steps)``, and the steps
    ``tool(name, **arguments)``, ``shell(command)`` and ``edit(name, old, new)``, the last a list.
    """

    def answer(self, handler, request):
        # A request without tools asks for a title or the like, and takes no step of the script.
        step = self.next_step(request) if request.get("tools") else "A scripted title"
        complete(handler, request, step)

    def seen(self):
        return json.dumps([one for one in self.requests if one.get("tools")][-1])


class RealSuite:
    driver = None

    @pytest.fixture
    def project(self, tmp_path):
        folder = repository(tmp_path / "shop")
        (folder / "cart.py").write_text("def total(items):\n    return sum(items)\n")
        (folder / "check.sh").write_text(CHECK)
        return folder

    @pytest.fixture
    def host(self, project, cli):
        if not (self.driver.path() and ClaudeCode.path()):
            pytest.skip(f"needs {self.driver.program} and claude in $REAL_HOSTS")
        with closing(self.driver(project)) as host:
            cli("setup", host.name, "--hooks", "--yes")
            yield host

    def test_it_recalls_a_fact_from_another_host_and_its_own_work_is_read(
        self, host, project, memo, cli
    ):
        with closing(ClaudeCode(project)) as other:
            other.turn(FACT, "Noted.")
        edit = host.edit("cart.py", "    return sum(items)", "    return sum(items, start=0)")
        search = host.tool("search", query=QUESTION)
        host.turn(QUESTION, search, host.shell("sh check.sh"), *edit, "It is for the transactions.")
        assert FACT in host.seen()
        assert "start=0" in (project / "cart.py").read_text()

        assert memo.sync()["warnings"] == []
        (hit,) = memo.call("memo_search", {"host": host.name}, cwd=project)["sessions"]
        read = memo.call("memo_read", {"sessionId": hit["sessionId"], "after": 50}, cwd=project)
        assert [(one["role"], one["text"]) for one in read["messages"]] == [
            ("user", QUESTION),
            ("command", "sh check.sh"),
            ("assistant", "It is for the transactions."),
        ]
        asked = {"sessionId": hit["sessionId"], "digest": True}
        digest = str(memo.call("memo_read", asked, cwd=project)["digest"])
        assert "cart.py" in digest and "unsupported operand types" in digest
        cli("doctor")
        cli("uninstall", host.name, "--yes")
