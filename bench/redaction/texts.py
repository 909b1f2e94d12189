"""The real messages on which false alarms are counted."""

import tarfile
import tempfile
from pathlib import Path

from bench.recall import data
from memo_plugin.hosts.claude_code import SOURCE


def chat(files: list[Path]) -> list[str]:
    history = data.pooled(history for file in files for history in data.longmemeval(file))
    return [text for session in history.sessions for _, text in session.messages]


def coding(history: Path) -> list[str]:
    """What Memo reads from Claude Code's logs. ``history`` is an archive or a folder."""
    if history.is_file():
        with tempfile.TemporaryDirectory() as folder, tarfile.open(history) as archive:
            archive.extractall(folder, filter="data")
            return coding(Path(folder))
    return [
        message.text
        for log in SOURCE.logs(history / "claude-code")
        for transcript in SOURCE.read(log, {})
        for message in transcript.messages
    ]
