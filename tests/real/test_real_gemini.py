"""The real Gemini CLI, against a scripted model on loopback."""

import json
from pathlib import Path

from tests.cli_hosts import RealHost
from tests.hosts.writing import write_json
from tests.real.gemini_hooks import check_hooks, spoken
from tests.real.suite import RealSuite

SETTINGS = {
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "telemetry": {"enabled": False},
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "tools": {"useRipgrep": False, "shell": {"enableInteractiveShell": False}},
    # A named model needs no request to choose one.
    "model": {"name": "gemini-2.5-pro", "skipNextSpeakerCheck": True},
}


class Gemini(RealHost):
    name = program = "gemini"

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"GOOGLE_GEMINI_BASE_URL": self.url, "GEMINI_API_KEY": "dummy"}
        self.env |= {"GEMINI_CLI_TRUST_WORKSPACE": "true", "GEMINI_CLI_NO_RELAUNCH": "true"}
        self.env |= {"TMPDIR": str(Path.home())}
        write_json(Path.home() / ".gemini/settings.json", SETTINGS)

    def answer(self, handler, request):
        if "countTokens" in handler.path:
            handler.reply('{"totalTokens": 1}')
            return
        streams = "streamGenerateContent" in handler.path
        step = self.next_step(request) if streams else "<state_snapshot>Sums</state_snapshot>"
        if isinstance(step, str):
            part = {"text": step}
        else:
            part = {"functionCall": {"name": step[0], "args": step[1]}}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        reply = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        if streams:
            handler.reply(f"data: {reply}\n\n", "text/event-stream")
        else:
            handler.reply(reply)

    def seen(self):
        return json.dumps([one for one in self.requests if one.get("tools")][-1])

    def turn(self, prompt, *steps, resume=None):
        """Returns the session's id."""
        words = ["--yolo", "--output-format=json", *(["--resume", resume] if resume else [])]
        return json.loads(self.run(*words, "-p", prompt, steps=steps))["session_id"]

    def tool(self, name, **arguments):
        return f"mcp_memo_memo_{name}", arguments

    def shell(self, command):
        return "run_shell_command", {"command": command}

    def edit(self, name, old, new):
        texts = {"old_string": old, "new_string": new, "instruction": "Change it."}
        return [("replace", {"file_path": name} | texts)]


class TestGemini(RealSuite):
    driver = Gemini

    def test_its_hooks_recall_and_a_resumed_session_stays_whole(self, host, project, memo):
        session = check_hooks(host, project, memo)
        host.turn("And the tax?", "Later.", resume=session)
        assert spoken(memo, project, "gemini")[-3:] == ["Changed.", "And the tax?", "Later."]
        assert spoken(memo, project, "gemini")[0] == "Start from zero"

    def test_no_prompt_is_lost_to_the_brief(self, host, project, memo, remember):
        remember("Refunds are queued", cwd=project, kind="decision")
        session = host.turn("Count the walnuts", "Seven.")
        remember("Totals stay in cents", cwd=project, kind="decision")
        host.turn("And the almonds?", "Nine.", resume=session)
        assert "Count the walnuts" in host.seen() and "Totals stay in cents" in host.seen()
        assert spoken(memo, project, "gemini")[::2] == ["Count the walnuts", "And the almonds?"]
