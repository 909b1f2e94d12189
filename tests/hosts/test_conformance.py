"""The suite that every source passes, for the hosts whose other tests are in files of their own."""

from pathlib import Path

from memo_plugin.testing import SourceSuite
from tests.hosts.writing import iso, write_rows


class TestClaudeCode(SourceSuite):
    source, rewrites = "claude-code", False

    def path(self, script):
        return Path.home() / ".claude/projects/shop" / f"{script.id}.jsonl"

    def write(self, script):
        rows = []

        def add(role, content, time):
            row = {"type": role, "uuid": f"u{len(rows)}", "timestamp": iso(time)}
            row |= {"parentUuid": rows[-1]["uuid"] if rows else None, "sessionId": script.id}
            rows.append(
                row | {"cwd": str(script.cwd), "message": {"role": role, "content": content}}
            )

        for turn in script.turns:
            reminder = f"<system-reminder>{script.injected}</system-reminder>\n"
            add("user", reminder + turn.prompt, turn.time)
            blocks = [{"type": "thinking", "thinking": script.injected}]
            add("assistant", [*blocks, {"type": "text", "text": turn.reply}], turn.time + 1000)
        write_rows(self.path(script), rows)

    def write_newer(self, script):
        write_rows(self.path(script), [{"event": "said", "words": script.turns[0].prompt}])
