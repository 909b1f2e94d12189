"""The real DeepSeek Harness against a scripted model on loopback, and a writer of its logs."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import zstandard

from bench.scripted import Handler, Loopback, as_message

#: The rows that would reach beyond this machine.
ONLINE = (
    "session-telemetry-otel",
    "session-log-deepseek",
    "tool-web",
    "plugin-package-inventory-deepseek",
    "web-search-deepseek",
    "web-deepseek-api",
    "web-fetch-http",
)
EPOCH = 1_778_248_560_000


def until(condition, seconds=30):
    """Poll until the condition holds, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


def gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Model(Loopback):
    """Gives each session its scripted steps: a text, or a ``(tool, arguments)`` call.

    The steps under ``None`` serve any session.
    """

    def __init__(self):
        super().__init__(_Handler)
        self.steps = {}
        #: The tools that each session's last request offered, by name.
        self.tools = {}
        #: The messages of the last such request.
        self.messages = []

    def step(self, session, request):
        if not request.get("tools"):
            return "Scripted title"
        self.tools[session] = {tool["name"]: tool for tool in request["tools"]}
        self.messages = request["messages"]
        steps = self.steps.get(session) or self.steps.get(None)
        return steps.pop(0) if steps else "Done."


class _Handler(Handler):
    def do_POST(self):
        step = self.server.step(self.headers["x-deepseek-harness-session-id"], self.body())
        self.stream(as_message(step))


def _offline(dsh_home, patches=()):
    Path(dsh_home).mkdir(parents=True, exist_ok=True)
    path = Path(dsh_home) / f"test-{os.urandom(4).hex()}.yml"
    path.write_text(json.dumps([*({"id": row, "disabled": True} for row in ONLINE), *patches]))
    return str(path)


def headless(dsh_home, cwd, prompt, *steps):
    """Run the host for one answer. Returns its output, and the tool results that the model saw."""
    model = Model()
    model.steps[None] = list(steps)
    env = os.environ | {"DSH_HOME": str(dsh_home), "DSH_TELEMETRY_DISABLED": "1"}
    env |= {"DEEPSEEK_BASE_URL": model.url, "DEEPSEEK_API_KEY": "dummy"}
    line = [sys.executable, "-c", "from deepseek_harness_runtime import main; main()"]
    line += ["--profile", "headless", "--patch", _offline(dsh_home), prompt]
    try:
        done = subprocess.run(line, cwd=cwd, env=env, capture_output=True, text=True, timeout=120)
    finally:
        model.close()
    assert done.returncode == 0, done.stderr
    blocks = (block for message in model.messages for block in message["content"])
    results = [b for b in blocks if isinstance(b, dict) and b["type"] == "tool_result"]
    return done.stdout, [json.dumps(result["content"]) for result in results]


class Dsh:
    """One host process. ``patches`` are further rows, and ``env`` further variables."""

    def __init__(self, dsh_home, cwd, *, patches=(), env=None):
        from deepseek_harness import DeepSeekHarness

        self.model = Model()
        self._sessions = {}
        self.harness = DeepSeekHarness(
            dsh_home=str(dsh_home),
            cwd=str(cwd),
            patches=(_offline(dsh_home, patches),),
            base_url=self.model.url,
            api_key="dummy",
            env={"DSH_TELEMETRY_DISABLED": "1", **(env or {})},
            initialize_timeout_seconds=120,
            request_timeout_seconds=120,
        )

    def __enter__(self):
        before = set(psutil.Process().children())
        try:
            self.harness.start()
        except BaseException:
            self.__exit__()
            raise
        (self.process,) = set(psutil.Process().children()) - before
        return self

    def __exit__(self, *_):
        self.harness.close()
        self.model.close()

    def resume(self, session):
        """Load a stored session, so that ``turn`` continues it."""
        self._sessions[session] = self.harness.resume_session(session)

    def turn(self, session, prompt, *steps):
        """Run one turn, and return each tool's result as the text that the model read."""
        self.model.steps[session] = list(steps)
        if session not in self._sessions:
            self._sessions[session] = self.harness.start_session(session)
        result = self._sessions[session].run(prompt)
        assert result.finish_reason == "completed", result.events[-3:]
        results = [event["data"] for event in result.events if event["type"] == "tool/result"]
        return [data["message"]["content"][0]["text"] for data in results]

    def call(self, session, tool, **arguments):
        """Have the model call one of Memo's tools, and return the reply."""
        (text,) = self.turn(session, "Go on.", (tool, arguments))
        assert not text.startswith("Error"), text
        return json.loads(text)

    def children(self):
        """Memo's processes under this host."""
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.Error):
                if "memo_plugin.hosts.dsh" in process.cmdline():
                    found.append(process)
        return found


class Turns:
    """The host as the tests of the other hosts drive theirs: a process for each session."""

    name = "dsh"

    def __init__(self, cwd):
        self.cwd, self._sessions, self._messages = cwd, 0, []
        self._results = []

    def close(self):
        pass

    def turn(self, prompt, *steps):
        """Returns the session's id."""
        self._sessions += 1
        session = f"session-{self._sessions}"
        steps = [
            step if isinstance(step, str) else (step[0].removeprefix("mcp__memo__"), step[1])
            for step in steps
        ]
        # The host's own setting, because its sandbox needs bubblewrap or Landlock.
        env = {"DSH_PERMISSION_MODE": "danger-full-access"}
        with Dsh(Path.home() / ".dsh", self.cwd, env=env) as dsh:
            self._results = dsh.turn(session, prompt, *steps)
            self._messages = dsh.model.messages
        return session

    def seen(self):
        return json.dumps(self._messages)

    def replies(self):
        return [json.loads(result) for result in self._results]

    def shell(self, command):
        return "bash", {"description": "Run it", "command": command}

    def edit(self, name, old, new):
        file = {"file_path": name}
        return ("read", file), ("edit", file | {"old_string": old, "new_string": new})


def _escape(text):
    return re.sub(r"[^A-Za-z0-9._-]", lambda found: f"~{ord(found[0]):04X}", text)


class Writer:
    """Writes a session's log as the host does: a frame for the header, then one for each flush."""

    def __init__(self, dsh_home, session, cwd, *, version=4, zstd=True, time=EPOCH, **header):
        project = _escape(re.sub(r"[/\\:]+", "-", str(cwd)).lstrip("-"))[:251]
        name = f"session{f'.v{version}' if version else ''}.jsonl{'.zstd' if zstd else ''}"
        self.path = Path(dsh_home, "sessions", f"--{project}--", _escape(session), name)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.session, self.time, self.zstd = session, time, zstd
        self.header = {"version": version, "id": session, "createdAt": time, "cwd": str(cwd)}
        self.header |= {"isSeeded": False, "delegationDepth": 0} | header
        self.events, self.turns = [], 0
        self._unsaved = [{"type": "session"} | self.header]
        self.flush()

    def event(self, kind, data, **more):
        seq = len(self.events)
        event = {"type": kind, "seq": seq, "time": self.time + seq, "data": data, **more}
        self.events.append(event)
        self._unsaved.append(event)
        return self

    def user(self, text, kind="user"):
        data = {"id": f"{self.session}-{len(self.events)}", "role": "user"}
        data |= {"content": [{"type": "text", "text": text}], "source": {"kind": kind}}
        return self.event("user/message", data, surfaceOp="append")

    def turn(self, prompt, answer="Noted.", *, injected=(), flush=True):
        """A whole turn. ``injected`` holds ``(kind, text)`` pairs that the host added."""
        self.turns += 1
        step = {"turn": self.turns, "step": 1}
        self.event("turn/start", {"turn": self.turns}).event("step/start", step).user(prompt)
        for kind, text in injected:
            self.user(text, kind)
        message = {"id": f"{self.session}-{len(self.events)}", "role": "assistant"}
        message["content"] = [{"type": "text", "text": answer}]
        message["source"] = {"kind": "model", "provider": "scripted", "model": "scripted"}
        data = step | {"stream": [], "message": message}
        self.event("assistant/message", data, surfaceOp="append").event("step/end", step)
        self.event("turn/end", {"turn": self.turns, "reason": {"kind": "completed"}})
        return self.flush() if flush else self

    def tool(self, name, arguments, output="ok", *, error=False):
        call, step = f"call_{len(self.events)}", {"turn": self.turns, "step": 1}
        self.event(
            "tool/call", step | {"callId": call, "name": name, "arguments": json.dumps(arguments)}
        )
        message = {
            "toolCallId": call,
            "isError": error,
            "content": [{"type": "text", "text": output}],
        }
        return self.event("tool/result", step | {"message": message}).flush()

    def flush(self):
        data = "".join(json.dumps(row) + "\n" for row in self._unsaved).encode()
        self._unsaved.clear()
        with self.path.open("ab") as file:
            file.write(
                zstandard.ZstdCompressor(write_checksum=True).compress(data) if self.zstd else data
            )
        return self
