"""The real pi."""

from pathlib import Path

from tests.hosts.stored import found, said
from tests.hosts.writing import write_json
from tests.real.suite import FACT, ChatHost, RealSuite


class Pi(ChatHost):
    name = program = "pi"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
        provider = {"baseUrl": self.url, "api": "openai-completions", "apiKey": "dummy"}
        provider["models"] = [{"id": "scripted"}]
        write_json(Path.home() / ".pi/agent/models.json", {"providers": {"scripted": provider}})

    def turn(self, prompt, *steps, flags=()):
        self.run("--model", "scripted/scripted", *flags, "-p", prompt, steps=steps)

    def tool(self, name, **arguments):
        return f"mcp__memo__memo_{name}", arguments

    def shell(self, command):
        return "bash", {"command": command}

    def edit(self, name, old, new):
        return [("edit", {"path": name, "edits": [{"oldText": old, "newText": new}]})]


class TestPi(RealSuite):
    driver = Pi

    def test_the_hooks_speak_and_a_fork_stores_only_its_own_turns(self, host, project, memo):
        memo.call("memo_remember", {"text": FACT, "kind": "decision"}, cwd=project)
        (project / "till.py").write_text("from cart import total\n\n\ndef pay():\n    total([])\n")
        check, broken = host.shell("sh check.sh"), (project / "check.sh").read_text()
        mend = host.edit("check.sh", broken, "echo fine\n")
        edit = host.edit("cart.py", "def total(items):", "def total(items, tax):")
        flags = ["--session-id", "first", "--name", "Nuts"]
        host.turn("Plan the walnut.", check, *mend, check, *edit, "It is planned.", flags=flags)
        assert FACT in host.seen()
        assert "till.py" in host.seen(), "no warning came with the edit"

        host.turn(
            "Now the pelican.", host.tool("search", query="pelican"), flags=["--fork", "first"]
        )
        assert host.seen().count("Now the pelican") == 1, "it found its own question"
        assert said(memo, "pelican") == [["Now the pelican.", "Done."]]

        (project / "check.sh").write_text(broken)
        host.turn("Check it again.", check)
        assert "<memo-recall>" in str(host.requests[-1]["messages"][-1]), "no hint came"
        (hit,) = found(memo, "walnut")
        assert hit["title"] == "Nuts"
