"""The real Qwen Code, against a scripted model on loopback."""

import json
from pathlib import Path

from tests.hosts.writing import write_json
from tests.real.gemini_hooks import check_hooks, spoken
from tests.real.suite import ChatHost, RealSuite

SETTINGS = {
    "general": {"enableAutoUpdate": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    # In a terminal it loses the output of a quick command when the machine is busy.
    "tools": {"shell": {"enableInteractiveShell": False}},
    # Its own memory would ask the model in the background, and take steps of the script.
    "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
}


class Qwen(ChatHost):
    name = program = "qwen"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"OPENAI_BASE_URL": self.url, "OPENAI_API_KEY": "dummy"}
        self.env |= {"OPENAI_MODEL": "scripted", "TMPDIR": str(Path.home())}
        write_json(Path.home() / ".qwen/settings.json", SETTINGS)

    def turn(self, prompt, *steps, resume=None, fork=None):
        """Returns the session's id."""
        words = ["--yolo", "--auth-type=openai", "--output-format=json"]
        words += ["--resume", resume or fork] if resume or fork else []
        words += ["--fork-session"] if fork else []
        return json.loads(self.run(*words, "-p", prompt, steps=steps))[-1]["session_id"]

    def tool(self, name, **arguments):
        return f"mcp__memo__memo_{name}", arguments

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def edit(self, name, old, new):
        file = {"file_path": str(self.cwd / name)}
        return ("read_file", file), ("edit", file | {"old_string": old, "new_string": new})


class TestQwen(RealSuite):
    driver = Qwen

    def test_its_hooks_recall_and_a_fork_adds_only_its_own_turns(self, host, project, memo):
        session = check_hooks(host, project, memo)
        host.turn("And the tax?", "Later.", fork=session)
        assert spoken(memo, project, "qwen") == ["And the tax?", "Later."]
