"""The real OpenCode, and Kilo, which is built on it."""

import json
from pathlib import Path

from tests.real.suite import ChatHost, RealSuite

_OFF = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")


class OpenCode(ChatHost):
    name = program = "opencode"
    package = "@opencode-ai/plugin"

    def __init__(self, cwd):
        super().__init__(cwd)
        provider = {"npm": "@ai-sdk/openai-compatible", "models": {"model": {}}}
        provider["options"] = {"baseURL": self.url, "apiKey": "dummy"}
        config = {"provider": {"scripted": provider}, "enabled_providers": ["scripted"]}
        config |= {"model": "scripted/model", "small_model": "scripted/model", "share": "disabled"}
        config |= {"snapshot": False, "lsp": False, "formatter": False, "permission": "allow"}
        own = {f"DISABLE_{feature}": "1" for feature in _OFF}
        own |= {"CONFIG_CONTENT": json.dumps(config), "TELEMETRY_LEVEL": "off"}
        self.env |= {f"{self.name.upper()}_{name}": value for name, value in own.items()}
        self.env |= {"PWD": str(cwd), "TMPDIR": str(Path.home()), "npm_config_offline": "true"}
        # The host fetches a library for the authors of plugins, unless it seems to be installed.
        folder = Path.home() / ".config" / self.name
        (folder / "node_modules").mkdir(parents=True)
        installed = {"packages": {"": {"dependencies": {self.package: "*"}}}}
        (folder / "package-lock.json").write_text(json.dumps(installed))

    def turn(self, prompt, *steps, fork=None):
        """Returns the session's id. The host would put quotes around an argument with spaces."""
        words = ["run", "--format=json", *(["--session", fork, "--fork"] if fork else [])]
        printed = self.run(*words, *prompt.split(), steps=steps)
        return json.loads(printed.splitlines()[0])["sessionID"]

    def tool(self, name, **arguments):
        return f"memo_memo_{name}", arguments

    def shell(self, command):
        return "bash", {"command": command, "description": "Run a command"}

    def edit(self, name, old, new):
        file = {"filePath": str(self.cwd / name)}
        return [("read", file), ("edit", file | {"oldString": old, "newString": new})]


class Kilo(OpenCode):
    name = program = "kilo"
    package = "@kilocode/plugin"

    def __init__(self, cwd):
        super().__init__(cwd)
        off = ("SESSION_INGEST", "PRESENCE", "CODEBASE_INDEXING", "SHARE")
        self.env |= {"KILO_NO_DAEMON": "1"} | {f"KILO_DISABLE_{name}": "1" for name in off}


class TestOpenCode(RealSuite):
    driver = OpenCode

    def test_its_hooks_speak_and_its_forks_and_subagents_are_read(self, host, project, memo):
        note = {"text": "Prices are kept in whole cents", "kind": "decision"}
        memo.call("memo_remember", note, cwd=project)
        (project / "till.py").write_text("from cart import total\n\ntotal([1])\n")
        check = host.shell("sh check.sh")
        edit = host.edit("cart.py", "def total(items):", "def total(items, tax):")
        task = {"description": "Count", "prompt": "Count the walnuts", "subagent_type": "general"}
        steps = [check, *edit, *host.edit("check.sh", "exit 3", "exit 0"), check]
        first = host.turn("Mend the rounding", *steps, ("task", task), "Nine.", "It is mended.")
        assert "whole cents" in host.seen()
        assert "till.py" in self.recalled(host)

        (project / "check.sh").write_text((project / "check.sh").read_text().replace("0", "3"))
        search = host.tool("search", query="pelican")
        host.turn("Try the pelican", search, "No pelican.", fork=first)
        assert "Try the pelican" not in host.requests[-1]["messages"][-1]["content"]
        host.turn("Check again", check, "It fails.")
        assert "check.sh" in self.recalled(host)

        assert memo.sync()["warnings"] == []
        assert self.said(memo, project, "pelican") == ["Try the pelican", "No pelican."]
        assert self.said(memo, project, "mended")[0] == "Mend the rounding"
        assert self.said(memo, project, "walnuts") == ["Count the walnuts", "Nine."]

    def recalled(self, host):
        """What the hooks added to the results of tools."""
        results = (one for one in json.loads(host.seen())["messages"] if one["role"] == "tool")
        return "".join(one["content"].partition("<memo-recall>")[2] for one in results)

    def said(self, memo, project, word):
        (hit,) = memo.call("memo_search", {"query": word}, cwd=project)["sessions"]
        asked = {"sessionId": hit["sessionId"], "before": 50, "after": 50}
        return [one["text"] for one in memo.call("memo_read", asked, cwd=project)["messages"]]


class TestKilo(TestOpenCode):
    driver = Kilo
