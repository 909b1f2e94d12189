"""The real Kimi Code."""

from pathlib import Path

from tests.hosts.stored import said
from tests.real.suite import FACT, ChatHost, RealSuite


class Kimi(ChatHost):
    name = program = "kimi"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"KIMI_MODEL_NAME": "scripted", "KIMI_MODEL_API_KEY": "dummy"}
        self.env |= {"KIMI_MODEL_BASE_URL": self.url, "KIMI_MODEL_PROVIDER_TYPE": "openai"}
        self.env |= {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
        self.env |= {"KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0"}

    def turn(self, prompt, *steps, resume=None):
        self.run(*(["--session", resume] if resume else []), "-p", prompt, steps=steps)

    def sessions(self):
        states = Path.home().glob(".kimi-code/sessions/*/*/state.json")
        return {path.parent.name for path in states}

    def tool(self, name, **arguments):
        return f"mcp__memo__memo_{name}", arguments

    def shell(self, command):
        return "Bash", {"command": command}

    def edit(self, name, old, new):
        file = {"path": name}
        return [("Read", file), ("Edit", file | {"old_string": old, "new_string": new})]


class TestKimi(RealSuite):
    driver = Kimi

    def test_the_brief_comes_once_and_forks_and_subagents_are_read(self, host, project, memo):
        memo.call("memo_remember", {"text": FACT, "kind": "decision"}, cwd=project)
        task = {"description": "Count", "prompt": "Count the carts.", "subagent_type": "explore"}
        report = "There is one cart. " * 20
        host.turn("Plan the walnut.", ("Agent", task), report, "It is planned.")
        assert host.seen().count(FACT) == 1
        (first,) = host.sessions()
        host.run("fork", first)
        (fork,) = host.sessions() - {first}
        search = host.tool("search", query="pelican")
        host.turn("Now the pelican.", search, "So be it.", resume=fork)
        assert host.seen().count(FACT) == 1
        assert host.seen().count("Now the pelican") == 1, "it found its own question"

        assert memo.sync()["warnings"] == []
        assert said(memo, "walnut") == [["Plan the walnut.", "It is planned."]]
        assert said(memo, "pelican") == [["Now the pelican.", "So be it."]]
        assert said(memo, "carts") == [["Count the carts.", report.strip()]]
