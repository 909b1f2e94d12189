"""The real Claude Code and Codex, a process for each turn, against a scripted model on loopback."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from bench.scripted import Handler, Loopback, as_message, as_response

#: The folders of the programs. Not the ``PATH``, since the scripts suit the pinned versions.
PROGRAMS = os.environ.get("REAL_HOSTS")


class _Handler(Handler):
    def do_POST(self):
        host = self.server
        host.requests.append(request := self.body())
        host.answer(self, request)


class RealHost(Loopback):
    """A host and its model. It gets none of the caller's variables, and so none of their keys."""

    def __init__(self, cwd):
        super().__init__(_Handler)
        self.cwd, self.steps, self.requests = cwd, [], []
        # The model refuses to be a proxy, so whatever else a host might fetch goes nowhere.
        self.env = dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"), self.url)
        self.env |= {"NO_PROXY": "127.0.0.1", "PATH": os.environ["PATH"], "HOME": str(Path.home())}

    def answer(self, handler, request):
        handler.stream(self.events(self.next_step(request)))

    def next_step(self, request):
        return self.steps.pop(0) if self.steps else "Done."

    def run(self, *words, steps=()):
        self.steps, self.requests = list(steps), []
        done = subprocess.run(
            [self.path(), *words],
            cwd=self.cwd,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, done.stderr + done.stdout
        assert not self.steps
        return done.stdout

    @classmethod
    def path(cls):
        return shutil.which(cls.program, path=PROGRAMS or "")

    def seen(self):
        """All that the model was last sent."""
        return json.dumps(self.requests[-1])


class ClaudeCode(RealHost):
    name, program = "claude-code", "claude"
    events = staticmethod(as_message)

    def __init__(self, cwd):
        super().__init__(cwd)
        self.env |= {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": "dummy"}
        self.env |= {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
        self.env |= {"CLAUDE_CODE_TMPDIR": str(Path.home())}

    def turn(self, prompt, *steps, resume=None, fork=None):
        """Returns the session's id."""
        allowed = "mcp__memo,Agent,Bash(echo *),Bash(sh check.sh),Bash(git commit *),Edit,Read"
        words = ["--allowedTools", allowed, "--output-format=json"]
        words += ["--resume", resume or fork] if resume or fork else []
        words += ["--fork-session"] if fork else []
        return json.loads(self.run(*words, "-p", prompt, steps=steps))["session_id"]

    def compact(self, session, summary, prompt):
        self.turn("/compact", f"<summary>{summary}</summary>", resume=session)
        self.turn(prompt, resume=session)

    def replies(self):
        blocks = (block for one in self.requests[-1]["messages"] for block in one["content"])
        results = (b for b in blocks if isinstance(b, dict) and b["type"] == "tool_result")
        return [json.loads(result["content"]) for result in results]

    def shell(self, command):
        return "Bash", {"command": command}

    def edit(self, name, old, new):
        file = {"file_path": str(self.cwd / name)}
        return ("Read", file), ("Edit", file | {"old_string": old, "new_string": new})

    def delegate(self, name, task, answer):
        agent = {"description": name, "prompt": task, "run_in_background": False}
        return ("Agent", agent), answer


class Codex(RealHost):
    name = program = "codex"
    _CONFIG = """\
# A test machine can be so busy that even starting Python takes the usual second.
mcp_optional_startup_grace_ms = 30000
model = "gpt-6.1-sol"
model_provider = "scripted"
model_auto_compact_token_limit = 50000
sandbox_mode = "workspace-write"
# The sandbox briefly puts a .git in each writable root. One in the shared temporary folder would
# change the project of every other test that is running.
sandbox_workspace_write.exclude_slash_tmp = true
sandbox_workspace_write.exclude_tmpdir_env_var = true
check_for_update_on_startup = false
analytics.enabled = false
# In a terminal it would leave a daemon behind, which looks for updates.
features = {{ apps = false, plugins = false, daemon_auto_start = false, daemon_updates = false }}
model_providers.scripted = {{ name = "Scripted", base_url = "{url}", wire_api = "responses" }}
"""

    def __init__(self, cwd):
        super().__init__(cwd)
        self._tokens, self._delegated = 1, None
        (Path.home() / ".codex").mkdir()
        (Path.home() / ".codex/config.toml").write_text(self._CONFIG.format(url=self.url))

    def allow_commits(self):
        """The sandbox keeps a repository's own folder read-only, unless it is named."""
        with (Path.home() / ".codex/config.toml").open("r+") as file:
            roots = json.dumps([str(self.cwd / ".git")])
            rest = file.read()
            file.seek(0)
            file.write(f"sandbox_workspace_write.writable_roots = {roots}\n{rest}")

    def events(self, step):
        return as_response(step, self._tokens)

    def next_step(self, request):
        # A subagent asks at the same time as its parent.
        if any("NEW_TASK" in str(item) for item in request["input"] if "recipient" in item):
            return self._delegated
        return super().next_step(request)

    def turn(self, prompt, *steps, resume=None, fork=None):
        """Returns the session's id. Hooks are otherwise trusted by hand, in the terminal."""
        words = ["exec", "--json", "--dangerously-bypass-hook-trust"]
        words += ["resume", resume] if resume else ["fork", fork] if fork else []
        return json.loads(self.run(*words, prompt, steps=steps).splitlines()[0])["thread_id"]

    def compact(self, session, summary, prompt):
        self._tokens = 60_000
        self.turn("Go on.", resume=session)
        self._tokens = 1
        self.turn(prompt, summary, resume=session)

    def replies(self):
        items = self.requests[-1]["input"]
        outputs = (item["output"] for item in items if item["type"] == "custom_tool_call_output")
        return [json.loads(output[-1]["text"]) for output in outputs]

    def shell(self, command):
        return "exec_command", {"cmd": command}

    def edit(self, name, old, new):
        patch = f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n"
        return [("apply_patch", patch)]

    def delegate(self, name, task, answer):
        self._delegated = answer
        spawn = "collaboration.spawn_agent", {"task_name": name, "message": task}
        return spawn, ("collaboration.wait_agent", {})
