"""One way to write a session, in the log format of each host."""

import json
from pathlib import Path

import zstandard

from bench.dsh_host import Writer
from bench.transcripts import ClaudeCode, Codex, report
from memo_plugin.hosts.readers.jsonl import Lines


class Session:
    """``at`` sets the clock. Each row that is written moves it on by up to a second."""

    def __init__(self, log, name, cwd):
        self.log, self.name, self.cwd = log, name, cwd

    def at(self, time):
        self.log.time = time
        return self

    def say(self, asked, answered="Done."):
        self.log.turn(asked, answered)
        return self

    def summarise(self, text):
        self.log.compact(text)
        return self

    def delete(self):
        self.log.path.unlink()

    def reword(self, old, new):
        """Make the log what it would be, had other words been said."""
        path = self.log.path
        with Lines(path) as lines:
            data = "".join(f"{json.dumps(row)}\n" for row in lines).replace(old, new).encode()
        path.write_bytes(zstandard.compress(data) if "zst" in path.suffix else data)


class Claude(Session):
    @classmethod
    def begin(cls, name, cwd, time):
        return cls(ClaudeCode(name, cwd, time=time), name, cwd)

    def move(self, cwd):
        self.log.cwd = str(cwd)
        self.cwd = cwd
        return self

    def entitle(self, title):
        self.log.title(title)
        return self

    def edit(self, path):
        self.log.edit(path)
        return self

    def run(self, command, output, status):
        said = f"Exit code {status}\n{output}" if status else output
        self.log.call("Bash", {"command": command}, said, error=bool(status))

    def clear(self):
        self.log.rows[:] = [{} for _ in self.log.rows]  # ids are made from their number
        self.log.path.write_text("")

    def fork(self, name):
        return Claude(self.log.fork(name), name, self.cwd)

    def spawn(self, name):
        log = ClaudeCode(self.name, self.cwd, time=self.log.time, agent=name)
        return Claude(log, f"{self.name}:agent-{name}", self.cwd)


class Rollout(Session):
    @classmethod
    def begin(cls, name, cwd, time):
        return cls(Codex(name, cwd, time=time), name, cwd).move(cwd)

    def move(self, cwd):
        self.log.row("turn_context", {"cwd": str(cwd)})
        self.log.cwd = str(cwd)
        self.cwd = cwd
        return self

    def entitle(self, title):
        self.log.event("thread_name_updated", thread_name=title)
        return self

    def edit(self, path):
        self.log.edit(path)
        return self

    def run(self, command, output, status):
        self.log.shell(command, report(output, status))

    def clear(self):
        # The rows stay counted, since turn ids are made from their number.
        header, *rows = self.log.rows
        self.log.rows[:] = [header, *({"type": "cleared", "payload": {}} for _ in rows)]
        self.log.path.write_text(f"{json.dumps(header)}\n")
        self.move(self.cwd)

    def fork(self, name):
        return Rollout(self.log.fork(name), name, self.cwd)

    def spawn(self, name):
        log = Codex(name, self.cwd, time=self.log.time, parent_thread_id=self.name)
        return Rollout(log, name, self.cwd)


class Dsh(Session):
    @classmethod
    def begin(cls, name, cwd, time, **header):
        return cls(Writer(Path.home() / ".dsh", name, cwd, time=time, **header), name, cwd)

    def move(self, cwd):
        self.log.event("working-directory/change", {"cwd": str(cwd)}).flush()
        self.cwd = cwd
        return self

    def summarise(self, text):
        self.log.event("compaction/summary", {"summary": text}).flush()
        return self

    def entitle(self, title):
        self.log.event("session/title", {"title": title}).flush()
        return self

    def edit(self, path):
        self.log.tool("write", {"file_path": str(path), "content": "x = 1"})
        return self

    def run(self, command, output, status):
        self.log.tool("bash", {"command": command}, f"{output}\n[exit code: {status}]")

    def fork(self, name):
        seed = {"isSeeded": True, "parentSession": self.name, "seedLength": len(self.log.events)}
        fork = Dsh.begin(name, self.log.header["cwd"], self.log.time, **seed)
        for event in self.log.events:
            fork.log.event(event["type"], event["data"], time=event["time"])
        fork.log.flush()
        fork.cwd = self.cwd
        return fork

    def spawn(self, name):
        return Dsh.begin(name, self.cwd, self.log.time, origin="subagent", parentSession=self.name)


HOSTS = [Claude, Rollout, Dsh]
