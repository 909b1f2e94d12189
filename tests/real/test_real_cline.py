"""Cline's real command line."""

from tests.real.suite import ChatHost, RealSuite


class Cline(ChatHost):
    name = program = "cline"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_TELEMETRY_DISABLED": "1"}
        # Otherwise it leaves a daemon running, or joins the one that the user has.
        self.env |= {"CLINE_SESSION_BACKEND_MODE": "local"}
        model = ["--apikey", "dummy", "--modelid", "scripted", "--baseurl", self.url]
        self.run("auth", "--provider", "openai-compatible", *model)

    def turn(self, prompt, *steps):
        # A run without a person goes on until the model hands in its answer.
        *calls, answer = steps
        submit = "submit_and_exit", {"summary": answer, "verified": True}
        self.run("--auto-approve", "true", prompt, steps=[*calls, submit])

    def tool(self, name, **arguments):
        return f"memo__memo_{name}", arguments

    def shell(self, command):
        return "run_commands", {"commands": [command]}

    def edit(self, name, old, new):
        return [("editor", {"path": str(self.cwd / name), "old_text": old, "new_text": new})]


class TestCline(RealSuite):
    driver = Cline

    def test_its_hooks_warn_before_an_edit(self, host, memo, project):
        note = {"text": "Totals stay in whole cents.", "about": "total"}
        memo.call("memo_remember", note, cwd=project)
        edit = host.edit("cart.py", "    return sum(items)", "    return sum(items) / 100")
        host.turn("Show dollars.", *edit, "It shows dollars now.")
        assert "whole cents" in host.seen()
        memo.sync()
        (hit,) = memo.call("memo_search", {"host": "cline"}, cwd=project)["sessions"]
        read = memo.call("memo_read", {"sessionId": hit["sessionId"], "after": 50}, cwd=project)
        assert [one["text"] for one in read["messages"]] == [
            "Show dollars.",
            "It shows dollars now.",
        ]
