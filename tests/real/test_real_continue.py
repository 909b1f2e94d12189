"""Continue's real command line."""

import json
import re
from pathlib import Path

from tests.real.suite import ChatHost, RealSuite


class Continue(ChatHost):
    name, program = "continue", "cn"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"CONTINUE_METRICS_ENABLED": "0", "CONTINUE_CLI_ENABLE_TELEMETRY": "0"}
        self.env |= {"CONTINUE_CLI_AUTO_UPDATED": "true", "CONTINUE_API_BASE": f"{self.url}/"}
        self.config = Path.home() / ".continue/config.yaml"
        self.config.parent.mkdir()
        model = {"name": "scripted", "provider": "openai", "model": "scripted", "apiKey": "dummy"}
        models = json.dumps([model | {"apiBase": self.url}])
        self.config.write_text(f"name: Scripted\nversion: 1.0.0\nschema: v1\nmodels: {models}\n")

    def answer(self, handler, request):
        # Continue keeps only the last of the chunks that tell the usage, so none may.
        reply = handler.reply
        handler.reply = lambda text, *kind: reply(re.sub(r'"usage": \{.*?\}, ', "", text), *kind)
        super().answer(handler, request)

    def turn(self, prompt, *steps, fork=None):
        words = ["--config", str(self.config), "--auto", *(["--fork", fork] if fork else [])]
        self.run(*words, "-p", prompt, steps=steps)

    def tool(self, name, **arguments):
        return f"memo_{name}", arguments

    def shell(self, command):
        return "Bash", {"command": command}

    def edit(self, name, old, new):
        path = str(self.cwd / name)
        edit = {"file_path": path, "old_string": old, "new_string": new}
        return ("Read", {"filepath": path}), ("Edit", edit)


class TestContinue(RealSuite):
    driver = Continue

    def test_a_fork_adds_only_its_own_turns(self, host, memo, project):
        host.turn("Is the walnut ready?", "It is roasted.")
        (first,) = (Path.home() / ".continue/sessions").glob("*-*.json")
        host.turn("And the pelican?", "It has flown.", fork=first.stem)
        assert "walnut" in host.seen()
        memo.sync()
        for word in ("walnut", "pelican"):
            (hit,) = memo.call("memo_search", {"query": word}, cwd=project)["sessions"]
            assert (hit["sessionId"] == first.stem) == (word == "walnut")
