"""The suite that every source passes, for the hosts whose other tests are in files of their own."""

import shutil
from pathlib import Path

from bench.dsh_host import Writer
from bench.transcripts import Codex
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


class TestCodex(SourceSuite):
    source, rewrites = "codex", False

    def begun(self, script):
        for path in Path.home().glob(".codex/**/*.jsonl"):
            path.unlink()
        return Codex(script.id, script.cwd, time=script.turns[0].time - 1000)

    def write(self, script):
        log = self.begun(script)
        for turn in script.turns:
            log.time = turn.time - 4000
            log.hook(script.injected).turn(turn.prompt, turn.reply)

    def write_newer(self, script):
        write_rows(self.begun(script).path, [{"event": "said", "words": script.turns[0].prompt}])


class TestDsh(SourceSuite):
    source, rewrites = "dsh", False

    def begun(self, script, **header):
        shutil.rmtree(Path.home() / ".dsh", ignore_errors=True)
        start = script.turns[0].time
        return Writer(Path.home() / ".dsh", script.id, script.cwd, time=start, **header)

    def write(self, script):
        log = self.begun(script)
        for turn in script.turns:
            log.time = turn.time
            log.turn(turn.prompt, turn.reply, injected=[("plugin", script.injected)])

    def write_newer(self, script):
        self.begun(script, version=99).event("said", {"words": script.turns[0].prompt}).flush()


def test_the_doctor_gives_the_absent_hosts_one_line(cli):
    (line,) = [line for line in cli("doctor").out.splitlines() if "goose" in line]
    assert "not installed" in line and "zed" in line
