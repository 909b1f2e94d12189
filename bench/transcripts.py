"""Writers of made-up Claude Code and Codex transcripts. Each call appends to the file at once.

``ClaudeCode("one", cwd).turn("asked", "answered")`` writes to the host's default folder, which
the tests' temporary home makes safe.
"""

import json
import re
from datetime import UTC, datetime
from pathlib import Path

START = 1_778_248_560_000


class _Log:
    def __init__(self, path, session, cwd, time):
        self.path, self.session, self.cwd, self.time = path, session, str(cwd), time
        self.rows = []
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()

    def write(self, row):
        self.rows.append(row)
        with self.path.open("a", encoding="utf-8", newline="\n") as file:
            print(json.dumps(row, ensure_ascii=False), file=file)
        return self

    def tick(self):
        self.time += 1000
        stamp = datetime.fromtimestamp(self.time / 1000, UTC).isoformat(timespec="milliseconds")
        return stamp.replace("+00:00", "Z")

    def turn(self, asked, answered="Done."):
        return self.user(asked).assistant(answered)


class ClaudeCode(_Log):
    def __init__(self, session, cwd, *, root=None, time=START, agent=None):
        self.root, self.agent = root or Path.home() / ".claude", agent
        project = self.root / "projects" / re.sub("[^A-Za-z0-9]", "-", str(cwd))
        name = f"{session}/subagents/agent-{agent}" if agent else session
        super().__init__(project / f"{name}.jsonl", session, cwd, time)

    def row(self, kind, **fields):
        last = next((row["uuid"] for row in reversed(self.rows) if "uuid" in row), None)
        row = {"type": kind, "uuid": f"{self.path.stem}-{len(self.rows)}", "parentUuid": last}
        row |= {"sessionId": self.session, "cwd": self.cwd, "isSidechain": bool(self.agent)}
        return self.write(row | {"timestamp": self.tick()} | fields)

    def user(self, content, **fields):
        return self.row("user", message={"role": "user", "content": content}, **fields)

    def assistant(self, content, **fields):
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        return self.row("assistant", message={"role": "assistant", "content": blocks}, **fields)

    def call(self, tool, arguments, result="ok", *, error=False):
        """With ``result=None`` the call is still running."""
        call = f"toolu_{self.path.stem}_{len(self.rows)}"
        self.assistant([{"type": "tool_use", "id": call, "name": tool, "input": arguments}])
        block = {"type": "tool_result", "tool_use_id": call, "content": result, "is_error": error}
        return self if result is None else self.user([block])

    def shell(self, command, result="ok"):
        return self.call("Bash", {"command": command}, result)

    def edit(self, path, *, error=False):
        return self.call("Edit", {"file_path": str(path)}, error=error)

    def hook(self, text):
        context = {"type": "hook_additional_context", "content": [text]}
        return self.row("attachment", attachment=context)

    def compact(self, summary):
        lead = "This session is being continued from a previous conversation."
        end = "Please continue the conversation from where we left it off."
        self.row("system", subtype="compact_boundary")
        return self.user(f"{lead}\n{summary}\n{end}", isCompactSummary=True)

    def title(self, title):
        return self.write({"type": "custom-title", "customTitle": title})

    def fork(self, session, *, new_ids=True):
        fork = ClaudeCode(session, self.cwd, root=self.root, time=self.time)
        for at, row in enumerate(row for row in self.rows if "uuid" in row):
            origin = {"sessionId": self.session, "messageUuid": row["uuid"]}
            renamed = {"uuid": f"{session}-{at}", "forkedFrom": origin} if new_ids else {}
            fork.write(row | {"sessionId": session} | renamed)
        return fork


class Codex(_Log):
    def __init__(self, session, cwd, *, root=None, time=START, paginated=False, **meta):
        self.root, self.paginated = root or Path.home() / ".codex", paginated
        began = datetime.fromtimestamp(time // 1000, UTC)
        name = f"sessions/{began:%Y/%m/%d}/rollout-{began:%Y-%m-%dT%H-%M-%S}-{session}.jsonl"
        super().__init__(self.root / name, session, cwd, time)
        header = {"id": session, "timestamp": self.tick(), "cwd": self.cwd, "source": "cli"}
        header["history_mode"] = "paginated" if paginated else "legacy"
        self.row("session_meta", header | meta)

    def row(self, kind, payload):
        ordinal = {"ordinal": len(self.rows)} if self.paginated else {}
        return self.write({"timestamp": self.tick(), "type": kind, "payload": payload} | ordinal)

    def item(self, kind, /, **fields):
        return self.row("response_item", {"type": kind, **fields})

    def event(self, kind, /, **fields):
        return self.row("event_msg", {"type": kind, **fields})

    def context(self, text, role="user"):
        """Text that only the model sees."""
        return self.item("message", role=role, content=[{"type": "input_text", "text": text}])

    def hook(self, text):
        return self.context(text, "developer")

    def user(self, text):
        self.event("task_started", turn_id=f"{self.session}-{len(self.rows)}").context(text)
        if not self.paginated:
            return self.event("user_message", message=text)
        item = {"type": "UserMessage", "content": [{"type": "text", "text": text}]}
        return self.event("item_completed", item=item)

    def assistant(self, text):
        if self.paginated:
            item = {"type": "AgentMessage", "content": [{"type": "Text", "text": text}]}
            self.event("item_completed", item=item)
        else:
            self.event("agent_message", message=text)
        parts = [{"type": "output_text", "text": text}]
        return self.item("message", role="assistant", content=parts)

    def call(self, tool, arguments, result="ok"):
        """With ``result=None`` the call is still running."""
        call = f"call_{self.session}_{len(self.rows)}"
        self.item("function_call", name=tool, arguments=json.dumps(arguments), call_id=call)
        if result is not None:
            self.item("function_call_output", call_id=call, output=result)
        return self

    def shell(self, command, result="ok"):
        return self.call("exec_command", {"cmd": command}, result)

    def ran(self, command, output="", status=0):
        """A command that ended with a status."""
        return self.shell(command, report(output, status))

    def edit(self, path, *, error=False):
        call, patch = f"call_{len(self.rows)}", f"*** Begin Patch\n*** Update File: {path}\n"
        done = json.dumps({"output": f"Success. Updated the following files:\nM {path}\n"})
        self.item("custom_tool_call", name="apply_patch", input=patch, call_id=call)
        output = "apply_patch verification failed" if error else done
        return self.item("custom_tool_call_output", call_id=call, output=output)

    def compact(self, summary):
        history = [row["payload"] for row in self.rows if row["type"] == "response_item"]
        return self.row("compacted", {"message": summary, "replacement_history": history})

    def title(self, title):
        with (self.root / "session_index.jsonl").open("a", encoding="utf-8") as file:
            name = {"id": self.session, "thread_name": title}
            print(json.dumps(name, ensure_ascii=False), file=file)
        return self

    def fork(self, session, **meta):
        meta |= {"forked_from_id": self.session, "paginated": self.paginated}
        fork = Codex(session, self.cwd, root=self.root, time=self.time, **meta)
        for row in self.rows:
            fork.row(row["type"], row["payload"])
        return fork


def report(output="", status=None, *, process=7):
    """What Codex tells the model of a command, which without a status is still running."""
    state = f"running with session ID {process}" if status is None else f"exited with code {status}"
    return f"Chunk ID: 1a2b3c\nWall time: 0.1 seconds\nProcess {state}\nOutput:\n{output}"


def in_one(source, folder, key=None):
    """Everything that a source reads from a log, as ``(messages, files, last transcript)``."""
    (log,) = (log for log in source.logs(folder) if key is None or key in log.key)
    parts = list(source.read(log, {}))
    messages = [message for part in parts for message in part.messages]
    return messages, {path for part in parts for path in part.files}, parts[-1]


def said(source, folder, key=None):
    return [(message.role, message.text) for message in in_one(source, folder, key)[0]]
