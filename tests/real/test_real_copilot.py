"""The real GitHub Copilot CLI, offline, with the scripted model as its provider."""

from pathlib import Path

from tests.real.suite import ChatHost, RealSuite


class Copilot(ChatHost):
    name = program = "copilot"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"COPILOT_PROVIDER_BASE_URL": f"{self.url}/v1", "COPILOT_MODEL": "scripted"}
        self.env |= {"COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}

    def turn(self, prompt, *steps, resume=None):
        words = ["--resume", resume] if resume else []
        self.run(*words, "--allow-all-tools", "-p", prompt, steps=steps)

    def tool(self, name, **arguments):
        return f"memo-memo_{name}", arguments

    def shell(self, command):
        return "bash", {"command": command, "description": "Run it"}

    def edit(self, name, old, new):
        return [("edit", {"path": str(self.cwd / name), "old_str": old, "new_str": new})]


class TestCopilot(RealSuite):
    driver = Copilot

    def test_the_hooks_recall_and_a_search_leaves_out_its_own_session(
        self, host, project, memo, remember
    ):
        remember("Refunds are queued", cwd=project, kind="decision")
        remember("Totals stay in cents", cwd=project, about="total")
        (project / "check.sh").write_text(
            "grep -q start cart.py && exit\n" + (project / "check.sh").read_text()
        )
        check = host.shell("sh check.sh")
        edit = host.edit("cart.py", "    return sum(items)", "    return sum(items, start=0)")
        search = host.tool("search", query="zebra")
        host.turn("Mend the zebra", search, check, *edit, check, "Changed.")
        assert "Refunds are queued" in str(host.requests[0])
        assert "Totals stay in cents" not in str(host.requests[0])
        assert "Totals stay in cents" in host.seen()
        (session,) = (path.parent.name for path in Path.home().glob(".copilot/*/*/events.jsonl"))
        found = next(one for one in host.requests[-1]["messages"] if one["role"] == "tool")
        assert "sessions" in found["content"] and session not in found["content"]

        host.turn("/compact", "The zebra was mended", resume=session)
        memo.sync()
        read = memo.call("memo_read", {"sessionId": session, "after": 50}, cwd=project)
        assert [one["text"] for one in read["messages"] if one["role"] != "command"] == [
            "Mend the zebra",
            "Changed.",
            "The zebra was mended",
        ]

        (project / "cart.py").write_text("def total(items):\n    return sum(items)\n")
        host.turn("Check again", check, "It fails.")
        after_failure = host.requests[-1]["messages"][-1]["content"]
        assert "<memo-recall>" in after_failure and "cart.py" in after_failure
